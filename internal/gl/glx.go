package gl

// #include "glx.h"
import "C"

import (
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	glxScreen        = 0x800C
	glxMajorVersion  = 0x2091
	glxResetStrategy = 0x8256
	glxLoseOnReset   = 0x8252
)

var glxLibrary = retrying(func() (*library, error) { return openLibrary("glXGetProcAddressARB", "libGLX.so.0", "libGL.so.1") })

// A glxBinding uses the application's display only while a thread of the application waits for it.
type glxBinding struct {
	*library
	display, theirs, ours uintptr
	open                  *int32 // nil until entered
}

// OpenGLX shares with a GLXContext of an X display.
func OpenGLX(display, context uintptr) (*Share, error) {
	l, err := glxLibrary()
	if err != nil {
		return nil, err
	}
	s := &Share{library: l, binding: &glxBinding{library: l, display: display, theirs: context}, currentContext: "glXGetCurrentContext"}
	return s.start()
}

// errorHandler guards Xlib's, of which a process has one.
var errorHandler sync.Mutex

// quietly keeps the X errors of our requests from the application's handler.
func (b *glxBinding) quietly(requests func()) {
	errorHandler.Lock()
	defer errorHandler.Unlock()
	b.call("XSync", b.display, 0)
	previous := b.call("XSetErrorHandler", uintptr(C.heddle_x_error_handler()))
	requests()
	b.call("XSync", b.display, 0)
	b.call("XSetErrorHandler", previous)
}

func (b *glxBinding) enter() (embedded bool, err error) {
	b.quietly(func() {
		if b.create(); b.ours == 0 {
			err = fmt.Errorf("%w: GLX made no context that shares with it", ErrContext)
		} else if !isTrue(b.call("glXMakeContextCurrent", b.display, 0, 0, b.ours)) {
			err = fmt.Errorf("%w: GLX cannot make a context current without a window", ErrContext)
		}
	})
	if err == nil {
		err = b.watchDisplay()
	}
	return false, err
}

func (b *glxBinding) create() {
	screen := b.integer("glXQueryContext", b.display, b.theirs, glxScreen)
	count, configs := b.query("glXChooseFBConfig", b.display, screen, 0)
	if count == 0 {
		return
	}
	defer b.call("XFree", configs)
	// Contexts share only if they meet a reset alike, and GLX does not tell how theirs does.
	for _, attributes := range [][]int32{{glxMajorVersion, 3, 0}, {glxMajorVersion, 3, glxResetStrategy, glxLoseOnReset, 0}} {
		if b.ours == 0 {
			b.ours = b.call("glXCreateContextAttribsARB", b.display, arrayAt[uintptr](configs, 1)[0], b.theirs, 1, uintptr(unsafe.Pointer(&attributes[0])))
		}
	}
}

// watchDisplay has Xlib tell when the display closes: many programs close it before they release OpenCL's objects.
func (b *glxBinding) watchDisplay() error {
	var open *C.int
	var watcher uintptr
	if codes := b.call("XAddExtension", b.display); codes != 0 {
		watcher = uintptr(C.heddle_x_watcher(arrayAt[C.int](codes, 1)[0], &open))
	}
	if watcher == 0 {
		return fmt.Errorf("%w: out of memory", ErrContext)
	}
	b.call("XAddToExtensionList", b.call("XEHeadOfExtensionList", b.display), watcher)
	b.open = (*int32)(unsafe.Pointer(open))
	return nil
}

func (b *glxBinding) usable() bool { return b.open == nil || atomic.LoadInt32(b.open) != 0 }

func (b *glxBinding) leave() {
	if b.ours != 0 {
		b.quietly(func() {
			b.call("glXMakeContextCurrent", b.display, 0, 0, 0)
			b.call("glXDestroyContext", b.display, b.ours)
		})
	}
}
