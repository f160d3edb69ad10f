package opencl

import (
	"unsafe"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

func isCounterQuery(name cl.Enum) bool {
	return name == cl.ProfilingGroupTraceHEDDLE || name >= cl.ProfilingCyclesHEDDLE && name <= cl.ProfilingOccupancyHEDDLE
}

func (e *event) measurements() (core.Measurements, error) {
	measurements, ok := e.core.Measurements()
	if !ok {
		return measurements, fail(cl.ProfilingInfoNotAvailable, "only a complete command of a queue with CL_QUEUE_COUNTERS_HEDDLE has counters")
	}
	return measurements, nil
}

func (e *event) queryCounter(name cl.Enum, out reply) error {
	measurements, err := e.measurements()
	if err != nil {
		return err
	}
	if name == cl.ProfilingGroupTraceHEDDLE {
		return out.write(bytesOf(measurements.Spans))
	}
	counter := device.Counter(name - cl.ProfilingCyclesHEDDLE)
	count, ok := measurements.Counters.Get(counter)
	if !ok {
		return fail(cl.ProfilingInfoNotAvailable, "the machine offers no count of %v for this command", counter)
	}
	return out.write(uint64Of(count))
}

// The trace's event need not be complete: the command waits for it.
func clEnqueueWriteGroupTraceHEDDLE(commandQueue queueID, launch eventID, buffer memID, events ordering) error {
	traced, err := launch.get()
	if err != nil {
		return err
	}
	return commandQueue.enqueue(cl.CommandWriteGroupTraceHEDDLE, nonBlocking, events, func(q *queue) (*core.Command, error) {
		if err := q.context.owns(traced.context, "the launch"); err != nil {
			return nil, err
		}
		if traced.queue == nil || !traced.queue.core.Options().Counters {
			return nil, fail(cl.ProfilingInfoNotAvailable, "the launch's queue lacks CL_QUEUE_COUNTERS_HEDDLE")
		}
		m, err := q.context.writableBuffer(buffer)
		if err != nil {
			return nil, err
		}
		if m.core.Size() < wordSize {
			return nil, fail(cl.InvalidBufferSize, "the buffer has no room for the number of spans")
		}
		return q.writeGroupTrace(traced, m.core)
	})
}

func (q *queue) writeGroupTrace(traced *event, m *core.Mem) (*core.Command, error) {
	var pointers []unsafe.Pointer
	command, pointers, err := q.core.CallWith([]*core.Mem{m}, func() error {
		measurements, err := traced.measurements()
		if err != nil {
			return err
		}
		to := bytesAt(address(pointers[0]), m.Size())
		copy(to, uint64Of(len(measurements.Spans)))
		copy(to[wordSize:], bytesOf(measurements.Spans))
		return nil
	})
	if err == nil {
		command.After(traced.core)
	}
	return command, err
}
