package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

// mapMode treats 0 as CL_MAP_READ | CL_MAP_WRITE.
func mapMode(flags cl.MapBits) (core.MapMode, error) {
	switch flags {
	case cl.MapRead:
		return core.MapRead, nil
	case 0, cl.MapWrite, cl.MapRead | cl.MapWrite:
		return core.MapReadWrite, nil
	case cl.MapWriteInvalidateRegion:
		return core.MapOverwrite, nil
	}
	return 0, fail(cl.InvalidValue, "%v is not a valid set of map flags", flags)
}

func (m *memory) checkMapping(flags cl.MapBits) error {
	_, err := mapMode(flags)
	if err == nil && flags&cl.MapRead != 0 {
		err = m.checkHostReads()
	}
	if err == nil && flags&^cl.MapRead != 0 {
		err = m.checkHostWrites()
	}
	return err
}

// mapRange needs flags that checkMapping has accepted.
func (q *queue) mapRange(m *memory, flags cl.MapBits, offset, size uint64, mapped *address) (*core.Command, error) {
	mode, _ := mapMode(flags)
	if m.flags&cl.MemImmutableEXT != 0 {
		mode = core.MapRead
	}
	command, pointer, err := q.core.Map(m.core, offset, size, mode)
	*mapped = address(pointer)
	return command, err
}

func clEnqueueMapBuffer(commandQueue queueID, buffer memID, blockingMap boolean, mapFlags cl.MapBits, offset, size uint64, events ordering) (address, error) {
	var mapped address
	err := commandQueue.enqueue(cl.CommandMapBuffer, blockingMap, events, func(q *queue) (*core.Command, error) {
		m, err := q.context.buffer(buffer)
		if err != nil {
			return nil, err
		}
		if size == 0 {
			return nil, fail(cl.InvalidValue, "size is 0")
		}
		if err := m.checkMapping(mapFlags); err != nil {
			return nil, err
		}
		return q.mapRange(m, mapFlags, offset, size, &mapped)
	})
	return when(err == nil, mapped), err
}

func clEnqueueUnmapMemObject(commandQueue queueID, memobj memID, mappedPtr address, events ordering) error {
	return commandQueue.enqueue(cl.CommandUnmapMemObject, nonBlocking, events, func(q *queue) (*core.Command, error) {
		m, err := q.context.memory(memobj)
		if err != nil {
			return nil, err
		}
		return q.core.Unmap(m.core, mappedPtr.pointer())
	})
}

func checkMigrateFlags(flags cl.MigrateBits) error {
	if flags&^(cl.MigrateMemObjectHost|cl.MigrateMemObjectContentUndefined) != 0 {
		return fail(cl.InvalidValue, "%v is not a valid set of migration flags", flags)
	}
	return nil
}

func clEnqueueMigrateMemObjects(commandQueue queueID, memObjects list[memID], flags cl.MigrateBits, events ordering) error {
	return commandQueue.enqueue(cl.CommandMigrateMemObjects, nonBlocking, events, func(q *queue) (*core.Command, error) {
		if memObjects.empty() {
			return nil, emptyList("mem_objects")
		}
		if err := checkMigrateFlags(flags); err != nil {
			return nil, err
		}
		objects, err := resolveAll(memObjects.items(), func(id memID) (*core.Mem, error) {
			m, err := q.context.memory(id)
			if err != nil {
				return nil, err
			}
			return m.core, nil
		})
		if err != nil {
			return nil, err
		}
		return q.core.Migrate(objects, flags&cl.MigrateMemObjectHost != 0, flags&cl.MigrateMemObjectContentUndefined != 0)
	})
}
