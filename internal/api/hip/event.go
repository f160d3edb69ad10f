package hip

import (
	"cmp"
	"math/bits"
	"sync"

	"github.com/heddle-cl/heddle/internal/core"
)

type event struct {
	context *context
	handle  hipEvent_t
	timed   bool

	mu sync.Mutex
	recording
}

// recording is where an event was last recorded: in a stream, in a capture, or nowhere yet.
type recording struct {
	marker  *core.Event
	capture *capture
	tips    []*node
}

var events = newTable[hipEvent_t, event]("event")

func (h hipEvent_t) resolve(*call) (*event, error) { return events.find(h, hipErrorInvalidHandle) }

func (e *event) set(r recording) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.recording = r
}

func (e *event) get() recording {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.recording
}

// awaitable returns the marker, or nil if there is nothing to wait for.
func (e *event) awaitable() (*core.Event, error) {
	r := e.get()
	if r.capture != nil && r.capture.invalidateIfActive() {
		return nil, fail(hipErrorCapturedEvent, "the event was last recorded in a stream that is being captured")
	}
	return r.marker, nil
}

type (
	eventRecord struct{ *event }
	eventWait   struct{ *event }
)

func (op eventRecord) submit(s *stream) error {
	marker, err := s.mark(nil, core.Submission{Event: true, Timed: op.timed})
	op.set(recording{marker: marker})
	return err
}

func (op eventWait) submit(s *stream) (err error) {
	if marker := op.get().marker; marker != nil {
		_, err = s.mark(marker, core.Submission{})
	}
	return err
}

func hipEventCreate(c *call, event out[hipEvent_t]) error {
	return hipEventCreateWithFlags(c, event, hipEventDefault)
}

//api:also cuEventCreate
func hipEventCreateWithFlags(c *call, created out[hipEvent_t], flags uint32) error {
	const scopes = hipEventDisableSystemFence | hipEventReleaseToDevice | hipEventReleaseToSystem
	x, err := c.current()
	if err := cmp.Or(err, checkFlags(flags, hipEventBlockingSync|hipEventDisableTiming|hipEventInterprocess|scopes)); err != nil {
		return err
	}
	e := &event{context: x, timed: flags&hipEventDisableTiming == 0}
	if bits.OnesCount32(flags&scopes) > 1 || flags&hipEventInterprocess != 0 && e.timed {
		return invalid("the flags %#x exclude each other", flags)
	}
	return created.give(events.handleOf(e, &e.handle))
}

//api:also cuEventDestroy
func hipEventDestroy(c *call, event hipEvent_t) error {
	if event == 0 {
		return fail(hipErrorInvalidHandle, "the event is NULL")
	}
	_, err := events.take(event, c.either(hipErrorContextIsDestroyed, hipErrorInvalidHandle))
	return err
}

//api:also cuEventRecord
func hipEventRecord(c *call, event *event, stream *stream) error {
	return hipEventRecordWithFlags(c, event, stream, hipEventRecordDefault)
}

//api:defaults 0, 0
func hipEventRecordWithFlags(_ *call, event *event, stream *stream, flags uint32) error {
	if err := checkFlags(flags, hipEventRecordExternal); err != nil {
		return err
	}
	if event.context != stream.context {
		return fail(hipErrorInvalidHandle, "the event and the stream are of different devices")
	}
	if flags == hipEventRecordDefault && stream.capture.Load() != nil {
		return stream.captureRecord(event)
	}
	return stream.do(eventRecord{event})
}

//api:also cuStreamWaitEvent
//api:defaults 0
func hipStreamWaitEvent(c *call, stream *stream, event *event, flags uint32) error {
	if err := checkFlags(flags, hipEventWaitExternal); err != nil {
		return err
	}
	r := event.get()
	switch capturing := stream.capture.Load() != nil; {
	case flags == hipEventWaitExternal && !capturing:
		return invalid("only a stream that is being captured has external events")
	case flags == hipEventWaitExternal:
	case r.capture != nil:
		return stream.captureWait(r)
	case r.marker == nil:
		return nil
	case capturing && c.dialect != dialectHIP:
		stream.capture.Load().invalidateIfActive()
		return fail(hipErrorStreamCaptureIsolation, "the event was recorded outside the capture")
	}
	return stream.do(eventWait{event})
}

//api:also cuEventSynchronize
func hipEventSynchronize(_ *call, event *event) error {
	marker, err := event.awaitable()
	if marker == nil {
		return err
	}
	err = marker.Wait()
	trimPools()
	return event.context.outcome(err)
}

//api:also cuEventQuery
func hipEventQuery(_ *call, event *event) error {
	marker, err := event.awaitable()
	if marker == nil {
		return err
	}
	status, err := marker.Status()
	if status > core.Complete {
		return errNotReady
	}
	return event.context.outcome(err)
}

//api:also cuEventElapsedTime
func hipEventElapsedTime(c *call, milliseconds out[float32], start, stop *event) error {
	first, last := start.get().marker, stop.get().marker
	if first == nil || last == nil || !start.timed || !stop.timed || start.context != stop.context {
		return fail(hipErrorInvalidHandle, "both events must be of one device, have timing, and have been recorded")
	}
	if err := cmp.Or(hipEventQuery(c, start), hipEventQuery(c, stop)); err != nil {
		return err
	}
	from, _ := first.Times()
	to, _ := last.Times()
	return milliseconds.give(float32(float64(to.Ended-from.Ended) / 1e6))
}
