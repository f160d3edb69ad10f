package vector

import (
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// When each work-item walks along a row of its own, every access is a gather or a scatter.
// Unrolling such a loop puts a row's neighbouring accesses in one block, where they
// become one access for each lane and a transposition.

const (
	maxUnroll = 16
	// maxUnrolledSize bounds the operations of the longer body.
	maxUnrolledSize = 400
	// maxHeldVectors bounds the vectors that are loaded ahead of their use.
	maxHeldVectors = 32
	// maxRegularDepth bounds the search for where a loop's bounds come from.
	maxRegularDepth = 8
)

// counted is a loop of one block that goes on while a counter plus an offset has not reached a limit.
type counted struct {
	body           *ir.Block
	counter, limit *ir.Value
	offset, step   int64
	predicate      llvm.IntPredicate
}

func unrollRowWalks(k *kernel) {
	analysed := sync.OnceValue(func() *analysis { return k.analyseAs(k.f, withCarries(k.f)) })
	factors := map[counted]int{}
	var loops []counted
	for _, l := range k.f.Loops {
		if c, ok := asCounted(l); ok && analysed().isRegular(c.counter.Args[0], maxRegularDepth) && analysed().isRegular(c.limit, maxRegularDepth) {
			if factors[c] = analysed().unrollFactor(l); factors[c] > 1 {
				loops = append(loops, c)
			}
		}
	}
	for _, c := range loops {
		c.unroll(k.f, factors[c])
	}
	if loops != nil {
		k.f.Simplify()
		splitAddresses(k)
	}
}

// isRegular reports whether a loop's bound follows from ids and shared values. Neighbours then
// have rows of like length.
func (a *analysis) isRegular(v *ir.Value, depth int) bool {
	return a.shape(v).scalar() || depth > 0 && v.IsPure() &&
		!slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !a.isRegular(arg, depth-1) })
}

func asCounted(l *ir.Loop) (c counted, ok bool) {
	b := l.Header
	if len(l.Blocks) > 1 || b.Cond == nil || b.Cond.Op != llvm.ICmp {
		return c, false
	}
	c = counted{body: b, counter: b.Cond.Args[0], limit: b.Cond.Args[1], predicate: llvm.IntPredicate(b.Cond.Aux)}
	if c.limit.Block == b {
		c.counter, c.limit, c.predicate = c.limit, c.counter, orderings[c.predicate].mirror
	}
	if b.Succs[0] != b {
		c.predicate = orderings[c.predicate].opposite
	}
	if c.counter.Op == llvm.Add {
		if n, constant := c.counter.Args[1].Int(); constant {
			c.counter, c.offset = c.counter.Args[0], n
		}
	}
	c.step, ok = stepOf(c.counter, l)
	rises := c.predicate == llvm.NE || orderings[c.predicate].less
	return c, ok && rises && c.step > 0 && c.step < 1<<16 && c.counter.Op == llvm.Phi && c.counter.Bits() >= 32 &&
		c.counter.Type.Kind() == llvm.IntegerKind && c.limit.Block != b
}

// stepOf returns how much a value seems to grow in each iteration.
func stepOf(v *ir.Value, l *ir.Loop) (step int64, ok bool) {
	if v.IsLeaf() || !l.Contains(v.Block) {
		return 0, true
	}
	if v.Op == llvm.Phi {
		next := v.Args[1]
		if v.Block != l.Header || next.Op != llvm.Add && next.Op != ir.PtrAdd || next.Args[0] != v {
			return 0, false
		}
		step, ok = next.Args[1].Int()
		return step * max(next.Aux, 1), ok
	}
	switch v.Op {
	case llvm.SExt, llvm.ZExt, llvm.Trunc:
		return stepOf(v.Args[0], l)
	case llvm.Add, llvm.Sub, ir.PtrAdd:
		x, xKnown := stepOf(v.Args[0], l)
		y, yKnown := stepOf(v.Args[1], l)
		if v.Op == llvm.Sub {
			y = -y
		}
		return x + y*max(v.Aux, 1), xKnown && yKnown
	}
	return 0, false
}

// unrollFactor returns how many iterations cover a cache line of each row, within the limits.
func (a *analysis) unrollFactor(l *ir.Loop) int {
	walks, longest := 0, int64(0)
	for _, v := range l.Header.Values {
		if v.HasEffect() && (v.Op != llvm.Store || !a.kernel.job.Assumptions.Disjoint) || v.Is(ir.Ordered) || v.Op == ir.Collective {
			return 1
		}
		if v.Op != llvm.Load && v.Op != llvm.Store {
			continue
		}
		s, size := a.shape(v.Args[0]), a.f.Size(accessType(v))
		apart := s.kind == varying || magnitude(s.stride) > 4*size
		if step, ok := stepOf(v.Args[0], l); ok && apart && step > 0 && step <= 4*size {
			walks, longest = walks+1, max(longest, step)
		}
	}
	if walks == 0 {
		return 1
	}
	factor := maxUnroll
	for factor > 1 && (int64(factor)*longest > maxChunkBytes || factor*walks > maxHeldVectors || factor*len(l.Header.Values) > maxUnrolledSize) {
		factor /= 2
	}
	return factor
}

// unroll puts a loop of several iterations at a time in front of the loop, which then runs what is left.
func (c counted) unroll(f *ir.Func, factor int) {
	body, side := c.body, 1-slices.Index(c.body.Succs, c.body)
	before, exit := body.Preds[0], body.Succs[side]
	check, long, after := f.NewBlock(), f.NewBlock(), f.NewBlock()
	current := map[*ir.Value]*ir.Value{}
	of := func(v *ir.Value) *ir.Value {
		if twin := current[v]; twin != nil {
			return twin
		}
		return v
	}
	for _, phi := range body.Phis {
		current[phi] = check.Append(f.New(*phi))
		phi.Args[0] = current[phi]
	}
	b := &ir.Builder{Func: f, Block: check}
	counter := of(c.counter)
	tested := b.WithInt(llvm.Add, counter, c.offset)
	room := b.Compare(llvm.UGT, b.Binary(llvm.Sub, c.limit, tested), f.Int(tested.Type, int64(factor-2)*c.step))
	check.Cond = b.Binary(llvm.And, b.Compare(c.predicate, tested, c.limit), room)

	next := make([]*ir.Value, len(body.Phis))
	for i := range factor {
		for p, phi := range body.Phis {
			if i > 0 {
				current[phi] = next[p]
			}
		}
		for _, v := range body.Values {
			twin := long.Append(f.New(*v))
			for j, arg := range v.Args {
				twin.Args[j] = of(arg)
			}
			if current[v] = twin; v == c.counter.Args[1] {
				twin.Args = []*ir.Value{counter, f.Int(v.Type, int64(i+1)*c.step)}
			}
		}
		for p, phi := range body.Phis {
			next[p] = of(phi.Args[1])
		}
	}
	for p, phi := range check.Phis {
		phi.Args[1] = next[p]
	}
	long.Cond, long.Succs, long.Preds = of(body.Cond), []*ir.Block{check, check}, []*ir.Block{check}
	long.Succs[side], body.Succs[side], body.Preds[0], before.Succs[0] = after, after, check, check
	check.Preds, check.Succs = []*ir.Block{before, long}, []*ir.Block{long, body}
	after.Preds, after.Succs, exit.Preds[slices.Index(exit.Preds, body)] = []*ir.Block{long, body}, []*ir.Block{exit}, after
	mergeResults(f, body, after, of)
}

// mergeResults makes the users after a loop see the values of whichever version ran last.
func mergeResults(f *ir.Func, body, after *ir.Block, twinOf func(*ir.Value) *ir.Value) {
	merged := map[*ir.Value]*ir.Value{}
	merge := func(v *ir.Value) *ir.Value {
		if v == nil || v.Block != body {
			return v
		}
		if merged[v] == nil {
			merged[v] = after.Append(f.New(ir.Value{Op: llvm.Phi, Type: v.Type, Args: []*ir.Value{twinOf(v), v}}))
		}
		return merged[v]
	}
	for _, b := range f.Blocks {
		if b == body || b == after {
			continue
		}
		for _, v := range slices.Concat(b.Phis, b.Values) {
			for i, arg := range v.Args {
				v.Args[i] = merge(arg)
			}
		}
		b.Cond = merge(b.Cond)
	}
}
