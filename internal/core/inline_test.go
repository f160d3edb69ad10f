package core_test

import (
	"bytes"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

// inliner is a device that runs most commands inline, in Go, where the race detector sees
// them. A fill of three bytes fails there.
type inliner struct {
	*remote
	inline atomic.Int64
	during func() // runs within an inline command
}

type inlineExecutor struct {
	device.Executor
	owner *inliner
	calls int
}

var errInline = errors.New("the inline command failed")

func newInliner(t *testing.T) *inliner {
	d := &inliner{remote: newRemote(t), during: func() {}}
	d.info.HostMemory = true
	return d
}

func (d *inliner) NewExecutor(options device.ExecutorOptions) (device.Executor, error) {
	e, err := d.remote.NewExecutor(options)
	return &inlineExecutor{Executor: e, owner: d}, err
}

func (e *inlineExecutor) RunInline(command *device.Command) (bool, error) {
	if e.calls++; e.calls%8 == 0 {
		return false, nil
	}
	e.owner.inline.Add(1)
	e.owner.during()
	if command.Fill.Extent[0] == 3 {
		return true, errInline
	}
	e.owner.run(command)
	return true, nil
}

func TestThreadsThatShareAQueueNeverOverlapInline(t *testing.T) {
	d := newInliner(t)
	c := newContext(t, d)
	q, m := newQueue(t, c, d, core.QueueOptions{}), newBuffer(t, c, 64)
	var threads sync.WaitGroup
	for thread := range byte(4) {
		got := hostBytes(t, 64)
		threads.Go(func() {
			for i := range 2000 {
				must(fill(q, m, thread).Enqueue(core.Submission{Event: i%2 == 0}))
				must(must(q.Copy(inHost(got), core.Place{Mem: m}, core.Linear(64))).Enqueue(blocking))
				if bytes.Count(got, got[:1]) != 64 {
					t.Errorf("a read saw half of a fill: %x", got)
					return
				}
			}
		})
	}
	threads.Wait()
	must(fill(q, m, 9).Enqueue(blocking))
	if got := content(t, q, m); got[0] != 9 || d.inline.Load() == 0 {
		t.Errorf("the buffer holds %d, and %d commands ran inline", got[0], d.inline.Load())
	}
}

func TestInlineFaultFailsACommandThatCameMeanwhile(t *testing.T) {
	d := newInliner(t)
	c := newContext(t, d)
	m, faulty := newBuffer(t, c, 64), newBuffer(t, c, 3)
	for range 200 {
		q := newQueue(t, c, d, core.QueueOptions{})
		d.during = func() {}
		must(fill(q, m, 1).Enqueue(blocking))
		later := make(chan *core.Event, 1)
		d.during = func() { go func() { later <- must(fill(q, m, 2).Enqueue(withEvent)) }() }
		failed := must(fill(q, faulty, 1).Enqueue(withEvent))
		if err := (<-later).Wait(); !errors.Is(err, core.ErrDependency) {
			t.Fatalf("the later command ended with %v", err)
		}
		if err := failed.Wait(); !errors.Is(err, errInline) {
			t.Fatalf("the faulty command ended with %v", err)
		}
	}
}

func TestOnlyACommandWithNothingToWaitForRunsInline(t *testing.T) {
	d := newInliner(t)
	c := newContext(t, d)
	q, m := newQueue(t, c, d, core.QueueOptions{}), newBuffer(t, c, 64)
	must(fill(q, m, 1).Enqueue(blocking))
	first := must(fill(q, m, 2).Enqueue(withEvent))
	if status, _ := first.Status(); status != core.Complete || first.Queue() != q || d.inline.Load() != 1 {
		t.Fatalf("the status is %v after %d inline commands", status, d.inline.Load())
	}
	user := c.NewUserEvent()
	held := must(fill(q, m, 3).Enqueue(core.Submission{After: []*core.Event{first, user}, Event: true}))
	behind := must(fill(q, m, 4).Enqueue(withEvent))
	wantPending(t, behind)
	if err := errors.Join(user.Resolve(errInline), q.Finish()); err != nil {
		t.Fatal(err)
	}
	if _, err := fill(q, m, 5).Enqueue(core.Submission{After: []*core.Event{held}, Blocking: true}); !errors.Is(err, core.ErrDependency) {
		t.Errorf("a command after a failed one ended with %v", err)
	}
	if err := q.SetMode(false, true); err != nil {
		t.Fatal(err)
	}
	profiled := must(fill(q, m, 6).Enqueue(core.Submission{Event: true, Blocking: true}))
	if _, ok := profiled.Times(); !ok || d.inline.Load() != 1 {
		t.Errorf("times: %v, after %d inline commands", ok, d.inline.Load())
	}
}

func TestBufferReleasedDuringAnInlineCommandEndsAfterIt(t *testing.T) {
	d := newInliner(t)
	c := newContext(t, d)
	q, m := newQueue(t, c, d, core.QueueOptions{}), must(c.NewBuffer(core.BufferOptions{Size: 64}))
	var destroyed atomic.Bool
	m.OnDestroy(func() { destroyed.Store(true) })
	must(fill(q, m, 1).Enqueue(blocking))
	d.during = func() {
		if m.Release(); destroyed.Load() {
			t.Error("the buffer ended under its command")
		}
	}
	must(fill(q, m, 2).Enqueue(blocking))
	eventually(t, "the buffer ends", destroyed.Load)
}
