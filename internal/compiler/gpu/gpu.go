// Package gpu holds the passes that code for any GPU needs. A vendor's package, such as nvptx, puts
// them in one pipeline with its own. docs/gpu-back-end.md describes the whole.
//
// The passes build two functions. The item runs one work-item, and holds all of the kernel that
// touches memory or asks for an id. The entry is what the driver launches: it unpacks the
// parameters, and calls the item once for each work-item of its thread.
package gpu

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/target"
)

// Intrinsics is a vendor's spelling of the operations that the shared passes emit or look for.
type Intrinsics struct {
	// LocalID, LocalSize and GroupID name, for each dimension, intrinsics that return 32 bits.
	LocalID, LocalSize, GroupID [3]string
	// Barrier emits a barrier for the work-group, which all its threads reach.
	Barrier func(*Unit)
}

// Unit is one variant of a kernel on its way through the passes.
type Unit struct {
	*abi.Generate
	llvm.Builder
	Module     llvm.Module
	Machine    llvm.Machine
	Intrinsics *Intrinsics
	I32, I64   llvm.Type

	// Summary describes the item as BuildEntry found it.
	Summary analysis.Summary
	// Code collects what the runtime must know.
	Code abi.GPUCode

	// restricted holds the arguments that the source declares restrict.
	restricted map[int]bool
	// parameterOf gives, by argument, the index of the entry's parameter.
	parameterOf []int
	// arguments holds the kernel's arguments as the entry has unpacked them.
	arguments []llvm.Value
}

// NewUnit gives a module to the request's target. The caller must Close the unit.
func NewUnit(m llvm.Module, request *abi.Generate, intrinsics *Intrinsics) (*Unit, error) {
	machine, err := NewMachine(m, &request.Target)
	if err != nil {
		return nil, err
	}
	context := m.Context()
	return &Unit{
		Generate: request, Builder: context.NewBuilder(), Module: m, Machine: machine, Intrinsics: intrinsics,
		I32: context.Int(32), I64: context.Int(64),
		Code:       abi.GPUCode{Coarsening: [2]uint32{1, 1}},
		restricted: map[int]bool{},
	}, nil
}

// NewMachine returns a target's code generator, and gives a module its triple and data layout.
func NewMachine(m llvm.Module, t *target.Target) (llvm.Machine, error) {
	machine, err := llvm.NewMachine(t.Triple, t.CPU, t.Features)
	if err == nil {
		m.StripDebugInfo()
		machine.Adopt(m)
	}
	return machine, err
}

// Close frees all but the module.
func (u *Unit) Close() {
	u.Dispose()
	u.Machine.Dispose()
}

// RunPasses runs a pipeline of LLVM's passes.
func (u *Unit) RunPasses(pipeline string) error { return u.Machine.RunPasses(u.Module, pipeline) }

// Instructions lists the contents of all the module's functions.
func (u *Unit) Instructions() (all []llvm.Value) {
	for _, f := range u.Module.Functions() {
		all = append(all, f.Instructions()...)
	}
	return all
}

// CallsOf returns the calls of the function that has a name.
func (u *Unit) CallsOf(name string) []llvm.Value {
	f := u.Module.Function(name)
	if f.IsNil() {
		return nil
	}
	return f.Users()
}

// CallIntrinsic calls an intrinsic that is not overloaded.
func (u *Unit) CallIntrinsic(name string, args ...llvm.Value) llvm.Value {
	return u.Call(u.Module.Intrinsic(name), args...)
}

// Word returns a constant of 32 bits.
func (u *Unit) Word(n uint32) llvm.Value { return llvm.ConstInt(u.I32, uint64(n)) }

func (u *Unit) size(n uint32) llvm.Value { return llvm.ConstInt(u.I64, uint64(n)) }

func (u *Unit) widen(v llvm.Value) llvm.Value { return u.IntCast(v, u.I64, false) }

// offset returns the address so many bytes after another.
func (u *Unit) offset(address, bytes llvm.Value) llvm.Value {
	return u.GEP(u.Module.Context().Int(8), address, bytes)
}

// Replace erases an instruction, and gives its users another value.
func Replace(instruction, with llvm.Value) {
	instruction.ReplaceWith(with)
	instruction.Erase()
}

// Check turns what would end the code generator, or fail in the driver, into an error.
func (u *Unit) Check() error {
	for _, f := range u.Module.Functions() {
		if f.IsDeclaration() && f.IntrinsicName() == "" && len(f.Users()) > 0 {
			return fmt.Errorf("%s is not available on this device", f.Name())
		}
	}
	RenameInternals(u.Module)
	return u.Module.Verify()
}

// RenameInternals keeps the program's names out of the output: they may be the assembler's
// keywords, or not be ASCII.
func RenameInternals(m llvm.Module) {
	for i, symbol := range append(m.Functions(), m.Globals()...) {
		if !symbol.IsDeclaration() && symbol.Linkage() != llvm.External {
			symbol.SetName(fmt.Sprintf("heddle_%d", i))
		}
	}
}
