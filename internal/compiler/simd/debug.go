package simd

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/debugger"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// A kernel that is built for a debugger takes the scalar lowering and no
// optimisation, so every variable stays in memory and every line in its place.

// debugInlinePasses stand in for inlinePasses.
const debugInlinePasses = "always-inline,globaldce"

// exposeVariables shows the debugger a kernel's variables, and the work-item's
// ids as variables of every function.
func exposeVariables(job *frame.Job) {
	m, c := job.Module, job.Module.Context()
	debugger.DescribeForHost(m.Handle())
	// In OpenCL C, clang's kernel only calls a function of the same name, which has the body.
	if job.Kernel.SourceName == "" {
		debugger.Hide(job.Item.Handle())
	}
	b := c.NewBuilder()
	defer b.Dispose()
	word := c.Int(64)
	for _, function := range m.Functions() {
		if function.IsDeclaration() || !debugger.IsDescribed(function.Handle()) {
			continue
		}
		first := function.EntryBlock().First()
		start := first
		for start.Opcode() == llvm.Alloca {
			start = start.Next()
		}
		anchorCalls(b, function)
		for _, query := range []string{"global_id", "local_id", "group_id"} {
			b.BeforeWithoutLine(first)
			ids := b.Alloca(llvm.ArrayOf(word, uint64(len(frame.Dimensions))))
			b.BeforeWithoutLine(start)
			for d, suffix := range frame.Dimensions {
				id := b.Call(m.Declare(frame.Prefix+query+suffix, llvm.FunctionType(word)))
				b.Store(id, b.GEP(word, ids, llvm.ConstInt(word, uint64(d))))
			}
			debugger.DescribeIDs(ids.Handle(), "__"+query)
		}
	}
}

// anchorCalls leaves an instruction on the line of each call that will be inlined. A line that is
// nothing but a call could otherwise have no breakpoint.
func anchorCalls(b llvm.Builder, function llvm.Value) {
	zero := llvm.Zero(function.Module().Context().Int(8))
	b.BeforeWithoutLine(function.EntryBlock().First())
	anchor := b.Alloca(zero.Type())
	for _, call := range function.Instructions() {
		if call.Opcode() == llvm.Call && !call.Callee().IsDeclaration() && call.Callee().HasLines() {
			b.Before(call)
			b.Store(zero, anchor).SetVolatile(true)
		}
	}
}

// exposeFrame shows the debugger the function that calls the work-item's, and keeps the optimiser off it.
func exposeFrame(f *frame.Frame) {
	debugger.DescribeCaller(f.Function.Handle(), f.Job.Item.Handle())
	f.Function.AddAttribute(llvm.OnFunction, "noinline", 0)
	f.Function.AddAttribute(llvm.OnFunction, "optnone", 0)
}

// keepOnlyLines replaces a module's debug information by its lines, for reports of faults.
func keepOnlyLines(m llvm.Module) {
	var instructions []llvm.Value
	for _, function := range m.Functions() {
		instructions = append(instructions, function.Instructions()...)
	}
	positions := make([]ir.Position, len(instructions))
	for i, instruction := range instructions {
		positions[i].File, positions[i].Line, _ = instruction.Position()
	}
	m.StripDebugInfo()
	table := m.NewLineTable()
	defer table.Finish()
	for i, at := range positions {
		if at.Line != 0 {
			table.Place(instructions[i], at.File, at.Line)
		}
	}
}

// nameCode gives a lowered module's functions the kernel's name, for profilers
// and backtraces. The suffix keeps a kernel apart from the C library's functions.
func nameCode(m llvm.Module, kernel string) {
	for _, function := range m.Functions() {
		switch name := function.Name(); {
		case function.IsDeclaration():
		case name == abi.CPUEntry:
			m.AddAlias(kernel+".kernel", function).SetLinkage(llvm.Internal)
		default:
			function.SetName(kernel + ".kernel." + strings.TrimPrefix(name, "heddle."))
		}
	}
}
