package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
	"github.com/heddle-cl/heddle/internal/round"
)

// tripBody copies one trip of a loop into a function of its own, without the reductions.
type tripBody struct {
	*TripLoop
	ir.Builder
	kernel *Kernel
	// chained is what findRecurrences returned.
	chained map[*ir.Value]*ir.Value
	copies  map[*ir.Value]*ir.Value
	blocks  map[*ir.Block]*ir.Block
	// stays holds in the lanes that pass all of a search's tests so far.
	stays *ir.Value
}

func (k *Kernel) newTripBody(t *TripLoop, chained map[*ir.Value]*ir.Value) *tripBody {
	f := ir.NewFunc(k.Func.Module)
	return &tripBody{t, ir.Builder{Func: f, Block: f.NewBlock()}, k, chained, map[*ir.Value]*ir.Value{}, map[*ir.Block]*ir.Block{}, nil}
}

// build reports whether the loop's results can be had.
func (b *tripBody) build(users [][]*ir.Value) bool {
	l := b.Loop
	for _, block := range l.Blocks {
		b.blocks[block] = b.NewBlock()
	}
	b.Blocks[0].Link(b.blocks[l.Header])
	for _, i := range b.Inductions {
		b.copies[i.Phi] = b.inLanes(i)
	}
	for _, block := range l.Blocks {
		b.copyBlock(block)
	}
	for _, block := range l.Blocks {
		if block != l.Header && block == block.Loop.Header {
			for _, phi := range block.Phis {
				b.copies[phi].Args[1] = b.copyOf(phi.Args[1])
			}
		}
	}
	for _, r := range b.Reductions {
		for i := range r.Links {
			b.keepOperands(r.Phi, &r.Links[i])
		}
	}
	for _, side := range b.skipped {
		b.skip(side)
	}
	for _, phi := range b.Steady {
		b.addStayTest(phi)
	}
	if b.stays != nil {
		b.Stays = b.keep(b.stays)
	}
	for _, block := range l.Blocks {
		for _, v := range block.All() {
			if v.Op == ir.LiveOut || b.chained[v] != nil || !b.isUsedAfter(v, users) {
				continue
			}
			if block.Loop != l || !block.Dominates(l.Latch) {
				return false
			}
			b.Results = append(b.Results, Kept{v, b.keep(b.copyOf(v))})
		}
	}
	b.Simplify()
	return true
}

// isUsedAfter reports whether a value leaves the whole loop. A phi at the exit uses its argument in the latch,
// and so takes an inner loop's value through a live-out of that loop alone.
func (t *TripLoop) isUsedAfter(v *ir.Value, users [][]*ir.Value) bool {
	return slices.ContainsFunc(users[v.ID], func(user *ir.Value) bool {
		if user.Op == ir.LiveOut {
			return user.Block.Depth()-int(user.Aux) < t.Loop.Depth || t.isUsedAfter(user, users)
		}
		return !t.Loop.Contains(user.Block)
	})
}

// isInner reports whether an inner loop computes a value.
func (t *TripLoop) isInner(v *ir.Value) bool { return t.Loop.Computes(v) && v.Block.Loop != t.Loop }

// inLanes gives each lane an induction's value in its own trip.
func (b *tripBody) inLanes(i Induction) *ir.Value {
	first, lane := b.reload(i.Phi), b.New(ir.Value{Op: ir.LocalID, Type: b.IntType(64)})
	if i.Op == ir.PtrAdd {
		return b.PtrAdd(first, lane, i.By, 0)
	}
	distance := b.WithInt(llvm.Mul, b.Resize(lane, i.Phi.Bits(), llvm.ZExt), i.By)
	result := b.Binary(i.Op, first, distance)
	// It wraps only if one of the steps up to it does, and is then poison in the loop too.
	if i.Op == llvm.Add && i.Phi.Bits() >= 32 && !b.Searches {
		result.Flags = i.Phi.Args[1].Flags & ir.NoSignedWrap
		if distance.Op == llvm.Mul {
			distance.Flags = ir.NoSignedWrap
		}
	}
	return result
}

// copyOf returns what stands for a value in the body.
func (b *tripBody) copyOf(v *ir.Value) *ir.Value {
	if v.IsLeaf() && v.Op != ir.LocalID {
		return b.New(*v)
	}
	if v.Op == ir.LiveOut && b.Loop.Computes(v) {
		return b.copyOf(v.Args[0])
	}
	if b.copies[v] == nil {
		b.copies[v] = b.reload(v)
	}
	return b.copies[v]
}

func (b *tripBody) reload(v *ir.Value) *ir.Value {
	slot := b.kernel.addSlot(Slot{Type: v.Type}, uniformity.Class{Kind: uniformity.Strided})
	b.Inputs = append(b.Inputs, Kept{v, slot})
	return b.Add(ir.Value{Op: ir.Reload, Type: v.Type, Aux: int64(slot)})
}

// keep has every lane leave a value in the record, and returns the slot.
func (b *tripBody) keep(v *ir.Value) int {
	bytes := round.Up(b.Size(v.Type), 4)
	slot := b.kernel.addSlot(Slot{v.Type, b.kernel.reserve(bytes, 4), bytes}, uniformity.Unknown)
	b.blocks[b.Loop.Latch].Append(b.New(ir.Value{Op: ir.Spill, Args: []*ir.Value{v}, Aux: int64(slot)}))
	return slot
}

func (k *Kernel) addSlot(s Slot, c uniformity.Class) int {
	k.Slots, k.SlotClasses = append(k.Slots, s), append(k.SlotClasses, c)
	return len(k.Slots) - 1
}

func (b *tripBody) copyBlock(block *ir.Block) {
	l, twin := b.Loop, b.blocks[block]
	for _, v := range block.All() {
		if v.Op == ir.LiveOut || b.chained[v] != nil || v.Op == llvm.Phi && block == l.Header {
			continue
		}
		copied := b.New(*v)
		for i, arg := range v.Args {
			// What comes by an inner loop's back edge has no copy yet.
			if v.Op != llvm.Phi || block.Preds[i].ID < block.ID {
				copied.Args[i] = b.copyOf(arg)
			}
		}
		if v.IsLoadOrStore() && b.staysInArray(v) {
			copied.Flags |= ir.Owned
		}
		b.copies[v] = twin.Append(copied)
	}
	for _, pred := range block.Preds {
		if block != l.Header {
			twin.Preds = append(twin.Preds, b.blocks[pred])
		}
	}
	for _, succ := range block.Succs {
		if succ != l.Header && l.Contains(succ) {
			twin.Succs = append(twin.Succs, b.blocks[succ])
		}
	}
	if l.IsExiting(block) {
		b.addTests(block)
	} else if block.Cond != nil {
		twin.Cond = b.copyOf(block.Cond)
	}
}

// addTests freezes each condition, since a lane past the end of a search may have poison.
func (b *tripBody) addTests(block *ir.Block) {
	conditions, wanted := goesOn(block)
	twin := &ir.Builder{Func: b.Func, Block: b.blocks[block]}
	if block == b.Loop.Latch {
		conditions = slices.Delete(conditions, slices.Index(conditions, b.Test), slices.Index(conditions, b.Test)+1)
	}
	for _, condition := range conditions {
		b.require(twin, b.copyOf(condition), wanted)
	}
}

// require adds a condition to those under which a lane stays.
func (b *tripBody) require(at *ir.Builder, condition *ir.Value, wanted bool) {
	passes := at.Op(llvm.Freeze, condition.Type, condition)
	if !wanted {
		passes = at.WithInt(llvm.Xor, passes, 1)
	}
	if b.stays != nil {
		passes = at.Binary(llvm.And, b.stays, passes)
	}
	b.stays = passes
}

// skip takes a side of a branch out of the body.
func (b *tripBody) skip(side *ir.Block) {
	twin, other := b.blocks[side.Preds[0]], 1-slices.Index(side.Preds[0].Succs, side)
	b.require(&ir.Builder{Func: b.Func, Block: twin}, twin.Cond, other == 0)
	twin.Jump(other)
}

// addStayTest compares bits, so that a NaN stays and the sign of a zero counts.
func (b *tripBody) addStayTest(phi *ir.Value) {
	latch, bits := &ir.Builder{Func: b.Func, Block: b.blocks[b.Loop.Latch]}, b.IntType(b.Width(phi.Type))
	b.require(latch, latch.Compare(llvm.EQ, latch.Reinterpret(b.copyOf(phi.Args[1]), bits), latch.Reinterpret(b.copyOf(phi), bits)), true)
}

// keepOperands finds each operand of a link for the whole trip. It follows the reduction through its phis
// and selects, carrying in its place the operand, or the neutral one on a path that avoids the link.
func (b *tripBody) keepOperands(phi *ir.Value, link *Link) {
	inChain := func(v *ir.Value) bool { return b.chained[v] == phi }
	at := slices.IndexFunc(link.Args, inChain)
	for i, neutral := range neutralOperands(link.Value, at) {
		if i == at {
			link.Slots = append(link.Slots, Accumulator)
			continue
		}
		carried := map[*ir.Value]*ir.Value{phi: b.Const(neutral), link.Value: b.copyOf(link.Args[i])}
		var carry func(v *ir.Value) *ir.Value
		carry = func(v *ir.Value) *ir.Value {
			switch {
			case !inChain(v):
				return b.copyOf(v)
			case carried[v] != nil:
			case v.Op == llvm.Phi || v.Op == llvm.Select:
				choice := b.New(*v)
				for j, arg := range v.Args {
					choice.Args[j] = carry(arg)
				}
				carried[v] = b.blocks[v.Block].Append(choice)
			default:
				carried[v] = carry(v.Args[slices.IndexFunc(v.Args, inChain)])
			}
			return carried[v]
		}
		link.Slots = append(link.Slots, b.keep(carry(phi.Args[1])))
	}
}
