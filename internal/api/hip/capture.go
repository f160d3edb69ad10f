package hip

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// A capture turns the work of some streams into a graph. It is guarded by captures.mu.
type capture struct {
	id     uint64
	graph  *graph
	mode   hipStreamCaptureMode
	thread uint64
	// streams starts with the one that began the capture. Others join by waiting for its events.
	streams []*stream
	// borrowed says that the graph was the application's before.
	borrowed       bool
	invalid, ended bool
}

var captures struct {
	count  atomic.Int32 // of active, which all other calls can check without the lock
	mu     sync.Mutex
	active []*capture
}

var (
	errInvalidated = fail(hipErrorStreamCaptureInvalidated, "an earlier mistake has ended the capture")
	errImplicit    = fail(hipErrorStreamCaptureImplicit, "the legacy stream would depend on a blocking stream that is being captured")
)

// forbid invalidates the captures that match, and returns the error if there are any.
func forbid(matches func(*capture) bool, err error) (found error) {
	captures.mu.Lock()
	defer captures.mu.Unlock()
	for _, k := range captures.active {
		if matches(k) {
			k.invalid, found = true, err
		}
	}
	return found
}

func (k *capture) invalidateIfActive() bool {
	return forbid(func(other *capture) bool { return other == k }, errInvalidated) != nil
}

// blocks reports whether the capture has a stream that the legacy one would wait for.
func (k *capture) blocks(s *stream) bool {
	return s.legacy && slices.ContainsFunc(k.streams, func(other *stream) bool {
		return other.context == s.context && other.flags&hipStreamNonBlocking == 0
	})
}

// checkSafe is for calls that a graph would not repeat, such as hipMalloc.
func (c *call) checkSafe() error {
	if captures.count.Load() == 0 || c.captureMode == hipStreamCaptureModeRelaxed {
		return nil
	}
	return forbid(func(k *capture) bool {
		return k.thread == c.thread() && k.mode != hipStreamCaptureModeRelaxed ||
			k.mode == hipStreamCaptureModeGlobal && c.captureMode == hipStreamCaptureModeGlobal
	}, fail(hipErrorStreamCaptureUnsupported, "the call is not allowed during a capture in this mode"))
}

// checkNoCapture is for a wait for a whole device.
func (c *call) checkNoCapture(x *context) error {
	if captures.count.Load() == 0 {
		return nil
	}
	return forbid(func(k *capture) bool {
		return k.streams[0].context == x && (k.thread == c.thread() || k.mode == hipStreamCaptureModeGlobal && c.captureMode == hipStreamCaptureModeGlobal)
	}, fail(hipErrorStreamCaptureUnsupported, "a stream of the device is being captured"))
}

// checkNotCapturing is for work that cannot be captured.
func (s *stream) checkNotCapturing() error {
	if captures.count.Load() == 0 {
		return nil
	}
	if k := s.capture.Load(); k != nil && k.invalidateIfActive() {
		return fail(hipErrorStreamCaptureUnsupported, "the stream is being captured")
	}
	return forbid(func(k *capture) bool { return k.blocks(s) }, errImplicit)
}

// tryCapture reports whether the operation is not to be submitted.
func (s *stream) tryCapture(op operation) (captured bool, err error) {
	if s.capture.Load() == nil {
		err := s.checkNotCapturing()
		return err != nil, err
	}
	return true, s.whileCapturing(func(k *capture) error {
		s.tips = []*node{k.graph.add(op, s.tips)}
		return nil
	})
}

func (s *stream) whileCapturing(f func(k *capture) error) error {
	captures.mu.Lock()
	defer captures.mu.Unlock()
	k := s.capture.Load()
	if k == nil {
		return fail(hipErrorIllegalState, "the stream is not being captured")
	} else if k.invalid {
		return errInvalidated
	}
	return f(k)
}

func (s *stream) captureRecord(e *event) error {
	return s.whileCapturing(func(k *capture) error {
		e.set(recording{capture: k, tips: slices.Clone(s.tips)})
		return nil
	})
}

// captureWait has the stream wait for a captured event, and so join its capture.
func (s *stream) captureWait(r recording) error {
	captures.mu.Lock()
	defer captures.mu.Unlock()
	switch own, k := s.capture.Load(), r.capture; {
	case k.ended:
		return nil
	case s.legacy:
		k.invalid = true
		return errImplicit
	case own == nil:
		k.streams, s.tips = append(k.streams, s), nil
		s.capture.Store(k)
	case own != k:
		own.invalid, k.invalid = true, true
		return fail(hipErrorStreamCaptureMerge, "the stream and the event are in different captures")
	}
	s.addTips(r.tips)
	return nil
}

// addTips needs captures.mu.
func (s *stream) addTips(nodes []*node) {
	for _, n := range nodes {
		if !slices.Contains(s.tips, n) {
			s.tips = append(s.tips, n)
		}
	}
}

// end needs captures.mu.
func (k *capture) end() {
	k.ended = true
	for _, s := range k.streams {
		s.capture.Store(nil)
		s.tips = nil
	}
	captures.active = without(captures.active, k)
	captures.count.Add(-1)
}

// leaveCapture is for a stream that is destroyed.
func (s *stream) leaveCapture() {
	captures.mu.Lock()
	k := s.capture.Load()
	isOrigin := k != nil && k.streams[0] == s
	if isOrigin {
		k.end()
	}
	captures.mu.Unlock()
	if isOrigin && !k.borrowed {
		k.graph.destroy()
	}
}

// isJoined reports whether the first stream follows all work of the others.
func (k *capture) isJoined() bool {
	followed := map[*node]bool{}
	for todo := slices.Clone(k.streams[0].tips); len(todo) > 0; {
		n := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; !followed[n] {
			followed[n], todo = true, append(todo, n.dependencies...)
		}
	}
	return !slices.ContainsFunc(k.streams, func(s *stream) bool {
		return slices.ContainsFunc(s.tips, func(n *node) bool { return !followed[n] })
	})
}

func (s *stream) beginCapture(c *call, k *capture, tips []*node) error {
	if err := checkEnum(k.mode, hipStreamCaptureModeGlobal, hipStreamCaptureModeRelaxed); err != nil {
		return err
	} else if s.legacy {
		return fail(hipErrorStreamCaptureUnsupported, "the legacy stream cannot be captured")
	}
	captures.mu.Lock()
	defer captures.mu.Unlock()
	if !s.capture.CompareAndSwap(nil, k) {
		return fail(hipErrorIllegalState, "the stream is being captured already")
	}
	k.id, k.thread, k.streams, s.tips = lastID.Add(1), c.thread(), []*stream{s}, tips
	captures.active = append(captures.active, k)
	captures.count.Add(1)
	return nil
}

//api:also cuStreamBeginCapture
func hipStreamBeginCapture(c *call, stream *stream, mode hipStreamCaptureMode) error {
	return stream.beginCapture(c, &capture{graph: new(graph), mode: mode}, nil)
}

func hipStreamBeginCaptureToGraph(c *call, stream *stream, graph *graph, dependencies constPointer[hipGraphNode_t], edgeData constAddress,
	numDependencies size_t, mode hipStreamCaptureMode,
) error {
	if edgeData != 0 {
		return fail(hipErrorNotSupported, "edges have no data")
	}
	tips, err := graph.nodesAt(dependencies, numDependencies)
	if err != nil {
		return err
	}
	return stream.beginCapture(c, &capture{graph: graph, mode: mode, borrowed: true}, tips)
}

// endCapture returns the capture if that has ended, with or without success.
func (s *stream) endCapture(c *call) (k *capture, err error) {
	captures.mu.Lock()
	defer captures.mu.Unlock()
	switch k = s.capture.Load(); {
	case k == nil:
		return nil, fail(hipErrorIllegalState, "the stream is not being captured")
	case k.streams[0] != s:
		return nil, fail(hipErrorStreamCaptureUnmatched, "another stream began the capture")
	case k.mode != hipStreamCaptureModeRelaxed && k.thread != c.thread():
		return nil, fail(hipErrorStreamCaptureWrongThread, "another thread began the capture")
	case k.invalid:
		err = errInvalidated
	case !k.isJoined():
		err = fail(hipErrorStreamCaptureUnjoined, "a stream that joined the capture has work that this one does not wait for")
	}
	k.end()
	return k, err
}

//api:also cuStreamEndCapture
func hipStreamEndCapture(c *call, stream *stream, graph pointer[hipGraph_t]) error {
	if k := stream.capture.Load(); graph == 0 && k != nil && !k.borrowed {
		return isNull("graph")
	}
	k, err := stream.endCapture(c)
	switch {
	case err == nil:
		return graph.give(k.graph.name())
	case k != nil && !k.borrowed:
		k.graph.destroy()
		graph.set(0)
	}
	return err
}

//api:also cuStreamIsCapturing
func hipStreamIsCapturing(c *call, stream *stream, status out[hipStreamCaptureStatus]) error {
	return hipStreamGetCaptureInfo_v2(c, stream, status, 0, 0, 0, 0)
}

//api:only
func hipStreamGetCaptureInfo(c *call, stream *stream, status out[hipStreamCaptureStatus], id pointer[uint64]) error {
	return hipStreamGetCaptureInfo_v2(c, stream, status, id, 0, 0, 0)
}

//api:also cudaStreamGetCaptureInfo
//api:defaults 0, 0, 0, 0
func hipStreamGetCaptureInfo_v2(_ *call, stream *stream, status out[hipStreamCaptureStatus], id pointer[uint64], graph pointer[hipGraph_t],
	dependencies pointer[constPointer[hipGraphNode_t]], numDependencies pointer[size_t],
) error {
	captures.mu.Lock()
	defer captures.mu.Unlock()
	k := stream.capture.Load()
	switch {
	case slices.ContainsFunc(captures.active, func(k *capture) bool { return k.blocks(stream) }):
		return errImplicit
	case k == nil:
		return status.give(hipStreamCaptureStatusNone)
	case k.invalid:
		return status.give(hipStreamCaptureStatusInvalidated)
	}
	id.set(k.id)
	if graph != 0 {
		graph.set(k.graph.name())
	}
	if dependencies != 0 {
		stream.tipHandles = namesOf(stream.tips)
		dependencies.set(pointer[hipGraphNode_t](addressOf(stream.tipHandles)))
	}
	numDependencies.set(uint64(len(stream.tips)))
	return status.give(hipStreamCaptureStatusActive)
}

//api:defaults 0
func hipStreamUpdateCaptureDependencies(_ *call, stream *stream, dependencies pointer[hipGraphNode_t], numDependencies size_t, flags uint32) error {
	return stream.whileCapturing(func(k *capture) error {
		tips, err := k.graph.nodesAt(dependencies, numDependencies)
		if err := cmp.Or(err, checkFlags(flags, uint32(hipStreamSetCaptureDependencies))); err != nil {
			return err
		}
		if flags == uint32(hipStreamSetCaptureDependencies) {
			stream.tips = nil
		}
		stream.addTips(tips)
		return nil
	})
}

func hipThreadExchangeStreamCaptureMode(c *call, mode out[hipStreamCaptureMode]) error {
	next := mode.get()
	if err := checkEnum(next, hipStreamCaptureModeGlobal, hipStreamCaptureModeRelaxed); err != nil {
		return err
	}
	mode.set(c.captureMode)
	c.captureMode = next
	return nil
}
