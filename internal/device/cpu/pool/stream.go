package pool

// #cgo nocallback heddle_stream_submit
// #cgo nocallback heddle_stream_wait
// #include "pool.h"
import "C"

import (
	"fmt"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

// Stream runs tasks in order. A task is described by any calls to After and Observe,
// then by one of Marker, Copy, Fill and Launch, and goes out with Submit. Only
// Wait may be called while another method runs.
type Stream struct {
	pool     *Pool
	c        *C.struct_heddle_stream
	progress *C.struct_heddle_progress
	// priority and throttle count from the lowest level.
	priority, throttle int

	arena    arena
	last     device.Ticket
	next     *C.struct_heddle_task // the task being described
	oldest   *C.struct_heddle_task // the first that is not retired
	fences   []fence               // of next
	observer C.uint64_t
	chained  bool
	mark     mark // where the description of an inline task begins

	// dependents lists the streams that may have an unretired task with a fence on this one.
	dependents []*Stream
	// firstFailed to lastFailed are the tickets of the last retired failure and the tasks that it skipped.
	firstFailed, lastFailed device.Ticket
}

// Kernel is machine code and the way to run it.
type Kernel struct {
	// Entry is the address of abi.CPUEntry.
	Entry        uintptr
	ScratchBytes uint64
	// Ordered has the groups start in rising order.
	Ordered bool
	// Concurrent says that the groups wait for each other.
	Concurrent bool
	// Bounded says that no input makes a launch much longer than another of its size, so it cannot
	// wait for anything. One that was tiny the last time may then run inside Submit.
	Bounded bool
}

func (s *Stream) newTask() *C.struct_heddle_task {
	return &place[C.struct_heddle_task](s, 1, cacheLine)[0]
}

// Marker describes a task that does nothing.
func (s *Stream) Marker() { *s.next = C.struct_heddle_task{op: C.HEDDLE_MARKER, brief: true} }

// NewRecord returns a zeroed record for Launch. It is filled in where it lies, field by field: copying
// a struct that has just been written stalls the processor, for much of a tiny launch's time.
func (s *Stream) NewRecord() *abi.CPULaunch {
	record := &place[abi.CPULaunch](s, 1, cacheLine)[0]
	*record = abi.CPULaunch{}
	return record
}

// Launch describes a run of a kernel. It fills in record.Arrivals, and record.Args with a copy of args.
func (s *Stream) Launch(kernel *Kernel, record *abi.CPULaunch, args []byte) {
	if len(args) > 0 {
		block := place[byte](s, len(args), abi.ArgBlockAlign)
		copy(block, args)
		record.Args = uint64(addressOf(&block[0]))
	}
	if kernel.Concurrent {
		line := place[uint64](s, cacheLine/8, cacheLine)
		line[0], record.Arrivals = 0, uint64(addressOf(&line[0]))
	}
	task := s.next
	*task = C.struct_heddle_task{}
	task.op, task.work = C.HEDDLE_LAUNCH, addressOf(record)
	task.units = C.uint64_t(record.Groups[0] * record.Groups[1] * record.Groups[2])
	task.entry, task.scratch_bytes = C.uint64_t(kernel.Entry), C.uint64_t(kernel.ScratchBytes)
	task.ordered, task.concurrent = C.bool(kernel.Ordered || kernel.Concurrent), C.bool(kernel.Concurrent)
	task.bounded = C.bool(kernel.Bounded)
	task.timing_key = timingKey(uint64(kernel.Entry), record.GlobalSize[0]*record.GlobalSize[1]*record.GlobalSize[2])
}

// timingKey hashes what decides a task's duration. A collision costs only speed.
func timingKey(code, size uint64) C.uint32_t {
	const golden = 0x9e3779b97f4a7c15
	return C.uint32_t((code*golden + size) * golden >> 32)
}

// Observe has the task's times recorded, up to so many of its spans, and perhaps its counters.
func (s *Stream) Observe(spans int, count bool) {
	observer := &place[C.struct_heddle_observer](s, 1, cacheLine)[0]
	*observer = C.struct_heddle_observer{span_capacity: C.uint64_t(spans)}
	if count {
		observer.offered = 1<<C.HEDDLE_COUNTERS - 1
	}
	if spans > 0 {
		observer.spans = addressOf(&place[C.struct_heddle_span](s, spans, cacheLine)[0])
	}
	s.observer = addressOf(observer)
}

// Then ends one part of a task, such as a command of a command-buffer. The next part is described
// next. Parts run in order under one ticket, and after a failed one the rest do not run.
func (s *Stream) Then() {
	s.next.continues, s.chained = true, true
	s.seal()
}

// Submit starts the task. If awaited, the caller must call Wait at once.
// It reports whether the task, whose ticket is Last, has run within the call.
func (s *Stream) Submit(awaited bool) (ran bool) {
	var single C.uint64_t
	if !s.chained {
		single = addressOf(s.next)
	}
	s.seal()
	s.last++
	s.arena.extend(s.last + 1)
	s.observer, s.chained = 0, false
	return bool(C.heddle_stream_submit(s.c, single, C.bool(awaited)))
}

// seal completes the description, and makes room for the next.
func (s *Stream) seal() {
	task := s.next
	if len(s.fences) > 0 {
		fences := place[fence](s, len(s.fences), 8)
		task.fences, task.fence_count = addressOf(&fences[0]), C.uint32_t(copy(fences, s.fences))
		s.fences = s.fences[:0]
	}
	s.next = s.newTask()
	task.next, task.observer = addressOf(s.next), s.observer
}

// Last returns the ticket of the last task that was submitted.
func (s *Stream) Last() device.Ticket { return s.last }

// Ended returns the ticket of the last task that has ended.
func (s *Stream) Ended() device.Ticket {
	return device.Ticket(atomic.LoadUint64(word(&s.progress.ended)))
}

// Wait implements device.Executor.
func (s *Stream) Wait(ticket device.Ticket, mode device.WaitMode) {
	switch {
	case s.Ended() >= ticket:
	case mode == device.HelpOnly:
		C.heddle_stream_help(s.c, C.uint64_t(ticket))
	default:
		C.heddle_stream_wait(s.c, C.uint64_t(ticket), mode == device.Eager)
	}
}

// Retire forgets the oldest task, which has ended. The tasks that were submitted
// before a failed one is retired do not run.
func (s *Stream) Retire(ticket device.Ticket) (outcome device.Outcome) {
	task := s.oldest
	if task.observer != 0 {
		observed(at[C.struct_heddle_observer](task.observer), &outcome)
	}
	var failure *C.struct_heddle_failure
	if atomic.LoadUint64(word(&s.progress.failed_at)) == uint64(ticket) {
		failure = C.heddle_stream_failure(s.c)
	}
	for part := 0; ; part++ {
		if failure != nil && failure.task == addressOf(task) {
			outcome.Err, outcome.Part, outcome.HasPart = describe(failure, task), part, true
			s.resumeAfterFailure(ticket)
			failure = nil
		}
		if !task.continues {
			break
		}
		task = at[C.struct_heddle_task](task.next)
	}
	s.oldest = at[C.struct_heddle_task](task.next)
	s.arena.retire(ticket)
	return outcome
}

func observed(observer *C.struct_heddle_observer, outcome *device.Outcome) {
	outcome.Start, outcome.End = int64(observer.start), int64(observer.end)
	for i := range min(observer.span_count, observer.span_capacity) {
		s := at[C.struct_heddle_span](observer.spans + i*C.sizeof_struct_heddle_span)
		outcome.Spans = append(outcome.Spans, device.Span{
			First: uint64(s.first), Count: uint64(s.count), Thread: int(s.thread), Start: int64(s.start), End: int64(s.end),
		})
	}
	if observer.offered != 0 && observer.counts != [C.HEDDLE_COUNTERS]C.uint64_t{} {
		outcome.Counters = &device.Counters{Offered: uint32(observer.offered)}
		for i, count := range observer.counts {
			outcome.Counters.Values[i] = uint64(count)
		}
	}
}

func describe(failure *C.struct_heddle_failure, task *C.struct_heddle_task) error {
	fault := &device.FaultError{Cause: "invalid memory access", Instruction: uintptr(failure.instruction)}
	fault.BadAccess = failure.cause == C.HEDDLE_BAD_ADDRESS || failure.cause == C.HEDDLE_UNKNOWN_ADDRESS
	switch failure.cause {
	case C.HEDDLE_FENCE_FAILED:
		return device.ErrFence
	case C.HEDDLE_NO_SCRATCH:
		return fmt.Errorf("%w: no room for %d bytes of private and local memory", device.ErrResources, task.scratch_bytes)
	case C.HEDDLE_BAD_ADDRESS:
		fault.Address, fault.HasAddress = uint64(failure.address), true
	case C.HEDDLE_UNKNOWN_ADDRESS:
		fault.Cause = "misaligned access, or access outside the address space"
	case C.HEDDLE_STACK_OVERFLOW:
		fault.Cause = "stack overflow"
	case C.HEDDLE_TRAP:
		fault.Cause = "trap or unreachable code"
	case C.HEDDLE_ARITHMETIC:
		fault.Cause = "arithmetic exception"
	}
	if task.op == C.HEDDLE_LAUNCH {
		locate(fault, at[abi.CPULaunch](task.work), uint64(failure.first), uint64(failure.count))
	}
	return fault
}

// locate bounds the work-items of a run of groups.
func locate(fault *device.FaultError, launch *abi.CPULaunch, first, count uint64) {
	fault.HasItems, fault.HasGroup = true, count == 1
	last := first + count - 1
	for i, groups := range launch.Groups {
		low, high := first%groups, last%groups
		first, last = first/groups, last/groups
		if first != last {
			low, high = 0, groups-1
		}
		fault.Group[i] = low
		fault.FirstItem[i] = launch.GlobalOffset[i] + launch.Origin[i] + low*launch.LocalSize[i]
		fault.LastItem[i] = launch.GlobalOffset[i] + min(launch.Origin[i]+(high+1)*launch.LocalSize[i], launch.GlobalSize[i]) - 1
	}
}
