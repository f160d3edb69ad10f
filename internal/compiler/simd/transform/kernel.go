// Package transform holds the vectoriser's passes. They rewrite one work-item's function, cut it at
// its barriers, and choose how each piece is vectorised. docs/vectoriser.md describes the method.
package transform

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/compiler/simd/cost"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
	"github.com/heddle-cl/heddle/internal/round"
)

// Passes takes a new Kernel to one that is ready for code generation. It ends with a RefusalError
// if the kernel is better left to the scalar lowering.
var Passes = pass.Register(pass.Pipeline[*Kernel]{
	Name: "simd",
	Passes: []pass.Pass[*Kernel]{
		{Name: "waits", Run: yieldInWaits},
		{Name: "ids", Run: pass.Infallible(placeIDs), After: []string{"waits"}},
		{Name: "extensions", Run: pass.Infallible(restoreExtensions), Optional: true},
		{Name: "counters", Run: pass.Infallible(narrowCounters), After: []string{"extensions"}, Optional: true},
		{Name: "addresses", Run: pass.Infallible(splitAddresses), After: []string{"counters"}, Optional: true},
		{Name: "flatten", Run: pass.Infallible(flattenBranches), After: []string{"addresses"}, Optional: true},
		{Name: "private", Run: pass.Infallible(placePrivateArrays), After: []string{"addresses"}},
		{Name: "components", Run: pass.Infallible(orderByComponent), Optional: true},
		{Name: "refuse", Run: refuseUnsuited, After: []string{"private"}},
		{Name: "lanes", Run: pass.Infallible(chooseLanes), After: []string{"ids", "private"}, Optional: true},
		{Name: "pairs", Run: pass.Infallible(pairRegisters), After: []string{"lanes"}, Optional: true},
		{Name: "shorts", Run: pass.Infallible(narrowToShorts), After: []string{"lanes"}, Optional: true},
		{Name: "unroll", Run: pass.Infallible(unrollRowWalks), After: []string{"addresses", "lanes"}, Optional: true},
		{Name: "streams", Run: pass.Infallible(markStreams), After: []string{"private"}, Optional: true},
		{Name: "regions", Run: pass.Infallible(cutAtBarriers), After: []string{"waits", "shorts", "unroll"}},
		{Name: "limits", Run: pass.Infallible(markLimits), After: []string{"regions"}, Optional: true},
		{Name: "masked", Run: pass.Infallible(planMaskedVersions), After: []string{"regions", "limits"}},
		{Name: "interleave", Run: pass.Infallible(planUnmaskedVersions), After: []string{"masked"}, Optional: true},
	},
	Cleanup: func(k *Kernel) {
		if k.Regions == nil {
			k.Func.Simplify()
		}
	},
	Verify: (*Kernel).verify,
	Text:   (*Kernel).text,
})

// RefusalError says why a kernel gets no vector code. The job is then still fit for the scalar lowering.
type RefusalError string

func (e RefusalError) Error() string { return string(e) }

// Kernel is what the passes work on.
type Kernel struct {
	uniformity.Context
	Func *ir.Func
	// Helpers has the functions that it calls, by name.
	Helpers map[string]*ir.HelperBody

	// SubGroups says that the kernel asks about its sub-groups, and Yields that it has a Yield.
	// Either ties the lanes to the sub-groups.
	SubGroups, Yields bool
	// Linear says that the linear local id has replaced the three dimensions.
	Linear bool
	// Extent is the size of a work-group if that is fixed, or else a guess.
	Extent [3]int
	Lanes  int
	// subGroupVectors is how many vectors make up a sub-group, if the lanes follow those, and else 1.
	subGroupVectors int

	Regions []*Region
	// Coroutines says that there is one region, which is suspended at its barriers and yields.
	Coroutines bool
	// TripLoops, if there are any, stand in for the regions: work-items run one at a time.
	TripLoops []*TripLoop
	Slots     []Slot
	// ItemBytes is a work-item's share of its vector's record, which holds private arrays and slots.
	ItemBytes int64
	itemAlign int64
}

// NewKernel starts from the imported function of a job.
func NewKernel(job *frame.Job, f *ir.Func) *Kernel {
	return &Kernel{
		Context: uniformity.Context{Job: job, Order: [3]int{0, 1, 2}}, Func: f, Lanes: job.Target.Lanes(), subGroupVectors: 1,
		SubGroups: job.Kernel.Uses.Has(abi.UsesSubGroups) || f.Has(ir.Collective),
	}
}

// followsSubGroups reports whether each row of lanes must be one sub-group.
func (k *Kernel) followsSubGroups() bool { return k.SubGroups || k.Yields }

// model analyses a function that has its live-outs.
func (k *Kernel) model(f *ir.Func, i uniformity.Interleaving) *cost.Model {
	return cost.New(k.Analyse(f, i), k.SubGroups)
}

// narrowest returns the fewest vectors that can go through the code together.
func (k *Kernel) narrowest(full bool) uniformity.Interleaving {
	return uniformity.Interleaving{Lanes: k.Lanes, Across: k.subGroupVectors, Rows: 1, Full: full}
}

// NarrowestSpan is the fewest work-items that go through the code together.
func (k *Kernel) NarrowestSpan() int { return k.narrowest(true).Span() }

// reserve adds to each work-item's share of the record, and returns the offset.
func (k *Kernel) reserve(size, align int64) int64 {
	offset := round.Up(k.ItemBytes, align)
	k.ItemBytes, k.itemAlign = offset+size, max(k.itemAlign, align)
	return offset
}

// PaddedItemBytes is ItemBytes, rounded up so that records can follow each other.
func (k *Kernel) PaddedItemBytes() int64 { return round.Up(k.ItemBytes, max(k.itemAlign, 1)) }

func (k *Kernel) verify() error {
	faults := []error{k.Func.Verify()}
	for _, r := range k.Regions {
		faults = append(faults, r.Func.Verify())
		for _, version := range r.Versions() {
			faults = append(faults, version.Func.Verify())
		}
	}
	for _, t := range k.TripLoops {
		faults = append(faults, t.Body.Func.Verify())
	}
	return errors.Join(faults...)
}

func (k *Kernel) text() string {
	var text strings.Builder
	if k.Regions == nil {
		fmt.Fprintf(&text, "-- %d lanes along dimension %d\n%s", k.Lanes, k.Order[0], k.Func.Text(nil))
	}
	for _, t := range k.TripLoops {
		fmt.Fprintf(&text, "-- trips of the loop at block %d\n%s", t.Loop.Header.ID, t.Body.Text())
	}
	for i, r := range k.Regions {
		if len(r.Versions()) == 0 {
			fmt.Fprintf(&text, "-- region %d\n%s", i, r.Func.Text(nil))
		}
		for _, version := range r.Versions() {
			fmt.Fprintf(&text, "-- region %d, %+v\n%s", i, version.Interleaving, version.Text())
		}
	}
	return text.String()
}

// Region is the code from the kernel's start, or from a barrier, up to the next barriers. The whole
// group runs one region before any work-item starts the next.
type Region struct {
	Func *ir.Func
	// Next lists the regions that may follow, and Finished for the kernel's end.
	Next []int
	// Masked is the version for the fewest vectors, of which any lanes may be absent. Unmasked is the
	// one for interleaved vectors that are all full. Either may be nil.
	Unmasked, Masked *cost.Model
	// Once says that all work-items do the same, so that one stands for all.
	Once bool
	// Barrier is the one that the region follows, if any, and Live the slots that cross it.
	Barrier *ir.Value
	Live    []int
}

// Finished stands for the kernel's end in place of a region's number.
const Finished = -1

// Versions lists the region's versions, the usual one first.
func (r *Region) Versions() []*cost.Model {
	return slices.DeleteFunc([]*cost.Model{r.Unmasked, r.Masked}, func(m *cost.Model) bool { return m == nil })
}
