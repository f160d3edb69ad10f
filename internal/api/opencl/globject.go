package opencl

import (
	"errors"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/gl"
	"github.com/heddle-cl/heddle/internal/image"
)

// An object that is shared with OpenGL has memory of its own. Acquiring copies into it, and releasing out of it.

func newSharedMemory(in contextID, flags cl.MemBits, describe func(*gl.Share) (*gl.Object, error)) (memID, error) {
	c, err := in.getSharing()
	if err != nil {
		return 0, err
	}
	if err := checkMemFlags(flags); err != nil || flags&^kernelAccessBits != 0 {
		return 0, fail(cl.InvalidValue, "%v is not one of CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY and CL_MEM_READ_WRITE", flags)
	}
	m := &memory{context: c, kind: cl.MemObjectBuffer, flags: flags}
	m.shared, err = describe(c.share)
	if err != nil {
		return 0, err
	}
	if m.shared.Type == gl.Buffer {
		m.core, err = c.core.NewBuffer(bufferOptions(flags, m.shared.Bytes, 0))
	} else {
		err = m.makeSharedImage()
	}
	if err != nil {
		return 0, err
	}
	return m.register()
}

func (m *memory) makeSharedImage() (err error) {
	if err := m.context.require((*computeDevice).hasImages, "images"); err != nil {
		return err
	}
	m.layout, err = image.NewLayout(m.shared.Shape)
	if err != nil {
		return recode(err, image.ErrUnsupported, cl.InvalidImageFormatDescriptor)
	}
	m.kind = cl.Enum(m.layout.Kind)
	m.core, err = m.context.core.NewImage(m.layout, bufferOptions(m.flags, 0, 0), 0, 0)
	return err
}

func clCreateFromGLBuffer(context contextID, flags cl.MemBits, bufobj uint32) (memID, error) {
	return newSharedMemory(context, flags, func(s *gl.Share) (*gl.Object, error) { return s.Buffer(bufobj) })
}

func clCreateFromGLRenderbuffer(context contextID, flags cl.MemBits, renderbuffer uint32) (memID, error) {
	return newSharedMemory(context, flags, func(s *gl.Share) (*gl.Object, error) { return s.Renderbuffer(renderbuffer) })
}

func clCreateFromGLTexture(context contextID, flags cl.MemBits, target uint32, miplevel int32, texture uint32) (memID, error) {
	return newSharedMemory(context, flags, func(s *gl.Share) (*gl.Object, error) { return s.Texture(target, miplevel, texture) })
}

func clCreateFromGLTexture2D(context contextID, flags cl.MemBits, target uint32, miplevel int32, texture uint32) (memID, error) {
	return clCreateFromGLTexture(context, flags, target, miplevel, texture)
}

func clCreateFromGLTexture3D(context contextID, flags cl.MemBits, target uint32, miplevel int32, texture uint32) (memID, error) {
	return clCreateFromGLTexture(context, flags, target, miplevel, texture)
}

func (id memID) getShared() (*memory, error) {
	m, err := id.get()
	if err == nil && m.shared == nil {
		return nil, fail(cl.InvalidGLObject, "the memory object was not created from one of OpenGL")
	}
	return m, err
}

func clGetGLObjectInfo(memobj memID, objectType, objectName *uint32) error {
	m, err := memobj.getShared()
	if err == nil {
		store(objectType, uint32(m.shared.Type))
		store(objectName, m.shared.Name)
	}
	return err
}

var glTextureInfo = infoTable[*gl.Object]{
	{cl.GLTextureTarget, func(o *gl.Object) value { return uint32Of(o.Target) }},
	{cl.GLMipmapLevel, func(o *gl.Object) value { return uint32Of(o.Level) }},
}

func clGetGLTextureInfo(memobj memID, paramName cl.Enum, paramValue reply) error {
	m, err := memobj.getShared()
	switch {
	case err != nil:
		return err
	case m.shared.Target == 0:
		return fail(cl.InvalidGLObject, "the memory object was not created from a texture")
	case paramValue.value == nil && paramValue.sizeRet == nil:
		return isNull("param_value, like param_value_size_ret,")
	}
	return glTextureInfo.query(m.shared, paramName, paramValue)
}

// exchange makes a command that copies each object one way.
func (q *queue) exchange(ids list[memID], move func(*gl.Share, *gl.Object, uintptr) error) (*core.Command, error) {
	if err := q.context.mustShare(); err != nil {
		return nil, err
	}
	if !ids.consistent() {
		return nil, inconsistent(cl.InvalidValue, "mem_objects")
	}
	objects, err := resolveAll(ids.items(), memID.getShared)
	if err != nil {
		return nil, err
	}
	inner := make([]*core.Mem, len(objects))
	for i, m := range objects {
		if err := q.context.owns(m.context, "a memory object"); err != nil {
			return nil, err
		}
		inner[i] = m.core
	}
	var pointers []unsafe.Pointer
	command, pointers, err := q.core.CallWith(inner, func() (err error) {
		for i, m := range objects {
			err = errors.Join(err, move(q.context.share, m.shared, uintptr(pointers[i])))
		}
		return err
	})
	return command, err
}

// cl_khr_gl_event orders acquiring and releasing with the GL commands of the calling thread.

func clEnqueueAcquireGLObjects(commandQueue queueID, memObjects list[memID], events ordering) error {
	return commandQueue.enqueue(cl.CommandAcquireGLObjects, nonBlocking, events, func(q *queue) (*core.Command, error) {
		command, err := q.exchange(memObjects, (*gl.Share).Read)
		if err == nil {
			q.context.share.FinishCaller()
		}
		return command, err
	})
}

func clEnqueueReleaseGLObjects(commandQueue queueID, memObjects list[memID], events ordering) error {
	q, err := commandQueue.get()
	if err != nil {
		return err
	}
	blocking := when(q.context.share != nil && q.context.share.CallerHasContext(), boolean(cl.True))
	return commandQueue.enqueue(cl.CommandReleaseGLObjects, blocking, events, func(q *queue) (*core.Command, error) {
		return q.exchange(memObjects, (*gl.Share).Write)
	})
}
