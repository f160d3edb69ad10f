package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

func (id programID) variableRange(name cString, size, offset uint64, ptr address) (core.VariableRange, error) {
	p, err := id.get()
	if err != nil {
		return core.VariableRange{}, err
	}
	if name.isNull() || ptr == 0 {
		return core.VariableRange{}, isNull("name or ptr")
	}
	return core.VariableRange{Program: p.core, Name: name.text(), Offset: offset, Size: size}, nil
}

func clEnqueueReadGlobalVariableINTEL(commandQueue queueID, program programID, name cString, blockingRead boolean,
	size, offset uint64, ptr address, events ordering,
) error {
	return commandQueue.enqueue(cl.CommandReadGlobalVariableINTEL, blockingRead, events, func(q *queue) (*core.Command, error) {
		from, err := program.variableRange(name, size, offset, ptr)
		if err != nil {
			return nil, err
		}
		return q.core.ReadVariable(from, ptr.pointer())
	})
}

func clEnqueueWriteGlobalVariableINTEL(commandQueue queueID, program programID, name cString, blockingWrite boolean,
	size, offset uint64, ptr address, events ordering,
) error {
	return commandQueue.enqueue(cl.CommandWriteGlobalVariableINTEL, blockingWrite, events, func(q *queue) (*core.Command, error) {
		to, err := program.variableRange(name, size, offset, ptr)
		if err != nil {
			return nil, err
		}
		return q.core.WriteVariable(to, ptr.pointer())
	})
}
