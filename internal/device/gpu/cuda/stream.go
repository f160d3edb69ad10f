package cuda

import "unsafe"

// Stream is an ordered queue of work on a GPU.
type Stream uintptr

// Event marks a place in a stream.
type Event uintptr

// Priorities returns the lowest and the highest priority of a stream.
func (c Context) Priorities() (lowest, highest int32, err error) {
	err = c.call(&cuCtxGetStreamPriorityRange, uintptr(unsafe.Pointer(&lowest)), uintptr(unsafe.Pointer(&highest)))
	return lowest, highest, err
}

// NewStream returns a stream that is independent of the application's default one.
func (c Context) NewStream(priority int32) (Stream, error) {
	const nonBlocking = 1
	var s Stream
	err := c.call(&cuStreamCreateWithPriority, uintptr(unsafe.Pointer(&s)), nonBlocking, uintptr(priority))
	return s, err
}

// DestroyStream releases a stream once its work has ended, without waiting.
func (c Context) DestroyStream(s Stream) error { return c.call(&cuStreamDestroy, uintptr(s)) }

// NewEvent returns an event. One that is not timed is cheaper to record.
func (c Context) NewEvent(timed bool) (Event, error) {
	const disableTiming = 2
	flags := uintptr(disableTiming)
	if timed {
		flags = 0
	}
	var e Event
	err := c.call(&cuEventCreate, uintptr(unsafe.Pointer(&e)), flags)
	return e, err
}

// DestroyEvent releases an event.
func (c Context) DestroyEvent(e Event) error { return c.call(&cuEventDestroy, uintptr(e)) }

// Record moves an event to the present end of a stream.
func (c Context) Record(s Stream, e Event) error {
	return c.call(&cuEventRecord, uintptr(e), uintptr(s))
}

// Await makes later work in a stream wait for the place that an event marks now.
func (c Context) Await(s Stream, e Event) error {
	return c.call(&cuStreamWaitEvent, uintptr(s), uintptr(e), 0)
}

// Elapsed returns the nanoseconds between two timed events that have happened.
// The result has 24 significant bits.
func (c Context) Elapsed(from, to Event) (int64, error) {
	var milliseconds float32
	err := c.call(&cuEventElapsedTime, uintptr(unsafe.Pointer(&milliseconds)), uintptr(from), uintptr(to))
	return int64(float64(milliseconds) * 1e6), err
}
