package gl

import (
	"fmt"
	"unsafe"
)

// Read copies an object's content to memory outside Go's heap.
func (s *Share) Read(o *Object, to uintptr) error {
	return s.transfer(o, func() {
		switch {
		case o.buffer != 0:
			s.readBuffer(o, to)
		case o.Type == Renderbuffer || s.embedded:
			s.readAttached(o, to)
		default:
			defer s.bind("glBindTexture", o.bindingTarget(), uintptr(o.Name))()
			order, kind := transferFormat(o.Shape.Format)
			s.call("glGetTexImage", uintptr(o.Target), uintptr(o.Level), order, kind, to)
		}
	})
}

// Write replaces an object's content from memory outside Go's heap.
func (s *Share) Write(o *Object, from uintptr) error {
	return s.transfer(o, func() {
		switch {
		case o.buffer != 0:
			s.writeBuffer(o, from)
		case o.Type == Renderbuffer:
			s.writeRenderbuffer(o, from)
		default:
			s.writeTexture(o, from)
		}
	})
}

// transfer looks at the object again: GL would run past our memory if the application has enlarged it.
func (s *Share) transfer(o *Object, move func()) error {
	return s.do(func() error {
		now := *o
		if err := s.describe(&now); err != nil {
			return err
		}
		if now != *o {
			return fmt.Errorf("%w: object %d has had another size or format since it was shared", ErrObject, o.Name)
		}
		move()
		return s.finish()
	})
}

// scratch makes and binds an object of a kind such as "Buffer", and returns what deletes it.
func (s *Share) scratch(kind string, target uintptr) (name uintptr, remove func()) {
	name = s.integer("glGen"+kind+"s", 1)
	s.call("glBind"+kind, target, name)
	return name, func() { s.call("glDelete"+kind+"s", 1, uintptr(unsafe.Pointer(&name))) }
}

// Buffers are copied through one of ours, since one with immutable storage may allow the host nothing.

func (s *Share) readBuffer(o *Object, to uintptr) {
	size := uintptr(o.Bytes)
	_, remove := s.scratch("Buffer", copyWriteBuffer)
	defer remove()
	defer s.bind("glBindBuffer", copyReadBuffer, o.buffer)()
	s.call("glBufferData", copyWriteBuffer, size, 0, streamRead)
	s.call("glCopyBufferSubData", copyReadBuffer, copyWriteBuffer, o.offset, 0, size)
	if mapped := s.call("glMapBufferRange", copyWriteBuffer, 0, size, mapReadBit); mapped != 0 {
		copy(arrayAt[byte](to, int(size)), arrayAt[byte](mapped, int(size)))
	}
}

func (s *Share) writeBuffer(o *Object, from uintptr) {
	_, remove := s.scratch("Buffer", copyReadBuffer)
	defer remove()
	defer s.bind("glBindBuffer", copyWriteBuffer, o.buffer)()
	s.call("glBufferData", copyReadBuffer, uintptr(o.Bytes), from, streamDraw)
	s.call("glCopyBufferSubData", copyReadBuffer, copyWriteBuffer, 0, o.offset, uintptr(o.Bytes))
}

// readAttached reads through a framebuffer, which is the only way for a renderbuffer and in OpenGL ES.
func (s *Share) readAttached(o *Object, to uintptr) {
	_, remove := s.scratch("Framebuffer", readFramebuffer)
	defer remove()
	order, kind := transferFormat(o.Shape.Format)
	name, width, height := uintptr(o.Name), uintptr(o.Shape.Width), uintptr(o.Shape.Height)
	for layer := range uintptr(max(o.Shape.Depth, 1)) {
		switch o.Type {
		case Renderbuffer:
			s.call("glFramebufferRenderbuffer", readFramebuffer, colorAttachment0, renderbuffer, name)
		case Texture2D:
			s.call("glFramebufferTexture2D", readFramebuffer, colorAttachment0, uintptr(o.Target), name, uintptr(o.Level))
		default:
			s.call("glFramebufferTextureLayer", readFramebuffer, colorAttachment0, name, uintptr(o.Level), layer)
		}
		s.call("glReadPixels", 0, 0, width, height, order, kind, to+layer*width*height*uintptr(o.Shape.Format.PixelBytes()))
	}
}

func (s *Share) writeTexture(o *Object, from uintptr) {
	defer s.bind("glBindTexture", o.bindingTarget(), uintptr(o.Name))()
	order, kind := transferFormat(o.Shape.Format)
	target, level, width, height := uintptr(o.Target), uintptr(o.Level), uintptr(o.Shape.Width), uintptr(o.Shape.Height)
	switch o.Type {
	case Texture1D:
		s.call("glTexSubImage1D", target, level, 0, width, order, kind, from)
	case Texture2D, Texture1DArray:
		s.call("glTexSubImage2D", target, level, 0, 0, width, height, order, kind, from)
	default:
		s.call("glTexSubImage3D", target, level, 0, 0, 0, width, height, uintptr(o.Shape.Depth), order, kind, from)
	}
}

func (s *Share) writeRenderbuffer(o *Object, from uintptr) {
	texture, removeTexture := s.scratch("Texture", texture2D)
	defer removeTexture()
	_, removeSource := s.scratch("Framebuffer", readFramebuffer)
	defer removeSource()
	_, removeTarget := s.scratch("Framebuffer", drawFramebuffer)
	defer removeTarget()
	order, kind := transferFormat(o.Shape.Format)
	width, height := uintptr(o.Shape.Width), uintptr(o.Shape.Height)
	s.call("glTexImage2D", texture2D, 0, o.internalFormat, width, height, 0, order, kind, from)
	s.call("glFramebufferTexture2D", readFramebuffer, colorAttachment0, texture2D, texture, 0)
	s.call("glFramebufferRenderbuffer", drawFramebuffer, colorAttachment0, renderbuffer, uintptr(o.Name))
	s.call("glBlitFramebuffer", 0, 0, width, height, 0, 0, width, height, colorBufferBit, nearest)
}
