package bounds

import (
	"math"

	"github.com/heddle-cl/heddle/internal/abi"
)

// analysis follows all the work-items of a launch through a kernel at once.
type analysis struct {
	*abi.Indexing
	launch *Launch
	// apart is how many iterations of each loop are followed one by one, before the rest are merged.
	apart int
	// steps is what is left of the budget.
	steps int
	// arriving holds the state at the start of each block that is still to be visited.
	arriving []*state
	doubtful abi.AccessSet

	state *state
	epoch int
	memo  []memo // by term
}

type memo struct {
	epoch int
	values
}

// run finds the accesses that may leave their objects. It returns false if the budget ran out.
func (a *analysis) run() bool {
	a.arriving, a.memo = make([]*state, len(a.Blocks)), make([]memo, len(a.Terms))
	a.arriving[0] = &state{}
	a.visitAll(0, int32(len(a.Blocks)))
	return a.steps >= 0
}

func (a *analysis) take(block int32) (s *state) {
	s, a.arriving[block] = a.arriving[block], nil
	return s
}

func (a *analysis) visitAll(first, end int32) {
	for block := first; block < end && a.steps >= 0; block = max(block+1, a.Blocks[block].LoopEnd) {
		a.steps--
		switch s := a.take(block); {
		case s == nil:
		case a.Blocks[block].LoopEnd != 0:
			a.visitLoop(block, s)
		default:
			a.visit(block, s)
		}
	}
}

// visitLoop starts every iteration from the state before the loop, with new values for the header's
// phis alone. So no fact about a value of the loop outlives the iteration that computed it.
func (a *analysis) visitLoop(header int32, s *state) {
	phis := a.phisOf(header)
	for iteration := 0; a.steps >= 0; iteration++ {
		a.visit(header, s.clone())
		a.visitAll(header+1, a.Blocks[header].LoopEnd)
		next := a.take(header)
		if next == nil {
			return
		}
		covered := true
		for _, phi := range phis {
			// Every edge has set every phi.
			i, _ := s.search(phi.Phi)
			j, _ := next.search(phi.Phi)
			now, then := s.facts[i].values, next.facts[j].values
			covered = covered && now.merge(then) == now
			if iteration >= a.apart {
				then = values{now.widen(then.interval, a.Terms[phi.Phi].Bits), now.undefined || then.undefined}
			}
			s.facts[i].values = then
		}
		if covered {
			return
		}
	}
}

func (a *analysis) phisOf(header int32) []abi.Move {
	for block := a.Blocks[header].LoopEnd - 1; block >= header; block-- {
		for _, edge := range a.Blocks[block].Edges {
			if edge.To == header {
				return edge.Moves
			}
		}
	}
	return nil
}

func (a *analysis) visit(block int32, s *state) {
	b := &a.Blocks[block]
	a.enter(s)
	for i := range b.Accesses {
		if access := &b.Accesses[i]; !a.doubtful.Has(access.Number) && !a.staysInside(access) {
			a.doubtful.Add(access.Number)
		}
	}
	for _, edge := range b.Edges {
		const factsPerStep = 8
		a.steps -= len(s.facts) / factsPerStep
		a.enter(s.clone())
		if !a.assume(edge.Condition, truth(edge.Holds, !edge.Holds)) {
			continue
		}
		moved := make([]values, len(edge.Moves))
		for i, move := range edge.Moves {
			moved[i] = a.evaluate(move.Term)
		}
		for i, move := range edge.Moves {
			a.state.set(move.Phi, moved[i])
		}
		a.arriving[edge.To] = a.arriving[edge.To].join(a.state)
	}
}

func (a *analysis) staysInside(access *abi.IndexedAccess) bool {
	object := abi.CheckedArg{Size: access.VariableBytes}
	if access.Arg >= 0 {
		object = a.launch.Objects[access.Arg]
	}
	if object.Before > object.Size || access.Writes && object.DenyTo != 0 {
		return false
	}
	before, after := int64(min(object.Before, math.MaxInt64)), int64(min(object.Size-object.Before, math.MaxInt64))
	distance, bytes := a.value(access.Distance), a.value(access.Bytes)
	return bytes.low >= 0 && distance.low >= -before && distance.high <= after-bytes.high
}
