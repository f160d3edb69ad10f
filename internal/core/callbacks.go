package core

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// callbackWait bounds how long a wait goes on for callbacks that are due.
const callbackWait = 10 * time.Millisecond

// callbackRunner runs the application's callbacks in order, on a goroutine that
// exists only while there are any.
type callbackRunner struct {
	busy atomic.Bool // written under mu

	mu      sync.Mutex
	waiting []func()
	idle    chan struct{} // closed when the goroutine ends
}

func (r *callbackRunner) post(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = append(r.waiting, f)
	if !r.busy.Swap(true) {
		r.idle = make(chan struct{})
		go r.run()
	}
}

func (r *callbackRunner) run() {
	for {
		r.mu.Lock()
		batch := r.waiting
		r.waiting = nil
		if batch == nil {
			r.busy.Store(false)
			close(r.idle)
			r.mu.Unlock()
			return
		}
		r.mu.Unlock()
		for _, f := range batch {
			_ = guarded(func() error { f(); return nil }) // there is no caller to report a panic to
		}
	}
}

// awaitBriefly gives posted callbacks a moment to run. Many programs assume that they
// have run when a wait returns, but a callback may need a lock that the waiting
// thread holds, so the moment is bounded.
func (r *callbackRunner) awaitBriefly() {
	if !r.busy.Load() {
		return
	}
	r.mu.Lock()
	idle := r.idle
	r.mu.Unlock()
	timer := time.NewTimer(callbackWait)
	defer timer.Stop()
	select {
	case <-idle:
	case <-timer.C:
	}
}

// guarded turns a panic into an error: on a goroutine of ours it would end the
// host program.
func guarded(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: internal error: %v", ErrResources, cause)
		}
	}()
	return f()
}

// destructors is the stack of functions to run when an object ends.
type destructors struct {
	mu    sync.Mutex
	stack []func()
}

func (d *destructors) add(f func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stack = append(d.stack, f)
}

func (d *destructors) any() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.stack) > 0
}

func (d *destructors) run() {
	d.mu.Lock()
	stack := d.stack
	d.stack = nil
	d.mu.Unlock()
	for _, f := range slices.Backward(stack) {
		f()
	}
}
