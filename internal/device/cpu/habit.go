package cpu

import (
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/settings"
)

const (
	// settledLaunches is how many launches without a change earn a tuned variant.
	settledLaunches = 3
	// An argument that has changed so often is never assumed again.
	mostChanges = 3
	// mostTunings bounds the tuned variants of one kernel.
	mostTunings = 8
	// Launches below fewestTunedItems are too short to gain.
	fewestTunedItems = 1024
	// A kernel with more code than largestTunedBytes takes too long to compile twice.
	largestTunedBytes = 128 << 10
)

var specialise = sync.OnceValue(settings.CPUSpecialise.Get)

// habit follows the launches of a variant. When their integer arguments stay the same,
// the kernel is compiled for those: divisions become multiplications, and short loops unroll.
type habit struct {
	last            []abi.KnownValue
	changes         []uint8           // for each of last
	launches, items uint64            // since the last change
	tables          abi.AtomicBuffers // of the first launch that had any
}

// tuning is a variant for known arguments.
type tuning struct {
	variant *variant
	ended   bool // without a variant if the compiler failed
}

// observe returns the arguments of a launch that seldom change.
func (h *habit) observe(values []abi.KnownValue, items uint64) (steady []abi.KnownValue) {
	if h.last == nil {
		h.last, h.changes = values, make([]uint8, len(values))
	}
	for i, value := range values {
		if h.changes[i] < mostChanges && value != h.last[i] {
			h.changes[i]++
			h.launches, h.items = 0, 0
		}
		if h.changes[i] < mostChanges {
			steady = append(steady, value)
		}
	}
	h.last = values
	h.launches++
	h.items += items
	return steady
}

// tune returns the best code that is ready for a launch of a variant with these
// arguments, and whether no better will come. It needs kernel.mu.
func (k *kernel) tune(usual *variant, launch *device.Launch, items uint64) (v *variant, final bool) {
	mode := specialise()
	if mode == "off" || mode == "auto" && (items < fewestTunedItems || usual.codeBytes > largestTunedBytes) {
		return usual, true
	}
	h, wanted := &usual.habit, usual.assumes
	// Formats and samplers are among the usual variant's assumptions.
	values := slices.DeleteFunc(k.description.Knowable(launch.Args), func(v abi.KnownValue) bool {
		return k.description.Args[v.Arg].Kind != abi.ArgValue
	})
	if h.tables == (abi.AtomicBuffers{}) && wanted.Disjoint {
		h.tables = launch.Tables(k.description)
	}
	if wanted.Known, wanted.Privatise = abi.Know(h.observe(values, items)), h.tables; wanted == usual.assumes {
		return usual, true
	}
	t := k.tunings[wanted]
	if t == nil {
		t = new(tuning)
		switch hot := k.description.Uses.Has(abi.UsesLoops) || h.launches >= hotLaunches || h.items >= hotItems; {
		case len(k.tunings) >= mostTunings:
			return usual, true
		case mode == "eager":
			t.variant, _ = k.compile(wanted) // the usual code serves if this fails
			t.ended = true
		case !hot || h.launches < settledLaunches || !k.compileInBackground(wanted, func(v *variant) { t.variant, t.ended = v, true }):
			return usual, false
		}
		if k.tunings == nil {
			k.tunings = map[wish]*tuning{}
		}
		k.tunings[wanted] = t
	}
	if t.variant == nil {
		return usual, t.ended
	}
	return t.variant, true
}

// suits reports whether arguments have the values that the variant assumes.
func (v *variant) suits(description *abi.Kernel, args []byte) bool {
	for known := range v.assumes.Known.All() {
		if description.Args[known.Arg].Bits(args) != known.Bits {
			return false
		}
	}
	return true
}
