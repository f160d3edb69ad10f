// Package nvptx is the back end for NVIDIA's GPUs. It turns a normalised spir64 module into PTX,
// which the driver assembles. A work-group is a block there, a sub-group is a warp, and local memory
// is shared memory.
package nvptx

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/gpu"
	"github.com/heddle-cl/heddle/internal/compiler/gpu/coarsen"
	"github.com/heddle-cl/heddle/internal/compiler/gpu/unroll"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/compiler/unspecified"
	"github.com/heddle-cl/heddle/internal/target"
)

// Unit is one variant of a kernel on its way to PTX.
type Unit struct {
	*gpu.Unit
	coarsening *coarsen.Plan
}

// Passes is the back end's pipeline.
var Passes = pass.Register(pass.Pipeline[*Unit]{
	Name: "gpu",
	Passes: []pass.Pass[*Unit]{
		{Name: "renumber-spaces", Run: pass.Infallible(func(u *Unit) { gpu.RenumberSpaces(u.Module, u.Target.Spaces) })},
		{Name: "variables", Run: pass.Infallible((*Unit).PlaceVariables), After: []string{"renumber-spaces"}},
		{Name: "declare-locals", Run: pass.Infallible((*Unit).DeclareLocals)},
		{Name: "arithmetic", Run: pass.Infallible((*Unit).relaxArithmetic)},
		{Name: "private-tests", Run: pass.Infallible((*Unit).keepTestedVariables)},
		{Name: "pin-pixels", Run: planned((*coarsen.Plan).PinPixels), Optional: true},

		// The item.
		{Name: "item", Run: (*Unit).BuildItem, After: []string{"renumber-spaces"}},
		{Name: "inline", Run: (*Unit).Inline, After: []string{"item", "arithmetic", "pin-pixels"}},
		{Name: "primitives", Run: pass.Infallible((*Unit).LowerPrimitives), After: []string{"inline"}},
		{Name: "registers", Run: llvmPasses("function(sroa,early-cse)")},
		{Name: "active-lanes", Run: (*Unit).computeActiveLanes, After: []string{"primitives", "registers"}},
		{Name: "infer-spaces", Run: (*Unit).InferSpaces, Optional: true},
		{Name: "simplify", Run: llvmPasses(simplify), After: []string{"active-lanes", "private-tests"}, Optional: true},
		{Name: "image-reads", Run: pass.Infallible((*Unit).MarkImageReads), After: []string{"simplify"}, Optional: true},
		{Name: "descriptors", Run: pass.Infallible((*Unit).PassDescriptors), After: []string{"image-reads"}, Optional: true},
		{Name: "privatise-atomics", Run: planned((*coarsen.Plan).PrivatiseAtomics), After: []string{"simplify"}, Optional: true},
		{Name: "coarsen-x", Run: planned((*coarsen.Plan).ChooseFactor), After: []string{"privatise-atomics"}, Optional: true},

		// The entry.
		{Name: "entry", Run: (*Unit).BuildEntry, After: []string{"simplify", "coarsen-x"}},
		{Name: "kernel", Run: pass.Infallible((*Unit).declareKernel), After: []string{"entry"}},
		{Name: "dependent-launch", Run: pass.Infallible((*Unit).awaitEarlierKernel), After: []string{"entry"}},
		{Name: "run-items", Run: func(u *Unit) error { return u.coarsening.RunItems() }, After: []string{"dependent-launch"}},

		// Optimisation.
		{Name: "unroll", Run: func(u *Unit) error { return unroll.Run(u.Unit) }, After: []string{"run-items"}, Optional: true},
		{Name: "split-vectors", Run: func(u *Unit) error { return u.coarsening.SplitVectors() }, Optional: true},
		{Name: "optimise", Run: llvmPasses("default<O3>"), After: []string{"unroll", "split-vectors"}, Optional: true},
		{Name: "remainders", Run: pass.Infallible(func(u *Unit) { unroll.PadRemainders(u.Unit) }), After: []string{"optimise"}, Optional: true},
		{Name: "drop-fills", Run: pass.Infallible(func(u *Unit) { unspecified.DropFills(u.Module) }), After: []string{"optimise"}},
		{Name: "unpin-pixels", Run: planned((*coarsen.Plan).UnpinPixels), After: []string{"optimise"}},
		{Name: "coarsen-y", Run: planned((*coarsen.Plan).Measure), After: []string{"unpin-pixels"}, Optional: true},

		// Lowering, which the optimiser would undo or be hindered by.
		{Name: "pointers", Run: (*Unit).FixPointers, After: []string{"optimise"}},
		{Name: "place-locals", Run: pass.Infallible((*Unit).PlaceLocals), After: []string{"pointers"}},
		{Name: "conversions", Run: pass.Infallible((*Unit).convertShortIntegers), After: []string{"optimise"}, Optional: true},
		{Name: "additions", Run: pass.Infallible((*Unit).balanceAdditions), After: []string{"optimise"}, Optional: true},
		{Name: "barriers", Run: pass.Infallible((*Unit).pinBarriers), After: []string{"optimise"}},
		{Name: "atomics", Run: pass.Infallible((*Unit).lowerAtomics), After: []string{"barriers", "pointers"}},
		{Name: "saturations", Run: pass.Infallible((*Unit).lowerSaturations), After: []string{"optimise"}},
		{Name: "textures", Run: pass.Infallible((*Unit).lowerTextures), After: []string{"optimise"}},
		{Name: "signal", Run: pass.Infallible((*Unit).addSignal), After: []string{"optimise"}, Optional: true},
		{Name: "check", Run: (*Unit).Check, After: []string{"textures", "saturations"}},
	},
	Verify: func(u *Unit) error { return u.Module.Verify() },
	Text:   func(u *Unit) string { return u.Module.String() },
})

// simplify also infers which of the item's pointers are only read.
const simplify = "function(instcombine<no-verify-fixpoint>,simplifycfg),cgscc(function-attrs)"

func llvmPasses(pipeline string) func(*Unit) error {
	return func(u *Unit) error { return u.RunPasses(pipeline) }
}

func planned(run func(*coarsen.Plan)) func(*Unit) error {
	return pass.Infallible(func(u *Unit) { run(u.coarsening) })
}

var intrinsics = gpu.Intrinsics{
	LocalID:   specialRegister("tid"),
	LocalSize: specialRegister("ntid"),
	GroupID:   specialRegister("ctaid"),
	Barrier:   func(u *gpu.Unit) { u.CallIntrinsic(alignedBarrier, u.Word(0)) },
}

func specialRegister(name string) [3]string {
	prefix := "llvm.nvvm.read.ptx.sreg." + name
	return [3]string{prefix + ".x", prefix + ".y", prefix + ".z"}
}

// NewUnit readies a module for the passes. Each thread is to run so many rows. The caller must Close the unit.
func NewUnit(m llvm.Module, request *abi.Generate, rows uint32) (*Unit, error) {
	u, err := gpu.NewUnit(m, request, &intrinsics)
	if err != nil {
		return nil, err
	}
	return &Unit{u, coarsen.NewPlan(u, rows)}, nil
}

// Compile generates one variant of the module's kernel.
func Compile(m llvm.Module, request *abi.Generate, driver pass.Driver) (abi.GPUCode, error) {
	var units []*Unit
	defer func() {
		for _, u := range units {
			u.Close()
		}
	}()
	best, err := coarsen.ChooseRows(func(rows uint32) (*coarsen.Plan, error) {
		u, err := NewUnit(m.Clone(), request, rows)
		if err != nil {
			return nil, err
		}
		units = append(units, u)
		return u.coarsening, Passes.Run(driver, u)
	})
	if err != nil {
		return abi.GPUCode{}, err
	}
	text, err := best.Machine.Assembly(best.Module)
	best.Code.Text = splitPackedAdditions(truncateBeforeStores(text))
	if units[0].prefetches() {
		best.Code.Text = addPrefetchSizes(best.Code.Text)
	}
	return best.Code, err
}

// CompileVariables generates a module that defines the program-scope variables.
func CompileVariables(m llvm.Module, t *target.Target) (code abi.GPUCode, err error) {
	machine, err := gpu.NewMachine(m, t)
	if err != nil {
		return code, err
	}
	defer machine.Dispose()
	gpu.RenumberSpaces(m, t.Spaces)
	for _, global := range m.Globals() {
		if global.Linkage() == llvm.External {
			code.Variables = append(code.Variables, global.Name())
		}
	}
	gpu.RenameInternals(m)
	code.Text, err = machine.Assembly(m)
	return code, err
}
