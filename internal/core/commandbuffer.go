package core

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/device"
)

// CommandBuffer is a list of commands that runs as one, any number of times. They
// run in the order of the list. That satisfies every sync point, since one can only name an earlier command.
type CommandBuffer struct {
	context *Context
	device  device.Device

	mu       sync.Mutex
	steps    []*step
	snapshot *snapshot // of steps; nil until it is needed
}

// step is a recorded command. It never changes, and is never enqueued.
type step struct {
	*Command
	refs atomic.Int64
}

func (s *step) release() {
	if s.refs.Add(-1) == 0 {
		s.Discard()
	}
}

// NewCommandBuffer makes an empty command-buffer for the queue's device.
func (q *Queue) NewCommandBuffer() *CommandBuffer {
	q.context.Retain()
	return &CommandBuffer{context: q.context, device: q.device}
}

// Add appends a copy, fill, launch or marker in place of enqueuing it, and returns its index.
func (b *CommandBuffer) Add(c *Command) (int, error) {
	s, err := b.newStep(c)
	if err != nil {
		return 0, err
	}
	b.mu.Lock()
	stale := b.snapshot
	b.steps, b.snapshot = append(b.steps, s), nil
	index := len(b.steps) - 1
	b.mu.Unlock()
	if stale != nil {
		stale.release()
	}
	return index, nil
}

// Replace is Add in place of the command at an index. Replays that were made
// before keep the old command.
func (b *CommandBuffer) Replace(index int, c *Command) error {
	s, err := b.newStep(c)
	if err != nil {
		return err
	}
	b.mu.Lock()
	old, stale := b.steps[index], b.snapshot
	b.steps[index], b.snapshot = s, nil
	b.mu.Unlock()
	old.release()
	if stale != nil {
		stale.release()
	}
	return nil
}

func (b *CommandBuffer) newStep(c *Command) (*step, error) {
	err := b.check(c.queue)
	if err == nil && (c.onHost != nil && c.kernel == nil || c.snapshot != nil) {
		err = fmt.Errorf("%w: a command-buffer cannot hold a replay or a host call", ErrUnsupported)
	}
	if launch := &c.work.Launch; err == nil && launch.Timer != nil { // Its code may be on trial.
		launch.Timer, launch.Repeats = nil, true
		err = c.prepared.Prepare(launch)
	}
	if err != nil {
		c.Discard()
		return nil, err
	}
	s := &step{Command: c}
	s.refs.Store(1)
	return s, nil
}

func (b *CommandBuffer) check(q *Queue) error {
	if q.context != b.context {
		return fmt.Errorf("%w: the command-buffer and the queue", ErrContext)
	}
	if q.device != b.device {
		return fmt.Errorf("%w: the command-buffer is for another device", ErrDevice)
	}
	return nil
}

// Release ends the command-buffer. It is called once; replays go on.
func (b *CommandBuffer) Release() {
	for _, s := range b.steps {
		s.release()
	}
	if b.snapshot != nil {
		b.snapshot.release()
	}
	b.context.Release()
}

// Replay makes a run of the command-buffer as it is now.
func (q *Queue) Replay(b *CommandBuffer) (*Command, error) {
	if err := b.check(q); err != nil {
		return nil, err
	}
	b.mu.Lock()
	if b.snapshot == nil {
		b.snapshot = newSnapshot(b.steps)
	}
	s := b.snapshot
	s.refs.Add(1)
	b.mu.Unlock()
	return s.newReplay(q), nil
}
