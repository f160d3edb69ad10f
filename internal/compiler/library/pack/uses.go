package main

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/library/archive"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// useFinder follows calls through the library as the linker would.
type useFinder struct {
	archive     archive.Archive
	definitions map[string]llvm.Value
	known       map[llvm.Value]abi.Uses
}

// findUses returns the features of each common definition, with those of all that it calls.
// A build then describes its kernels from the index, without linking the library.
func findUses(modules []archive.Module, common map[string]llvm.Value) (map[string]abi.Uses, error) {
	file, err := archive.Build(modules, nil)
	if err != nil {
		return nil, err
	}
	finder := useFinder{definitions: common, known: map[llvm.Value]abi.Uses{}}
	finder.archive, err = archive.Parse(file)
	if err != nil {
		return nil, err
	}
	uses := map[string]abi.Uses{}
	for symbol, f := range common {
		uses[symbol] = finder.usesOf(f)
	}
	return uses, nil
}

func (u *useFinder) usesOf(f llvm.Value) abi.Uses {
	if f.IsDeclaration() {
		if definition, found := u.archive.Resolve(f.Name(), ""); found {
			return u.usesOf(u.definitions[definition.Symbol])
		}
		return analysis.PrimitiveUses(f.Name())
	}
	uses, done := u.known[f]
	if done {
		return uses
	}
	uses = analysis.BodyUses(f)
	// A loop over the digits of a number is short. One over memory is as long as the caller likes.
	if uses.Has(abi.UsesLoops) && !loopsOverMemory(f) {
		uses &^= abi.UsesLoops
	}
	for _, instruction := range f.Instructions() {
		if instruction.Opcode() == llvm.Call && instruction.Callee().Kind() == llvm.FunctionValue {
			uses |= u.usesOf(instruction.Callee())
		}
	}
	u.known[f] = uses
	return uses
}

func loopsOverMemory(f llvm.Value) bool {
	g := analysis.NewCFG(f)
	return g.Irreducible || slices.ContainsFunc(f.Instructions(), func(instruction llvm.Value) bool {
		op := instruction.Opcode()
		accesses := op == llvm.Load || op == llvm.Store || op == llvm.AtomicRMW || op == llvm.CmpXchg
		return accesses && g.LoopOf(instruction.Block()) != nil
	})
}
