package transform

import (
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// When each work-item walks along a row of its own, every access is a gather or a scatter.
// Unrolling such a loop puts a row's neighbouring accesses in one block, where they
// become one access for each lane and a transposition. Each work-item does the same operations in the
// same order: the long body runs only while the counter is far enough from its limit.

const (
	maxUnroll = 16
	// maxUnrolledSize bounds the operations of the longer body.
	maxUnrolledSize = 400
	// maxHeldVectors bounds the vectors that are loaded ahead of their use.
	maxHeldVectors = 32
	// maxRegularDepth bounds the search for where a loop's bounds come from.
	maxRegularDepth = 8
)

// countedLoop is a loop of one block that its count alone ends.
type countedLoop struct {
	Count
	body *ir.Block
}

func unrollRowWalks(k *Kernel) {
	analysed := sync.OnceValue(func() *uniformity.Analysis { return k.AnalyseGroup(k.Func, k.Lanes) })
	factors := map[countedLoop]int{}
	var loops []countedLoop
	for _, l := range k.Func.Loops {
		c, ok := asCounted(l)
		if !ok || !isRegular(analysed(), c.Counter.Args[0], maxRegularDepth) || !isRegular(analysed(), c.Limit, maxRegularDepth) {
			continue
		}
		factors[c] = unrollFactor(analysed(), l)
		if factors[c] > 1 {
			loops = append(loops, c)
		}
	}
	for _, c := range loops {
		c.unroll(k.Func, factors[c])
	}
	if loops != nil {
		k.Func.Simplify()
		splitAddresses(k)
		k.Func.Simplify()
		forwardStores(k)
	}
}

// isRegular reports whether a loop's bound follows from ids and shared values. Neighbours then
// have rows of like length.
func isRegular(a *uniformity.Analysis, v *ir.Value, depth int) bool {
	return a.Class(v).IsScalar() || depth > 0 && v.IsPure() &&
		!slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !isRegular(a, arg, depth-1) })
}

func asCounted(l *ir.Loop) (c countedLoop, ok bool) {
	c.body = l.Header
	if len(l.Blocks) == 1 && c.body.Cond != nil {
		c.Count, ok = countOf(l, c.body.Cond, c.body.Succs[0] == c.body)
	}
	return c, ok
}

// unrollFactor returns how many iterations cover a cache line of each row, within the limits.
func unrollFactor(a *uniformity.Analysis, l *ir.Loop) int {
	walks, longest := 0, int64(0)
	for _, v := range l.Header.Values {
		if v.HasEffect() && (v.Op != llvm.Store || !a.Job.Assumptions.Disjoint) || v.Is(ir.Ordered) || v.Op == ir.Collective {
			return 1
		}
		if !v.IsLoadOrStore() {
			continue
		}
		c, size := a.Class(v.Args[0]), a.Func.Size(v.AccessType())
		apart := c.Kind == uniformity.Varying || ir.Abs(c.Stride) > 4*size
		if step, ok := l.Step(v.Args[0]); ok && apart && step != 0 && ir.Abs(step) <= 4*size {
			walks, longest = walks+1, max(longest, ir.Abs(step))
		}
	}
	if walks == 0 {
		return 1
	}
	factor := maxUnroll
	for factor > 1 && (int64(factor)*longest > access.MaxChunkBytes || factor*walks > maxHeldVectors || factor*len(l.Header.Values) > maxUnrolledSize) {
		factor /= 2
	}
	return factor
}

// unroll puts a loop of several iterations at a time in front of the loop, which then runs what is left.
func (c countedLoop) unroll(f *ir.Func, factor int) {
	body, side := c.body, 1-slices.Index(c.body.Succs, c.body)
	before, exit := body.Preds[0], body.Succs[side]
	check, long, after := f.NewBlock(), f.NewBlock(), f.NewBlock()
	current := map[*ir.Value]*ir.Value{}
	of := func(v *ir.Value) *ir.Value {
		if copied := current[v]; copied != nil {
			return copied
		}
		return v
	}
	for _, phi := range body.Phis {
		current[phi] = check.Append(f.New(*phi))
		phi.Args[0] = current[phi]
	}
	b := &ir.Builder{Func: f, Block: check}
	counter := of(c.Counter)
	tested := b.WithInt(llvm.Add, counter, c.Offset)
	room := b.Compare(llvm.UGT, b.Binary(llvm.Sub, c.Limit, tested), f.Int(tested.Type, int64(factor-2)*c.Step))
	check.Cond = b.Binary(llvm.And, b.Compare(c.Predicate, tested, c.Limit), room)

	next := make([]*ir.Value, len(body.Phis))
	for i := range factor {
		for p, phi := range body.Phis {
			if i > 0 {
				current[phi] = next[p]
			}
		}
		for _, v := range body.Values {
			copied := long.Append(f.New(*v))
			for j, arg := range v.Args {
				copied.Args[j] = of(arg)
			}
			current[v] = copied
			if v == c.Counter.Args[1] {
				copied.Args = []*ir.Value{counter, f.Int(v.Type, int64(i+1)*c.Step)}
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
func mergeResults(f *ir.Func, body, after *ir.Block, copyOf func(*ir.Value) *ir.Value) {
	merged := map[*ir.Value]*ir.Value{}
	merge := func(v *ir.Value) *ir.Value {
		if v == nil || v.Block != body {
			return v
		}
		if merged[v] == nil {
			merged[v] = after.Append(f.New(ir.Value{Op: llvm.Phi, Type: v.Type, Args: []*ir.Value{copyOf(v), v}}))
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
