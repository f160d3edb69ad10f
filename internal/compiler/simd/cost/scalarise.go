package cost

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// A loop whose length depends on the data, and that mostly gathers and scatters, gains nothing from
// lanes and waits for its slowest. Such a loop is scalarised: it runs as scalar code, for each
// active lane in turn. So does a loop that only a few lanes enter. That is sound as long as the
// lanes exchange nothing in the loop, and whatever leaves it is kept for each lane.

const (
	// activeShare is the share of lanes that is taken to be active in such a loop.
	activeShare = 0.5
	// exitCycles is the branch at the end of each lane's loop, which is hard to predict.
	exitCycles = 1
	// maxScalarCopy bounds the operations of a loop that has scalar code beside its vector code.
	maxScalarCopy = 150
	// scalarMargin is by how much that code must be cheaper, as the costs are rough.
	scalarMargin = 1.5
	// maxRetrySize bounds the operations of a loop that does little but compare and swap.
	maxRetrySize = 64
	// maxUnrolledGathers bounds the gathers and scatters that become an instruction for each lane.
	maxUnrolledGathers = 32
)

// IsScalarised reports whether a loop always runs lane by lane.
func (m *Model) IsScalarised(s *uniformity.Scope) bool { return m.scalarised[s] > 0 }

func (m *Model) chooseScalarisedLoops() {
	scalar := m.asScalar()
	for _, l := range slices.Backward(m.Func.Loops) {
		s := m.Scopes[l]
		share := activeShare
		if !m.EndsByData(s) {
			share = 1
		}
		// With idle lanes, only an access that moves on with the trips loses enough by going lane by lane.
		losesLines := func(v *ir.Value) bool { return m.isVectorAccess(v) && (share == 1 || l.Computes(v.Args[0])) }
		if !s.Divergent || l.Holds(losesLines) || l.Holds(needsVector) {
			continue
		}
		cycles := (scalar.scopeCost(s) + exitCycles) * share * float64(m.Interleaving.Lanes)
		seemsFaster := cycles*float64(m.Interleaving.Parts()) < m.scopeCost(s)
		if seemsFaster != m.Job.Schedule.Deviations.Has(abi.OtherLoopForm) || retriesSwap(l) {
			m.scalarised[s] = cycles
		}
	}
}

// isVectorAccess reports whether neighbouring lanes share cache lines, which one lane at a time would fetch again.
func (m *Model) isVectorAccess(v *ir.Value) bool {
	return v.IsAccess() && !m.Class(v.Args[0]).IsUniform() && !access.IsScattered(m.Analysis, v)
}

func (m *Model) asScalar() *Model {
	scalar := *m
	scalar.Analysis = m.AsScalar()
	return &scalar
}

// ScalarThreshold returns the most lanes that are better off going through a loop one after the
// other, or 0. The results of a loop that is not divergent may be uniform, so there no lane's turn
// may change what the next one gets.
func (m *Model) ScalarThreshold(s *uniformity.Scope) int {
	l := s.Loop
	if m.Fallback || m.lockstep || l.Size() > maxScalarCopy || !m.IsEnteredByData(l) || l.Holds(needsVector) {
		return 0
	}
	isOrdered := func(v *ir.Value) bool { return v.Is(ir.Ordered) }
	if !s.Divergent && (l.Holds(isOrdered) || len(m.Entry[l.Header.ID].Targets()) > 1 || m.RereadsItsWrites(l)) {
		return 0
	}
	return min(int(m.scopeCost(s)/(scalarMargin*m.asScalar().scopeCost(s))), m.Interleaving.Parts()*m.Interleaving.Lanes/4)
}

// retriesSwap reports whether a loop does little but compare and swap. Of the lanes that aim at one
// word, only one would succeed in each iteration.
func retriesSwap(l *ir.Loop) bool {
	return l.Size() <= maxRetrySize && l.Holds(func(v *ir.Value) bool { return v.Op == llvm.CmpXchg && v.Block.Loop == l })
}

func needsVector(v *ir.Value) bool {
	switch v.Op {
	case ir.Sleef, ir.Helper, ir.Collective, ir.Barrier, ir.Private, ir.LoadPrivate, ir.StorePrivate, llvm.Fence:
		return true
	}
	return v.Op == ir.Intrinsic && v.Is(ir.Ordered)
}

// HotDepth returns the least depth of loops at which the code can afford an instruction for each
// lane of a gather or scatter. Blocks in fewer loops prefer short code, which saves compile time.
func (m *Model) HotDepth() int {
	const never = 1 << 30
	if m.Fallback {
		return never
	}
	gathers := make([]int, len(m.Func.Loops)+1) // by depth
	seen := map[*ir.Value]bool{}
	m.Func.Each(func(v *ir.Value) {
		if v.IsAccess() && !seen[v.Args[0]] && access.IsScattered(m.Analysis, v) {
			gathers[v.Block.Depth()] += m.Interleaving.Parts()
			seen[v.Args[0]] = true
		}
	})
	room := maxUnrolledGathers
	for depth, count := range slices.Backward(gathers) {
		// The innermost loops may exceed the limit, within reason.
		if depth > 0 && room == maxUnrolledGathers && count > room && count <= 8*maxUnrolledGathers {
			return depth
		}
		room -= count
		if room < 0 {
			return depth + 1
		}
	}
	return 0
}
