package icd

import "github.com/heddle-cl/heddle/internal/cl"

// The loader exports these whether or not a driver has their extensions, and
// would call through an empty slot. Each gives the error that its specification
// has for a context that was not made for sharing.

func notShared(code cl.Code) error {
	return fail(code, "Heddle does not share objects with OpenGL or EGL")
}

func clCreateFromGLBuffer(context contextID, flags cl.MemBits, bufobj uint32) (memID, error) {
	return 0, notShared(cl.InvalidContext)
}

func clCreateFromGLRenderbuffer(context contextID, flags cl.MemBits, renderbuffer uint32) (memID, error) {
	return 0, notShared(cl.InvalidContext)
}

func clCreateFromGLTexture(context contextID, flags cl.MemBits, target uint32, miplevel int32, texture uint32) (memID, error) {
	return 0, notShared(cl.InvalidContext)
}

func clCreateFromGLTexture2D(context contextID, flags cl.MemBits, target uint32, miplevel int32, texture uint32) (memID, error) {
	return 0, notShared(cl.InvalidContext)
}

func clCreateFromGLTexture3D(context contextID, flags cl.MemBits, target uint32, miplevel int32, texture uint32) (memID, error) {
	return 0, notShared(cl.InvalidContext)
}

func clCreateEventFromGLsyncKHR(context contextID, sync address) (eventID, error) {
	return 0, notShared(cl.InvalidContext)
}

func clGetGLObjectInfo(memobj memID, objectType, objectName *uint32) error {
	return notShared(cl.InvalidGLObject)
}

func clGetGLTextureInfo(memobj memID, paramName cl.Enum, paramValue reply) error {
	return notShared(cl.InvalidGLObject)
}

func clGetGLContextInfoKHR(properties properties, paramName cl.Enum, paramValue reply) error {
	return notShared(cl.InvalidOperation)
}

func clEnqueueAcquireGLObjects(commandQueue queueID, memObjects list[memID], events ordering) error {
	return notShared(cl.InvalidContext)
}

func clEnqueueReleaseGLObjects(commandQueue queueID, memObjects list[memID], events ordering) error {
	return notShared(cl.InvalidContext)
}

func clCreateFromEGLImageKHR(context contextID, display, image address, flags cl.MemBits, properties properties) (memID, error) {
	return 0, notShared(cl.InvalidOperation)
}

func clCreateEventFromEGLSyncKHR(context contextID, sync, display address) (eventID, error) {
	return 0, notShared(cl.InvalidOperation)
}

func clEnqueueAcquireEGLObjectsKHR(commandQueue queueID, memObjects list[memID], events ordering) error {
	return notShared(cl.InvalidOperation)
}

func clEnqueueReleaseEGLObjectsKHR(commandQueue queueID, memObjects list[memID], events ordering) error {
	return notShared(cl.InvalidOperation)
}
