package unroll

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/gpu"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// body is a loop of one block, whose trips can be copied.
type body struct {
	block      llvm.Block
	phis, rest []llvm.Value
}

func bodyOf(block llvm.Block) body {
	all := block.Instructions()
	firstOther := slices.IndexFunc(all, func(v llvm.Value) bool { return v.Opcode() != llvm.Phi })
	return body{block, all[:firstOther], all[firstOther : len(all)-1]}
}

// backEdge returns the index of the operand that a phi gets from the trip before.
func (b body) backEdge(phi llvm.Value) int {
	i := 0
	for phi.IncomingBlock(i) != b.block {
		i++
	}
	return i
}

func (b body) readsGlobal(u *gpu.Unit) bool {
	return slices.ContainsFunc(b.rest, func(v llvm.Value) bool {
		return v.Opcode() == llvm.Load && v.Operand(0).Type().AddressSpace() == u.Target.Spaces.Global
	})
}

// readsFreely reports whether a trip reads global memory, and does not synchronise.
func (b body) readsFreely(u *gpu.Unit) bool {
	return b.readsGlobal(u) && !slices.ContainsFunc(b.rest, analysis.Synchronises)
}

// onlyReads reports whether it also has no effect but on its own values.
func (b body) onlyReads(u *gpu.Unit) bool {
	return b.readsFreely(u) && !slices.ContainsFunc(b.rest, func(v llvm.Value) bool {
		op := v.Opcode()
		isArithmetic := op == llvm.Call && v.Callee().IntrinsicName() != "" && v.Callee().HasAttribute(llvm.OnFunction, "speculatable")
		return op == llvm.Store || op == llvm.Alloca || op == llvm.Call && !isArithmetic
	})
}

// copyTrip emits one trip that starts with the given values of the phis. It returns their next values, and the loop's test.
func (b body) copyTrip(u *gpu.Unit, state []llvm.Value) (next []llvm.Value, test llvm.Value) {
	copies := map[llvm.Value]llvm.Value{}
	for i, phi := range b.phis {
		copies[phi] = state[i]
	}
	current := func(v llvm.Value) llvm.Value {
		if c, found := copies[v]; found {
			return c
		}
		return v
	}
	for _, v := range b.rest {
		c := u.Copy(v)
		for i := range c.NumOperands() {
			c.SetOperand(i, current(v.Operand(i)))
		}
		copies[v] = c
	}
	for _, phi := range b.phis {
		next = append(next, current(phi.Operand(b.backEdge(phi))))
	}
	return next, current(b.block.Terminator().Operand(0))
}

// choose selects between two states.
func choose(u *gpu.Unit, condition llvm.Value, yes, no []llvm.Value) (chosen []llvm.Value) {
	for i := range yes {
		chosen = append(chosen, u.Select(condition, yes[i], no[i]))
	}
	return chosen
}
