package simd

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// Quick code serves a kernel's launches while the best code is compiled. Each step takes time in
// proportion to the source: nothing is unrolled or interleaved, work-items run one at a time where
// they can, and a function that is called from several places is compiled once.

// tinyFunction is the most instructions that cost no more than a call.
const tinyFunction = 12

// quickPasses drop the loads that nothing uses, and the branches for other targets.
var quickPasses = []frame.Pass{{Name: "instsimplify"}, {Name: "simplifycfg<no-speculate-blocks>"}, {Name: "dce"}}

// quickCleanupPasses stand in for cleanupPasses.
var quickCleanupPasses = []frame.Pass{{Name: "lower-expect"}, {Name: "mem2reg"}, {Name: "early-cse"}}

func compileQuickly(m llvm.Module, request *abi.Generate, driver pass.Driver) (abi.CPUCode, error) {
	driver.Quick = true
	job, err := prepare(m, request, driver)
	if err != nil {
		return abi.CPUCode{}, err
	}
	code, err := finish(job, driver)
	code.Instructions = uint32(job.InlinedSize)
	return code, err
}

// inlineQuickly inlines all but the job's Helpers, which it chooses.
func inlineQuickly(job *frame.Job) error {
	m, calls := job.Module, newCallGraph(job)
	job.InlinedSize = calls.size[job.Item]
	usesGroups := job.Kernel.Uses.Has(abi.UsesGroups)
	// Programs for older GPUs leave out barriers around volatile accesses, and vectors hide that in part.
	job.OneAtATime = !needsLanes(m) && (!usesGroups || !calls.volatile)
	if job.OneAtATime && (!usesGroups || !job.Kernel.LockStep) {
		for _, f := range m.Functions() {
			if calls.isHelper(f) {
				f.RemoveAttribute(llvm.OnFunction, "alwaysinline")
				job.Configure(f)
				f.AddAttribute(llvm.OnFunction, "noinline", 0)
			}
		}
	}
	return job.Machine.RunPasses(m, "always-inline,function(sroa)")
}

// isHelper reports whether a function can stay one, and whether that saves time.
func (g *callGraph) isHelper(f llvm.Value) bool {
	if g.size[f] <= tinyFunction || g.tied[f] || len(f.Users()) < 2 {
		return false
	}
	// A fault in a built-in function is reported at the line of its call.
	takesPointer := slices.ContainsFunc(f.ValueType().Params(), func(t llvm.Type) bool { return t.Kind() == llvm.PointerKind })
	return !takesPointer || f.HasLines() || !g.job.Item.HasLines()
}
