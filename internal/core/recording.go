package core

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/device"
)

// Recording is a list of commands that runs as one, any number of times. They
// run in the order of the list, which satisfies any dependency on an earlier one.
type Recording struct {
	context *Context
	device  device.Device

	mu    sync.Mutex
	steps []*step
	take  *take // of steps; nil until it is needed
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

// take is the state of a recording at one time. Replays hold it while the
// recording changes or ends.
type take struct {
	batch  device.Batch
	steps  []*step // one for each command of batch
	held   []*step // those, and the markers
	uses   []use   // that need moving between domains
	prompt bool
	// onHost says that a step is a family, which no batch can hold.
	onHost bool
	refs   atomic.Int64
}

func (t *take) release() {
	if t.refs.Add(-1) != 0 {
		return
	}
	if t.batch.Free != nil {
		t.batch.Free()
	}
	for _, s := range t.held {
		s.release()
	}
}

// NewRecording makes an empty recording for the queue's device.
func (q *Queue) NewRecording() *Recording {
	q.context.Retain()
	return &Recording{context: q.context, device: q.device}
}

// Add appends a copy, fill, launch or marker in place of enqueuing it, and returns its index.
func (r *Recording) Add(c *Command) (int, error) {
	s, err := r.newStep(c)
	if err != nil {
		return 0, err
	}
	r.mu.Lock()
	stale := r.take
	r.steps, r.take = append(r.steps, s), nil
	index := len(r.steps) - 1
	r.mu.Unlock()
	if stale != nil {
		stale.release()
	}
	return index, nil
}

// Replace is Add in place of the command at an index. Replays that are already
// readied keep the old command.
func (r *Recording) Replace(index int, c *Command) error {
	s, err := r.newStep(c)
	if err != nil {
		return err
	}
	r.mu.Lock()
	old, stale := r.steps[index], r.take
	r.steps[index], r.take = s, nil
	r.mu.Unlock()
	old.release()
	if stale != nil {
		stale.release()
	}
	return nil
}

func (r *Recording) newStep(c *Command) (*step, error) {
	err := r.check(c.queue)
	if err == nil && (c.onHost != nil && c.kernel == nil || c.take != nil) {
		err = fmt.Errorf("%w: a recording cannot hold a replay or a host call", ErrUnsupported)
	}
	if _, err := c.discardIf(err); err != nil {
		return nil, err
	}
	s := &step{Command: c}
	s.refs.Store(1)
	return s, nil
}

func (r *Recording) check(q *Queue) error {
	if q.context != r.context {
		return fmt.Errorf("%w: the recording and the queue", ErrContext)
	}
	if q.device != r.device {
		return fmt.Errorf("%w: the recording is for another device", ErrDevice)
	}
	return nil
}

// Release ends the recording. It is called once; replays go on.
func (r *Recording) Release() {
	for _, s := range r.steps {
		s.release()
	}
	if r.take != nil {
		r.take.release()
	}
	r.context.Release()
}

// Replay readies a run of the recording as it is now.
func (q *Queue) Replay(r *Recording) (*Command, error) {
	if err := r.check(q); err != nil {
		return nil, err
	}
	r.mu.Lock()
	if r.take == nil {
		r.take = newTake(r.steps)
	}
	t := r.take
	t.refs.Add(1)
	r.mu.Unlock()

	c := q.newCommand(device.OpBatch)
	c.take, c.work.Batch, c.prompt = t, &t.batch, t.prompt
	if len(t.steps) == 0 || t.onHost {
		c.work.Op = device.OpMarker
	}
	if t.onHost {
		c.onHost = func() error { return t.runOneByOne(q.device) }
	}
	for _, u := range t.uses {
		u.mem.Retain()
	}
	c.uses = append(c.uses, t.uses...)
	return c, nil
}

func (t *take) runOneByOne(d device.Device) error {
	executor, err := d.NewExecutor(device.ExecutorOptions{})
	if err != nil {
		return err
	}
	defer executor.Close()
	for _, s := range t.held {
		if work := s.work; s.onHost == nil {
			err = runNow(executor, &work).Err
		} else {
			err = s.onHost()
		}
		if err != nil {
			return s.explain(err)
		}
	}
	return nil
}

func newTake(steps []*step) *take {
	t := &take{held: slices.Clone(steps)}
	t.refs.Store(1)
	seen := map[use]bool{}
	for _, s := range steps {
		s.refs.Add(1)
		if s.work.Op != device.OpMarker {
			t.steps, t.batch.Commands = append(t.steps, s), append(t.batch.Commands, s.work)
		}
		t.prompt, t.onHost = t.prompt || s.prompt, t.onHost || s.onHost != nil
		for _, u := range s.uses {
			if u.argument = -1; u.mem.storage.tracked && !seen[u] {
				seen[u], t.uses = true, append(t.uses, u)
			}
		}
	}
	return t
}
