package core

import (
	"fmt"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device"
)

// A command holds references to the memory that it names. This file is about the end of memory
// that commands reach through pointers, and about noticing in time that commands have ended.

// FreeShared frees the shared memory that starts at a pointer, once the commands
// that name it have ended.
func (c *Context) FreeShared(pointer unsafe.Pointer) error {
	m, _ := c.FindShared(pointer)
	if m == nil || !c.directory.remove(addressOf(pointer), m) {
		return fmt.Errorf("%w: %p is not the start of shared memory", ErrValue, pointer)
	}
	m.Release()
	return nil
}

// FreeSharedBlocking is FreeShared after waiting for the commands that may use the memory.
func (c *Context) FreeSharedBlocking(pointer unsafe.Pointer) error {
	if m, offset := c.FindShared(pointer); m != nil && offset == 0 {
		c.scheduler.awaitUsers(m)
	}
	return c.FreeShared(pointer)
}

// awaitUsers waits for every submitted command, and for the others that may use the memory. It
// cannot wait for them all: one may depend on a user event that the caller sets next. A kernel among
// the rest may still follow a pointer that nobody declared, so it keeps the memory alive.
func (s *scheduler) awaitUsers(m *Mem) {
	var goals []goal
	var users []*Event
	s.lock()
	for q := range s.queues {
		goals = q.appendGoals(goals)
	}
	for n := range s.offStream {
		if n.mayUse(m) {
			users = append(users, n.event)
		} else if (n.kernel != nil || n.snapshot != nil) && m.tryRetain() {
			n.held = append(n.held, m)
		}
	}
	s.unlock()
	// Faults are left for those who wait on their queues.
	for _, g := range goals {
		_ = g.stream.await(g.ticket, device.Eager)
	}
	for _, e := range users {
		e.AwaitEnd()
	}
}

// keepForUsers gives a reference to each pending command that may reach a buffer by its address.
func (s *scheduler) keepForUsers(m *Mem) {
	s.lock()
	defer s.unlock()
	for n := range s.pending() {
		if n.mayUse(m) {
			m.Retain()
			n.held = append(n.held, m)
		}
	}
}

// freePromptly has the commands that use a released object retired as soon as they end.
func (s *scheduler) freePromptly(m *Mem) {
	s.lock()
	defer s.unlock()
	for q := range s.queues {
		s.poll(q)
	}
	s.submitReady()
	for q := range s.queues {
		q.watchAll()
	}
	if len(s.offStream) > 0 && !m.freePending {
		m.freePending = true
		s.pendingFrees++
	}
}
