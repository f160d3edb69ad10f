package core

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/profile"
)

const (
	// pollEvery is how many commands are submitted between two polls of the
	// executor. A poll costs a cache miss or a driver call.
	pollEvery = 32
	// An application that is more than longestBacklog commands ahead of a stream pauses in each
	// enqueue, which bounds their memory. It cannot be stopped: a kernel may be waiting for it.
	longestBacklog = 1 << 14
	backlogPause   = 250 * time.Microsecond
)

// A stream is an executor with the commands that are on it, which run in order. An in-order queue
// has one. An out-of-order queue adds more, to run independent commands side by side.
//
// Nothing tells a stream that a command has ended. Commands are retired when somebody waits, queries
// or enqueues, and by a watcher goroutine for as long as an end must be noticed without any of these.
type stream struct {
	queue    *Queue
	executor device.Executor

	// The rest is guarded by scheduler.mu.
	head, tail *node         // tail is stale without a head
	last       device.Ticket // the latest submitted
	watched    device.Ticket // the watcher stays until this is retired
	watching   bool
	skipped    device.Ticket // commands up to this were submitted behind a fault
	track      profile.Track // zero until the profile needs it
}

// goal is a ticket to wait for.
type goal struct {
	stream *stream
	ticket device.Ticket
}

// awaitAll waits for goals of one queue, and returns that queue's unseen fault.
func awaitAll(goals []goal) (fault error) {
	if len(goals) > 1 { // first run what can be run here, on any of the streams
		for _, g := range goals {
			g.stream.executor.Wait(g.ticket, device.HelpOnly)
		}
	}
	for _, g := range goals {
		fault = g.stream.await(g.ticket, device.Eager)
	}
	return fault
}

// await waits for a ticket and retires it. It returns the queue's unseen fault.
func (s *stream) await(ticket device.Ticket, mode device.WaitMode) error {
	s.executor.Wait(ticket, mode)
	scheduler := s.queue.scheduler
	scheduler.lock()
	defer scheduler.unlock()
	scheduler.retireThrough(s, ticket)
	if mode == device.Idle {
		scheduler.pollStream(s)
	}
	scheduler.submitReady()
	return s.queue.fault
}

func (s *stream) runWatcher() error {
	for ticket := s.nextWatched(); ticket != 0; ticket = s.nextWatched() {
		_ = s.await(ticket, device.Idle) // the fault is the application's to see
	}
	return nil
}

// nextWatched returns the ticket for the watcher to wait for, or 0 if the watcher is to end.
func (s *stream) nextWatched() device.Ticket {
	s.queue.scheduler.lock()
	defer s.queue.scheduler.unlock()
	if s.head == nil || s.head.ticket > s.watched {
		s.watching = false
		return 0
	}
	return s.head.ticket
}

// pauseForBacklog avoids Go's timers, which round up to a millisecond.
func pauseForBacklog() {
	pause := unix.NsecToTimespec(int64(backlogPause))
	_ = unix.Nanosleep(&pause, nil) // a signal may cut it short
}

// The methods below need scheduler.mu.

func (s *stream) add(n *node) {
	if s.head == nil {
		s.head = n
	} else {
		s.tail.next = n
	}
	s.tail, s.last = n, n.ticket
}

func (s *stream) backlog() device.Ticket {
	if s.head == nil {
		return 0
	}
	return s.last - s.head.ticket + 1
}

// watch has a goroutine retire commands as they end, up to a ticket.
func (s *stream) watch(ticket device.Ticket) {
	s.watched = max(s.watched, ticket)
	if !s.watching && s.head != nil && s.head.ticket <= s.watched {
		s.watching = true
		go func() { _ = guarded(s.runWatcher) }() // after a panic, waits still retire commands
	}
}
