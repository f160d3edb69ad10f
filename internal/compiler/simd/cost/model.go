// Package cost estimates the cycles that a way to vectorise a function takes, from the target's
// costs. It only has to rank those ways, and no result of a kernel depends on it.
package cost

import (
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
	// idlePortsShare is the most that accesses take of the work, in code that counts as arithmetic.
	idlePortsShare = 0.15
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
	var work, moves, inner float64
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
		cycles := m.timing(v).Throughput
		if work += cycles; v.IsAccess() || v.Op == ir.LoadPrivate || v.Op == ir.StorePrivate {
			moves += cycles
		}
		if v.IsLoadOrStore() && s.Loop != nil && !streams[v.Args[0]] && !v.Is(ir.InLocal) && s.Loop.Varies(v.Args[0]) {
			streams[v.Args[0]] = true
			work += m.streamCost(v, s.Loop)
		}
	}
	path := m.criticalPath(values, nil) * min(work/m.costs.Window, 1)
	if s.Loop != nil {
		path = max(path, m.criticalPath(values, s.Loop))
	}
	spills := m.costs.Spill * m.spills(values, s.Loop)
	// Long arithmetic outruns the window, and leaves the ports for loads and stores to the spills.
	if work >= m.costs.Window && moves <= idlePortsShare*work {
		path, spills = max(path, m.windowCycles(values, s.Loop)), spills/2
	}
	return max(work+spills, path) + inner + scopeCycles
}
