package simd

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// Quick code serves a kernel's launches while the best code is compiled. Each step takes time in
// proportion to the source: nothing is unrolled or interleaved, work-items run one at a time where
// they can, and a function that is called from several places is compiled once.

const (
	// tinyFunction is the most instructions that cost no more than a call.
	tinyFunction = 12
	// mostHelperStackBytes bounds a helper's variables, since only the kernel's own can move to the scratch.
	mostHelperStackBytes = 16 << 10
)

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
	m := job.Module
	if err := job.Machine.RunPasses(m, "globaldce,function(sroa)"); err != nil {
		return err
	}
	sizes := helperSizes{job: job, tied: usersOfLocals(m), size: map[llvm.Value]int{}}
	job.InlinedSize = sizes.of(job.Item)
	usesGroups := job.Kernel.Uses.Has(abi.UsesGroups)
	// Programs for older GPUs leave out barriers around volatile accesses, and vectors hide that in part.
	job.OneAtATime = !needsLanes(m) && (!usesGroups || !sizes.volatile)
	if job.OneAtATime && (!usesGroups || !job.Kernel.LockStep) {
		for _, f := range m.Functions() {
			if sizes.isHelper(f) {
				f.RemoveAttribute(llvm.OnFunction, "alwaysinline")
				job.Configure(f)
				job.Helpers = append(job.Helpers, f)
			}
		}
	}
	return job.Machine.RunPasses(m, "always-inline,function(sroa)")
}

func optimiseQuickly(job *frame.Job) error {
	err := job.Optimise(quickPasses)
	left := job.Module.Functions()
	job.Helpers = slices.DeleteFunc(job.Helpers, func(f llvm.Value) bool { return !slices.Contains(left, f) })
	return err
}

// helperSizes studies functions as if their callees were inlined.
type helperSizes struct {
	job  *frame.Job
	size map[llvm.Value]int
	// tied holds the functions that need the kernel's frame, or that its passes must see.
	tied map[llvm.Value]bool
	// volatile says that some function has a volatile access that another work-item may see.
	volatile bool
}

func (h *helperSizes) of(f llvm.Value) int {
	const largest = 1 << 24
	size, known := h.size[f]
	if known {
		return size
	}
	if name, isPrimitive := strings.CutPrefix(f.Name(), frame.Prefix); isPrimitive && f.IsDeclaration() {
		h.tied[f] = !strings.HasPrefix(name, "sleef_") && !strings.HasPrefix(name, frame.MathPrefix)
	}
	ordered, stackBytes := f.HasOrderedAccess(), uint64(0)
	for _, v := range f.Instructions() {
		size++
		switch op := v.Opcode(); {
		case op == llvm.Call && v.Callee().Kind() == llvm.FunctionValue:
			size = min(size+h.of(v.Callee()), largest)
			h.tied[f] = h.tied[f] || h.tied[v.Callee()]
		case op == llvm.Alloca:
			stackBytes += h.job.Module.SizeOf(v.AllocatedType())
		case op == llvm.Fence:
			h.tied[f] = true
		case ordered:
			h.volatile = h.volatile || analysis.IsSharedVolatile(v)
		}
	}
	h.size[f], h.tied[f] = size, h.tied[f] || ordered || stackBytes > mostHelperStackBytes
	return size
}

// isHelper reports whether a function can stay one, and whether that saves time.
func (h *helperSizes) isHelper(f llvm.Value) bool {
	if h.size[f] <= tinyFunction || h.tied[f] || len(f.Users()) < 2 {
		return false
	}
	// A fault in a built-in function is reported at the line of its call.
	takesPointer := slices.ContainsFunc(f.ValueType().Params(), func(t llvm.Type) bool { return t.Kind() == llvm.PointerKind })
	return !takesPointer || f.HasLines() || !h.job.Item.HasLines()
}

// usersOfLocals returns the functions that name a variable in local memory.
func usersOfLocals(m llvm.Module) map[llvm.Value]bool {
	functions := map[llvm.Value]bool{}
	var visit func(llvm.Value)
	visit = func(constant llvm.Value) {
		for _, user := range constant.Users() {
			if user.Kind() == llvm.InstructionValue {
				functions[user.Block().Function()] = true
			} else if user.Kind() != llvm.GlobalValue {
				visit(user)
			}
		}
	}
	for _, variable := range m.Globals() {
		if variable.Type().AddressSpace() == llvm.LocalSpace {
			visit(variable)
		}
	}
	return functions
}
