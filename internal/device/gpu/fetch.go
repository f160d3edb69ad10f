package gpu

import (
	"bytes"
	"cmp"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device"
)

// A small read is all latency, and an event adds half to that. So the host watches the bytes arrive. On an
// idle stream a copy brings them soonest. Behind other work a kernel does, since the GPU then need not
// change engines.
//
// Their arrival proves the end of the command, and of all before it: it starts after those, and does
// nothing after its writes. If a kernel faults nothing arrives, and the event that follows reports it.
const (
	mostWatchedBytes, mostFetchedWords = 64, 256
	// watchTime is about when an event would tell of a copy's end.
	watchTime = 4 * time.Microsecond
	// fetchAfter is how many small reads make it worth loading the kernel.
	fetchAfter = 8
)

// readSmall does a flattened copy to its end if that is a small read, and reports whether it was.
func (e *executor) readSmall(c device.Copy, r *receipt) (done bool, err error) {
	switch {
	case c.From.Host || c.Extent[0] != volume(c.Extent):
		return false, nil
	case r.isBehind:
		return e.fetchWords(c)
	case c.Extent[0] <= mostWatchedBytes:
		return true, e.watchCopy(c)
	}
	return false, nil
}

// watchCopy knows that a byte has come when it has changed. If one stays the same, an event tells.
func (e *executor) watchCopy(c device.Copy) error {
	const unlikely = 0xD7
	through, err := e.takeStaging(c.Extent[0])
	if err != nil {
		return err
	}
	defer through.Free()
	between, watched := packed(through.address, c.Extent), hostBytes(through.address, c.Extent[0])
	for i := range watched {
		watched[i] = unlikely
	}
	err = e.copyOnGPU(device.Copy{To: between, From: c.From, Extent: c.Extent})
	if err := e.awaitArrival(err, watchTime, func() bool { return bytes.IndexByte(watched, unlikely) < 0 }); err != nil {
		return err
	}
	return copyOnHost(device.Copy{To: c.To, From: between, Extent: c.Extent})
}

// fetcher loads the kernel in the background. If that fails, copies go on serving.
type fetcher struct {
	reads    atomic.Uint64
	function atomic.Uintptr
}

// get returns 0 until the kernel is there.
func (f *fetcher) get(context Context) Function {
	function := f.function.Load()
	if function == 0 && f.reads.Add(1) == fetchAfter {
		inBackground(func() {
			context.UnlessExiting(func() {
				if loaded, err := context.LoadFetch(); err == nil {
					f.function.Store(uintptr(loaded))
				}
			})
		})
	}
	return Function(function)
}

func (e *executor) fetchWords(c device.Copy) (done bool, err error) {
	const wordBytes = 4
	skipped := c.From.Address % wordBytes
	count := (skipped + c.Extent[0] + wordBytes - 1) / wordBytes
	if count > mostFetchedWords {
		return false, nil
	}
	function := e.device.fetcher.get(e.device.context)
	if function == 0 {
		return false, nil
	}
	through, err := e.takeStaging(2 * wordBytes * count)
	if err != nil {
		return true, err
	}
	defer through.Free()
	slots := unsafe.Slice((*atomic.Uint64)(pointerTo(through.address)), count)
	clear(slots)
	e.fetch = Fetch{To: through.address, From: c.From.Address - skipped}
	e.grid = Grid{Function: function, Blocks: [3]uint32{1, 1, 1}, BlockSize: [3]uint32{uint32(count), 1, 1}}
	err = e.stream.Launch(Launch{Grid: &e.grid, Header: unsafe.Pointer(&e.fetch)})
	missing := slots
	err = e.awaitArrival(err, signalSpinTime, func() bool {
		for len(missing) > 0 && missing[0].Load() != 0 {
			missing = missing[1:]
		}
		return len(missing) == 0
	})
	if err != nil {
		return true, err
	}
	words := unsafe.Slice((*uint32)(pointerTo(through.address)), count)
	for i := range words {
		words[i] = uint32(slots[i].Load())
	}
	return true, copyOnHost(device.Copy{To: c.To, From: packed(through.address+skipped, c.Extent), Extent: c.Extent})
}

// awaitArrival polls for a while, and then waits for the stream. It does that after an error too, so
// that the caller may free the memory.
func (e *executor) awaitArrival(err error, patience time.Duration, arrived func() bool) error {
	for deadline := device.Now() + int64(min(e.spinTime, patience)); err == nil && device.Now() < deadline; {
		if arrived() {
			return nil
		}
	}
	return cmp.Or(e.device.drain(e.stream, e.spinTime), err)
}
