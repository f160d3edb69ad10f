package vector

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/round"
)

// group generates the code that takes a work-group through the regions.
// Positions and sizes are in the kernel's order: along the lanes, down the rows, the other.
type group struct {
	*frame.Frame
	*kernel
	size [3]llvm.Value
	// shared holds the slots that the whole group shares, and held their values when a region starts.
	shared, held []llvm.Value
	next         llvm.Value
	// sink is memory for idle lanes to read and write.
	sink      llvm.Value
	coroutine *frame.Coroutine
}

// maxChunkBytes is the most that one lane reads or writes at once.
const maxChunkBytes = 64

// generate defines abi.CPUEntry.
func (k *kernel) generate(machine llvm.Machine) (abi.CPUCode, error) {
	k.job.Module.StripDebugInfo()
	k.job.Item.DeleteFunction()
	k.itemBytes = round.Up(k.itemBytes, max(k.itemAlign, 1))
	code := abi.CPUCode{Bundle: [3]uint32{1, 1, 1}, Along: uint32(k.order[0]), Lanes: uint32(k.lanes), Yields: k.yields}
	largest := bundle{lanes: k.lanes, across: 1, rows: 1}
	for _, r := range k.regions {
		if r.fast != nil {
			largest.across, largest.rows = max(largest.across, r.fast.bundle.across), max(largest.rows, r.fast.bundle.rows)
		}
	}
	code.Bundle[k.order[0]], code.Bundle[k.order[1]] = uint32(largest.span()), uint32(largest.rows)
	if k.suspends {
		bytes, err := k.generateCoroutines(machine)
		code.ScratchItemBytes = (bytes + uint64(k.lanes) - 1) / uint64(k.lanes)
		return code, err
	}
	k.job.Entry(func(f *frame.Frame) { k.newGroup(f).runRegions() }).Close()
	if len(k.regions) == 1 {
		code.ScratchBytes = uint64(k.itemBytes) * uint64(largest.span()*largest.rows)
	} else {
		code.ScratchItemBytes = uint64(k.itemBytes)
	}
	return code, nil
}

func (k *kernel) generateCoroutines(machine llvm.Machine) (uint64, error) {
	grid := frame.Grid{Extent: k.groupSize, Step: [3]int{k.lanes, 1, 1}, MemoryBytes: uint64(k.itemBytes) * uint64(k.lanes)}
	return k.job.EntryWithCoroutines(machine, grid, func(c *frame.Coroutine) {
		g := k.newGroup(c.Frame)
		g.coroutine = c
		g.emit(k.regions[0].general, c.First, llvm.Block{})
	}, nil)
}

func (k *kernel) groupSize(f *frame.Frame) [3]llvm.Value {
	if k.flat {
		return [3]llvm.Value{f.Mul(f.Mul(f.Size[0], f.Size[1]), f.Size[2]), f.Word(1), f.Word(1)}
	}
	return [3]llvm.Value{f.Size[k.order[0]], f.Size[k.order[1]], f.Size[k.order[2]]}
}

func (k *kernel) newGroup(f *frame.Frame) *group {
	g := &group{Frame: f, kernel: k, size: k.groupSize(f), next: f.Variable(f.I64)}
	g.sink = f.Variable(llvm.ArrayOf(f.I8, maxChunkBytes)).SetAlignment(maxChunkBytes)
	g.shared, g.held = make([]llvm.Value, len(k.slots)), make([]llvm.Value, len(k.slots))
	for i, s := range k.slots {
		if !s.shape.byItem {
			g.shared[i] = f.Variable(s.t)
			f.Store(llvm.Undef(s.t), g.shared[i])
		}
	}
	return g
}

func (g *group) runRegions() {
	starts := map[int]llvm.Block{finished: g.Function.AddBlock()}
	for i := range g.regions {
		starts[i] = g.Function.AddBlock()
	}
	g.Br(starts[0])
	for i, r := range g.regions {
		g.AtEnd(starts[i])
		r.f.Each(func(v *ir.Value) {
			if v.Op == ir.Reload && !g.shared[v.Aux].IsNil() {
				g.held[v.Aux] = g.Get(g.shared[v.Aux])
			}
		})
		g.Store(llvm.Undef(g.I64), g.next)
		g.runItems(r)
		last := finished
		for j, next := range r.next {
			if last = next; j < len(r.next)-1 {
				other := g.Function.AddBlock()
				g.CondBr(g.ICmp(llvm.EQ, g.Get(g.next), g.Word(int64(next))), starts[next], other)
				g.AtEnd(other)
			}
		}
		g.Br(starts[last])
	}
	g.AtEnd(starts[finished])
}

func (g *group) runItems(r *region) {
	zero := g.Word(0)
	if r.once {
		g.emit(r.general, [3]llvm.Value{zero, zero, zero}, llvm.Block{})
		return
	}
	b := r.versions()[0].bundle
	g.For(zero, g.size[2], 1, func(z llvm.Value) {
		g.For(zero, g.size[1], b.rows, func(y llvm.Value) {
			g.For(zero, g.size[0], b.span(), func(x llvm.Value) {
				if origin := [3]llvm.Value{x, y, z}; len(r.versions()) == 1 {
					g.emit(r.versions()[0], origin, llvm.Block{})
				} else {
					g.runBundle(r, origin)
				}
			})
		})
	})
}

// runBundle tries the fast code, and falls back on one vector at a time.
func (g *group) runBundle(r *region, origin [3]llvm.Value) {
	steps := [2]int{r.fast.bundle.span(), r.fast.bundle.rows}
	var ends [2]llvm.Value
	whole := g.Bool(true)
	for d, step := range steps {
		ends[d] = g.Add(origin[d], g.Word(int64(step)))
		if step > 1 && (!g.job.FixedSize() || g.extent[g.order[d]]%step != 0) {
			whole = g.Binary(llvm.And, g.ICmp(llvm.ULE, ends[d], g.size[d]), whole)
		}
	}
	slow, done := g.Function.AddBlock(), g.Function.AddBlock()
	g.require(whole, slow)
	g.emit(r.fast, origin, slow)
	g.Br(done)

	g.AtEnd(slow)
	each := func(d, step int, body func(llvm.Value)) {
		if step == steps[d] {
			body(origin[d])
			return
		}
		g.For(origin[d], g.Min(ends[d], g.size[d]), step, body)
	}
	each(1, 1, func(y llvm.Value) {
		each(0, g.lanes, func(x llvm.Value) { g.emit(r.general, [3]llvm.Value{x, y, origin[2]}, llvm.Block{}) })
	})
	g.Br(done)
	g.AtEnd(done)
}

// require goes on if a condition holds, as it usually does.
func (g *group) require(condition llvm.Value, otherwise llvm.Block) {
	rest := g.Function.AddBlock()
	g.CondBr(g.usually(condition), rest, otherwise)
	g.AtEnd(rest)
}

func (g *group) usually(condition llvm.Value) llvm.Value {
	if condition.Kind() == llvm.IntValue {
		return condition
	}
	return g.Intrinsic("llvm.expect", condition, g.Bool(true))
}

// records returns the address of the record of the vector at a position, and
// the distance to that of the vector below it.
func (g *group) records(b bundle, origin [3]llvm.Value) (first, rowBytes llvm.Value) {
	switch {
	case g.coroutine != nil:
		return g.coroutine.Memory, g.Word(0)
	case len(g.regions) == 1:
		return g.Spare, g.Word(g.itemBytes * int64(b.span()))
	}
	width := g.Binary(llvm.And, g.Add(g.size[0], g.Word(int64(g.lanes-1))), g.Word(int64(-g.lanes)))
	item := g.Add(g.Mul(g.Add(g.Mul(origin[2], g.size[1]), origin[1]), width), origin[0])
	return g.Offset(g.Spare, g.Mul(item, g.Word(g.itemBytes))), g.Mul(width, g.Word(g.itemBytes))
}
