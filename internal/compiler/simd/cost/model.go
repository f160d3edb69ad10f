// Package cost estimates the cycles that a way to vectorise a function takes, from the target's
// costs. It only has to rank those ways, and no result of a kernel depends on it.
package cost

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
	"github.com/heddle-cl/heddle/internal/target"
)

// These are assumptions about kernels, and so the same for every processor. What supports them is
// the code that they choose for the benchmark's kernels.
const (
	// assumedTrips is the length of every loop.
	assumedTrips = 16
	// scopeCycles is the counting and branching of one iteration.
	scopeCycles = 1
)

// Model is one way to vectorise a function, and what it costs.
type Model struct {
	*uniformity.Analysis
	// Repeats marks a region that follows a barrier in a loop.
	Repeats bool
	costs   *target.Costs
	// lockstep says that the lanes must stay together, so that no loop may be scalarised.
	lockstep bool
	// scalarised holds the loops that run lane by lane, and what an iteration then costs a vector.
	scalarised map[*uniformity.Scope]float64
	followers  map[*ir.Value]bool
}

// New also chooses the loops that are scalarised.
func New(a *uniformity.Analysis, lockstep bool) *Model {
	m := &Model{Analysis: a, costs: &a.Job.Target.Costs, lockstep: lockstep, scalarised: map[*uniformity.Scope]float64{}, followers: findFollowers(a.Func)}
	if !lockstep {
		m.chooseScalarisedLoops()
	}
	return m
}

// Cycles estimates the time of one work-item.
func (m *Model) Cycles() float64 {
	overhead := m.costs.Branch
	if m.Func.Has(ir.Assume) {
		overhead += m.costs.Guard
	}
	return (m.scopeCost(m.Root) + overhead) / float64(m.Interleaving.Parts()*m.Interleaving.Lanes)
}

// ScalarCycles is Cycles without vectors.
func (m *Model) ScalarCycles() float64 { return m.asScalar().scopeCost(m.Root) }

// scopeCost is the time of one iteration: the larger of its throughput and its critical path.
func (m *Model) scopeCost(s *uniformity.Scope) float64 {
	parts := float64(m.Interleaving.Parts())
	if m.IsScalarised(s) && m.Interleaving.Lanes > 1 {
		return m.scalarised[s] * parts
	}
	var work, inner float64
	var values []*ir.Value
	for _, n := range s.Nodes {
		if n.Inner != nil {
			inner += assumedTrips * m.scopeCost(n.Inner)
		}
		if n.Inner != nil || n.Block == nil || n.Block.IsRare() {
			continue
		}
		values = append(values, n.Block.All()...)
		if n.Divergent {
			work += m.costs.Branch * parts
		}
	}
	streams := map[*ir.Value]bool{}
	for _, v := range values {
		work += m.timing(v).Throughput
		if v.IsLoadOrStore() && s.Loop != nil && !streams[v.Args[0]] && !v.Is(ir.InLocal) && s.Loop.Varies(v.Args[0]) {
			streams[v.Args[0]] = true
			work += m.streamCost(v, s.Loop)
		}
	}
	path := m.criticalPath(values, nil) * min(work/m.costs.Window, 1)
	if s.Loop != nil {
		path = max(path, m.criticalPath(values, s.Loop))
	}
	return max(work+m.costs.Spill*m.spills(values, s.Loop), path) + inner + scopeCycles
}

// criticalPath is the longest chain of latencies through some values or, given their loop, what a
// second iteration adds to that.
func (m *Model) criticalPath(values []*ir.Value, l *ir.Loop) (cycles float64) {
	ready := map[*ir.Value]float64{}
	iterate := func() {
		for _, v := range values {
			if l != nil && v.Op == llvm.Phi && v.Block == l.Header {
				continue
			}
			start := 0.0
			for _, arg := range v.Args {
				start = max(start, ready[arg])
			}
			ready[v] = start + m.timing(v).Latency
			cycles = max(cycles, ready[v])
		}
	}
	iterate()
	if l == nil {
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
