package variant

import (
	"runtime"
	"sync/atomic"
)

// upgrades admits the compilations that replace quick code, in the order of their kernels' first
// launches. They leave a core to the application.
var upgrades = make(chan struct{}, min(max(runtime.NumCPU()-1, 1), 4))

// Upgrade is the compilation of the best code for the key of a quick variant.
type Upgrade[C any] struct {
	done      chan struct{}
	best      *Variant[C] // set before done is closed
	abandoned atomic.Bool
}

// Await returns the variant that takes the quick one's place, and has no Upgrade. If the compilation
// has failed or was abandoned, that has the same quick code.
func (u *Upgrade[C]) Await() *Variant[C] {
	<-u.done
	return u.best
}

// HasEnded reports whether Await would return at once.
func (u *Upgrade[C]) HasEnded() bool {
	select {
	case <-u.done:
		return true
	default:
		return false
	}
}

// Abandon spares the compilations that have not started. It is for a kernel that has had its last launch.
func (c *Cache[C]) Abandon() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, v := range c.general {
		if v.Upgrade != nil {
			v.Upgrade.abandoned.Store(true)
		}
	}
}

// compileFirst returns the best code if the disk cache has it, and otherwise quick code with an Upgrade.
//
// Quick code in that cache was left by a process that ended before its upgrade did. This one would
// probably do the same, and so no process would ever get the best code unless it waits for that now.
func (c *Cache[C]) compileFirst(key Key) (*Variant[C], error) {
	if v := c.compiler.Cached(key); v != nil {
		return v, nil
	}
	if quick := c.compiler.Cached(quickOf(key)); quick != nil {
		if best, err := c.compiler.Compile(key, false); err == nil {
			return best, nil
		}
		quick.Key = key
		return quick, nil
	}
	quick, err := c.compileQuick(key)
	if err != nil {
		return c.compiler.Compile(key, false)
	}
	lasting := *quick
	u := &Upgrade[C]{done: make(chan struct{}), best: &lasting}
	quick.Upgrade = u
	go func() {
		upgrades <- struct{}{}
		defer func() {
			_ = recover() // A panic on this goroutine would end the application.
			<-upgrades
			close(u.done)
		}()
		if u.abandoned.Load() {
			return
		}
		if best, err := c.compiler.Compile(key, true); err == nil {
			u.best = best
		}
	}()
	return quick, nil
}

// compileBest may return quick code if the best fails, since a slow result is better than none.
func (c *Cache[C]) compileBest(key Key, orQuick bool) (*Variant[C], error) {
	best, err := c.compiler.Compile(key, false)
	if err != nil && orQuick {
		if quick, quickErr := c.compileQuick(key); quickErr == nil {
			return quick, nil
		}
	}
	return best, err
}

// compileQuick returns quick code that stands in for a key's best, and so has that key.
func (c *Cache[C]) compileQuick(key Key) (*Variant[C], error) {
	quick, err := c.compiler.Compile(quickOf(key), false)
	if err == nil {
		quick.Key = key
	}
	return quick, err
}

func quickOf(key Key) Key {
	key.Quick = true
	return key
}

// takeUpgrades replaces the quick variants whose best code has come. It needs mu.
func (c *Cache[C]) takeUpgrades() {
	for i, v := range c.general {
		if v.Upgrade != nil && v.Upgrade.HasEnded() {
			c.general[i] = v.Upgrade.Await()
		}
	}
}
