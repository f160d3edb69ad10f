package cpu

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/cpu/pool"
)

// executor runs a queue's commands on a lane of the device's pool.
type executor struct {
	*pool.Lane
	// notes has an entry for each unretired launch that needs one, in order.
	notes []note
}

// note is what Retire must know about a launch.
type note struct {
	ticket device.Ticket
	plan   *plan
	output *printBuffer
}

// NewExecutor makes an executor.
func (d *Device) NewExecutor(options device.ExecutorOptions) (device.Executor, error) {
	lane, err := d.pool.NewLane(options)
	if err != nil {
		return nil, err
	}
	return &executor{Lane: lane}, nil
}

func (e *executor) Submit(command *device.Command) (device.Ticket, error) {
	var output *printBuffer
	switch command.Op {
	case device.OpMarker:
		e.Marker()
	case device.OpCopy:
		e.Copy(&command.Copy)
	case device.OpFill:
		e.Fill(&command.Fill)
	case device.OpLaunch:
		var err error
		if output, err = e.launch(&command.Launch); err != nil {
			return 0, err
		}
	}
	for _, fence := range command.After {
		e.After(fence.Executor.(*executor).Lane, fence.Ticket)
	}
	if command.Profile {
		e.Observe(command.Spans)
	}
	ticket := e.Lane.Submit(command.Awaited)
	if output != nil {
		e.notes = append(e.notes, note{ticket, command.Launch.Code.(*plan), output})
	}
	return ticket, nil
}

func (e *executor) launch(launch *device.Launch) (output *printBuffer, err error) {
	p := launch.Code.(*plan)
	record := abi.CPULaunch{
		GlobalSize: launch.Global, GlobalOffset: launch.Offset, LocalSize: p.local, Groups: p.groups,
		WorkDim: uint64(launch.Dims), ArgLocalBytes: launch.ArgLocalBytes, Family: launch.Family,
	}
	if p.uses.Has(abi.UsesPrintf) {
		if output, err = newPrintBuffer(); err != nil {
			return nil, err
		}
		record.Printf = output.address()
	}
	e.Launch(p.kernel, &record, launch.Args)
	return output, nil
}

func (e *executor) Retire(ticket device.Ticket) device.Outcome {
	outcome := e.Lane.Retire(ticket)
	if len(e.notes) > 0 && e.notes[0].ticket == ticket {
		n := e.notes[0]
		e.notes[0], e.notes = note{}, e.notes[1:]
		n.output.flush(n.plan.variant.Strings)
	}
	return outcome
}
