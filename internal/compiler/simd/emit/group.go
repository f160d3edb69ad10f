// Package emit generates the LLVM code that runs a work-group in vectors, from a kernel that has
// been through the passes of package transform.
//
// It has four layers, each built on the one before: the loops over work-items (group), the values
// of one version of a region (values), its accesses (memory), and its control flow (control).
package emit

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/transform"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
	"github.com/heddle-cl/heddle/internal/round"
)

// group generates the code that takes a work-group through the regions. Positions and sizes are in
// the kernel's order: along the lanes, down the rows, and the other dimension.
type group struct {
	*vector.Builder
	frame  *frame.Frame
	kernel *transform.Kernel
	size   [3]llvm.Value
	// itemBytes is a work-item's share of its vector's record.
	itemBytes int64
	// shared holds variables for the slots that the whole group shares, and held their values when a region starts.
	shared, held []llvm.Value
	// next is a variable for the number of the region that follows.
	next      llvm.Value
	coroutine *frame.Coroutine
	// goesOn has a variable for each of the two inner loops over work-items, which a Limit may clear.
	goesOn [2]llvm.Value
}

// Kernel replaces the job's work-item function by abi.CPUEntry.
func Kernel(k *transform.Kernel) (abi.CPUCode, error) {
	k.Job.Module.StripDebugInfo()
	k.Job.Item.DeleteFunction()
	k.Job.Lines = k.Job.Module.NewLineTable()
	defer k.Job.Lines.Finish()
	if k.TripLoops != nil {
		return itemByItem(k), nil
	}
	span, rows := 1, 1
	for _, r := range k.Regions {
		usual := r.Versions()[0].Interleaving
		span, rows = max(span, usual.Span()), max(rows, usual.Rows)
	}
	code := abi.CPUCode{Interleaving: [3]uint32{1, 1, 1}, Along: uint32(k.Order[0]), Lanes: uint32(k.Lanes), Yields: k.Yields}
	code.Interleaving[k.Order[0]], code.Interleaving[k.Order[1]] = uint32(span), uint32(rows)
	itemBytes := uint64(k.PaddedItemBytes())
	if k.Coroutines {
		grid := frame.Grid{
			Extent: func(f *frame.Frame) [3]llvm.Value { return groupSize(k, f) },
			Step:   [3]int{span, 1, 1}, MemoryBytes: itemBytes * uint64(span),
		}
		bytes, err := k.Job.EntryWithCoroutines(grid, func(c *frame.Coroutine) {
			g := newGroup(k, c.Frame)
			g.coroutine = c
			g.emit(k.Regions[0].Masked, c.First, llvm.Block{})
		}, nil)
		code.ScratchItemBytes = round.DivideUp(bytes, uint64(span))
		return code, err
	}
	k.Job.Entry(func(f *frame.Frame) { newGroup(k, f).runRegions() }).Close()
	if len(k.Regions) == 1 {
		code.ScratchBytes = itemBytes * uint64(span*rows)
	} else {
		code.ScratchItemBytes = itemBytes
	}
	return code, nil
}

func groupSize(k *transform.Kernel, f *frame.Frame) [3]llvm.Value {
	if k.Linear {
		return [3]llvm.Value{f.Mul(f.Mul(f.Size[0], f.Size[1]), f.Size[2]), f.Word(1), f.Word(1)}
	}
	return [3]llvm.Value{f.Size[k.Order[0]], f.Size[k.Order[1]], f.Size[k.Order[2]]}
}

func newGroup(k *transform.Kernel, f *frame.Frame) *group {
	g := &group{frame: f, kernel: k, size: groupSize(k, f), itemBytes: k.PaddedItemBytes(), next: f.Variable(f.I64)}
	g.goesOn = [2]llvm.Value{f.Variable(f.I1), f.Variable(f.I1)}
	g.Builder = vector.NewBuilder(f, k.Lanes)
	g.shared, g.held = make([]llvm.Value, len(k.Slots)), make([]llvm.Value, len(k.Slots))
	for i, s := range k.Slots {
		if !k.SlotClasses[i].ByItem {
			g.shared[i] = f.Variable(s.Type)
			f.Store(llvm.Undef(s.Type), g.shared[i])
		}
	}
	return g
}

func (g *group) runRegions() {
	starts := map[int]llvm.Block{transform.Finished: g.Function.AddBlock()}
	for i := range g.kernel.Regions {
		starts[i] = g.Function.AddBlock()
	}
	g.Br(starts[0])
	for i, r := range g.kernel.Regions {
		g.AtEnd(starts[i])
		// The first vector may write a shared slot that the last has yet to read.
		r.Func.Each(func(v *ir.Value) {
			if v.Op == ir.Reload && !g.shared[v.Aux].IsNil() {
				g.held[v.Aux] = g.Get(g.shared[v.Aux])
			}
		})
		g.Store(llvm.Undef(g.I64), g.next)
		g.runItems(r)
		last := transform.Finished
		for j, next := range r.Next {
			last = next
			if j < len(r.Next)-1 {
				other := g.Function.AddBlock()
				g.CondBr(g.ICmp(llvm.EQ, g.Get(g.next), g.Word(int64(next))), starts[next], other)
				g.AtEnd(other)
			}
		}
		g.Br(starts[last])
	}
	g.AtEnd(starts[transform.Finished])
}

// runItems generates the loops over a region's work-items. The innermost is the SIMD loop.
func (g *group) runItems(r *transform.Region) {
	zero := g.Word(0)
	if r.Once {
		g.emit(r.Masked, [3]llvm.Value{zero, zero, zero}, llvm.Block{})
		return
	}
	versions := r.Versions()
	step := versions[0].Interleaving
	g.For(zero, g.size[2], 1, func(z llvm.Value) {
		g.forItems(r, 1, zero, g.size[1], step.Rows, func(y llvm.Value) {
			g.forItems(r, 0, zero, g.size[0], step.Span(), func(x llvm.Value) {
				origin := [3]llvm.Value{x, y, z}
				if len(versions) == 1 {
					g.emit(versions[0], origin, llvm.Block{})
				} else {
					g.runEitherVersion(r, origin)
				}
			})
		})
	})
}

// forItems is For along one of the two inner dimensions, which also ends at a region's limit.
func (g *group) forItems(r *transform.Region, d int, from, to llvm.Value, step int, body func(llvm.Value)) {
	if !r.Func.Has(ir.Limit) {
		g.For(from, to, step, body)
		return
	}
	g.ForWhile(from, to, step, func(i llvm.Value) llvm.Value {
		g.Store(g.Bool(true), g.goesOn[d])
		body(i)
		return g.Get(g.goesOn[d])
	})
}

// runEitherVersion tries the unmasked version. Work-items that hang over the group's edge, or of which
// one fails a bounds test, take the masked one.
func (g *group) runEitherVersion(r *transform.Region, origin [3]llvm.Value) {
	k, steps := g.kernel, [2]int{r.Unmasked.Interleaving.Span(), r.Unmasked.Interleaving.Rows}
	var ends [2]llvm.Value
	inside := g.Bool(true)
	for d, step := range steps {
		ends[d] = g.Add(origin[d], g.Word(int64(step)))
		if step > 1 && (!k.Job.FixedSize() || k.Extent[k.Order[d]]%step != 0) {
			inside = g.Binary(llvm.And, g.ICmp(llvm.ULE, ends[d], g.size[d]), inside)
		}
	}
	masked, done := g.Function.AddBlock(), g.Function.AddBlock()
	g.Require(inside, masked)
	g.emit(r.Unmasked, origin, masked)
	g.Br(done)

	g.AtEnd(masked)
	each := func(d, step int, body func(llvm.Value)) {
		if step == steps[d] {
			body(origin[d])
			return
		}
		g.forItems(r, d, origin[d], g.Min(ends[d], g.size[d]), step, body)
	}
	each(1, 1, func(y llvm.Value) {
		each(0, r.Masked.Interleaving.Span(), func(x llvm.Value) { g.emit(r.Masked, [3]llvm.Value{x, y, origin[2]}, llvm.Block{}) })
	})
	g.Br(done)
	g.AtEnd(done)
}

// records returns the address of the record of the vector at a position, and the distance to that of
// the vector below it. With one region, all vectors reuse the same records.
func (g *group) records(i uniformity.Interleaving, origin [3]llvm.Value) (first, rowBytes llvm.Value) {
	switch {
	case g.coroutine != nil:
		return g.coroutine.Memory, g.Word(0)
	case len(g.kernel.Regions) <= 1:
		return g.frame.Spare, g.Word(g.itemBytes * int64(i.Span()))
	}
	unit := int64(g.kernel.NarrowestSpan())
	width := g.Binary(llvm.And, g.Add(g.size[0], g.Word(unit-1)), g.Word(-unit))
	item := g.Add(g.Mul(g.Add(g.Mul(origin[2], g.size[1]), origin[1]), width), origin[0])
	return g.Offset(g.frame.Spare, g.Mul(item, g.Word(g.itemBytes))), g.Mul(width, g.Word(g.itemBytes))
}
