package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

func clEnqueueMakeResidentHEDDLE(commandQueue queueID, memObjects list[memID], blocking boolean, events ordering) error {
	return commandQueue.enqueue(cl.CommandMakeResidentHEDDLE, blocking, events, func(q *queue) (*core.Command, error) {
		if memObjects.empty() {
			return nil, emptyList("mem_objects")
		}
		objects, err := resolveAll(memObjects.items(), func(id memID) (*core.Mem, error) {
			m, err := id.get()
			if err != nil {
				return nil, err
			}
			return m.core, nil
		})
		if err != nil {
			return nil, err
		}
		return q.core.MakeResident(objects)
	})
}
