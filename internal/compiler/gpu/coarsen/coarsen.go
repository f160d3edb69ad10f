// Package coarsen does thread coarsening: it gives each thread of a GPU several work-items.
//
//	in x  a short kernel gets more loads in flight, and fewer work-groups to start
//	in y  the rows of a stencil share their loads
//	with privatised atomics, a work-group gets enough updates to pay for its copy of a buffer
//
// A thread runs its work-items one after the other. That is sound if none can wait for another, and
// none can see in which work-group it runs. So the kernel must not synchronise, except by the updates
// that are privatised, and must not depend on its work-group size.
package coarsen

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/gpu"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Plan is what the passes of this package have decided and measured for a unit. The factors are in
// its Code.Coarsening.
type Plan struct {
	*gpu.Unit
	copies []privateCopy
	work   work
}

// NewPlan starts a plan in which each thread runs so many rows. The item's ids depend on that number.
func NewPlan(u *gpu.Unit, rows uint32) *Plan {
	u.Code.Coarsening[1] = rows
	return &Plan{Unit: u}
}

func (p *Plan) rows() uint32 { return p.Code.Coarsening[1] }

// ChooseFactor coarsens a short kernel in x. Starting its work-groups would otherwise take as long
// as running them, and too few loads would be in flight to fill the bus.
func (p *Plan) ChooseFactor() {
	if p.Kernel.Uses.Has(abi.UsesGroups) || p.rows() > 1 || p.Schedule.MaxCoarsening[0] <= 1 || p.Schedule.Deviations.Has(abi.NoCoarseningInX) {
		return
	}
	item := analysis.Summarise(p.Item())
	if !item.Synchronises && !item.Loops && item.Size <= p.Target.SIMTCosts.ShortKernel {
		p.Code.Coarsening[0] = p.Schedule.MaxCoarsening[0]
	}
}

// dependants returns what is computed from some values without passing through memory or a comparison.
func dependants(values []llvm.Value) (found []llvm.Value) {
	seen := map[llvm.Value]bool{}
	for pending := slices.Clone(values); len(pending) > 0; pending = pending[1:] {
		for _, user := range pending[0].Users() {
			op := user.Opcode()
			if op != llvm.Load && op != llvm.ICmp && !seen[user] {
				seen[user] = true
				pending, found = append(pending, user), append(found, user)
			}
		}
	}
	return found
}

// RunItems has the entry run each of its thread's work-items, and inlines them. The item tests the
// range itself, so the last work-group may stand for groups that do not exist.
func (p *Plan) RunItems() error {
	factor := p.Code.Coarsening[0]
	p.ExtendEntry(func() {
		own := p.ReadBelow(p.Intrinsics.GroupID[0], (p.GridLimit(0)-1)/factor+1)
		first := p.Exactly(llvm.Mul, own, p.Word(factor))
		runGroup := func(i llvm.Value) {
			group := p.Exactly(llvm.Add, first, i)
			for row := range p.rows() {
				p.CallItem(group, row)
			}
		}
		if p.copies != nil {
			p.withPrivateCopies(func() { p.countTo(factor, runGroup) })
			return
		}
		for i := range factor {
			runGroup(p.Word(i))
		}
	})
	p.Item().SetLinkage(llvm.Internal)
	p.Item().AddAttribute(llvm.OnFunction, "alwaysinline", 0)
	return p.RunPasses("always-inline")
}
