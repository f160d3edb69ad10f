package hip

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

// A stream is an in-order queue.
type stream struct {
	context  *context
	queue    *core.Queue
	id       uint64
	flags    uint32
	priority int32
	legacy   bool
	threadID int // of the thread whose default stream it is, or 0

	// These are guarded by context.order.
	isAhead  bool
	followed uint64 // the legacy stream's count when this one last followed it

	capture atomic.Pointer[capture] // written under captures.mu
	// tips are the nodes that the next captured one depends on. They are guarded by captures.mu.
	tips       []*node
	tipHandles []hipGraphNode_t // lent to the application

	mu sync.Mutex
	// helpers run the stream's work that only other devices can do.
	helpers map[*context]*core.Queue
	window  hipAccessPolicyWindow
}

// An operation is what a stream or a node of a graph does. It never changes.
type operation interface {
	submit(s *stream) error
}

// deviceWork is an operation that is one command.
type deviceWork interface {
	operation
	// runsOn returns the device that does the work for a stream.
	runsOn(s *stream) *context
	command(q *core.Queue) (*core.Command, error)
}

var (
	streams = newTable[hipStream_t, stream]("stream")
	// lastID numbers threads, streams, captures and allocations.
	lastID atomic.Uint64
)

func (h hipStream_t) resolve(c *call) (*stream, error) {
	if h > hipStreamPerThread {
		return streams.find(h, c.either(hipErrorContextIsDestroyed, hipErrorInvalidHandle))
	}
	x, err := c.current()
	if err != nil {
		return nil, err
	}
	if h == hipStreamPerThread || h == 0 && c.perThread {
		return x.threadStream(c)
	}
	if s := x.legacy.Load(); s != nil {
		return s, nil
	}
	s, err := x.newStream(hipStreamDefault, 0)
	if err != nil {
		return nil, err
	}
	s.legacy = true
	if !x.legacy.CompareAndSwap(nil, s) {
		s.queue.Release()
	}
	return x.legacy.Load(), nil
}

func (c *call) defaultStream() (*stream, error) { return hipStream_t(0).resolve(c) }

func (c *call) thread() uint64 {
	if c.id == 0 {
		c.id = uint64(unix.Gettid())<<32 | lastID.Add(1)&(1<<32-1) // A forked child counts anew, but not with this thread's id.
	}
	return c.id
}

// threadStream returns the calling thread's default stream. Making one ends those of threads that have ended.
func (x *context) threadStream(c *call) (*stream, error) {
	x.mu.Lock()
	s := x.threadStreams[c.thread()]
	x.mu.Unlock()
	if s != nil {
		return s, nil
	}
	s, err := x.newStream(hipStreamDefault, 0)
	if err != nil {
		return nil, err
	}
	s.threadID = unix.Gettid()
	x.mu.Lock()
	defer x.mu.Unlock()
	for id, other := range x.threadStreams {
		if errors.Is(unix.Tgkill(unix.Getpid(), other.threadID, 0), unix.ESRCH) {
			delete(x.threadStreams, id)
			go other.destroy()
		}
	}
	x.threadStreams[c.id] = s
	return s, nil
}

func (x *context) newStream(flags uint32, priority int32) (*stream, error) {
	x.mu.Lock()
	throttle := map[uint32]device.Level{hipDeviceScheduleSpin: device.High, hipDeviceScheduleBlockingSync: device.Low}[x.flags&hipDeviceScheduleMask]
	x.mu.Unlock()
	q, err := x.newQueue(x, device.ExecutorOptions{Priority: device.Level(-priority), Throttle: throttle})
	if err != nil {
		return nil, err
	}
	return &stream{context: x, queue: q, id: lastID.Add(1), flags: flags, priority: priority}, nil
}

// destroy lets the stream's work go on.
func (s *stream) destroy() {
	s.leaveCapture()
	s.queue.Release()
	s.mu.Lock()
	for _, q := range s.helpers {
		q.Release()
	}
	s.mu.Unlock()
	x := s.context
	x.order.Lock()
	defer x.order.Unlock()
	x.ahead = slices.DeleteFunc(x.ahead, func(other *stream) bool {
		other.isAhead = other.queue.Last() != nil
		return !other.isAhead
	})
}

// enqueue orders a command after all that the stream has. The legacy stream and the blocking ones
// also follow each other, but only when the other side has had work since they last did.
func (s *stream) enqueue(c *core.Command, how core.Submission) (*core.Event, error) {
	if s.flags&hipStreamNonBlocking != 0 {
		return c.Enqueue(how)
	}
	x := s.context
	x.order.Lock()
	defer x.order.Unlock()
	if s.legacy {
		for _, other := range x.ahead {
			c.Follow(other.queue.Last())
			other.isAhead = false
		}
		clear(x.ahead)
		x.ahead = x.ahead[:0]
		x.legacyCount++
		return c.Enqueue(how)
	}
	if s.followed != x.legacyCount {
		s.followed = x.legacyCount
		c.Follow(x.legacy.Load().queue.Last())
	}
	if !s.isAhead {
		s.isAhead, x.ahead = true, append(x.ahead, s)
	}
	return c.Enqueue(how)
}

// mark enqueues a marker that also follows an event, which may be nil.
func (s *stream) mark(after *core.Event, how core.Submission) (*core.Event, error) {
	c := s.queue.Marker()
	c.Follow(after)
	return s.enqueue(c, how)
}

var withEvent = core.Submission{Event: true}

// run enqueues work, which is never captured.
func (s *stream) run(w deviceWork, how core.Submission) (*core.Event, error) {
	if isStaged(w) {
		return w.(*transfer).stage(s, how)
	}
	x, q := w.runsOn(s), s.queue
	if x != s.context {
		var err error
		if q, err = s.helper(x); err != nil {
			return nil, err
		}
	}
	c, err := w.command(q)
	if err != nil {
		return nil, err
	}
	if x == s.context {
		return s.enqueue(c, how)
	}
	before, _ := s.mark(nil, withEvent) // Only a wait list can make these fail.
	c.Follow(before)
	done, _ := c.Enqueue(withEvent)
	end := s.queue.Marker()
	end.After(done)
	done.OnStatus(core.Complete, func(error) { _, _ = q.Idle() }) // The marker has the failure, so the helper may go on.
	return s.enqueue(end, how)
}

func (s *stream) helper(x *context) (q *core.Queue, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.helpers[x] != nil {
		return s.helpers[x], nil
	}
	if q, err = s.context.newQueue(x, device.ExecutorOptions{}); err != nil {
		return nil, err
	}
	if s.helpers == nil {
		s.helpers = map[*context]*core.Queue{}
	}
	s.helpers[x] = q
	return q, nil
}

func (s *stream) start(w deviceWork) error {
	_, err := s.run(w, core.Submission{})
	return err
}

// finish runs work, and waits for it.
func (s *stream) finish(w deviceWork) error {
	e, err := s.run(w, core.Submission{Event: true, Awaited: true})
	if err != nil {
		return err
	}
	return s.context.outcome(e.Wait())
}

// do submits an operation, or adds it to the graph that the stream is capturing.
func (s *stream) do(op operation) error {
	if captured, err := s.tryCapture(op); captured {
		return err
	}
	return op.submit(s)
}

// after calls f once an event, which may be nil, has ended.
func after(e *core.Event, f func()) {
	if e == nil {
		f()
	} else {
		e.OnStatus(core.Complete, func(error) { f() })
	}
}

// others lists the streams that a wait for this one is also a wait for.
func (s *stream) others() []*stream {
	if !s.legacy {
		return nil
	}
	s.context.order.Lock()
	defer s.context.order.Unlock()
	return slices.Clone(s.context.ahead)
}

//api:also cuStreamSynchronize
func hipStreamSynchronize(_ *call, stream *stream) error {
	if err := stream.checkNotCapturing(); err != nil {
		return err
	}
	err := stream.queue.Finish()
	for _, other := range stream.others() {
		err = cmp.Or(err, other.queue.Finish())
	}
	trimPools()
	return stream.context.outcome(err)
}

//api:also cuStreamQuery
func hipStreamQuery(_ *call, stream *stream) error {
	if err := stream.checkNotCapturing(); err != nil {
		return err
	}
	for _, s := range append(stream.others(), stream) {
		if idle, err := s.queue.Idle(); !idle {
			return errNotReady
		} else if err != nil {
			return s.context.outcome(err)
		}
	}
	return stream.context.outcome(nil)
}

func hipStreamCreate(c *call, stream out[hipStream_t]) error {
	return hipStreamCreateWithPriority(c, stream, hipStreamDefault, 0)
}

//api:also cuStreamCreate
func hipStreamCreateWithFlags(c *call, stream out[hipStream_t], flags uint32) error {
	return hipStreamCreateWithPriority(c, stream, flags, 0)
}

// priorities returns the numbers of the least and the greatest. CUDA's least is its default.
func (c *call) priorities() (least, greatest int32) { return truth[int32](c.dialect == dialectHIP), -1 }

//api:also cuStreamCreateWithPriority
func hipStreamCreateWithPriority(c *call, stream out[hipStream_t], flags uint32, priority int32) error {
	x, err := c.current()
	if err := cmp.Or(err, checkFlags(flags, hipStreamNonBlocking)); err != nil {
		return err
	}
	least, greatest := c.priorities()
	s, err := x.newStream(flags, max(min(priority, least), greatest))
	if err != nil {
		return err
	}
	return stream.give(streams.add(s))
}

//api:also cuCtxGetStreamPriorityRange
func hipDeviceGetStreamPriorityRange(c *call, least, greatest pointer[int32]) error {
	low, high := c.priorities()
	least.set(low)
	return greatest.give(high)
}

//api:also cuStreamDestroy
func hipStreamDestroy(c *call, stream hipStream_t) error {
	if stream <= hipStreamPerThread {
		return fail(hipErrorInvalidHandle, "a default stream cannot be destroyed")
	}
	s, err := streams.take(stream, c.either(hipErrorContextIsDestroyed, hipErrorInvalidHandle))
	if err == nil {
		s.destroy()
	}
	return err
}

//api:also cuStreamGetFlags
func hipStreamGetFlags(_ *call, stream *stream, flags out[uint32]) error {
	return flags.give(stream.flags)
}

//api:also cuStreamGetPriority
func hipStreamGetPriority(_ *call, stream *stream, priority out[int32]) error {
	return priority.give(stream.priority)
}

func hipStreamGetId(_ *call, stream *stream, id out[uint64]) error { return id.give(stream.id) }

func hipStreamGetDevice(_ *call, stream *stream, device out[int32]) error {
	return device.give(stream.context.ordinal)
}

//api:only
func hipGetStreamDeviceId(c *call, stream hipStream_t) int32 {
	if s, err := stream.resolve(c); err == nil {
		return s.context.ordinal
	}
	return -1
}

// check accepts a window for the cache, which is a hint and is only kept.
func (w *hipAccessPolicyWindow) check() error {
	if !(w.hitRatio >= 0 && w.hitRatio <= 1) || w.missProp == hipAccessPropertyPersisting {
		return invalid("the ratio of hits is not from 0 to 1, or misses are to persist")
	}
	return nil
}

func hipStreamSetAttribute(_ *call, stream *stream, attribute hipLaunchAttributeID, value in[hipLaunchAttributeValue]) error {
	window := value.target().accessPolicyWindow()
	if err := cmp.Or(checkEnum(attribute, hipLaunchAttributeAccessPolicyWindow, hipLaunchAttributeAccessPolicyWindow), window.check()); err != nil {
		return err
	}
	stream.mu.Lock()
	defer stream.mu.Unlock()
	stream.window = *window
	return nil
}

func hipStreamGetAttribute(_ *call, stream *stream, attribute hipLaunchAttributeID, value out[hipLaunchAttributeValue]) error {
	stream.mu.Lock()
	defer stream.mu.Unlock()
	attributes := launchAttributes{window: stream.window, priority: stream.priority}
	return attributes.get(attribute, value.target())
}
