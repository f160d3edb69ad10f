package cpu

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/cpu/loader"
	"github.com/heddle-cl/heddle/internal/device/cpu/pool"
	"github.com/heddle-cl/heddle/internal/settings"
)

// executor runs a queue's commands on a stream of a pool.
type executor struct {
	*pool.Stream
	pool      *pool.Pool
	shared    *pool.Pool // the device's, which a real-time queue does not use
	threads   uint64
	unreserve func() // nil unless it has compute units of its own
	// outputs has an entry for each unretired launch that prints, in order.
	outputs []output
}

type output struct {
	ticket  device.Ticket
	buffer  *printBuffer
	strings []string
}

// NewExecutor makes an executor.
func (d *Device) NewExecutor(options device.ExecutorOptions) (device.Executor, error) {
	e, workers := &executor{shared: d.pool, threads: uint64(d.info.ComputeUnits)}, d.pool
	var err error
	if host, ok := options.Within.(*executor); ok {
		workers, e.threads = host.pool, host.threads
	} else if options.ReservedUnits > 0 {
		workers, e.unreserve, err = d.reserve(options.ReservedUnits)
		if err != nil {
			return nil, err
		}
		e.threads = uint64(options.ReservedUnits)
	}
	if options.Throttle == device.Medium {
		options.Throttle = map[string]device.Level{"spin": device.High, "sleep": device.Low}[settings.CPUWait.Get()]
	}
	e.pool = workers
	e.Stream, err = workers.NewStream(options)
	if err != nil {
		if e.unreserve != nil {
			e.unreserve()
		}
		return nil, err
	}
	return e, nil
}

func (e *executor) Close() {
	e.Stream.Close()
	if e.unreserve != nil {
		e.unreserve()
	}
}

func (e *executor) Submit(command *device.Command) (device.Ticket, error) {
	first := len(e.outputs)
	if err := e.acquire(command); err != nil {
		for _, o := range e.outputs[first:] {
			_ = o.buffer.flush(nil) // No kernel has used it.
		}
		e.outputs = e.outputs[:first]
		return 0, err
	}
	for _, fence := range command.After {
		e.After(fence.Executor.(*executor).Stream, fence.Ticket)
	}
	if command.Profile {
		e.Observe(e.maxSpans(command), command.Count)
	}
	e.describe(command, e.outputs[first:], command.Profile || e.pool != e.shared)
	command.Ran = e.Stream.Submit(command.Awaited)
	return e.Last(), nil
}

// RunInline implements device.Inliner.
func (e *executor) RunInline(command *device.Command) (ran bool, err error) {
	// A bounded launch neither prints nor is concurrent, so it has nothing to acquire.
	if command.Op == device.OpBatch || command.Op == device.OpLaunch && !command.Launch.Code.(*plan).kernel.Bounded ||
		!e.BeginInline(len(command.Launch.Args)) {
		return false, nil
	}
	e.describe(command, nil, false)
	ran, err = e.Stream.RunInline()
	addSourceLine(err)
	return ran, err
}

func addSourceLine(err error) {
	if fault, ok := errors.AsType[*device.FaultError](err); ok {
		fault.Line = strings.TrimPrefix(loader.SourceLine(fault.Instruction), protocol.SourceFolder)
	}
}

// maxSpans is how many spans a command can need. The pool lengthens them as a launch goes on.
func (e *executor) maxSpans(command *device.Command) int {
	const eachThread = 768
	if !command.Count || command.Op != device.OpLaunch {
		return 0
	}
	return int(min(command.Launch.Code.(*plan).groupCount(), eachThread*e.threads))
}

// acquire does all that can fail, before the stream sees any part of the command.
func (e *executor) acquire(command *device.Command) error {
	if command.Op == device.OpBatch {
		for i := range command.Batch.Commands {
			if err := e.acquire(&command.Batch.Commands[i]); err != nil {
				return err
			}
		}
	}
	if command.Op != device.OpLaunch {
		return nil
	}
	p := command.Launch.Code.(*plan)
	if groups := p.groupCount(); p.kernel.Concurrent && groups > e.threads {
		return fmt.Errorf("%w: %d work-groups cannot run at once on %d compute units", device.ErrResources, groups, e.threads)
	}
	if p.uses.Has(abi.UsesPrintf) {
		buffer, err := newPrintBuffer()
		if err != nil {
			return err
		}
		e.outputs = append(e.outputs, output{e.Last() + 1, buffer, p.variant.Code.strings})
	}
	return nil
}

// describe puts a command on the stream, and returns the outputs that it did not take.
func (e *executor) describe(command *device.Command, outputs []output, timed bool) []output {
	switch command.Op {
	case device.OpMarker:
		e.Marker()
	case device.OpCopy:
		e.Copy(&command.Copy)
	case device.OpFill:
		e.Fill(&command.Fill)
	case device.OpBatch:
		for i := range command.Batch.Commands {
			if i > 0 {
				e.Then()
			}
			outputs = e.describe(&command.Batch.Commands[i], outputs, timed)
		}
	case device.OpLaunch:
		launch := &command.Launch
		p := launch.Code.(*plan)
		if p.quick != nil && !p.quick.Forced {
			p = cmp.Or(p.quick.successor(), p) // A command buffer keeps its plan.
		}
		record := e.NewRecord()
		for i := range 3 {
			record.GlobalSize[i], record.GlobalOffset[i] = launch.Global[i], launch.Offset[i]
			record.LocalSize[i], record.Groups[i] = p.local[i], p.groups[i]
		}
		record.WorkDim, record.ArgLocalBytes = uint64(launch.Dims), launch.ArgLocalBytes
		record.EnqueueTree, record.ScratchBytes = launch.EnqueueTree, p.kernel.ScratchBytes
		if p.uses.Has(abi.UsesPrintf) {
			record.Printf, outputs = outputs[0].buffer.address(), outputs[1:]
		}
		e.Launch(&p.kernel, record, launch.Args)
		if p.quick != nil {
			e.StartQuickly(p.quick.switchFor(timed))
		}
	}
	return outputs
}

func (e *executor) Retire(ticket device.Ticket) device.Outcome {
	outcome := e.Stream.Retire(ticket)
	addSourceLine(outcome.Err)
	for len(e.outputs) > 0 && e.outputs[0].ticket == ticket {
		if err := e.outputs[0].buffer.flush(e.outputs[0].strings); err != nil {
			outcome.Err = fmt.Errorf("%w: %w", device.ErrResources, err) // This says more than the trap that followed.
		}
		e.outputs[0], e.outputs = output{}, e.outputs[1:]
	}
	return outcome
}
