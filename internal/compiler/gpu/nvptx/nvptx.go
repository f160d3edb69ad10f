// Package nvptx is the back end for NVIDIA's GPUs. It turns a normalised spir64 module into PTX,
// which the driver assembles.
package nvptx

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/unspecified"
	"github.com/heddle-cl/heddle/internal/target"
)

// compilation is one kernel on its way to PTX.
type compilation struct {
	llvm.Builder
	module    llvm.Module
	machine   llvm.Machine
	request   *abi.Generate
	kernel    abi.Kernel
	target    *target.Target
	assumed   abi.Assumptions
	schedule  abi.Schedule
	variables []abi.Variable
	i32, i64  llvm.Type

	// item runs one work-item; see buildItem.
	item llvm.Value
	// parameterOf gives, by argument, the entry's parameter.
	parameterOf []int
	// restricted says, by argument, that the source rules out overlap with the others.
	restricted []bool
	// synchronises says that a work-item may wait for the writes of another.
	synchronises bool
	tables       []*table
	work         work
	code         abi.GPUCode
}

var passes = []struct {
	name string
	run  func(*compilation) error
}{
	{"variables", (*compilation).placeVariables},
	{"local alignment", (*compilation).alignLocals},
	{"arithmetic", (*compilation).relaxArithmetic},
	{"pixels", (*compilation).keepPixels},
	{"item", (*compilation).buildItem},
	{"inline", (*compilation).inline},
	{"primitives", (*compilation).lowerPrimitives},
	{"registers", pipeline("function(sroa,early-cse)")},
	{"active lanes", (*compilation).computeActiveLanes},
	{"address spaces", (*compilation).inferAddressSpaces},
	{"simplify", pipeline("function(instcombine<no-verify-fixpoint>,simplifycfg),cgscc(function-attrs)")},
	{"image reads", (*compilation).markImageReads},
	{"tables", (*compilation).makeTables},
	{"parameters", (*compilation).orderParameters},
	{"entry", (*compilation).buildEntry},
	{"unroll", (*compilation).unroll},
	{"split", (*compilation).splitVectors},
	{"optimise", pipeline("default<O3>")},
	{"drop-fills", func(c *compilation) error { unspecified.DropFills(c.module); return nil }},
	{"measure", (*compilation).measure},
	{"local pointers", (*compilation).fixLocalPointers},
	{"local memory", (*compilation).placeLocals},
	{"conversions", (*compilation).convertShortIntegers},
	{"barriers", (*compilation).pinBarriers},
	{"atomics", (*compilation).lowerAtomics},
	{"textures", (*compilation).lowerTextures},
	{"signal", (*compilation).addSignal},
	{"check", (*compilation).check},
}

func pipeline(text string) func(*compilation) error {
	return func(c *compilation) error { return c.machine.RunPasses(c.module, text) }
}

// Compile generates one variant of the module's kernel.
func Compile(m llvm.Module, r *abi.Generate) (abi.GPUCode, error) {
	one := compilation{request: r, kernel: r.Kernel, target: &r.Target, assumed: r.Assumptions, schedule: r.Schedule, variables: r.Variables, code: abi.GPUCode{Rows: 1}}
	several := one
	if err := one.run(m); err != nil || !one.mayShareRows() {
		return one.code, err
	}
	several.code.Rows = r.Schedule.MaxCoarsening[1]
	if err := several.run(m); err != nil || several.work.saves(one.work, r.Schedule.MaxCoarsening[1]) {
		return several.code, err
	}
	return one.code, nil
}

// run compiles a copy of the module.
func (c *compilation) run(m llvm.Module) (err error) {
	if c.machine, c.module, err = retarget(m, c.target); err != nil {
		return err
	}
	defer c.machine.Dispose()
	context := c.module.Context()
	c.Builder, c.i32, c.i64 = context.NewBuilder(), context.Int(32), context.Int(64)
	defer c.Dispose()
	for _, pass := range passes {
		if err := pass.run(c); err != nil {
			return fmt.Errorf("kernel %s, pass %q: %w", c.kernel.Name, pass.name, err)
		}
	}
	c.code.Text, err = c.machine.Assembly(c.module)
	return err
}

// CompileVariables generates a module that defines the program-scope variables.
func CompileVariables(m llvm.Module, t *target.Target) (abi.GPUCode, error) {
	machine, m, err := retarget(m, t)
	if err != nil {
		return abi.GPUCode{}, err
	}
	defer machine.Dispose()
	var code abi.GPUCode
	for _, global := range m.Globals() {
		if global.Linkage() == llvm.External {
			code.Variables = append(code.Variables, global.Name())
		}
	}
	renameInternals(m)
	code.Text, err = machine.Assembly(m)
	return code, err
}

// retarget returns a copy of a spir64 module for NVPTX, and the machine that compiles it.
func retarget(m llvm.Module, t *target.Target) (llvm.Machine, llvm.Module, error) {
	m.StripDebugInfo()
	m, err := m.Context().ParseText(renumberSpaces(m.String()))
	if err != nil {
		return llvm.Machine{}, m, fmt.Errorf("cannot map the address spaces: %w", err)
	}
	machine, err := llvm.NewMachine(t.Triple, t.CPU, t.Features, llvm.DefaultEffort)
	if err == nil {
		machine.Adopt(m)
	}
	return machine, m, err
}

// renameInternals keeps the program's names, which may be PTX's keywords or not be ASCII, out of
// the output.
func renameInternals(m llvm.Module) {
	for i, symbol := range append(m.Functions(), m.Globals()...) {
		if !symbol.IsDeclaration() && symbol.Linkage() != llvm.External {
			symbol.SetName(fmt.Sprintf("heddle_%d", i))
		}
	}
}

// check turns what would end the code generator, or fail in the driver, into an error.
func (c *compilation) check() error {
	for _, f := range c.module.Functions() {
		if f.IsDeclaration() && f.IntrinsicName() == "" && len(f.Users()) > 0 {
			return fmt.Errorf("%s is not available on this device", f.Name())
		}
	}
	renameInternals(c.module)
	return c.module.Verify()
}

// instructions lists the contents of functions.
func instructions(functions ...llvm.Value) []llvm.Value {
	var all []llvm.Value
	for _, f := range functions {
		for _, block := range f.Blocks() {
			all = append(all, block.Instructions()...)
		}
	}
	return all
}

func (c *compilation) intrinsic(name string, args ...llvm.Value) llvm.Value {
	return c.Call(c.module.Intrinsic(name), args...)
}

func replace(instruction, with llvm.Value) {
	instruction.ReplaceWith(with)
	instruction.Erase()
}
