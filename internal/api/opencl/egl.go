package opencl

import "github.com/heddle-cl/heddle/internal/cl"

// The loader exports the calls of cl_khr_egl_image and cl_khr_egl_event whether or not
// a driver has them, and would call through an empty slot.

func noEGLObjects() error {
	return fail(cl.InvalidOperation, "EGL's own images and fences are not supported; share OpenGL's objects instead")
}

func clCreateFromEGLImageKHR(context contextID, display, image address, flags cl.MemBits, properties properties) (memID, error) {
	return 0, noEGLObjects()
}

func clCreateEventFromEGLSyncKHR(context contextID, sync, display address) (eventID, error) {
	return 0, noEGLObjects()
}

func clEnqueueAcquireEGLObjectsKHR(commandQueue queueID, memObjects list[memID], events ordering) error {
	return noEGLObjects()
}

func clEnqueueReleaseEGLObjectsKHR(commandQueue queueID, memObjects list[memID], events ordering) error {
	return noEGLObjects()
}
