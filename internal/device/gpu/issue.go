package gpu

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/device"
)

// needsHost reports whether the host has a part in a command, for which it must wait for the GPU.
func needsHost(command *device.Command) bool {
	switch command.Op {
	case device.OpLaunch:
		return command.Launch.Code.(*plan).prints
	case device.OpCopy:
		return routeOf(&command.Copy) >= staged
	case device.OpFill:
		return command.Fill.To.Host
	case device.OpBatch:
		return command.Batch.Code.(*batchState).needsHost
	}
	return false
}

// issue hands a command to the stream, and reports whether it has also ended.
func (e *executor) issue(command *device.Command, fences []device.Fence, r *receipt) (finished bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: internal error: %v", device.ErrResources, cause)
		}
	}()
	d := e.device
	if err := d.lost(); err != nil {
		return false, err
	}
	for _, fence := range fences {
		if err := e.follow(fence); err != nil {
			return false, err
		}
	}
	if command.Profile {
		r.start, err = d.events.record(e.stream, true)
		if err != nil {
			return false, err
		}
	}
	if command.Count && command.Op == device.OpLaunch {
		r.counters = d.counters(&command.Launch)
	}
	finished, err = e.start(command, r)
	if command.Profile && err == nil {
		r.end, err = d.events.record(e.stream, true)
		finished = false
	}
	return finished, err
}

// follow makes the stream wait for a command of another. The mark may be reused as soon as the
// driver has been told, since a stream waits for the place that an event marked at that time.
func (e *executor) follow(fence device.Fence) error {
	other := fence.Executor.(*executor)
	other.mu.Lock()
	defer other.mu.Unlock()
	err := other.withMark(fence.Ticket, false, func(marked event) error { return e.stream.Await(marked.handle) })
	if err == nil && other.skips(fence.Ticket) {
		return device.ErrFence
	}
	return err
}

func (e *executor) start(command *device.Command, r *receipt) (finished bool, err error) {
	switch command.Op {
	case device.OpLaunch:
		return e.launch(&command.Launch, r)
	case device.OpCopy:
		return e.copy(&command.Copy, r)
	case device.OpFill:
		return e.fill(&command.Fill, r)
	case device.OpBatch:
		return false, e.runBatch(command.Batch, r)
	}
	return false, nil
}
