package ptx

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// registerArrayBytes is the size of the largest private array that is better off in registers.
const registerArrayBytes = 512

// unrollOverArrays unrolls the loops that index small private arrays, well past LLVM's usual
// limit. An array can live in registers only if every index is a constant.
func (c *compilation) unrollOverArrays() error {
	const (
		tidy   = "sroa,instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate)"
		unroll = "llvm.loop.unroll.full"
		// The hint that marks ours, which must go if the trip count turns out to be unknown.
		ours = "heddle.array"
	)
	entry := c.module.Function(abi.PTXEntry)
	if len(c.arrayLoops(entry)) == 0 {
		return nil
	}
	if err := c.machine.RunPasses(c.module, "function("+tidy+")"); err != nil {
		return err
	}
	for _, branch := range c.arrayLoops(entry) {
		if !slices.ContainsFunc(branch.LoopHints(), func(hint string) bool { return strings.HasPrefix(hint, "llvm.loop.unroll") }) {
			branch.SetLoopHints(unroll, ours)
		}
	}
	err := c.machine.RunPasses(c.module, "function(loop(indvars,loop-unroll-full))")
	for _, block := range entry.Blocks() {
		if branch := block.Terminator(); slices.Contains(branch.LoopHints(), ours) {
			branch.SetLoopHints()
		}
	}
	return err
}

// arrayLoops returns the branches that feed a counter on which an index into a small private
// array depends. Those that close loops are among them.
func (c *compilation) arrayLoops(f llvm.Value) []llvm.Value {
	var branches []llvm.Value
	seen := map[llvm.Value]bool{}
	var trace func(llvm.Value)
	trace = func(index llvm.Value) {
		switch op := index.Opcode(); {
		case op == 0 || op == llvm.Load || op == llvm.Call || seen[index]:
			return
		case op == llvm.Phi:
			for i := range index.NumOperands() {
				branches = append(branches, index.IncomingBlock(i).Terminator())
			}
		}
		seen[index] = true
		for i := range index.NumOperands() {
			trace(index.Operand(i))
		}
	}
	var visit func(llvm.Value)
	visit = func(pointer llvm.Value) {
		for _, user := range pointer.Users() {
			if user.Opcode() == llvm.GEP {
				trace(user)
				visit(user)
			}
		}
	}
	for _, instruction := range instructions(f) {
		if instruction.Opcode() == llvm.Alloca && c.module.SizeOf(instruction.AllocatedType()) <= registerArrayBytes {
			visit(instruction)
		}
	}
	return branches
}
