// Package bounds proves, before a launch, that accesses stay inside their objects, so that the
// kernel's code need not check them.
//
// It is an abstract interpretation with intervals, of a kernel's abi.Indexing on the launch's sizes and
// integer arguments. It trusts no promise of the program: a value from memory may be anything, and so
// may the result of arithmetic that can overflow. What it cannot prove is checked as the kernel runs.
package bounds

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
)

const (
	// iterationsApart covers a tree over the largest work-group, whose indices depend on each other.
	iterationsApart = 16
	// mostSteps bounds one analysis to a few milliseconds.
	mostSteps = 1 << 17
	// firstCredit pays for the first launches. Later ones earn a step for each work-item, so that the
	// proofs of tiny launches that all differ do not cost more than their checks would.
	firstCredit = 16 * mostSteps
	// mostKnown bounds the launches that are remembered.
	mostKnown = 1 << 10
)

// Launch is what a proof may rely on.
type Launch struct {
	// Local is zero for a kernel that does not ask about its work-groups.
	Offset, Global, Local [3]uint64
	Kernel                *abi.Kernel
	Args                  []byte
	// Objects has an entry for each argument.
	Objects []abi.CheckedArg
}

// leaf returns the values of a term without operands.
func (l *Launch) leaf(t *abi.Term) interval {
	switch t.Op {
	case abi.TermUnknown:
		return anything(t.Bits)
	case abi.TermConstant:
		return exactly(wrap(t.Value, t.Bits))
	case abi.TermArgument:
		return exactly(wrap(int64(l.Kernel.Args[t.Value].Bits(l.Args)), t.Bits))
	}
	offset, global, local := int64(l.Offset[t.Value]), int64(l.Global[t.Value]), int64(l.Local[t.Value])
	switch {
	case offset < 0 || offset > math.MaxInt64-global:
	case t.Op == abi.TermGlobalID:
		return interval{offset, offset + global - 1}
	case t.Op == abi.TermGlobalSize:
		return exactly(global)
	case t.Op == abi.TermGlobalOffset:
		return exactly(offset)
	case local == 0:
	case t.Op == abi.TermLocalID:
		return interval{0, min(local, global) - 1}
	case t.Op == abi.TermLocalSize:
		return interval{(global-1)%local + 1, local}
	case t.Op == abi.TermEnqueuedLocalSize:
		return exactly(local)
	case t.Op == abi.TermGroupID:
		return interval{0, (global - 1) / local}
	case t.Op == abi.TermGroups:
		return exactly((global-1)/local + 1)
	}
	return anything(t.Bits)
}

// Prover makes the proofs for one kernel. It is safe for concurrent use.
type Prover struct {
	indexing *abi.Indexing
	// indexed has the accesses of the indexing, and inputs its terms that are arguments.
	indexed abi.AccessSet
	inputs  []*abi.Term

	mu     sync.Mutex
	known  map[string]*abi.AccessSet
	credit int
}

// NewProver takes what the compiler has made of a kernel.
func NewProver(indexing *abi.Indexing) *Prover {
	p := &Prover{indexing: indexing, credit: firstCredit}
	for _, block := range indexing.Blocks {
		for _, access := range block.Accesses {
			p.indexed.Add(access.Number)
		}
	}
	for i := range indexing.Terms {
		if t := &indexing.Terms[i]; t.Op == abi.TermArgument {
			p.inputs = append(p.inputs, t)
		}
	}
	return p
}

// Prove returns the accesses that are allowed in every work-item of a launch, or nil if it has not
// looked. The caller must not change the set.
func (p *Prover) Prove(l *Launch) *abi.AccessSet {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := p.keyOf(l)
	p.credit = min(p.credit+int(min(l.Global[0]*l.Global[1]*l.Global[2], firstCredit)), firstCredit)
	if proven := p.known[key]; proven != nil || p.credit < 0 || p.indexed == (abi.AccessSet{}) {
		return proven
	}
	doubtful := p.indexed
	for _, apart := range [...]int{0, iterationsApart} {
		a := analysis{Indexing: p.indexing, launch: l, apart: apart, steps: mostSteps, doubtful: p.indexed.Without(&doubtful)}
		settled := a.doubtful // It need not look at these again.
		if a.run() {
			doubtful = a.doubtful.Without(&settled)
		}
		p.credit -= mostSteps - a.steps
		if doubtful == (abi.AccessSet{}) {
			break
		}
	}
	if p.known == nil || len(p.known) == mostKnown {
		p.known = map[string]*abi.AccessSet{}
	}
	p.known[key] = new(p.indexed.Without(&doubtful))
	return p.known[key]
}

// keyOf encodes all that a proof depends on.
func (p *Prover) keyOf(l *Launch) string {
	var key []byte
	put := func(words ...uint64) {
		for _, word := range words {
			key = binary.AppendUvarint(key, word)
		}
	}
	for d := range l.Global {
		put(l.Offset[d], l.Global[d], l.Local[d])
	}
	for _, t := range p.inputs {
		put(uint64(l.leaf(t).low))
	}
	for _, o := range l.Objects {
		put(o.Size, o.Before, o.DenyTo)
	}
	return string(key)
}
