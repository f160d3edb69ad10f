package variant

import (
	"time"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

const (
	// settledLaunches is how many launches with the same values precede a specialised variant.
	settledLaunches = 3
	// maxSpecialised bounds the specialised variants of one kernel.
	maxSpecialised = 8
	// Launches below fewestItems are too short to gain, unless they have loops.
	fewestItems = 1024
	// What a compilation takes beyond cheapCompilation, the launches must have taken first.
	cheapCompilation = 50 * time.Millisecond
)

// pending is a specialised variant whose compilation has started.
type pending[C any] struct {
	ended   bool
	variant *Variant[C] // nil after a failure too
}

// specialise returns a variant for the values that a launch's arguments usually have, or else the
// general one. With constants, divisions become multiplications and short loops unroll. It needs mu.
func (c *Cache[C]) specialise(general *Variant[C], wanted *Wanted, launch *device.Launch, items uint64) (v *Variant[C], final bool) {
	if c.mode == Off || c.mode == Auto && (items < fewestItems && !wanted.FewMayBeLong || general.Large) {
		return general, true
	}
	seen, isNew := record(&c.profiles, &wanted.Special)
	if isNew {
		seen.start(c.kernel, &wanted.Special, launch.Args)
	}
	seen.observe(c.kernel, launch, items)
	if seen.key == general.Key {
		return general, true
	}
	p, price := c.specialised[seen.key], general.Compilation-cheapCompilation
	if launch.Repeats { // It cannot be timed.
		price = 0
	}
	if p == nil {
		if len(c.specialised) >= maxSpecialised {
			return general, true
		}
		p = c.startSpecialised(seen, price)
	}
	if p == nil {
		if price > 0 {
			seen.clock.sample(launch, int64(seen.launches))
		}
		return general, false
	}
	if p.variant == nil {
		return general, p.ended
	}
	return p.variant, true
}

// startSpecialised returns nil if it is too early for a profile's variant, or the compiler is busy.
func (c *Cache[C]) startSpecialised(seen *profile, price time.Duration) *pending[C] {
	// A loop makes even a few work-items slow enough.
	isWorthIt := seen.launches >= settledLaunches && (seen.isHot() || c.kernel.Uses.Has(abi.UsesLoops))
	if c.mode != Eager && (!isWorthIt || seen.isBrief(c.background.patience)) {
		return nil
	}
	p := new(pending[C])
	end := func(v *Variant[C]) { p.variant, p.ended = v, true }
	switch {
	case c.mode == Eager:
		v, _ := c.compiler.Compile(seen.key, false) // The general variant serves if this fails.
		end(v)
	case seen.hasRunFor(price):
		if !c.compileInBackground(seen.key, end) {
			return nil
		}
	case seen.sought == seen.key:
		return nil
	default:
		seen.sought = seen.key
		if end(c.compiler.Cached(seen.key)); p.variant == nil {
			return nil
		}
	}
	if c.specialised == nil {
		c.specialised = map[Key]*pending[C]{}
	}
	c.specialised[seen.key] = p
	return p
}
