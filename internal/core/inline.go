package core

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/profile"
)

// A brief command with nothing to wait for runs inline: within its enqueue call, and without the
// scheduler or its lock. That is sound because it is never pending. Nothing can depend on it before
// it has ended, its queue has no other command, and no later one is admitted while it runs.

// inlining is a queue's state for that.
type inlining struct {
	executor device.Inliner // nil if the queue never runs commands inline
	// completed is the event of every command that ran inline. It never changes.
	completed Event
	// allowed says that the queue has neither a pending command nor a fault. It is written
	// under scheduler.mu, and cleared under mu too.
	allowed atomic.Bool

	mu    sync.Mutex // held while a command runs
	fault error      // of one that the scheduler has not yet heard of
}

func (q *Queue) prepareInlining() {
	// The scheduler keeps memory coherent, and feeds the profile.
	if !q.context.hasSeveralDomains() && !profile.On {
		q.inline.executor, _ = q.first.executor.(device.Inliner)
	}
	q.inline.completed.context, q.inline.completed.queue = q.context, q
	q.inline.completed.status.Store(int32(Complete))
}

// Completed returns an event of the queue that is complete, and has no profile.
func (q *Queue) Completed() *Event { return &q.inline.completed }

// runInline reports whether the command has run. If it has failed, the scheduler must take it from here.
func (c *Command) runInline(how *Submission) (ran bool, fault error) {
	in := &c.queue.inline
	if !in.allowed.Load() || how.Timed || c.onHost != nil || c.work.Launch.Timer != nil ||
		!allSucceeded(how.After) || !allSucceeded(c.after) || len(c.follows) > 0 {
		return false, nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if !in.allowed.Load() || in.fault != nil {
		return false, nil
	}
	ran, in.fault = in.executor.RunInline(&c.work)
	return ran, in.fault
}

func allSucceeded(events []*Event) bool {
	for _, e := range events {
		if !e.succeeded() {
			return false
		}
	}
	return true
}

// completeInline does what complete does. It takes the lock only for what may be a last release.
func (c *Command) completeInline(how *Submission) (event *Event) {
	q, released := c.queue, 0
	for released < len(c.uses) && releaseUnlessLast(&c.uses[released].mem.refs) {
		released++
	}
	if c.program != nil && releaseUnlessLast(&c.program.refs) {
		c.program = nil
	}
	if released < len(c.uses) || c.program != nil || len(c.held) > 0 || c.snapshot != nil || c.onRelease != nil {
		c.uses = slices.Delete(c.uses, 0, released)
		q.scheduler.lock()
		q.scheduler.dropReferences(c)
		q.scheduler.unlock()
	}
	c.recycle()
	if how.Blocking {
		q.scheduler.callbacks.awaitBriefly()
	}
	if how.Event {
		return q.Completed()
	}
	return nil
}

// The methods below need scheduler.mu.

// allowInline follows the end of a command.
func (q *Queue) allowInline() {
	if q.inline.executor != nil && q.pending == 0 && q.fault == nil && !q.options.Profiling && !q.closed {
		q.inline.allowed.Store(true)
	}
}

// stopInline waits for a command that is running inline. If that fails, so do those admitted after it.
func (q *Queue) stopInline() {
	in := &q.inline
	if !in.allowed.Load() {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.allowed.Store(false)
	q.fault, in.fault = in.fault, nil
}
