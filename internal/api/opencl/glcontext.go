package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/gl"
)

// A glRequest is what a context's properties say of OpenGL. Zero means absent.
type glRequest struct{ context, eglDisplay, glxDisplay uintptr }

func (r *glRequest) set(name cl.Enum, v uint64) error {
	switch name {
	case cl.GLContextKHR:
		r.context = uintptr(v)
	case cl.EGLDisplayKHR:
		r.eglDisplay = uintptr(v)
	case cl.GLXDisplayKHR:
		r.glxDisplay = uintptr(v)
	case cl.WGLHDCKHR, cl.CGLSharegroupKHR:
		if v != 0 {
			return fail(cl.InvalidOperation, "%v belongs to another operating system", name)
		}
	default:
		return unknownProperty(cl.InvalidProperty, name)
	}
	return nil
}

func (r *glRequest) check() error {
	switch {
	case r.eglDisplay != 0 && r.glxDisplay != 0:
		return fail(cl.InvalidOperation, "CL_EGL_DISPLAY_KHR and CL_GLX_DISPLAY_KHR exclude each other")
	case (r.context != 0) != (r.eglDisplay|r.glxDisplay != 0):
		return fail(cl.InvalidGLSharegroupReferenceKHR, "CL_GL_CONTEXT_KHR needs a display, and a display needs it; is an OpenGL context current?")
	}
	return nil
}

// open returns nil if no sharing is asked for.
func (r *glRequest) open() (*gl.Share, error) {
	switch {
	case r.eglDisplay != 0:
		return gl.OpenEGL(r.eglDisplay, r.context)
	case r.glxDisplay != 0:
		return gl.OpenGLX(r.glxDisplay, r.context)
	}
	return nil, nil
}

// Every device can share, since objects are copied through the host.
var glContextInfo = infoTable[[]deviceID]{
	{cl.CurrentDeviceForGLContextKHR, func(ids []deviceID) value { return bytesOf(ids[:min(len(ids), 1)]) }},
	{cl.DevicesForGLContextKHR, func(ids []deviceID) value { return bytesOf(ids) }},
}

func clGetGLContextInfoKHR(properties properties, paramName cl.Enum, paramValue reply) error {
	sharing, err := readContextProperties(properties.pairs())
	switch {
	case codeOf(err) == cl.InvalidProperty:
		return fail(cl.InvalidValue, "%v", err)
	case err != nil:
		return err
	case sharing.context == 0:
		return fail(cl.InvalidGLSharegroupReferenceKHR, "properties names no OpenGL context")
	}
	return glContextInfo.query(handlesOf[deviceID](roots()), paramName, paramValue)
}

func (c *context) mustShare() error {
	if c.share == nil {
		return fail(cl.InvalidContext, "the context was not created with CL_GL_CONTEXT_KHR")
	}
	return nil
}

func (id contextID) getSharing() (*context, error) {
	c, err := id.get()
	if err != nil {
		return nil, err
	}
	return c, c.mustShare()
}

func clCreateEventFromGLsyncKHR(context contextID, sync address) (eventID, error) {
	c, err := context.getSharing()
	if err != nil {
		return 0, err
	}
	inner := c.core.NewUserEvent()
	if err := c.share.Watch(uintptr(sync), func(cause error) { _ = inner.Resolve(cause) }); err != nil { // nobody else can resolve it
		return 0, err
	}
	c.retainInternal()
	return published[eventID](&event{core: inner, context: c, kind: cl.CommandGLFenceSyncObjectKHR})
}
