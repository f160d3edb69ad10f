package vector

import (
	"math"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// The cost model only has to rank bundles. Its figures are cycles on a recent
// core with two vector pipes of each kind.
const (
	assumedTrips = 16
	// streamCost is for each place in memory that an iteration moves on to.
	streamCost = 1.5
	missCost   = 20
	spillCost  = 1.0
	guardCost  = 3
	lockCost   = 20
	// reductionCost is for combining the lanes of a vector.
	reductionCost = 3
	cacheLine     = 64
	// window is how many cycles of work the processor overlaps with what follows.
	window = 40
)

// isSlow reports whether an operation takes many cycles.
func isSlow(v *ir.Value) bool {
	return frame.Divides(v.Op) || v.Op == llvm.FDiv || v.Op == llvm.FRem || v.Op == ir.Sleef || v.Name == "llvm.sqrt"
}

// cost estimates the cycles for each work-item.
func (a *analysis) cost() float64 {
	overhead := 0.5
	if a.f.Has(ir.Assume) {
		overhead += guardCost
	}
	return (a.scopeCost(a.root) + overhead) / float64(a.bundle.parts()*a.bundle.lanes)
}

func (a *analysis) scopeCost(s *scope) float64 {
	if s.serialCost > 0 && a.bundle.lanes > 1 {
		return s.serialCost * float64(a.bundle.parts())
	}
	var work, inner float64
	var values []*ir.Value
	streams := map[*ir.Value]bool{}
	for _, n := range s.nodes {
		if n.inner != nil {
			inner += assumedTrips * a.scopeCost(n.inner)
		}
		if n.inner != nil || n.block == nil || n.block.IsRare() {
			continue
		}
		values = append(append(values, n.block.Phis...), n.block.Values...)
		if n.splits {
			work += 0.5 * float64(a.bundle.parts())
		}
	}
	for _, v := range values {
		throughput, _ := a.timing(v)
		work += throughput
		if (v.Op == llvm.Load || v.Op == llvm.Store) && s.loop != nil && !streams[v.Args[0]] && !v.Is(ir.InLocal) && movesOn(v.Args[0], s.loop) {
			streams[v.Args[0]] = true
			work += a.streamCost(v, s.loop)
		}
	}
	chain := a.chain(values, nil) * min(work/window, 1)
	if s.loop != nil {
		chain = max(chain, a.chain(values, s.loop))
	}
	if s.loop != nil && a.endsByData(s) {
		// The loop lasts as long as its slowest lane.
		waste := 1 + 0.12*math.Log2(float64(a.bundle.parts()))
		work, chain, inner = work*waste, chain*waste, inner*waste
	}
	return max(work+spillCost*a.excessRegisters(values, s.loop), chain) + inner + 1
}

// chain is the longest path through a function's values, or what a second iteration of a loop adds to that.
func (a *analysis) chain(values []*ir.Value, l *ir.Loop) (cycles float64) {
	ready := map[*ir.Value]float64{}
	iterate := func() {
		for _, v := range values {
			if l != nil && v.Op == llvm.Phi && v.Block == l.Header {
				continue
			}
			_, latency := a.timing(v)
			start := 0.0
			for _, arg := range v.Args {
				start = max(start, ready[arg])
			}
			ready[v] = start + latency
			cycles = max(cycles, ready[v])
		}
	}
	if iterate(); l == nil {
		return cycles
	}
	starts := make([]float64, len(l.Header.Phis))
	for i, phi := range l.Header.Phis {
		starts[i] = ready[phi.Args[1]]
	}
	for i, phi := range l.Header.Phis {
		ready[phi] = starts[i]
	}
	iterate()
	cycles = 0
	for i, phi := range l.Header.Phis {
		cycles = max(cycles, ready[phi.Args[1]]-starts[i])
	}
	return cycles
}

func (a *analysis) streamCost(access *ir.Value, l *ir.Loop) float64 {
	s, rows := a.shape(access.Args[0]), 1.0
	if s.byRow {
		rows = float64(a.bundle.rows)
	}
	_, steady := stepOf(access.Args[0], l)
	switch {
	case s.uniform():
		return 0.1 * rows
	case s.kind <= likely && magnitude(s.stride) <= cacheLine:
		if !steady && s.stride != 0 && magnitude(s.stride)*int64(a.bundle.span()) < cacheLine {
			// The rest of the line is likely to be fetched again for the next bundle.
			return missCost * rows
		}
		return streamCost * rows
	}
	// Each lane has a stream of its own, and too many of them evict each other.
	parts := rows * float64(a.bundle.across)
	cost := float64(a.bundle.lanes) * 0.2 * parts * math.Sqrt(parts)
	if s.kind <= likely && s.stride%(pageBytes/2) == 0 {
		// All lanes then compete for one or two sets of the cache.
		return missCost * parts * parts
	}
	if !steady && s.kind <= likely {
		return max(cost, missCost*parts)
	}
	return cost
}

// copies is how many scalars or vectors stand for a value.
func (a *analysis) copies(s shape) (n int) {
	if n = 1; s.byRow {
		n = a.bundle.rows
	}
	if !s.scalar() {
		n *= a.bundle.across
	}
	return n
}

// registers is how many vector registers one vector of a type takes.
func (a *analysis) registers(t llvm.Type) float64 {
	if t.IsNil() {
		return 1
	}
	return max(1, float64(a.f.Size(t))*float64(a.bundle.lanes)/float64(a.kernel.job.Target.VectorBytes))
}

func (a *analysis) timing(v *ir.Value) (throughput, latency float64) {
	s := a.shape(v)
	copies := float64(a.copies(s))
	switch v.Op {
	case llvm.Load, llvm.Store, ir.LoadPrivate, ir.StorePrivate:
		return a.accessTiming(v)
	case llvm.AtomicRMW, llvm.CmpXchg:
		if update := float64(lockCost); a.combines(v) {
			if v.Is(ir.InLocal) {
				update = reductionCost
			}
			return copies + update*float64(a.copies(a.shape(v.Args[0]))), lockCost
		}
		return copies * float64(a.bundle.lanes) * 2, 20
	case llvm.Phi, ir.Carry:
		if s.scalar() || v.Op == llvm.Phi && !a.joins[v.Block.ID] {
			return 0, 0
		}
		return 0.3 * copies, 1
	case llvm.BitCast, llvm.Freeze, ir.Next:
		return 0, 0
	case ir.Sleef:
		return 20 * copies * a.registers(v.Type), 20
	}
	throughput, latency = 0.3, 1.5
	switch {
	case isSlow(v):
		throughput, latency = 5, 14
	case v.Op == llvm.FAdd || v.Op == llvm.FSub || v.Op == llvm.FMul || v.Op == llvm.Mul || v.Name == "llvm.fma":
		throughput, latency = 0.5, 4.5
	}
	if s.scalar() {
		return throughput * copies * 0.6, latency * 0.7
	}
	return throughput * copies * a.registers(v.Type), latency
}

func (a *analysis) accessTiming(v *ir.Value) (throughput, latency float64) {
	address, t := a.shape(v.Args[0]), accessType(v)
	s := a.shape(v)
	private := v.Op == ir.LoadPrivate || v.Op == ir.StorePrivate
	if private || v.Op == llvm.Store && !address.uniform() {
		s = anything
	}
	copies, size := float64(a.copies(s)), a.f.Size(t)
	switch {
	case address.uniform() || !private && address.kind == strided && magnitude(address.stride) == size:
		throughput, latency = 0.5*a.registers(t), 8
	case !private && address.kind <= likely && magnitude(address.stride) <= 16*size, a.accessPattern(v) != nil:
		throughput, latency = 2*a.registers(t), 12
	default:
		if throughput, latency = 1.2*float64(a.bundle.lanes), 60; a.partial[v.Block.ID] {
			throughput *= 1.3
		}
	}
	if v.Type.IsNil() {
		throughput *= 2
	}
	return throughput * copies, latency
}

// excessRegisters estimates how many vectors a scope moves to and from the stack.
func (a *analysis) excessRegisters(values []*ir.Value, l *ir.Loop) float64 {
	lastUse := map[*ir.Value]int{}
	for i, v := range values {
		for _, arg := range v.Args {
			if lastUse[arg] = max(lastUse[arg], i); l != nil && v.Op == llvm.Phi && v.Block == l.Header && arg == v.Args[1] {
				lastUse[arg] = len(values)
			}
		}
	}
	weight := func(v *ir.Value) float64 {
		if s := a.shape(v); !s.scalar() && v.Bits() != 1 && !v.Type.IsNil() && v.Op != ir.PtrAdd {
			return float64(a.copies(s)) * a.registers(v.Type)
		}
		return 0
	}
	change := make([]float64, len(values)+2)
	for i, v := range values {
		if last := lastUse[v]; last > i {
			change[i] += weight(v)
			change[last] -= weight(v)
		}
	}
	available := float64(spareRegisters(&a.kernel.job.Target))
	live, excess := 0.0, 0.0
	for v := range lastUse {
		// What comes from outside can be an operand in memory, at a lower price.
		if l != nil && !v.IsLeaf() && !l.Contains(v.Block) && v.Op != ir.Reload {
			live += weight(v) / 4
		}
	}
	for _, delta := range change {
		if live += delta; delta > 0 && live > available {
			excess += min(delta, live-available)
		}
	}
	return excess
}

func isAccess(v *ir.Value) bool {
	switch v.Op {
	case llvm.Load, llvm.Store, llvm.AtomicRMW, llvm.CmpXchg, ir.LoadPrivate, ir.StorePrivate:
		return true
	}
	return false
}

// isScattered reports whether an access probably goes to a separate place for each lane.
func (a *analysis) isScattered(v *ir.Value) bool {
	s := a.shape(v.Args[0])
	plain := v.Op == llvm.Load || v.Op == llvm.Store
	return !s.uniform() && a.accessPattern(v) == nil && (!plain || s.kind == varying || magnitude(s.stride) > maxLoadWaste*a.f.Size(accessType(v)))
}

// gathers estimates how many scattered accesses a work-item makes.
func (a *analysis) gathers() (count float64) {
	a.f.Each(func(v *ir.Value) {
		if isAccess(v) && a.isScattered(v) {
			count += math.Pow(assumedTrips, float64(v.Block.Depth()))
		}
	})
	return count
}
