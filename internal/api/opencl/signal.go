package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

func clEnqueueWriteSignalHEDDLE(commandQueue queueID, buffer memID, offset uint64, value uint32, events ordering) error {
	return commandQueue.enqueue(cl.CommandWriteSignalHEDDLE, nonBlocking, events, func(q *queue) (*core.Command, error) {
		m, err := q.context.writableBuffer(buffer)
		if err != nil {
			return nil, err
		}
		return q.core.WriteSignal(m.core, offset, value)
	})
}

func clEnqueueWaitSignalHEDDLE(commandQueue queueID, buffer memID, offset uint64, value uint32, events ordering) error {
	return commandQueue.enqueue(cl.CommandWaitSignalHEDDLE, nonBlocking, events, func(q *queue) (*core.Command, error) {
		m, err := q.context.buffer(buffer)
		if err != nil {
			return nil, err
		}
		return q.core.AwaitSignal(m.core, offset, value)
	})
}
