package cl

// cl_khr_gl_sharing and cl_khr_gl_event.
const (
	GLTextureTarget              Enum = 0x2004 // CL_GL_TEXTURE_TARGET
	GLMipmapLevel                Enum = 0x2005 // CL_GL_MIPMAP_LEVEL
	CurrentDeviceForGLContextKHR Enum = 0x2006 // CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR
	DevicesForGLContextKHR       Enum = 0x2007 // CL_DEVICES_FOR_GL_CONTEXT_KHR
	GLContextKHR                 Enum = 0x2008 // CL_GL_CONTEXT_KHR
	EGLDisplayKHR                Enum = 0x2009 // CL_EGL_DISPLAY_KHR
	GLXDisplayKHR                Enum = 0x200A // CL_GLX_DISPLAY_KHR
	WGLHDCKHR                    Enum = 0x200B // CL_WGL_HDC_KHR
	CGLSharegroupKHR             Enum = 0x200C // CL_CGL_SHAREGROUP_KHR
	CommandGLFenceSyncObjectKHR  Enum = 0x200D // CL_COMMAND_GL_FENCE_SYNC_OBJECT_KHR

	InvalidGLSharegroupReferenceKHR Code = -1000 // CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR
)
