package pool

// #include "pool.h"
import "C"

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device"
)

// fence is struct heddle_fence without a pointer, which the arena cannot hold.
type fence struct{ stream, ticket, failed C.uint64_t }

// After has the task wait for one on another stream, and fail without running if that one fails.
// The two streams' methods must be called under one lock.
func (s *Stream) After(other *Stream, ticket device.Ticket) {
	f := fence{stream: other.address(), ticket: C.uint64_t(ticket)}
	if other.hasFailed(f) {
		f.failed = 1
	}
	s.fences = append(s.fences, f)
	if !slices.Contains(other.dependents, s) {
		other.dependents = append(slices.DeleteFunc(other.dependents, (*Stream).isEmpty), s)
	}
}

func (s *Stream) address() C.uint64_t { return C.uint64_t(uintptr(unsafe.Pointer(s.c))) }

func (s *Stream) isEmpty() bool { return s.oldest == s.next }

func (s *Stream) hasFailed(f fence) bool {
	return f.stream == s.address() && s.firstFailed <= device.Ticket(f.ticket) && device.Ticket(f.ticket) <= s.lastFailed
}

// resumeAfterFailure lets tasks run that are submitted from now on. The stream's progress holds one
// failure only, and one of those may replace it, so the fences that it concerns are marked first.
func (s *Stream) resumeAfterFailure(ticket device.Ticket) {
	s.firstFailed, s.lastFailed = ticket, s.last
	for _, dependent := range s.dependents {
		for task := dependent.oldest; task != dependent.next; task = at[C.struct_heddle_task](task.next) {
			fences := unsafe.Slice(at[fence](task.fences), task.fence_count)
			for i := range fences {
				if s.hasFailed(fences[i]) {
					atomic.StoreUint64(word(&fences[i].failed), 1)
				}
			}
		}
	}
	atomic.StoreUint64(word(&s.progress.skip_through), uint64(s.last))
}
