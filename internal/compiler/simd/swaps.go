package simd

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Kernels add floats atomically by reading a word and swapping in a sum, again and again until nobody
// has come between. Lanes that aim at one word would make each other fail. One atomic update is the
// run in which nobody comes between, so it may stand for the read and the swap, and the retries die.

var atomicForms = map[llvm.Opcode]llvm.AtomicOp{
	llvm.Add: llvm.AtomicAdd, llvm.And: llvm.AtomicAnd, llvm.Or: llvm.AtomicOr, llvm.Xor: llvm.AtomicXor, llvm.FAdd: llvm.AtomicFAdd,
}

func replaceSwaps(p *preparation) error {
	changed := false
	for _, v := range p.Item.Instructions() {
		if v.Opcode() != llvm.CmpXchg || p.Kernel.Debug {
			continue
		}
		if u, ok := asUpdate(v); ok {
			u.replace(p.builder)
			changed = true
		}
	}
	if !changed {
		return nil
	}
	return p.Optimise(scalarPasses)
}

// update is a compare-and-swap that writes one operation of what it expects.
type update struct {
	swap, old, result, operand llvm.Value
	// uses holds the instructions before the swap that follow from old: casts, and result.
	uses []llvm.Value
}

func asUpdate(swap llvm.Value) (u update, ok bool) {
	u = update{swap: swap, old: withoutBitCasts(swap.Operand(1)), result: withoutBitCasts(swap.Operand(2))}
	if u.old.Kind() != llvm.InstructionValue || u.result.Kind() != llvm.InstructionValue || u.old.Block() != swap.Block() {
		return u, false
	}
	t := u.result.Type()
	if _, known := atomicForms[u.result.Opcode()]; !known || t.Kind() != llvm.IntegerKind && t.Kind() != llvm.FloatKind && t.Kind() != llvm.DoubleKind {
		return u, false
	}
	for side := range 2 {
		if withoutBitCasts(u.result.Operand(side)) == u.old {
			u.operand = u.result.Operand(1 - side)
		}
	}
	if u.operand.IsNil() || !u.findUses() || u.follows(u.operand) || u.follows(swap.Operand(0)) {
		return u, false
	}
	isRead := u.old.Opcode() == llvm.Load && u.old.Operand(0) == swap.Operand(0) && u.old.Ordering() <= llvm.Monotonic
	return u, isRead || u.retriesWithWhatItSaw()
}

func (u *update) follows(v llvm.Value) bool { return v == u.old || slices.Contains(u.uses, v) }

// findUses reports whether old and its uses can move down to the swap.
func (u *update) findUses() bool {
	for v := u.old.Next(); v != u.swap; v = v.Next() {
		if v.IsNil() || !leavesMemoryAlone(v) {
			return false
		}
		for i := range v.NumOperands() {
			if !u.follows(v.Operand(i)) || u.follows(v) {
				continue
			}
			if v.Opcode() != llvm.BitCast && v != u.result {
				return false
			}
			u.uses = append(u.uses, v)
		}
	}
	return true
}

// retriesWithWhatItSaw reports whether old is the only phi of a one-block loop that does nothing but
// the swap, repeats exactly when that fails, and then expects what it found.
func (u *update) retriesWithWhatItSaw() bool {
	block := u.swap.Block()
	end := block.Terminator()
	if u.old.Opcode() != llvm.Phi || u.old != block.First() || len(end.Successors()) != 2 || end.Opcode() != llvm.Br ||
		end.Successors()[1] != block || end.Successors()[0] == block || !u.isPart(end.Operand(0), 1) {
		return false
	}
	for v := u.swap.Next(); v != end; v = v.Next() {
		if !leavesMemoryAlone(v) {
			return false
		}
	}
	for i := range u.old.NumOperands() {
		if u.old.IncomingBlock(i) == block && !u.isPart(withoutBitCasts(u.old.Operand(i)), 0) {
			return false
		}
	}
	return true
}

// isPart reports whether a value is the swap's result 0, what it saw, or 1, its success.
func (u *update) isPart(v llvm.Value, index uint32) bool {
	return v.Kind() == llvm.InstructionValue && v.Opcode() == llvm.ExtractValue && v.Operand(0) == u.swap && v.Indices()[0] == index
}

func (u *update) replace(b llvm.Builder) {
	b.Before(u.swap)
	seen := b.AtomicRMW(atomicForms[u.result.Opcode()], u.swap.Operand(0), u.operand, u.swap.Ordering())
	u.old.ReplaceWith(b.Cast(llvm.BitCast, seen, u.old.Type()))
	u.old.Erase()
	for _, v := range u.uses {
		b.Relocate(v)
	}
	outcome := b.InsertValue(llvm.Poison(u.swap.Type()), u.swap.Operand(1), 0)
	u.swap.ReplaceWith(b.InsertValue(outcome, llvm.AllOnes(u.swap.Type().Field(1)), 1))
	u.swap.Erase()
}

func withoutBitCasts(v llvm.Value) llvm.Value {
	for v.Kind() == llvm.InstructionValue && v.Opcode() == llvm.BitCast {
		v = v.Operand(0)
	}
	return v
}

func leavesMemoryAlone(v llvm.Value) bool {
	switch v.Opcode() {
	case llvm.Phi, llvm.Load, llvm.Store, llvm.AtomicRMW, llvm.CmpXchg, llvm.Fence:
		return false
	case llvm.Call:
		return v.Callee().HasAttribute(llvm.OnFunction, "speculatable")
	}
	return true
}
