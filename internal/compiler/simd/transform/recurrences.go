package transform

import (
	"maps"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
)

// maxLinks bounds the operations of one reduction, and maxStayDepth the choices that lead to a steady phi.
const maxLinks, maxStayDepth = 4, 3

// Induction is a phi to which each trip applies Add, PtrAdd or LShr with a constant.
type Induction struct {
	Phi *ir.Value
	Op  ir.Op
	By  int64
}

// Reduction is a phi that the loop uses only to make its next value, through links, phis and selects.
type Reduction struct {
	Phi   *ir.Value
	Links []Link
}

// InAnyOrder returns the one operation on integers, if there is one, that combines all terms. A
// subtraction counts as an addition.
func (r Reduction) InAnyOrder() (combine vector.Reduction, ok bool) {
	for i, link := range r.Links {
		own := vector.Reduction{Op: link.Op}
		switch link.Op {
		case llvm.Sub:
			own.Op = llvm.Add
		case ir.Intrinsic:
			own = vector.Reduction{Intrinsic: link.Name}
		}
		if i > 0 && own != combine {
			return combine, false
		}
		combine = own
	}
	return combine, len(r.Links) > 0 && r.Phi.Bits() > 0 && !vector.IsOddInteger(r.Phi.Type)
}

// Link is one operation of a reduction. A trip that skips it gives it operands that change nothing.
type Link struct {
	*ir.Value
	// Slots has, for each argument, the slot that holds it for all lanes, or Accumulator.
	Slots []int
}

// Accumulator marks the argument that carries a reduction on.
const Accumulator = -1

// findRecurrences sorts the header's phis, and returns the values of the reductions with their phis.
func (t *TripLoop) findRecurrences(users [][]*ir.Value) (chained map[*ir.Value]*ir.Value, ok bool) {
	chained = map[*ir.Value]*ir.Value{}
	for _, phi := range t.Loop.Header.Phis {
		if induction, ok := inductionOf(phi, t.span); ok {
			t.Inductions = append(t.Inductions, induction)
			continue
		}
		own := maps.Clone(chained)
		r, ok := t.reductionOf(phi, users, own)
		decides := slices.ContainsFunc(t.Loop.Blocks, func(b *ir.Block) bool { return own[b.Cond] != nil })
		switch {
		case ok && !decides:
			t.Reductions, chained = append(t.Reductions, r), own
		case mayStay(phi, phi.Args[1], maxStayDepth):
			t.Steady = append(t.Steady, phi)
		default:
			return nil, false
		}
	}
	return chained, true
}

// mayStay reports whether a phi's next value is often the phi itself, as a running maximum and its place are.
func mayStay(phi, next *ir.Value, depth int) bool {
	_, isExtreme := ir.Clamps[next.Name]
	chooses := isExtreme || next.Op == llvm.Select || next.Op == llvm.Phi && next.Block != phi.Block
	return next == phi || depth > 0 && chooses && slices.ContainsFunc(next.Args, func(arg *ir.Value) bool { return mayStay(phi, arg, depth-1) })
}

func inductionOf(phi *ir.Value, span int) (i Induction, ok bool) {
	next := phi.Args[1]
	if len(next.Args) != 2 || next.Args[0] != phi {
		return i, false
	}
	by, constant := next.Args[1].Int()
	i = Induction{phi, next.Op, by * max(next.Aux, 1)}
	if next.Op == llvm.LShr {
		return i, constant && by > 0 && by < int64(phi.Bits()/span)
	}
	return i, constant && ir.Abs(by) < 1<<20 && (next.Op == llvm.Add || next.Op == ir.PtrAdd)
}

// reductionOf adds all that follows from the phi to chained.
func (t *TripLoop) reductionOf(phi *ir.Value, users [][]*ir.Value, chained map[*ir.Value]*ir.Value) (r Reduction, ok bool) {
	r.Phi, chained[phi] = phi, phi
	members := []*ir.Value{phi}
	for i := 0; i < len(members); i++ { // The list grows.
		for _, user := range users[members[i].ID] {
			switch {
			case t.isInner(user):
				return r, false
			case user.Op == ir.LiveOut || !t.Loop.Contains(user.Block):
				if members[i] != phi.Args[1] {
					return r, false
				}
			case chained[user] == nil && (user.Op != llvm.Phi || user.Block != t.Loop.Header):
				chained[user], members = phi, append(members, user)
			case chained[user] != phi:
				return r, false
			}
		}
	}
	inChain := func(v *ir.Value) bool { return chained[v] == phi }
	outside := func(v *ir.Value) bool { return !inChain(v) }
	for _, b := range t.Loop.Blocks {
		for _, v := range b.All() {
			switch {
			case v == phi || outside(v):
			case v.Op == llvm.Phi:
				ok = !slices.ContainsFunc(v.Args, outside)
			case v.Op == llvm.Select:
				ok = outside(v.Args[0]) && !slices.ContainsFunc(v.Args[1:], outside)
			default:
				at := slices.IndexFunc(v.Args, inChain)
				ok = !slices.ContainsFunc(v.Args[at+1:], inChain) && neutralOperands(v, at) != nil
				r.Links = append(r.Links, Link{Value: v})
			}
			if v != phi && inChain(v) && !ok {
				return r, false
			}
		}
	}
	return r, inChain(phi.Args[1]) && len(r.Links) <= maxLinks
}

// neutralOperands returns arguments with which an operation gives back the one at an index, to the
// bit, or nil if there are none. That one's own entry means nothing.
func neutralOperands(v *ir.Value, at int) []llvm.Value {
	_, isExtreme := ir.Clamps[v.Name]
	var x llvm.Value
	switch {
	case v.Op == ir.Intrinsic && v.Name == "llvm.fma" && at == 2:
		return []llvm.Value{vector.Reduction{Op: llvm.FAdd}.Identity(v.Type), llvm.Zero(v.Type), {}}
	case (v.Op == llvm.Sub || v.Op == llvm.FSub) && at == 0:
		x = llvm.Zero(v.Type)
	case v.Op == llvm.FAdd || v.Op == llvm.FMul || v.Op == llvm.Add || v.Op == llvm.Or || v.Op == llvm.Xor || v.Op == llvm.And:
		x = vector.Reduction{Op: v.Op}.Identity(v.Type)
	case isExtreme && (v.Bits() <= 64 || v.Name == "llvm.umin" || v.Name == "llvm.umax"):
		x = vector.Reduction{Intrinsic: v.Name}.Identity(v.Type)
	default:
		return nil
	}
	return []llvm.Value{x, x}
}
