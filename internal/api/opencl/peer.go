package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

// peers lists the other devices from whose memory this one copies directly.
func (d *computeDevice) peers() []deviceID {
	card, ok := d.core.(device.Card)
	if !ok {
		return nil
	}
	var found []*computeDevice
	for _, other := range roots() {
		if other != d && card.Reaches(other.core) {
			found = append(found, other)
		}
	}
	return handlesOf[deviceID](found)
}

// As in AMD's runtime, the wait list may hold events of other contexts.
func clEnqueueCopyBufferP2PAMD(commandQueue queueID, srcBuffer, dstBuffer memID, srcOffset, dstOffset, size uint64, events ordering) error {
	return commandQueue.enqueue(cl.CommandCopyBuffer, nonBlocking, ordering{event: events.event}, func(q *queue) (*core.Command, error) {
		from, err := placeInAnyBuffer(srcBuffer, srcOffset)
		if err != nil {
			return nil, err
		}
		to, err := placeInAnyBuffer(dstBuffer, dstOffset)
		if err != nil {
			return nil, err
		}
		if !events.wait.consistent() {
			return nil, inconsistent(cl.InvalidEventWaitList, "event_wait_list")
		}
		after, err := resolveAll(events.wait.items(), func(id eventID) (*core.Event, error) {
			e, err := lookup[*event](uintptr(id), cl.InvalidEventWaitList)
			if err != nil {
				return nil, err
			}
			return e.core, nil
		})
		if err != nil {
			return nil, err
		}
		return q.core.CopyAcross(to, from, size, after)
	})
}

func placeInAnyBuffer(id memID, offset uint64) (core.Place, error) {
	m, err := id.get()
	if err != nil {
		return core.Place{}, err
	}
	return core.Place{Mem: m.core, Offset: offset}, m.mustBe(cl.MemObjectBuffer)
}
