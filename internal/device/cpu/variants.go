package cpu

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

const (
	// A kernel's first few local sizes and image formats get code of their own at
	// once; later ones share a generic variant until they prove hot.
	eagerVariants = 3
	maxVariants   = 24
	// maxDemands bounds the record of variants that are not compiled.
	maxDemands = 256
	// A variant is compiled in the background after so many launches or work-items,
	hotLaunches = 16
	hotItems    = 1 << 22
	// and at once for a launch that probably takes longer than the compiler.
	urgentItems = 1 << 24
)

// demand counts the launches that made do without a variant.
type demand struct {
	launches, items uint64
	compiling       bool // or failed to
}

// background admits one compilation at a time, to leave the cores to kernels.
var background = make(chan struct{}, 1)

// codeFor returns code for a launch that allows the wanted assumptions, and
// whether that is the best that such a launch will ever get.
func (k *kernel) codeFor(wanted wish, launch *device.Launch, items uint64) (v *variant, final bool, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if v, final, err = k.variantFor(wanted, items); final {
		v, final = k.tune(v, launch, items)
	}
	return v, final, err
}

// The methods below need kernel.mu.

// variantFor is codeFor without regard to the arguments.
func (k *kernel) variantFor(wanted wish, items uint64) (v *variant, final bool, err error) {
	v = k.closest(wanted)
	if v != nil && (v.assumes == wanted || len(k.variants) >= maxVariants) {
		return v, true, nil
	}
	if v != nil && items < urgentItems {
		if better := k.noteDemand(wanted, items); better != nil {
			return better, true, nil
		}
		return v, false, nil
	}
	assumes := wanted
	if len(k.variants) >= eagerVariants && v == nil {
		assumes.LocalSize, assumes.Images = [3]uint32{}, abi.ImageTraits{}
	}
	if v, err = k.compile(assumes); err != nil {
		return nil, false, err
	}
	k.variants = append(k.variants, v)
	return v, assumes == wanted, nil
}

// closest returns the variant that assumes the most of what is wanted and nothing else.
func (k *kernel) closest(wanted wish) (best *variant) {
	bestScore := -1
	for _, v := range k.variants {
		has := v.assumes
		sized := has.LocalSize != [3]uint32{}
		if sized && has.LocalSize != wanted.LocalSize || has.SmallIDs && !wanted.SmallIDs || has.Disjoint && !wanted.Disjoint {
			continue
		}
		if v.Lanes == 1 && has.TypicalSize == abi.SingleItem && wanted.TypicalSize != abi.SingleItem {
			continue
		}
		formatted := has.Images != abi.ImageTraits{}
		if formatted && has.Images != wanted.Images {
			continue
		}
		score := 0
		for _, merit := range [...]bool{formatted, sized, has.TypicalSize == wanted.TypicalSize, has.SmallIDs, has.Disjoint} {
			if score *= 2; merit {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = v, score
		}
	}
	return best
}

// noteDemand returns the wanted variant if the disk cache has it, and otherwise
// starts its compilation when it has become hot.
func (k *kernel) noteDemand(wanted wish, items uint64) *variant {
	d := k.demand[wanted]
	if d == nil {
		if k.demand == nil || len(k.demand) >= maxDemands {
			k.demand = map[wish]*demand{}
		}
		d = new(demand)
		k.demand[wanted] = d
		if code, ok := k.program.binary.Cached(k.requestFor(wanted)); ok {
			if v, err := k.install(wanted, code.CPU); err == nil {
				k.variants = append(k.variants, v)
				return v
			}
		}
	}
	d.launches++
	d.items += items
	if !d.compiling && (d.launches >= hotLaunches || d.items >= hotItems) {
		d.compiling = k.compileInBackground(wanted, func(v *variant) {
			if v != nil && !slices.ContainsFunc(k.variants, func(v *variant) bool { return v.assumes == wanted }) {
				k.variants = append(k.variants, v)
			}
		})
	}
	return nil
}

// compileInBackground reports whether it could start. It then calls done with kernel.mu
// held, and with nil after a failure: launches go on with the code that they have.
func (k *kernel) compileInBackground(wanted wish, done func(*variant)) bool {
	select {
	case background <- struct{}{}:
	default:
		return false
	}
	go func() {
		var v *variant
		defer func() {
			_ = recover()
			<-background
			k.mu.Lock()
			defer k.mu.Unlock()
			done(v)
		}()
		v, _ = k.compile(wanted)
	}()
	return true
}
