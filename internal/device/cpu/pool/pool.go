// Package pool runs kernels, copies and fills on threads of its own and on the
// threads that wait for them. It is C where it must be: nothing between a task's
// submission and its end enters Go, and a fault in a task becomes its error.
package pool

// #cgo CFLAGS: -D_GNU_SOURCE -O2 -Wall -Wextra -Werror -Wno-unused-parameter
// #cgo noescape heddle_pool_new
// #cgo nocallback heddle_pool_new
// #include "pool.h"
import "C"

import (
	"fmt"
	"slices"
	"sync"
	"syscall"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device"
)

// maskWords is the size of a set of processors: room for 8192, Linux's limit.
const maskWords = 128

// Config describes a pool.
type Config struct {
	// Threads lists, for each thread, the processors that it may run on.
	Threads [][]int
	// Helpers lets a waiting thread run tasks in place of the first thread.
	Helpers bool
	// NontemporalBytes is the size from which transfers bypass the cache.
	NontemporalBytes uint64
}

// Pool is a set of threads. They start with its first stream, and never end.
type Pool struct {
	config Config

	mu    sync.Mutex
	c     *C.struct_heddle_pool
	spare []*C.struct_heddle_stream
	ready bool
	// priorities and throttles count the streams in use at each level.
	priorities, throttles [C.HEDDLE_PRIORITIES]int
}

// spinMicroseconds is how long idle threads poll, by throttle.
var spinMicroseconds = [...]C.uint{0, 400, 2500}

// New makes a pool.
func New(config Config) *Pool { return &Pool{config: config} }

func masksOf(threads [][]int) [][maskWords]uint64 {
	masks := make([][maskWords]uint64, len(threads))
	for i, processors := range threads {
		for _, processor := range processors {
			masks[i][processor/64] |= 1 << (processor % 64)
		}
	}
	return masks
}

// start needs mu.
func (p *Pool) start() error {
	if p.c == nil {
		masks := masksOf(p.config.Threads)
		p.c = C.heddle_pool_new(C.uint(len(masks)), unsafe.Pointer(&masks[0]), maskWords*8, C.bool(p.config.Helpers))
		if p.c == nil {
			return fmt.Errorf("%w: for the worker pool", device.ErrOutOfMemory)
		}
	}
	if !p.ready {
		if code := C.heddle_pool_start(p.c); code != 0 {
			return fmt.Errorf("%w: starting a worker thread: %w", device.ErrResources, syscall.Errno(code))
		}
		p.ready = true
	}
	return nil
}

// Reserve suspends the given threads, which may not include the first, and resumes all others.
// These then keep off the given processors, if their masks have any others.
func (p *Pool) Reserve(threads, processors []int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.start(); err != nil {
		return err
	}
	allowed := slices.Clone(p.config.Threads)
	for thread, all := range allowed {
		reserved := slices.Contains(threads, thread)
		free := slices.DeleteFunc(slices.Clone(all), func(processor int) bool { return slices.Contains(processors, processor) })
		if !reserved && len(free) > 0 {
			allowed[thread] = free
		}
		C.heddle_pool_reserve(p.c, C.uint(thread), C.bool(reserved))
	}
	C.heddle_pool_set_masks(p.c, unsafe.Pointer(&masksOf(allowed)[0]))
	return nil
}

// NewStream makes a stream.
func (p *Pool) NewStream(options device.ExecutorOptions) (*Stream, error) {
	CatchFaults()
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.start(); err != nil {
		return nil, err
	}
	s := &Stream{pool: p, priority: int(options.Priority - device.Low), throttle: int(options.Throttle - device.Low)}
	if n := len(p.spare) - 1; n >= 0 {
		s.c, p.spare = p.spare[n], p.spare[:n]
	} else {
		s.c = C.heddle_stream_new(p.c)
	}
	if s.c == nil {
		return nil, fmt.Errorf("%w: for a queue", device.ErrOutOfMemory)
	}
	s.progress = C.heddle_stream_progress(s.c)
	s.last = s.Ended()
	s.next = s.newTask()
	s.oldest = s.next
	C.heddle_stream_configure(s.c, addressOf(s.next), C.uint(s.priority), spinMicroseconds[s.throttle])
	p.count(s, 1)
	return s, nil
}

// count adds a stream to those in use, or takes it away. It needs mu.
func (p *Pool) count(s *Stream, change int) {
	p.priorities[s.priority] += change
	p.throttles[s.throttle] += change
	lowest, highest, spin := len(p.priorities)-1, 0, C.uint(0)
	for level := range p.priorities {
		if p.priorities[level] > 0 {
			lowest, highest = min(lowest, level), level
		}
		if p.throttles[level] > 0 {
			spin = spinMicroseconds[level]
		}
	}
	C.heddle_pool_configure(p.c, C.uint(lowest), C.uint(highest), spin)
}

// Close ends a stream whose tasks are all retired. Calls to Wait may follow.
func (s *Stream) Close() {
	p := s.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count(s, -1)
	p.spare = append(p.spare, s.c)
	s.arena.free()
}

// CatchFaults puts the pool's fault handlers in front of those that the host has
// installed since the last call. Faults outside tasks still reach those.
func CatchFaults() { C.heddle_catch_faults() }
