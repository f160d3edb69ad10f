package gpu

import "github.com/heddle-cl/heddle/internal/device"

// route is the way that a copy's bytes take.
type route uint8

const (
	// direct copies are all the GPU's work: no end is pageable.
	direct route = iota
	// buffered copies are small writes, whose source is put in pinned memory as they are issued.
	// That is sound because no earlier command can still write pageable memory: kernels cannot reach
	// it, and copies and fills into it end as they are issued, as those of any fence have been.
	buffered
	// staged copies pass through pinned memory, piece by piece. A write of one piece reads its source
	// as early as a buffered one does.
	staged
	// hostOnly copies have no end on the GPU.
	hostOnly
)

const largestBuffered = 64 << 10

func routeOf(c *device.Copy) route {
	pageable := func(p device.Place) bool { return p.Host && !pinnedMemory.holds(p.Address, span(p, c.Extent)) }
	switch {
	case c.To.Host && c.From.Host:
		return hostOnly
	case pageable(c.To):
		return staged
	case !pageable(c.From):
		return direct
	case volume(c.Extent) <= largestBuffered:
		return buffered
	}
	return staged
}

// copy reports whether the copy has ended as well as begun.
func (e *executor) copy(c *device.Copy, r *receipt) (finished bool, err error) {
	switch routeOf(c) {
	case direct:
		return false, e.copyOnGPU(*c)
	case buffered:
		through, err := r.borrow(e.device.pinned, volume(c.Extent))
		if err != nil {
			return false, err
		}
		return false, e.upload(flatten(*c), through)
	case staged:
		if done, err := e.readSmall(flatten(*c), r); done {
			return true, err
		}
		return true, e.stage(flatten(*c))
	}
	err = e.device.drain(e.stream, e.spinTime)
	if err == nil {
		err = copyOnHost(flatten(*c))
	}
	return true, err
}

// upload queues a write by way of pinned memory.
func (e *executor) upload(c device.Copy, through block) error {
	between := packed(through.address, c.Extent)
	if err := copyOnHost(device.Copy{To: between, From: c.From, Extent: c.Extent}); err != nil {
		return err
	}
	return e.copyOnGPU(device.Copy{To: c.To, From: between, Extent: c.Extent})
}
