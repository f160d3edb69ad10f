package gpu

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

const (
	// settledAfter is the number of launches without a change that earns a tuned variant.
	settledAfter = 3
	// mostTunings bounds the tuned variants of one kernel.
	mostTunings = 8
	// fewestTunedItems is the size below which a launch takes too little time to matter.
	fewestTunedItems = 1024
)

// habit follows a kernel's launches over one range. When they repeat, it has the kernel compiled
// for that very range and for the integer arguments that have never changed.
type habit struct {
	key   launchKey
	shape wish
	usual *plan

	// The rest is guarded by kernel.mu.
	started  bool
	steady   []abi.KnownValue  // only ever shrinks
	launches int               // since steady last shrank
	tables   abi.AtomicBuffers // at the first launch
	tuned    *plan             // assumes steady
}

// choose returns the best plan that is ready for a launch. It needs mu.
func (k *kernel) choose(h *habit, l *device.Launch) *plan {
	if !h.shape.OneGrid || k.specialise == "off" {
		return h.usual
	}
	if !h.started {
		h.started, h.steady, h.tables = true, k.Knowable(l.Args), l.Tables(k.Kernel)
	}
	changed := func(known abi.KnownValue) bool { return k.Args[known.Arg].Bits(l.Args) != known.Bits }
	if slices.ContainsFunc(h.steady, changed) {
		h.steady, h.launches, h.tuned = slices.DeleteFunc(slices.Clone(h.steady), changed), 0, nil
	}
	h.launches++
	switch {
	case h.tuned != nil || k.tunings >= mostTunings:
	case k.specialise == "eager" && h.launches == 1:
		k.tunings++
		h.tuned = k.tune(h, h.steady)
	case h.launches == settledAfter && volume(h.key.Global) >= fewestTunedItems:
		k.tunings++
		steady := h.steady
		inBackground(func() {
			tuned := k.tune(h, steady)
			k.mu.Lock()
			defer k.mu.Unlock()
			if len(steady) == len(h.steady) {
				h.tuned = tuned
			}
		})
	}
	if h.tuned != nil {
		return h.tuned
	}
	return h.usual
}

// tune returns nil if it fails: the usual plan then goes on serving.
func (k *kernel) tune(h *habit, steady []abi.KnownValue) *plan {
	wanted := h.shape
	wanted.Known = abi.Know(steady)
	wanted.MaxCoarsening[0], wanted.MaxCoarsening[1] = affordableRepeat(&h.usual.record, k.processors()), affordableRows(&h.usual.record, k.processors())
	if h.tables != (abi.AtomicBuffers{}) {
		wanted.Privatise, wanted.ComputeUnits = h.tables, uint32(k.processors())
	}
	for dim, size := range h.key.Global {
		wanted.GlobalSize[dim] = uint32(size)
	}
	code, err := k.program.generate(k.Kernel, wanted)
	if err != nil {
		return nil
	}
	tuned := *h.usual
	tuned.variant = nil
	k.program.device.context.UnlessExiting(func() { tuned.variant, _ = k.program.assemble(k.Kernel, h.shape, code) })
	if tuned.variant == nil {
		return nil
	}
	return &tuned
}
