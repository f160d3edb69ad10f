package coarsen

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/gpu/unroll"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Coarsening in y gives a thread the work-items of several rows that follow each other. In a stencil
// these read and decode mostly the same values, which the optimiser then does once. Whether it does
// shows only in its output, so a likely kernel is compiled both ways.

// work measures a thread's optimised code.
type work struct {
	// loads counts those from global memory whose address depends on the thread.
	loads, size int64
	// bytes is what they read, which stays the same if the optimiser splits a vector.
	bytes uint64
	// straight says that the code has no loop and does not synchronise.
	straight bool
}

// ChooseRows calls compile for one row, and for several if that may pay, and returns the better plan.
// Several win if they load at most two thirds of the bytes that they would alone.
func ChooseRows(compile func(rows uint32) (*Plan, error)) (*Plan, error) {
	one, err := compile(1)
	if err != nil || !one.mayBeStencil() {
		return one, err
	}
	rows := one.Schedule.MaxCoarsening[1]
	several, err := compile(rows)
	if err != nil || several.work.straight && 3*several.work.bytes <= 2*one.work.bytes*uint64(rows) {
		return several, err
	}
	return one, nil
}

func (p *Plan) mayBeStencil() bool {
	costs := &p.Target.SIMTCosts
	return p.Schedule.MaxCoarsening[1] > 1 && !p.Schedule.Deviations.Has(abi.NoCoarseningInY) && !p.Kernel.Uses.Has(abi.UsesGroups) &&
		p.work.straight && p.work.loads >= costs.StencilLoads && p.work.size <= costs.LargestStencil
}

// Measure describes the optimised entry for ChooseRows.
func (p *Plan) Measure() {
	p.work = work{straight: !analysis.HasCycle(p.Entry()) && !p.Summary.Synchronises}
	for _, block := range p.Entry().Blocks() {
		p.work.size += unroll.SizeOf(block)
	}
	ids := slices.Concat(p.CallsOf(p.Intrinsics.LocalID[0]), p.CallsOf(p.Intrinsics.LocalID[1]))
	for _, value := range dependants(ids) {
		for _, user := range value.Users() {
			if user.Opcode() == llvm.Load && value.Type().AddressSpace() == p.Target.Spaces.Global {
				p.work.loads++
				p.work.bytes += p.Module.SizeOf(user.Type())
			}
		}
	}
}

// pin names a function that uses a value and does nothing. The inliner would drop LLVM's own.
const pin = "heddle.pin"

// PinPixels has a pixel computed before the test of whether it lies in the image that it is written
// to. Behind that test, one row could not load for the next. The source computes it there too, so
// nothing runs that would not have.
func (p *Plan) PinPixels() {
	const pixelParam, inaccessibleMemory = 3, 3 << 2
	store := p.Module.Function(analysis.PrimitivePrefix + "image_store")
	if p.rows() == 1 || store.IsNil() {
		return
	}
	pixel := store.Params()[pixelParam]
	use := p.Module.AddFunction(pin, llvm.FunctionType(p.Module.Context().Void(), pixel.Type()))
	use.AddAttribute(llvm.OnFunction, "memory", inaccessibleMemory)
	use.AddAttribute(llvm.OnFunction, "nounwind", 0)
	use.AddAttribute(llvm.OnFunction, "willreturn", 0)
	p.Before(store.EntryBlock().First())
	p.Call(use, pixel)
}

// UnpinPixels removes what PinPixels added.
func (p *Plan) UnpinPixels() {
	for _, call := range p.CallsOf(pin) {
		call.Erase()
	}
}

// SplitVectors lets the optimiser see that the rows' coordinates have elements in common.
func (p *Plan) SplitVectors() error {
	if p.rows() == 1 {
		return nil
	}
	return p.RunPasses("function(scalarizer<min-bits=32>)")
}
