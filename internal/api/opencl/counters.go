package opencl

import (
	"unsafe"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

func isInsightQuery(name cl.Enum) bool {
	return name == cl.ProfilingGroupTraceHEDDLE || name >= cl.ProfilingCyclesHEDDLE && name <= cl.ProfilingOccupancyHEDDLE
}

func (e *event) insight() (core.Insight, error) {
	insight, ok := e.core.Insight()
	if !ok {
		return insight, fail(cl.ProfilingInfoNotAvailable, "only a complete command of a queue with CL_QUEUE_COUNTERS_HEDDLE has counters")
	}
	return insight, nil
}

func (e *event) queryInsight(name cl.Enum, out reply) error {
	insight, err := e.insight()
	if err != nil {
		return err
	}
	if name == cl.ProfilingGroupTraceHEDDLE {
		return out.write(bytesOf(insight.Spans))
	}
	counter := device.Counter(name - cl.ProfilingCyclesHEDDLE)
	count, ok := insight.Counters.Get(counter)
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
		if traced.queue == nil || !traced.queue.core.Options().Insight {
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
		insight, err := traced.insight()
		if err != nil {
			return err
		}
		to := bytesAt(address(pointers[0]), m.Size())
		copy(to, uint64Of(len(insight.Spans)))
		copy(to[wordSize:], bytesOf(insight.Spans))
		return nil
	})
	if err == nil {
		command.After(traced.core)
	}
	return command, err
}
