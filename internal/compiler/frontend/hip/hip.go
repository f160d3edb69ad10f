// Package hip turns what clang makes of HIP and CUDA device code into what the other front ends
// give: spir64 that asks for its ids by OpenCL's functions. docs/compiler.md describes the steps.
package hip

import (
	"slices"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/calls"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/ptx"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/spirv"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

const (
	triple = "spir64-unknown-unknown"
	layout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"

	// kernelOption marks a kernel. Its value is the launch bound, or 0.
	kernelOption = "heddle-launch-bound"
	// boundAnnotation is what the headers make of __launch_bounds__.
	boundAnnotation = "heddle.launch_bounds\x00"
)

// Options says how a source was compiled.
type Options struct {
	// Debug leaves every variable in memory.
	Debug               bool
	ApproximateDivision bool
}

// IsKernel reports whether a function is a kernel of this front end.
func IsKernel(f llvm.Value) bool { return f.Option(kernelOption) != "" }

// Lower readies one source's module for linking.
func Lower(m llvm.Module, options Options) error {
	m.Retarget(triple, layout)
	b := m.Context().NewBuilder()
	defer b.Dispose()
	markKernels(m)
	if err := ptx.Translate(m); err != nil {
		return err
	}
	constants := exposeVariables(m)
	defineIDs(m, b)
	if pure := m.Function("__cxa_pure_virtual"); !pure.IsNil() && pure.IsDeclaration() {
		calls.AddTrap(b, pure)
		pure.SetLinkage(llvm.Internal)
	}
	for _, f := range m.Functions() {
		prepareFunction(f, b)
		allowFlushing(f)
	}
	if options.ApproximateDivision {
		approximateDivisions(m)
	}
	if options.Debug {
		return nil
	}
	// These only put values in registers, so that the ids' arithmetic shows.
	if err := (llvm.Machine{}).RunPasses(m, "function(sroa),always-inline,globaldce,function(sroa,early-cse)"); err != nil {
		return err
	}
	findGlobalIDs(m, b)
	markConstantLoads(m, constants)
	return llvm.Machine{}.RunPasses(m, "function(dce)")
}

func markKernels(m llvm.Module) {
	for _, f := range m.Functions() {
		if f.IsKernel() {
			f.SetOption(kernelOption, "0")
		}
	}
	annotations := m.Global("llvm.global.annotations")
	if annotations.IsNil() {
		return
	}
	for i := range annotations.ValueType().Len() {
		const function, text, arguments = 0, 1, 4
		entry := annotations.Initializer().Element(i)
		if withoutCasts(entry.Operand(text)).Initializer().ConstString() == boundAnnotation {
			bound := withoutCasts(entry.Operand(arguments)).Initializer().Element(0)
			withoutCasts(entry.Operand(function)).SetOption(kernelOption, strconv.FormatUint(bound.Uint(), 10))
		}
	}
	annotations.DeleteGlobal()
}

func withoutCasts(constant llvm.Value) llvm.Value {
	for constant.Kind() == llvm.ConstantExprValue {
		constant = constant.Operand(0)
	}
	return constant
}

// exposeVariables keeps the variables that the host may write, and returns the __constant__ ones.
func exposeVariables(m llvm.Module) (constants []string) {
	for _, name := range []string{"llvm.compiler.used", "llvm.used"} {
		if list := m.Global(name); !list.IsNil() {
			list.DeleteGlobal()
		}
	}
	for _, variable := range m.Globals() {
		if strings.HasPrefix(variable.Name(), "__hip_cuid_") || variable.Name() == "__clang_gpu_used_external" {
			variable.SetLinkage(llvm.Internal)
			variable.SetReadOnly()
			continue
		}
		if !variable.IsExternallyInitialized() {
			continue
		}
		if variable.IsReadOnly() {
			constants = append(constants, variable.Name())
			variable.SetWritable()
		}
		if variable.Linkage() == llvm.LinkOnceODR {
			variable.SetLinkage(llvm.Weak)
		}
	}
	return constants
}

func prepareFunction(f llvm.Value, b llvm.Builder) {
	if f.IntrinsicName() != "" {
		return
	}
	if f.IsKernel() {
		if f.Linkage() == llvm.LinkOnceODR {
			f.SetLinkage(llvm.WeakODR)
		}
		castPointerParameters(f, b)
		return
	}
	f.UseCConvention()
	for _, user := range f.Users() {
		if user.Opcode() == llvm.Call {
			user.UseCConvention()
		}
	}
	// Inlining would turn these into promises that other threads leave the memory alone.
	for i := range f.Params() {
		f.RemoveAttribute(llvm.OnParam(i), "noalias")
	}
}

// allowFlushing lets atomic additions be what CUDA says they are, one instruction that flushes subnormal floats.
func allowFlushing(f llvm.Value) {
	for _, v := range f.Instructions() {
		if v.Opcode() == llvm.AtomicRMW && v.AtomicOp() == llvm.AtomicFAdd {
			v.AllowFlushing()
		}
	}
}

// castPointerParameters mends clang's habit of storing a global pointer and loading a generic one,
// which hides where the pointer comes from.
func castPointerParameters(kernel llvm.Value, b llvm.Builder) {
	generic := kernel.Module().Context().Pointer(llvm.GenericSpace)
	for _, param := range kernel.Params() {
		if t := param.Type(); t.Kind() != llvm.PointerKind || t.AddressSpace() != llvm.GlobalSpace {
			continue
		}
		for _, user := range param.Users() {
			if user.Opcode() == llvm.Store && user.Operand(0) == param {
				b.Before(user)
				user.SetOperand(0, b.Cast(llvm.AddrSpaceCast, param, generic))
			}
		}
	}
}

// approximateDivisions allows what nvcc's -prec-div=false and -prec-sqrt=false do.
func approximateDivisions(m llvm.Module) {
	const ulps = 2.5
	for _, f := range m.Functions() {
		for _, v := range f.Instructions() {
			switch {
			case !v.Type().IsSingle():
			case v.Opcode() == llvm.FDiv:
				v.SetFastMath(v.FastMath() | llvm.ApproxFunc).AllowError(ulps)
			case v.Opcode() == llvm.Call && v.Callee().Name() == spirv.BuiltInPrefix+"_Z4sqrtf":
				v.AllowError(ulps)
			}
		}
	}
}

// markConstantLoads is sound because no kernel may write a __constant__ variable, and the host
// writes one only between launches.
func markConstantLoads(m llvm.Module, constants []string) {
	if constants == nil {
		return
	}
	for _, f := range m.Functions() {
		for _, v := range f.Instructions() {
			if v.Opcode() != llvm.Load || v.Volatile() {
				continue
			}
			object := analysis.UnderlyingObject(v.Operand(0))
			if !object.IsNil() && object.Kind() == llvm.GlobalValue && slices.Contains(constants, object.Name()) {
				v.MarkInvariant()
			}
		}
	}
}
