package compiler

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/calls"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/hip"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// recursionStackBytes is small enough for a GPU, which reserves it for every resident thread.
const recursionStackBytes = 8 << 10

// assemblyPrefix starts the name of an undefined function that stands for a piece of inline assembly.
const assemblyPrefix = "(assembly)"

// makeCallsDirect leaves an executable in which every call names a function.
func makeCallsDirect(m llvm.Module) error {
	resolveAliases(m)
	if err := outlineAssembly(m); err != nil {
		return err
	}
	constructors := constructorsOf(m)
	calls.ResolveIndirect(m, func(f llvm.Value) bool {
		// lowerBlocks has its own numbers for blocks.
		return !f.IsKernel() && !strings.Contains(f.Name(), "_block_invoke") && !slices.Contains(constructors, f)
	})
	return nil
}

func resolveAliases(m llvm.Module) {
	for _, alias := range m.Aliases() {
		alias.ReplaceWith(alias.Operand(0))
	}
}

// outlineAssembly makes each piece of inline assembly an undefined function, which is an error only
// where a kernel can reach it. An empty piece only holds the compiler back, and a fence does that too.
func outlineAssembly(m llvm.Module) error {
	if m.HasAssembly() {
		return errors.New("assembly outside a function is not supported")
	}
	b := m.Context().NewBuilder()
	defer b.Dispose()
	for _, call := range m.IndirectCalls() {
		switch assembly := call.Callee(); {
		case assembly.Kind() != llvm.InlineAsmValue:
			continue
		case call.Opcode() == llvm.CallBr:
			return fmt.Errorf("'asm goto' is not supported, in '%s'", sourceName(call.Block().Function()))
		case strings.TrimSpace(assembly.AssemblyText()) == "" && call.Type().Kind() == llvm.VoidKind:
			b.After(call)
			b.Fence(llvm.AcquireRelease)
		default:
			b.After(call)
			outlined := m.AddFunction(assemblyPrefix, call.CallType())
			outlined.SetOption(assemblyPrefix, assembly.AssemblyText())
			call.ReplaceWith(b.Call(outlined, call.Args()...))
		}
		call.Erase()
	}
	return nil
}

// unreachedPasses find the code that constants rule out, at a fraction of the optimiser's cost.
const unreachedPasses = "function(sroa,early-cse,simplifycfg),ipsccp,globaldce," +
	"cgscc(inline,function(sroa,instcombine<no-verify-fixpoint>,simplifycfg)),globaldce"

// defineUnreached defines the undefined functions that no run can call, and returns them. It tells
// them by optimising a copy. Their bodies trap, so a wrong guess cannot give a wrong result.
func defineUnreached(g *graph) (defined []llvm.Value, err error) {
	undefined := slices.DeleteFunc(g.reach(g.roots()...), func(symbol llvm.Value) bool {
		return symbol.Kind() != llvm.FunctionValue || !symbol.IsDeclaration() || g.isBuiltIn(symbol.Name())
	})
	if len(undefined) == 0 {
		return nil, nil
	}
	optimised := g.module.Clone()
	defer optimised.Dispose()
	for _, f := range undefined {
		optimised.Function(f.Name()).RemoveAttribute(llvm.OnFunction, "memory") // Its result may go unused.
	}
	if err := (llvm.Machine{}).RunPasses(optimised, unreachedPasses); err != nil {
		return nil, err
	}
	b := g.module.Context().NewBuilder()
	defer b.Dispose()
	for _, f := range undefined {
		if optimised.Function(f.Name()).IsNil() {
			calls.AddTrap(b, f)
			f.SetLinkage(llvm.Internal)
			f.DropSubprogram()
			defined = append(defined, f)
		}
	}
	return defined, nil
}

// removeRecursion turns the executable's recursion into loops, and reports whether it had any.
func (j *job) removeRecursion(g *graph) (bool, error) {
	cycles := calls.RecursiveFunctions(g.module)
	if len(cycles) == 0 {
		return false, nil
	}
	text := fmt.Sprintf("'%s' is recursive, which OpenCL does not allow", sourceName(cycles[0][0]))
	if err := calls.RemoveTailRecursion(g.module); err != nil {
		return false, err
	}
	cycles = calls.RecursiveFunctions(g.module)
	for _, cycle := range cycles {
		var whole abi.Kernel
		describeUses(&whole, g, cycle[0])
		if whole.Uses.Has(abi.UsesCollectives) {
			return false, fmt.Errorf("the recursive function '%s' cannot use barriers or the functions of a group", sourceName(cycle[0]))
		}
	}
	for _, cycle := range cycles {
		if err := calls.RemoveRecursion(g.module, cycle, recursionStackBytes); err != nil {
			return false, err
		}
	}
	if len(cycles) > 0 {
		text += fmt.Sprintf("; a launch fails if a work-item's calls outgrow a stack of %d KiB", recursionStackBytes>>10)
	}
	if slices.ContainsFunc(g.kernels, hip.IsKernel) { // HIP allows it.
		return true, nil
	}
	return true, j.warn(text)
}
