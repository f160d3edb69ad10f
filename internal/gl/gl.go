// Package gl copies the content of OpenGL's objects to and from host memory.
//
// It works in a context of its own that shares the application's objects, on a thread
// of its own. So the application's GL state never changes, and its context need not be
// current. The GL libraries are those that the application has loaded.
package gl

import (
	"errors"
	"fmt"
	"sync"
)

// The kinds of error, which callers tell apart with errors.Is.
var (
	// ErrContext is a context or display whose objects cannot be shared.
	ErrContext = errors.New("cannot share with the OpenGL context")
	// ErrObject is a name that is no object of the expected type, or one without content.
	ErrObject = errors.New("invalid OpenGL object")
	// ErrTarget is a texture target that cannot be shared.
	ErrTarget = errors.New("invalid OpenGL texture target")
	// ErrUnsupported is an object with a border, or with several samples.
	ErrUnsupported = errors.New("unsupported OpenGL object")
)

// A binding is our context, as a window system knows it.
type binding interface {
	// enter makes it current on the calling thread, and reports whether it is one of OpenGL ES.
	enter() (embedded bool, err error)
	// leave destroys it.
	leave()
	// usable is false once the application has closed the display.
	usable() bool
}

// A Share reaches the objects of an application's context. Its methods are safe for concurrent use.
type Share struct {
	*library
	binding binding
	// currentContext names the function that gives the calling thread's context.
	currentContext string
	embedded       bool

	mu   sync.RWMutex
	jobs thread // nil once closed
}

// start returns when the thread has its context.
func (s *Share) start() (*Share, error) {
	s.jobs = takeThread()
	err := s.do(func() (err error) {
		s.embedded, err = s.binding.enter()
		if err == nil {
			s.call("glPixelStorei", packAlignment, 1)
			s.call("glPixelStorei", unpackAlignment, 1)
			if !s.embedded {
				s.call("glClampColor", clampReadColor, 0)
			}
		}
		return err
	})
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// do runs a job on the thread, and waits for it.
func (s *Share) do(job func() error) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.jobs == nil || !s.binding.usable() {
		return fmt.Errorf("%w: it has ended", ErrContext)
	}
	done := make(chan error, 1)
	s.jobs <- func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("internal error: %v", cause)
			}
		}()
		done <- job()
	}
	return <-done
}

// Close ends the context. It is called once.
func (s *Share) Close() {
	err := s.do(func() error {
		s.binding.leave()
		return nil
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil { // else the display has closed, and its context is still the thread's
		s.jobs.giveBack()
	}
	s.jobs = nil
}

// CallerHasContext reports whether a context is current on the calling thread.
func (s *Share) CallerHasContext() bool { return s.call(s.currentContext) != 0 }

// FinishCaller waits for the GL commands of the calling thread, so that our context sees their effects.
func (s *Share) FinishCaller() {
	if s.CallerHasContext() {
		s.call("glFinish")
	}
}

// takeError clears GL's errors, and returns the first of them as one of the given kind.
func (s *Share) takeError(kind error, doing string) (err error) {
	const mostFlags = 8 // a lost context may report its loss for ever
	for range mostFlags {
		code := uint32(s.call("glGetError"))
		if code == 0 {
			break
		}
		if err == nil {
			err = fmt.Errorf("%w: GL error %#x while %s", kind, code, doing)
		}
	}
	return err
}

// Watch calls done on another thread when a sync object has been signalled. The application may
// delete the object as soon as Watch returns.
func (s *Share) Watch(sync uintptr, done func(error)) error {
	if s.CallerHasContext() {
		s.call("glFlush")
	}
	err := s.do(func() error {
		if !isTrue(s.call("glIsSync", sync)) {
			return fmt.Errorf("%w: %#x is no sync object", ErrObject, sync)
		}
		s.call("glWaitSync", sync, 0, timeoutIgnored)
		return nil
	})
	if err == nil {
		go func() { done(s.do(s.finish)) }()
	}
	return err
}

func (s *Share) finish() error {
	s.call("glFinish")
	return s.takeError(ErrObject, "copying")
}
