package core

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/checker"
	"github.com/heddle-cl/heddle/internal/device"
)

// A family is a launch with all the commands that it and its descendants
// enqueue. To the host it is one command. Its kernels run one at a time, in the
// order in which they become ready, each on the whole device. The shared memory
// therefore never changes while the family looks at it.
type family struct {
	shared   *abi.Family
	executor device.Executor
	root     device.Launch
	blocks   []kernelTarget
	checked  *checker.Launch // of the root; nil on a device that does not check

	ready   []*relative
	waiting map[uint64][]*relative // by the index of an event
	signals uint32                 // the last value seen of shared.Signals
	// heldBytes is the size of the records of the commands that have not completed.
	heldBytes uint64
	err       error
}

// A relative is one command of a family.
type relative struct {
	record
	parent *relative
	// blockers counts the events that it still waits for.
	blockers int
	// unfinished counts the command itself and its children, until each is complete.
	unfinished int
	failed     bool
	start, end int64
}

var errStalled = errors.New("an enqueued block waits for a user event that no kernel sets")

// runAsFamily turns a launch into a command that also runs what the kernel enqueues.
func (c *Command) runAsFamily(t *kernelTarget) {
	q := c.queue
	defaultQueue, options := q.context.defaultQueue(q.device), q.Options().ExecutorOptions
	options.Within = q.first.executor
	c.work.Op, c.prompt = device.OpMarker, true
	c.onHost = func() error {
		shared, err := mapFamily()
		if err != nil {
			return err
		}
		defer unmapFamily(shared, !t.description.Uses.Has(abi.UsesEnqueue))
		executor, err := q.device.NewExecutor(options)
		if err != nil {
			return err
		}
		defer executor.Close()
		shared.DefaultQueue = uint64(defaultQueue)
		f := family{shared: shared, executor: executor, root: c.work.Launch, checked: c.checked, waiting: map[uint64][]*relative{}}
		f.findBlocks(t)
		return f.run(t)
	}
}

// findBlocks lists the program's blocks, and tells kernels the limits that hold for them all.
func (f *family) findBlocks(root *kernelTarget) {
	info, program := root.device.Info(), root.loaded.description
	groupSize, localBytes := info.MaxGroupSize, info.LocalBytes
	for i := program.FirstBlock(); i < len(program.Kernels); i++ {
		block := kernelTarget{Kernel: root.loaded.Kernel(i), device: root.device, loaded: root.loaded, description: &program.Kernels[i]}
		f.blocks = append(f.blocks, block)
		f.shared.SubGroupSize = uint32(block.SubGroupSize([3]uint64{groupSize, 1, 1}))
		groupSize = min(groupSize, block.Limits().MaxGroupSize)
		localBytes = min(localBytes, info.LocalBytes-min(info.LocalBytes, block.description.LocalBytes))
	}
	f.shared.MaxGroupSize, f.shared.LocalBytes = uint32(groupSize), localBytes
	f.shared.PreferredMultiple = uint32(min(info.PreferredMultiple, groupSize))
	if f.shared.UniformGroups = 0; root.uniformGroups() {
		f.shared.UniformGroups = 1
	}
}

func (f *family) run(t *kernelTarget) error {
	root := &relative{unfinished: 1}
	if err := f.launch(root, t, f.root); err != nil {
		return err
	}
	f.finish(root)
	for len(f.ready) > 0 {
		r := f.ready[0]
		f.ready[0], f.ready = nil, f.ready[1:]
		if r.Block != 0 && !r.failed {
			if err := f.launchBlock(r); err != nil {
				return fmt.Errorf("in an enqueued block: %w", err)
			}
		}
		f.finish(r)
	}
	if f.err == nil && root.unfinished > 0 {
		return errStalled
	}
	return f.err
}

func (f *family) launchBlock(r *relative) error {
	if int(r.Block) > len(f.blocks) || len(r.locals) != len(f.blocks[r.Block-1].description.Args)-1 {
		return errDamaged
	}
	block := &f.blocks[r.Block-1]
	launch := device.Launch{
		Range:         Range{Dims: r.Dims, Offset: r.Offset, Global: r.Global, Local: r.Local},
		Args:          binary.LittleEndian.AppendUint64(nil, f.recordsAddress()),
		LargestMemory: max(f.root.LargestMemory, abi.FamilyRecordBytes),
	}
	if err := block.complete(&launch.Range); err != nil || isEmpty(launch.Global) {
		return err
	}
	for _, size := range r.locals {
		launch.Args = binary.LittleEndian.AppendUint64(launch.Args, launch.ArgLocalBytes)
		launch.ArgLocalBytes += (min(size, math.MaxUint32) + abi.ArgBlockAlign - 1) &^ (abi.ArgBlockAlign - 1)
	}
	return f.launch(r, block, launch)
}

// launch runs a kernel, and takes in the commands that it enqueued. Its
// captures lie in front of its records.
func (f *family) launch(r *relative, t *kernelTarget, launch device.Launch) error {
	first := uint64(copy(f.shared.Records[:], r.captures))
	f.shared.Used, f.shared.Limit = first, min(first+abi.FamilyRecordBytes-f.heldBytes, abi.FamilyRecordBytes)
	command := device.Command{Op: device.OpLaunch, Launch: launch, Profile: r.Event != 0}
	command.Launch.Family = f.address()
	run := func() error {
		if err := t.Prepare(&command.Launch); err != nil {
			return err
		}
		outcome := runNow(f.executor, &command)
		r.start, r.end = outcome.Start, outcome.End
		return outcome.Err
	}
	var err error
	switch {
	case f.checked == nil:
		err = run()
	case r.parent == nil:
		err = f.checked.Run(&f.shared.Check, &command.Launch, run)
	default:
		err = f.checkedBlock(r, t.description).Run(&f.shared.Check, &command.Launch, run)
	}
	if err != nil {
		return err
	}
	f.noteSignals()
	return f.eachRecord(first, func(child record) { f.adopt(r, child) })
}

func (f *family) adopt(parent *relative, child record) {
	r := &relative{record: child, parent: parent, unfinished: 1, blockers: 1 + len(child.waits)}
	parent.unfinished++
	f.heldBytes += r.bytes()
	for _, index := range r.waits {
		if f.shared.Events[index].Status > 0 {
			f.waiting[index] = append(f.waiting[index], r)
		} else {
			f.passEvent(r, index)
		}
	}
	f.unblock(r)
}

func (f *family) unblock(r *relative) {
	if r.blockers--; r.blockers == 0 {
		f.ready = append(f.ready, r)
	}
}

// passEvent tells a command that one of the events that it waits for has ended.
func (f *family) passEvent(r *relative, index uint64) {
	if status := f.shared.Events[index].Status; status < 0 {
		r.failed = true
		if f.err == nil {
			f.err = fmt.Errorf("an enqueued command waited for a user event that was set to %d", status)
		}
	}
	f.releaseEvent(index)
	f.unblock(r)
}

func (f *family) releaseEvent(index uint64) {
	event := &f.shared.Events[index]
	if event.References--; event.References == 0 {
		f.shared.LiveEvents--
	}
}

func (f *family) wake(index uint64) {
	for _, r := range f.waiting[index] {
		f.passEvent(r, index)
	}
	delete(f.waiting, index)
}

// noteSignals finds the user events that the last kernel has set.
func (f *family) noteSignals() {
	if f.signals == f.shared.Signals {
		return
	}
	f.signals = f.shared.Signals
	for index := range f.waiting {
		if f.shared.Events[index].Status <= 0 {
			f.wake(index)
		}
	}
}

// finish ends a command's own work, and completes it and each ancestor that was waiting only for it.
func (f *family) finish(r *relative) {
	for ; r != nil; r = r.parent {
		if r.unfinished--; r.unfinished > 0 || r.parent == nil {
			return
		}
		r.parent.failed = r.parent.failed || r.failed
		f.heldBytes -= r.bytes()
		if r.Event != 0 {
			f.completeEvent(r)
		}
	}
}

func (f *family) completeEvent(r *relative) {
	index := uint64(r.Event - 1)
	event := &f.shared.Events[index]
	event.Status, event.Times = int32(Complete), [2]uint64{}
	if r.failed {
		event.Status = int32(Failed)
	}
	if r.start != 0 {
		event.Times = [2]uint64{uint64(r.end - r.start), uint64(max(device.Now(), r.end) - r.start)}
	}
	if event.Profile != 0 {
		*(*[2]uint64)(pointerTo(event.Profile)) = event.Times
	}
	f.wake(index)
	f.releaseEvent(index)
}
