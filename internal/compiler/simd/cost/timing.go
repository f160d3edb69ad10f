package cost

import (
	"math"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
	"github.com/heddle-cl/heddle/internal/target"
)

// maxStridedElements is the largest stride, in elements, that is cheaper than a gather.
const maxStridedElements = 16

func times(t target.Timing, copies, registers float64) target.Timing {
	return target.Timing{Throughput: t.Throughput * copies * registers, Latency: t.Latency}
}

// timing is the cost of all the copies of one operation.
func (m *Model) timing(v *ir.Value) target.Timing {
	c := m.Class(v)
	copies := float64(m.Copies(c))
	switch v.Op {
	case llvm.Load, llvm.Store, ir.LoadPrivate, ir.StorePrivate:
		return m.accessTiming(v)
	case llvm.AtomicRMW, llvm.CmpXchg:
		return m.atomicTiming(v)
	case llvm.Phi, ir.LiveOut:
		if c.IsScalar() || v.Op == llvm.Phi && !m.Joins[v.Block.ID] {
			return target.Timing{}
		}
		return times(m.costs.Blend, copies, 1)
	case llvm.BitCast, llvm.Freeze, ir.Next:
		return target.Timing{}
	case ir.Sleef, ir.Helper:
		return times(m.costs.LibraryCall, copies, m.registers(v.Type))
	}
	t := m.costs.Simple
	switch {
	case v.IsSlow():
		t = m.costs.Divide
	case v.Op == llvm.FAdd || v.Op == llvm.FSub || v.Op == llvm.FMul || v.Op == llvm.Mul || v.Name == "llvm.fma":
		t = m.costs.Multiply
	}
	if c.IsScalar() {
		t.Latency *= m.costs.ScalarShare.Latency
		return times(t, copies, m.costs.ScalarShare.Throughput)
	}
	return times(t, copies, m.registers(v.Type))
}

func (m *Model) atomicTiming(v *ir.Value) target.Timing {
	copies := float64(m.Copies(m.Class(v)))
	if !access.IsCombinable(m.Analysis, v) {
		return times(m.costs.AtomicLane, copies, float64(m.Interleaving.Lanes))
	}
	update := m.costs.LockedUpdate
	if v.Is(ir.InLocal) {
		update = m.costs.Reduction
	}
	return target.Timing{Throughput: copies + update*float64(m.Copies(m.Class(v.Args[0]))), Latency: m.costs.LockedUpdate}
}

// findFollowers marks the accesses that lie just beside an earlier one of their block, as the components of
// a vector do. One gather or scatter moves them all, and each further one costs only shuffles.
func findFollowers(f *ir.Func) map[*ir.Value]bool {
	type key struct {
		op      ir.Op
		address *ir.Value
		chunk   int64
	}
	const chunkBytes = 16
	followers := map[*ir.Value]bool{}
	for _, b := range f.Blocks {
		seen := map[key]bool{}
		for _, v := range b.Values {
			if v.IsLoadOrStore() && !v.Is(ir.Ordered) {
				k := key{v.Op, v.Args[0], v.Aux &^ (chunkBytes - 1)}
				followers[v], seen[k] = seen[k], true
			}
		}
	}
	return followers
}

func (m *Model) accessTiming(v *ir.Value) (t target.Timing) {
	address, c := m.Class(v.Args[0]), m.Class(v)
	private := v.Op == ir.LoadPrivate || v.Op == ir.StorePrivate
	if private || v.Op == llvm.Store && !address.IsUniform() {
		c = uniformity.Unknown
	}
	size, registers := m.Func.Size(v.AccessType()), m.registers(v.AccessType())
	switch {
	case address.IsUniform() || !private && address.Kind == uniformity.Strided && ir.Abs(address.Stride) == size:
		t = times(m.costs.ContiguousAccess, 1, registers)
	case !private && address.HasStride() && ir.Abs(address.Stride) <= maxStridedElements*size, access.Pattern(m.Analysis, v) != nil, m.followers[v]:
		t = times(m.costs.StridedAccess, 1, registers)
	case access.IsTransposed(m.Analysis, v):
		t = times(m.costs.StridedAccess, 1, registers)
		t.Throughput += m.costs.GatherLane.Throughput * float64(m.Interleaving.Lanes) / float64(m.Interleaving.Rows)
	default:
		t = times(m.costs.GatherLane, 1, float64(m.Interleaving.Lanes))
	}
	if v.Type.IsNil() {
		t.Throughput *= m.costs.StoreFactor
	}
	return times(t, float64(m.Copies(c)), 1)
}

// streamCost is what the caches add to an access whose address moves with each iteration.
func (m *Model) streamCost(v *ir.Value, l *ir.Loop) float64 {
	c, rows, line := m.Class(v.Args[0]), 1.0, m.costs.CacheLineBytes
	if c.ByRow {
		rows = float64(m.Interleaving.Rows)
	}
	switch {
	case c.IsUniform():
		return 0
	case access.LeapsThroughNewData(m.Analysis, v):
		return m.costs.CacheMiss * rows // Further lines of the same leap come almost free.
	case c.HasStride() && ir.Abs(c.Stride) <= line:
		if _, steady := l.Step(v.Args[0]); !steady && c.Stride != 0 && ir.Abs(c.Stride)*int64(m.Interleaving.Span()) < line {
			// The rest of the line is likely to be fetched again for the next work-items.
			return m.costs.CacheMiss * rows
		}
		return m.costs.Stream * rows
	}
	// Each lane has a stream of its own, and too many of them evict each other.
	parts := rows * float64(m.Interleaving.Across)
	if c.HasStride() && c.Stride%(m.costs.PageBytes/2) == 0 {
		// All lanes then compete for one or two sets of the cache.
		return m.costs.CacheMiss * parts * parts
	}
	return float64(m.Interleaving.Lanes) * m.costs.LaneStream * parts * math.Sqrt(parts)
}
