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

// An enqueueTree is a launch with all the commands that it and its descendants enqueue on the
// device. To the host it is one command.
//
// Its kernels run one at a time, each on the whole device, in the order in which they become ready.
// So the shared memory never changes while the tree reads it. A child starts only after its parent
// has ended, which satisfies every CLK_ENQUEUE_FLAGS value: none promises that it starts earlier.
type enqueueTree struct {
	shared   *abi.EnqueueTree
	executor device.Executor
	root     device.Launch
	blocks   []kernelTarget
	checks   *checker.Launch // of the root; nil on a device that does not check

	ready   []*treeCommand
	waiting map[uint64][]*treeCommand // by the index of an event
	signals uint32                    // the last value seen of shared.Signals
	// heldBytes is the size of the records of the commands that have not completed.
	heldBytes uint64
	err       error
}

// A treeCommand is one command of a tree.
type treeCommand struct {
	record
	parent *treeCommand
	// blockers counts the events that it still waits for.
	blockers int
	// unfinished counts the command itself and its children, until each is complete.
	unfinished int
	failed     bool
	start, end int64
}

var errStalled = errors.New("an enqueued block waits for a user event that no kernel sets")

// runAsEnqueueTree turns a launch into a command that also runs what the kernel enqueues.
// A checked launch is one too, since its reports travel in the tree's memory.
func runAsEnqueueTree(c *Command, target *kernelTarget) {
	q := c.queue
	defaultQueue, options := q.context.defaultQueue(q.device), q.sharedExecutorOptions()
	c.work.Op, c.watched = device.OpMarker, true
	c.onHost = func() error {
		shared, err := mapTreeMemory()
		if err != nil {
			return err
		}
		defer unmapTreeMemory(shared, !target.description.Uses.Has(abi.UsesEnqueue))
		executor, err := q.device.NewExecutor(options)
		if err != nil {
			return err
		}
		defer executor.Close()
		shared.DefaultQueue = uint64(defaultQueue)
		t := enqueueTree{shared: shared, executor: executor, root: c.work.Launch, checks: c.checks, waiting: map[uint64][]*treeCommand{}}
		t.findBlocks(target)
		return t.run(target)
	}
}

// findBlocks lists the program's blocks, and tells kernels the limits that hold for them all.
func (t *enqueueTree) findBlocks(root *kernelTarget) {
	info, program := root.device.Info(), root.loaded.description
	groupSize, localBytes := info.MaxGroupSize, info.LocalBytes
	for i := program.FirstBlock(); i < len(program.Kernels); i++ {
		block := kernelTarget{Kernel: root.loaded.Kernel(i), device: root.device, loaded: root.loaded, description: &program.Kernels[i]}
		t.blocks = append(t.blocks, block)
		t.shared.SubGroupSize = uint32(block.SubGroupSize([3]uint64{groupSize, 1, 1}))
		groupSize = min(groupSize, block.Limits().MaxGroupSize)
		localBytes = min(localBytes, info.LocalBytes-min(info.LocalBytes, block.description.LocalBytes))
	}
	t.shared.MaxGroupSize, t.shared.LocalBytes = uint32(groupSize), localBytes
	t.shared.PreferredMultiple = uint32(min(info.PreferredMultiple, groupSize))
	t.shared.UniformGroups = 0
	if root.uniformGroups() {
		t.shared.UniformGroups = 1
	}
}

func (t *enqueueTree) run(target *kernelTarget) error {
	root := &treeCommand{unfinished: 1}
	if err := t.launch(root, target, t.root); err != nil {
		return err
	}
	t.finish(root)
	for len(t.ready) > 0 {
		r := t.ready[0]
		t.ready[0], t.ready = nil, t.ready[1:]
		if r.Block != 0 && !r.failed {
			if err := t.launchBlock(r); err != nil {
				return fmt.Errorf("in an enqueued block: %w", err)
			}
		}
		t.finish(r)
	}
	if t.err == nil && root.unfinished > 0 {
		return errStalled
	}
	return t.err
}

func (t *enqueueTree) launchBlock(r *treeCommand) error {
	if int(r.Block) > len(t.blocks) || len(r.locals) != len(t.blocks[r.Block-1].description.Args)-1 {
		return errDamaged
	}
	block := &t.blocks[r.Block-1]
	launch := device.Launch{
		Range:         Range{Dims: r.Dims, Offset: r.Offset, Global: r.Global, Local: r.Local},
		Args:          binary.LittleEndian.AppendUint64(nil, t.recordsAddress()),
		LargestMemory: max(t.root.LargestMemory, abi.EnqueueTreeRecordBytes),
	}
	if err := block.completeRange(&launch.Range); err != nil || isEmpty(launch.Global) {
		return err
	}
	for _, size := range r.locals {
		launch.Args = binary.LittleEndian.AppendUint64(launch.Args, launch.ArgLocalBytes)
		launch.ArgLocalBytes += (min(size, math.MaxUint32) + abi.ArgBlockAlign - 1) &^ (abi.ArgBlockAlign - 1)
	}
	return t.launch(r, block, launch)
}

// launch runs a kernel, and takes in the commands that it enqueued. Its
// captures lie in front of its records.
func (t *enqueueTree) launch(r *treeCommand, target *kernelTarget, launch device.Launch) error {
	first := uint64(copy(t.shared.Records[:], r.captures))
	t.shared.Used, t.shared.Limit = first, min(first+abi.EnqueueTreeRecordBytes-t.heldBytes, abi.EnqueueTreeRecordBytes)
	command := device.Command{Op: device.OpLaunch, Launch: launch, Profile: r.Event != 0}
	command.Launch.EnqueueTree, command.Launch.Repeats = t.address(), true // Nothing here times a trial.
	run := func() error {
		if err := target.Prepare(&command.Launch); err != nil {
			return err
		}
		outcome := runNow(t.executor, &command)
		r.start, r.end = outcome.Start, outcome.End
		return outcome.Err
	}
	var err error
	switch {
	case t.checks == nil:
		err = run()
	case r.parent == nil:
		err = t.checks.Run(&t.shared.Check, &command.Launch, run)
	default:
		err = t.checkedBlock(r, target.description).Run(&t.shared.Check, &command.Launch, run)
	}
	if err != nil {
		return err
	}
	t.pollUserEvents()
	return t.eachRecord(first, func(child record) { t.adopt(r, child) })
}

func (t *enqueueTree) adopt(parent *treeCommand, child record) {
	r := &treeCommand{record: child, parent: parent, unfinished: 1, blockers: 1 + len(child.waits)}
	parent.unfinished++
	t.heldBytes += r.bytes()
	for _, index := range r.waits {
		if t.shared.Events[index].Status > 0 {
			t.waiting[index] = append(t.waiting[index], r)
		} else {
			t.eventEnded(r, index)
		}
	}
	t.unblock(r)
}

func (t *enqueueTree) unblock(r *treeCommand) {
	r.blockers--
	if r.blockers == 0 {
		t.ready = append(t.ready, r)
	}
}

// eventEnded tells a command that one of the events that it waits for has ended.
func (t *enqueueTree) eventEnded(r *treeCommand, index uint64) {
	if status := t.shared.Events[index].Status; status < 0 {
		r.failed = true
		if t.err == nil {
			t.err = fmt.Errorf("an enqueued command waited for a user event that was set to %d", status)
		}
	}
	t.releaseEvent(index)
	t.unblock(r)
}

func (t *enqueueTree) releaseEvent(index uint64) {
	event := &t.shared.Events[index]
	event.References--
	if event.References == 0 {
		t.shared.LiveEvents--
	}
}

func (t *enqueueTree) wake(index uint64) {
	for _, r := range t.waiting[index] {
		t.eventEnded(r, index)
	}
	delete(t.waiting, index)
}

// pollUserEvents finds the user events that the last kernel has set.
func (t *enqueueTree) pollUserEvents() {
	if t.signals == t.shared.Signals {
		return
	}
	t.signals = t.shared.Signals
	for index := range t.waiting {
		if t.shared.Events[index].Status <= 0 {
			t.wake(index)
		}
	}
}

// finish ends a command's own work, and completes it and each ancestor that was waiting only for it.
func (t *enqueueTree) finish(r *treeCommand) {
	for ; r != nil; r = r.parent {
		r.unfinished--
		if r.unfinished > 0 || r.parent == nil {
			return
		}
		r.parent.failed = r.parent.failed || r.failed
		t.heldBytes -= r.bytes()
		if r.Event != 0 {
			t.completeEvent(r)
		}
	}
}

func (t *enqueueTree) completeEvent(r *treeCommand) {
	index := uint64(r.Event - 1)
	event := &t.shared.Events[index]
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
	t.wake(index)
	t.releaseEvent(index)
}
