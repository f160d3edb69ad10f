package cuda

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/device"
)

// needsHost reports whether issuing a command means waiting for the GPU.
func (e *executor) needsHost(command *device.Command) bool {
	switch command.Op {
	case device.OpLaunch:
		return command.Launch.Code.(*plan).prints
	case device.OpCopy:
		return e.device.routeOf(&command.Copy) >= staged
	case device.OpFill:
		return command.Fill.To.Host
	}
	return false
}

// issue hands a command to the stream, and reports whether it has also ended.
func (e *executor) issue(command *device.Command, r *receipt) (finished bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: internal error: %v", device.ErrResources, cause)
		}
	}()
	d := e.device
	if err := d.lost(); err != nil {
		return false, err
	}
	for _, fence := range command.After {
		err := fence.Executor.(*executor).withMark(fence.Ticket, false, func(marked event) error {
			return d.context.Await(e.stream, marked.handle)
		})
		if err != nil {
			return false, err
		}
	}
	if command.Profile {
		if r.start, err = d.events.record(e.stream, true); err != nil {
			return false, err
		}
	}
	switch command.Op {
	case device.OpLaunch:
		finished, err = e.launch(&command.Launch)
	case device.OpCopy:
		finished, err = e.copy(&command.Copy, r)
	case device.OpFill:
		finished, err = e.fill(&command.Fill, r)
	}
	if command.Profile && err == nil {
		r.end, err = d.events.record(e.stream, true)
		finished = false
	}
	return finished, err
}
