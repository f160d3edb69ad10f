package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/heddle-cl/heddle/internal/device"
)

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

const (
	largestBuffered = 64 << 10
	smallestPiece   = 256 << 10
	// largestPiece is long enough for the threads not to crowd the driver.
	largestPiece = 4<<20 - slabPadding
	// mostStagers is enough threads to fill the bus.
	mostStagers = 12
)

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

// stage moves pageable memory on several threads, so that some copy on the host while the GPU
// moves the pieces of others.
func (e *executor) stage(c device.Copy) error {
	stagers := uint64(min(max(runtime.GOMAXPROCS(0), 2), mostStagers))
	p := cut(c, min(max(volume(c.Extent)/(2*stagers), smallestPiece), largestPiece))
	count := volume(p.count)
	var next atomic.Uint64
	if count == 1 {
		return e.stagePieces(&p, &next, e.spinTime)
	}
	// Only one thread need wait for the earlier commands.
	if err := e.device.drain(e.stream, e.spinTime); err != nil {
		return err
	}
	const pieceTime = time.Millisecond
	errs := make([]error, min(stagers, count))
	var others sync.WaitGroup
	others.Add(len(errs) - 1)
	for i := 1; i < len(errs); i++ {
		errs[i] = errors.New("internal error in a transfer")
		inBackground(func() {
			defer others.Done()
			errs[i] = e.stagePieces(&p, &next, pieceTime)
		})
	}
	errs[0] = e.stagePieces(&p, &next, pieceTime)
	others.Wait()
	// Threads that got no pinned memory have left their share to the others.
	if next.Load() > 0 {
		errs = slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, errNoStaging) })
	}
	return cmp.Or(errs...)
}

var errNoStaging = errors.New("no pinned memory for a transfer")

// stagePieces moves pieces until none is left.
func (e *executor) stagePieces(p *pieces, next *atomic.Uint64, spinTime time.Duration) error {
	through, err := e.device.pinned.take(volume(p.size))
	if err != nil {
		return fmt.Errorf("%w: %w", errNoStaging, err)
	}
	defer through.Free()
	for i := next.Add(1) - 1; i < volume(p.count); i = next.Add(1) - 1 {
		c := p.at(i)
		between := packed(through.address, c.Extent)
		if c.From.Host {
			err = e.upload(c, through)
		} else {
			err = e.copyOnGPU(device.Copy{To: between, From: c.From, Extent: c.Extent})
		}
		// The piece must be out of use before it is freed, even after an error.
		if err := cmp.Or(e.device.drain(e.stream, spinTime), err); err != nil {
			return err
		}
		if c.From.Host {
			continue
		}
		if err := copyOnHost(device.Copy{To: c.To, From: between, Extent: c.Extent}); err != nil {
			return err
		}
	}
	return nil
}
