package core

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/profile"
)

const (
	// pollEvery is how many commands are submitted between two looks at the
	// executor. Looking costs a cache miss or a driver call.
	pollEvery = 32
	// An application that is more than longestBacklog commands ahead of a strand pauses in each
	// enqueue, which bounds their memory. It cannot be stopped: a kernel may be waiting for it.
	longestBacklog = 1 << 14
	backlogPause   = 250 * time.Microsecond
)

// A strand is an executor with the commands that are on it. An in-order queue has
// one. An out-of-order queue adds more, to run independent commands side by side.
type strand struct {
	queue    *Queue
	executor device.Executor

	// The rest is guarded by Context.mu.
	head, tail *Command      // tail is stale without a head
	last       device.Ticket // the latest submitted
	watched    device.Ticket // the watcher stays until this is retired
	watching   bool
	skipped    device.Ticket // commands up to this were submitted behind a fault
	track      profile.Track // zero until the profile needs it
}

// goal is a ticket to wait for.
type goal struct {
	strand *strand
	ticket device.Ticket
}

// awaitAll returns the unseen fault of the last goal's queue.
func awaitAll(goals []goal) (fault error) {
	if len(goals) > 1 {
		for _, g := range goals {
			g.strand.executor.Wait(g.ticket, device.HelpOnly)
		}
	}
	for _, g := range goals {
		fault = g.strand.await(g.ticket, device.Eager)
	}
	return fault
}

// await waits for a ticket and retires it. It returns the queue's unseen fault.
func (s *strand) await(ticket device.Ticket, mode device.WaitMode) error {
	s.executor.Wait(ticket, mode)
	s.queue.context.mu.Lock()
	defer s.queue.context.unlock()
	s.retireThrough(ticket)
	if mode == device.Idle {
		s.poll()
	}
	return s.queue.fault
}

func (s *strand) runWatcher() error {
	context := s.queue.context
	for {
		context.mu.Lock()
		if s.head == nil || s.head.ticket > s.watched {
			s.watching = false
			context.unlock()
			return nil
		}
		ticket := s.head.ticket
		context.unlock()
		_ = s.await(ticket, device.Idle) // the fault is the application's to see
	}
}

// pauseForBacklog avoids Go's timers, which round up to a millisecond.
func pauseForBacklog() {
	pause := unix.NsecToTimespec(int64(backlogPause))
	_ = unix.Nanosleep(&pause, nil) // a signal may cut it short
}

// The methods below need Context.mu.

func (s *strand) add(c *Command) {
	if s.head == nil {
		s.head = c
	} else {
		s.tail.next = c
	}
	s.tail, s.last = c, c.ticket
}

func (s *strand) backlog() device.Ticket {
	if s.head == nil {
		return 0
	}
	return s.last - s.head.ticket + 1
}

func (s *strand) poll() {
	if s.head != nil {
		s.retireThrough(s.executor.Ended())
	}
}

func (s *strand) retireThrough(ticket device.Ticket) {
	for s.head != nil && s.head.ticket <= ticket {
		c := s.head
		s.head = c.next
		c.retire()
	}
	if s.head != nil && s.head.event != nil && Status(s.head.event.status.Load()) > Running {
		s.head.event.setStatus(Running)
	}
}

// watch has a goroutine retire commands as they end, up to a ticket.
func (s *strand) watch(ticket device.Ticket) {
	s.watched = max(s.watched, ticket)
	if !s.watching && s.head != nil && s.head.ticket <= s.watched {
		s.watching = true
		go func() { _ = guarded(s.runWatcher) }() // waits still retire without it
	}
}

// spreads reports whether the queue's commands may go to different strands.
func (q *Queue) spreads() bool { return q.options.OutOfOrder && q.mostStrands > 1 }

// strandFor continues a strand whose last command this one waits for anyway. Failing that it
// takes an idle strand, a new one, or the one with the fewest commands.
func (q *Queue) strandFor(c *Command) *strand {
	if !q.spreads() {
		return &q.first
	}
	for _, d := range c.after {
		if e := d.event; e.queue == q && e.ticket != 0 && e.ticket == e.strand.last {
			return e.strand
		}
	}
	shortest, fewest := &q.first, ^device.Ticket(0)
	for _, s := range q.strands {
		if s.head == nil {
			return s
		}
		if unended := s.last - s.executor.Ended(); unended == 0 {
			return s
		} else if unended < fewest {
			shortest, fewest = s, unended
		}
	}
	if len(q.strands) < q.mostStrands {
		options := q.options.ExecutorOptions
		options.Within = q.first.executor
		if executor, err := q.device.NewExecutor(options); err == nil {
			shortest = &strand{queue: q, executor: executor}
			q.strands = append(q.strands, shortest)
		}
	}
	return shortest
}

// goals appends the latest ticket of each strand that has commands.
func (q *Queue) goals(goals []goal) []goal {
	for _, s := range q.strands {
		if s.head != nil {
			goals = append(goals, goal{s, s.last})
		}
	}
	return goals
}

func (q *Queue) poll() {
	for _, s := range q.strands {
		s.poll()
	}
}

// watchAll sees to it that every submitted command is retired promptly.
func (q *Queue) watchAll() {
	for _, s := range q.strands {
		s.watch(s.last)
	}
}
