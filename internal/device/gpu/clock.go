package gpu

import (
	"sync"
	"time"

	"github.com/heddle-cl/heddle/internal/device"
)

// clock puts the GPU's time stamps on the host's clock. The driver gives only the distance between
// two events, in single precision, so it keeps a recent event whose host time is known.
type clock struct {
	mu         sync.Mutex
	anchor     event
	anchorTime int64
	renewAt    int64
}

// times returns when two timed events, both past, happened.
func (d *Device) times(start, end event) (from, to int64, err error) {
	c := &d.clock
	c.mu.Lock()
	defer c.mu.Unlock()
	if device.Now() > c.renewAt {
		if err := c.renew(d); err != nil {
			return 0, 0, err
		}
	}
	length, err := d.context.Elapsed(start.handle, end.handle)
	if err != nil {
		return 0, 0, err
	}
	since, err := d.context.Elapsed(c.anchor.handle, end.handle)
	to = min(c.anchorTime+since, device.Now())
	return to - length, to, err
}

func (c *clock) renew(d *Device) error {
	const (
		lifetime = 500 * time.Millisecond
		// An anchor that takes longer than this to be seen is too vague to replace another.
		vague = 50 * time.Microsecond
	)
	if c.anchor.handle == 0 {
		if err := d.drain(d.ownStream, lifetime); err != nil { // first use is slow
			return err
		}
	}
	anchor, err := d.events.record(d.ownStream, true)
	if err != nil {
		return err
	}
	done, err := d.context.Poll(anchor.handle, int64(vague))
	if c.anchor.handle == 0 && !done {
		done, err = true, d.await(anchor, lifetime)
	}
	if done && err == nil {
		anchor, c.anchor, c.anchorTime = c.anchor, anchor, device.Now()
	}
	c.renewAt = device.Now() + int64(lifetime)
	d.events.put(anchor)
	return err
}
