package gl

import (
	"fmt"
	"sync"
	"unsafe"
)

const (
	eglConfigID      = 0x3028
	eglNone          = 0x3038
	eglClientType    = 0x3097
	eglMajorVersion  = 0x3098
	eglOpenGLESAPI   = 0x30A0
	eglResetStrategy = 0x31BD
	// OpenGL ES has another name for it.
	eglResetStrategyES = 0x3138
	eglLoseOnReset     = 0x31BF
)

var eglLibrary = retrying(func() (*library, error) { return openLibrary("eglGetProcAddress", "libEGL.so.1") })

// retrying keeps the first success, since the application may load a library after a failure.
func retrying(open func() (*library, error)) func() (*library, error) {
	var mu sync.Mutex
	var opened *library
	return func() (_ *library, err error) {
		mu.Lock()
		defer mu.Unlock()
		if opened == nil {
			opened, err = open()
		}
		return opened, err
	}
}

type eglBinding struct {
	*library
	display, theirs, ours uintptr
}

// OpenEGL shares with an EGLContext of an EGLDisplay.
func OpenEGL(display, context uintptr) (*Share, error) {
	l, err := eglLibrary()
	if err != nil {
		return nil, err
	}
	s := &Share{library: l, binding: &eglBinding{library: l, display: display, theirs: context}, currentContext: "eglGetCurrentContext"}
	return s.start()
}

func (b *eglBinding) enter() (embedded bool, err error) {
	api, known := b.query("eglQueryContext", b.display, b.theirs, eglClientType)
	if !isTrue(known) {
		return false, b.failure("eglQueryContext")
	}
	b.call("eglBindAPI", api)
	embedded = api == eglOpenGLESAPI
	strategy := int32(eglResetStrategy)
	if embedded {
		strategy = eglResetStrategyES
	}
	// Contexts share only if they meet a reset alike, and EGL does not tell how theirs does.
	for _, attributes := range [][]int32{{eglMajorVersion, 3, eglNone}, {eglMajorVersion, 3, strategy, eglLoseOnReset, eglNone}} {
		if b.ours == 0 {
			b.ours = b.call("eglCreateContext", b.display, b.config(), b.theirs, uintptr(unsafe.Pointer(&attributes[0])))
		}
	}
	if b.ours == 0 {
		return false, b.failure("eglCreateContext")
	}
	if !isTrue(b.call("eglMakeCurrent", b.display, 0, 0, b.ours)) {
		return false, b.failure("eglMakeCurrent")
	}
	return embedded, nil
}

// config returns that of the application's context, which may have none.
func (b *eglBinding) config() (config uintptr) {
	if id := b.integer("eglQueryContext", b.display, b.theirs, eglConfigID); id != 0 {
		attributes, count := [...]int32{eglConfigID, int32(id), eglNone}, int32(0)
		b.call("eglChooseConfig", b.display, uintptr(unsafe.Pointer(&attributes)), uintptr(unsafe.Pointer(&config)), 1, uintptr(unsafe.Pointer(&count)))
	}
	return config
}

func (b *eglBinding) failure(call string) error {
	return fmt.Errorf("%w: %s gave the error %#x", ErrContext, call, uint32(b.call("eglGetError")))
}

func (b *eglBinding) leave() {
	b.call("eglReleaseThread")
	if b.ours != 0 {
		b.call("eglDestroyContext", b.display, b.ours)
	}
}

// EGL keeps a current context past eglTerminate.
func (b *eglBinding) usable() bool { return true }
