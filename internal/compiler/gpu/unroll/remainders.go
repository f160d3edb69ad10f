package unroll

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/gpu"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// PadRemainders unrolls, without branches, the loops that run the trips which unrolling has left over. Each
// such trip would otherwise wait for its own loads, and in a sparse matrix's short rows there are no others.
//
// A copy that comes after the last trip starts with the same values as that trip. That is sound in a loop that
// only reads: the copy reads what the last trip has read, and gives its results and its test again.
func PadRemainders(u *gpu.Unit) {
	costs := &u.Target.SIMTCosts
	copies := costs.RemainderUnroll
	if u.HasFewThreads() {
		copies *= 2
	}
	for _, l := range analysis.NewCFG(u.Entry()).Loops {
		counter, counted := l.Counter()
		if len(l.Blocks) != 1 || !counted {
			continue
		}
		// The copies that are not needed must cost less than the waits that they save.
		most := mostTrips(counter)
		trips := min(copies, most, costs.UnrolledSize/2/max(SizeOf(l.Header), 1))
		if b := bodyOf(l.Header); trips > 1 && most < 2*costs.StraightUnroll*costs.DeepUnroll && b.onlyReads(u) {
			b.pad(u, trips)
		}
	}
}

// mostTrips returns the mask of a loop that counts between zero and a masked value, as a remainder does, or else 0.
func mostTrips(c analysis.Counter) int64 {
	zero, count := c.First, c.Bound
	if count.IsConstant() {
		zero, count = count, zero
	}
	if op := count.Opcode(); op == llvm.ZExt || op == llvm.Trunc {
		count = count.Operand(0)
	}
	if zero != llvm.Zero(zero.Type()) || count.Opcode() != llvm.And || count.Operand(1).Kind() != llvm.IntValue || count.Type().Bits() > 64 {
		return 0
	}
	return count.Operand(1).Int()
}

// pad has the block run up to so many trips. Its own instructions are the last, so their users stay as they are.
func (b body) pad(u *gpu.Unit, trips int64) {
	users := make([][]llvm.Value, len(b.phis))
	for i, phi := range b.phis {
		users[i] = phi.Users()
	}
	u.Before(b.rest[0])
	state := b.phis
	for range trips - 1 {
		next, test := b.copyTrip(u, state)
		if b.block.Terminator().Successors()[0] == b.block {
			state = choose(u, test, next, state)
		} else {
			state = choose(u, test, state, next)
		}
	}
	for _, user := range slices.Concat(users...) {
		for j := range user.NumOperands() {
			if i := slices.Index(b.phis, user.Operand(j)); i >= 0 {
				user.SetOperand(j, state[i])
			}
		}
	}
	b.block.Terminator().SetLoopHints(llvm.LoopHint{Name: "llvm.loop.unroll.disable"})
}
