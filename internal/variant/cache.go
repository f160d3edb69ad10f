package variant

import (
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

const (
	// exactVariants is how many variants a kernel gets for the very launch that first needs them.
	// Further local sizes and image formats share generalised variants until they prove hot.
	exactVariants = 3
	// maxGeneral is the number of general variants from which a kernel gets another only if none fits.
	maxGeneral = 24
	// maxRecords bounds each of a kernel's records of what its launches have asked for.
	maxRecords = 256

	// A variant is hot, and is compiled in the background, after so many launches or work-items.
	hotLaunches = 16
	hotItems    = 1 << 22
	// A launch of urgentItems probably takes longer than the compiler, and so waits for it.
	urgentItems = 1 << 24
)

// Mode is a value of HEDDLE_CPU_SPECIALISE or HEDDLE_GPU_SPECIALISE.
type Mode string

const (
	// Auto specialises in the background, once launches repeat.
	Auto Mode = "auto"
	// Eager compiles a launch's best variant before that launch.
	Eager Mode = "eager"
	// Off makes only general variants.
	Off Mode = "off"
)

// Cache holds the variants of one kernel on one device. It is safe for concurrent use.
type Cache[C any] struct {
	kernel     *abi.Kernel
	compiler   Compiler[C]
	mode       Mode
	background *Background
	tuning     Tuning

	mu      sync.Mutex
	general []*Variant[C]
	// demands is for the general variants that launches have done without.
	demands map[Key]*demand
	// profiles has the keys of Wanted.Special.
	profiles    map[Key]*profile
	specialised map[Key]*pending[C]
	searches    map[Subject]*search[C]
}

// usage counts launches and their work-items.
type usage struct{ launches, items uint64 }

func (u *usage) add(items uint64) { u.launches, u.items = u.launches+1, u.items+min(items, hotItems) }

func (u *usage) isHot() bool { return u.launches >= hotLaunches || u.items >= hotItems }

type demand struct {
	usage
	started, failed bool
}

// NewCache returns a cache with no variant.
func NewCache[C any](kernel *abi.Kernel, compiler Compiler[C], mode Mode, background *Background) *Cache[C] {
	return &Cache[C]{kernel: kernel, compiler: compiler, mode: mode, background: background}
}

// Wanted describes the best code for a launch. All of its assumptions must be true of that launch.
type Wanted struct {
	// General is the key of the best general variant.
	General Key
	// Special is the key of the best specialised variant, but for Known and Privatise, which the
	// value profile adds. Launches with the same Special share a profile.
	Special Key
	// MaySpecialise says that Special is set.
	MaySpecialise bool
	// FewMayBeLong says that a launch of few work-items may take long enough for a specialised variant.
	FewMayBeLong bool
	// MayStartQuickly lets quick code be compiled if no variant fits.
	MayStartQuickly bool
	// HasQuickCode lets quick code stand in for good if the best fails to compile.
	HasQuickCode bool
}

// Choose returns the best variant that is ready for a launch, and compiles one if none fits.
//
// Final says that no better one will come. The device may then give the variant, without asking
// again, to every launch that has the same Wanted and whose arguments the variant Accepts.
// A variant with an Upgrade is never final. Any launch may get one that another has asked for.
func (c *Cache[C]) Choose(wanted *Wanted, launch *device.Launch) (v *Variant[C], final bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	items := launch.Global[0] * launch.Global[1] * launch.Global[2]
	c.takeUpgrades()
	wanted.General.Deviations, _ = schedule()
	wanted.Special.Deviations = wanted.General.Deviations
	wanted.MaySpecialise = wanted.MaySpecialise && !wanted.General.Deviations.Has(abi.Unspecialised)
	general, final, err := c.chooseGeneral(wanted, items)
	final = final && general.Upgrade == nil
	if !final || !wanted.MaySpecialise {
		return general, final, err
	}
	v, final = c.specialise(general, wanted, launch, items)
	if final {
		v, final = c.measure(v, general, launch, items)
	}
	return v, final, nil
}

// The methods below need mu.

func (c *Cache[C]) chooseGeneral(launch *Wanted, items uint64) (v *Variant[C], final bool, err error) {
	wanted := &launch.General
	v = c.closest(wanted)
	isFull := len(c.general) >= maxGeneral
	if v != nil && (v.Key == *wanted || isFull) {
		return v, true, nil
	}
	if v != nil && items < urgentItems && c.mode != Eager {
		v, final = c.makeDo(v, wanted, items)
		return v, final, nil
	}
	key := *wanted
	if v == nil && (isFull || len(c.general) >= exactVariants && c.mode != Eager) {
		key = generalise(key)
	}
	if v == nil && launch.MayStartQuickly {
		v, err = c.compileFirst(key)
	} else {
		v, err = c.compileBest(key, launch.HasQuickCode && c.mode != Eager)
	}
	if err != nil {
		return nil, false, err
	}
	c.general = append(c.general, v)
	return v, key == *wanted, nil
}

// closest returns the best general variant that assumes only what is wanted, or nil.
func (c *Cache[C]) closest(wanted *Key) (best *Variant[C]) {
	bestScore := -1
	for _, v := range c.general {
		if !follows(&v.Key.Assumptions, &wanted.Assumptions) || v.OneAtATime && wanted.TypicalSize != abi.SingleItem {
			continue
		}
		if score := merit(&v.Key, wanted); score > bestScore {
			best, bestScore = v, score
		}
	}
	return best
}

// makeDo returns the wanted variant if the disk cache has it, and otherwise its stand-in. It starts
// to compile the wanted one when that has become hot.
func (c *Cache[C]) makeDo(standIn *Variant[C], wanted *Key, items uint64) (v *Variant[C], final bool) {
	d, isNew := record(&c.demands, wanted)
	if isNew {
		if cached := c.compiler.Cached(*wanted); cached != nil {
			c.general = append(c.general, cached)
			return cached, true
		}
	}
	d.add(items)
	if !d.started && d.isHot() {
		d.started = c.compileInBackground(*wanted, func(v *Variant[C]) {
			d.failed = v == nil
			// An urgent launch may have compiled it meanwhile.
			if v != nil && !slices.ContainsFunc(c.general, func(other *Variant[C]) bool { return other.Key == v.Key }) {
				c.general = append(c.general, v)
			}
		})
	}
	return standIn, d.failed
}

// record returns a key's entry in a table, which forgets all when it is full.
func record[T any](table *map[Key]*T, key *Key) (entry *T, isNew bool) {
	entry = (*table)[*key]
	if entry != nil {
		return entry, false
	}
	if *table == nil || len(*table) >= maxRecords {
		*table = map[Key]*T{}
	}
	entry = new(T)
	(*table)[*key] = entry
	return entry, true
}
