package core

import (
	"slices"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/device"
)

// A snapshot is the state of a command-buffer at one time. Replays hold it while the
// command-buffer is updated or released.
//
// Any number of replays may share it, at once too. A step has its own argument block and never
// changes, a memory object keeps its address in each domain, and what a run needs for itself, such
// as a printf buffer, is made by Executor.Submit. All that can differ between replays is where the
// memory is current, so each replay takes on the uses of all the steps.
type snapshot struct {
	batch   device.Batch
	batched []*step // one for each command of batch
	all     []*step // those, and the markers; each holds a reference
	uses    []use   // of memory that has copies in several domains
	// These are set if they are for any step. A step on the host is a device-enqueue tree, which
	// no batch can hold.
	watched, indirect, onHost bool
	refs                      atomic.Int64
}

func newSnapshot(steps []*step) *snapshot {
	s := &snapshot{all: slices.Clone(steps)}
	s.refs.Store(1)
	seen := map[use]bool{}
	for _, step := range steps {
		step.refs.Add(1)
		if step.work.Op != device.OpMarker {
			s.batched = append(s.batched, step)
			s.batch.Commands = append(s.batch.Commands, step.work)
		}
		s.watched = s.watched || step.watched
		s.indirect = s.indirect || step.indirect
		s.onHost = s.onHost || step.onHost != nil
		for _, u := range step.uses {
			u.argument = -1
			if u.mem.storage.tracked && !seen[u] {
				seen[u] = true
				s.uses = append(s.uses, u)
			}
		}
	}
	return s
}

func (s *snapshot) release() {
	if s.refs.Add(-1) != 0 {
		return
	}
	if s.batch.Free != nil {
		s.batch.Free()
	}
	for _, step := range s.all {
		step.release()
	}
}

// newReplay makes a command that takes over one reference to the snapshot.
func (s *snapshot) newReplay(q *Queue) *Command {
	c := q.newCommand(device.OpBatch)
	c.snapshot, c.work.Batch = s, &s.batch
	c.watched, c.indirect = s.watched, s.indirect
	if len(s.batched) == 0 || s.onHost {
		c.work.Op = device.OpMarker
	}
	if s.onHost {
		options := q.sharedExecutorOptions()
		c.onHost = func() error { return s.runOneByOne(q.device, options) }
	}
	for _, u := range s.uses {
		u.mem.Retain()
	}
	c.uses = append(c.uses, s.uses...)
	return c
}

func (s *snapshot) runOneByOne(d device.Device, options device.ExecutorOptions) error {
	executor, err := d.NewExecutor(options)
	if err != nil {
		return err
	}
	defer executor.Close()
	for _, step := range s.all {
		if step.onHost != nil {
			err = step.onHost()
		} else {
			work := step.work
			err = runNow(executor, &work).Err
		}
		if err != nil {
			return explainFault(step.Command, err)
		}
	}
	return nil
}
