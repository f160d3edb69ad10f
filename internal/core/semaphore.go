package core

import (
	"fmt"
	"slices"
	"sync"
)

// Semaphore is a binary semaphore. Its signals and waits pair up in the order in
// which they are enqueued, and each wait then depends on its signal's event.
type Semaphore struct {
	Owner any

	context *Context

	mu      sync.Mutex
	signals []*Event // that no wait has taken
	waits   []*Event // user events that stand for signals yet to be enqueued
}

// NewSemaphore makes a semaphore that is not signalled.
func (c *Context) NewSemaphore() *Semaphore {
	c.Retain()
	return &Semaphore{context: c}
}

// Context returns the semaphore's context.
func (s *Semaphore) Context() *Context { return s.context }

// Release ends the semaphore. It is called once; waits that no signal matches fail.
func (s *Semaphore) Release() {
	for _, wait := range s.waits {
		_ = wait.Resolve(fmt.Errorf("%w: the semaphore was released without a signal", ErrDependency)) // only we resolve it
	}
	s.context.Release()
}

// Signalled reports whether a signal has ended that no wait has taken.
func (s *Semaphore) Signalled() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.signals, func(e *Event) bool {
		status, _ := e.Status()
		return status == Complete
	})
}

// Signal enqueues a command that signals the semaphores.
func (q *Queue) Signal(semaphores []*Semaphore, how Submission) (*Event, error) {
	if err := q.checkSemaphores(semaphores, how); err != nil {
		return nil, err
	}
	c := q.Marker()
	c.waitsForAll = false
	signal, err := c.Enqueue(Submission{After: how.After, Event: true})
	if err != nil {
		return nil, err
	}
	for _, s := range semaphores {
		s.addSignal(signal)
	}
	if !how.Event {
		return nil, nil
	}
	return signal, nil
}

// Await enqueues a command that waits for the semaphores and resets them.
func (q *Queue) Await(semaphores []*Semaphore, how Submission) (*Event, error) {
	if err := q.checkSemaphores(semaphores, how); err != nil {
		return nil, err
	}
	how.After = slices.Clone(how.After)
	for _, s := range semaphores {
		how.After = append(how.After, s.takeSignal())
	}
	return q.Marker().Enqueue(how)
}

func (q *Queue) checkSemaphores(semaphores []*Semaphore, how Submission) error {
	if slices.ContainsFunc(semaphores, func(s *Semaphore) bool { return s.context != q.context }) {
		return fmt.Errorf("%w: a semaphore and the queue", ErrContext)
	}
	return q.checkWaitList(how.After)
}

func (s *Semaphore) addSignal(signal *Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.waits) == 0 {
		s.signals = append(s.signals, signal)
		return
	}
	wait := s.waits[0]
	s.waits = slices.Delete(s.waits, 0, 1)
	signal.OnStatus(Complete, func(cause error) { _ = wait.Resolve(cause) }) // only we resolve it
}

func (s *Semaphore) takeSignal() *Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.signals) == 0 {
		wait := s.context.NewUserEvent()
		s.waits = append(s.waits, wait)
		return wait
	}
	signal := s.signals[0]
	s.signals[0], s.signals = nil, s.signals[1:]
	return signal
}
