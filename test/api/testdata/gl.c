// Shares buffers, textures, renderbuffers and fences with OpenGL. The argument is egl, gles or glx.
#include "host.h"

#define GL_GLEXT_PROTOTYPES
#include <CL/cl_gl.h>
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>

enum { WIDTH = 5, HEIGHT = 3, LAYERS = 2, PIXELS = WIDTH * HEIGHT };

static const char *source = "kernel void add(global int *a) { a[get_global_id(0)] += 100; }\n"
                            "kernel void mirror(read_only image2d_t from, write_only image2d_t to) {\n"
                            "	int2 p = (int2)(get_global_id(0), get_global_id(1));\n"
                            "	write_imagef(to, p, read_imagef(from, p).wzyx);\n"
                            "}";

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_int code;

static void open_egl(cl_context_properties *properties, EGLenum api) {
	EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
	CHECK(eglInitialize(display, NULL, NULL) && eglBindAPI(api));
	EGLContext gl = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE});
	CHECK(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl));
	memcpy(properties, (cl_context_properties[]){CL_GL_CONTEXT_KHR, (intptr_t)gl, CL_EGL_DISPLAY_KHR, (intptr_t)display}, 32);
}

static Display *open_glx(cl_context_properties *properties) {
	Display *display = XOpenDisplay(NULL);
	CHECK(display);
	int count;
	GLXFBConfig config = *glXChooseFBConfig(display, 0, (int[]){GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None}, &count);
	GLXPbuffer surface = glXCreatePbuffer(display, config, (int[]){GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, None});
	GLXContext gl = glXCreateNewContext(display, config, GLX_RGBA_TYPE, NULL, True);
	CHECK(glXMakeContextCurrent(display, surface, surface, gl));
	memcpy(properties, (cl_context_properties[]){CL_GL_CONTEXT_KHR, (intptr_t)gl, CL_GLX_DISPLAY_KHR, (intptr_t)display}, 32);
	return display;
}

// There is no glFinish or clFinish: cl_khr_gl_event orders the two sides.
static void run_on(const char *name, cl_uint count, const cl_mem *objects, cl_uint dimensions, const size_t *size) {
	cl_kernel kernel = clCreateKernel(program, name, &code);
	for (cl_uint i = 0; i < count; i++) OK(clSetKernelArg(kernel, i, sizeof *objects, &objects[i]));
	cl_event fence = clCreateEventFromGLsyncKHR(context, (cl_GLsync)glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), &code);
	OK(code);
	CHECK(clSetUserEventStatus(fence, CL_COMPLETE) == CL_INVALID_EVENT);
	OK(clEnqueueAcquireGLObjects(queue, count, objects, 1, &fence, NULL));
	OK(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, size, NULL, 0, NULL, NULL));
	OK(clEnqueueReleaseGLObjects(queue, count, objects, 0, NULL, NULL));
	OK(clReleaseEvent(fence));
	OK(clReleaseKernel(kernel));
}

static void share_buffer(void) {
	GLuint name;
	GLint bound;
	glGenBuffers(1, &name);
	glBindBuffer(GL_ARRAY_BUFFER, name);
	CHECK(!clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, name, &code) && code == CL_INVALID_GL_OBJECT);
	glBufferData(GL_ARRAY_BUFFER, 12, (int[]){1, 2, 3}, GL_DYNAMIC_DRAW);
	CHECK(!clCreateFromGLBuffer(context, CL_MEM_USE_HOST_PTR, name, &code) && code == CL_INVALID_VALUE);
	CHECK(!clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, name + 50, &code) && code == CL_INVALID_GL_OBJECT);
	cl_mem buffer = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, name, &code);
	glBufferSubData(GL_ARRAY_BUFFER, 4, 4, (int[]){20});
	run_on("add", 1, &buffer, 1, (size_t[]){3});
	glGetIntegerv(GL_ARRAY_BUFFER_BINDING, &bound);
	CHECK(bound == (GLint)name);
	CHECK(memcmp(glMapBufferRange(GL_ARRAY_BUFFER, 0, 12, GL_MAP_READ_BIT), (int[]){101, 120, 103}, 12) == 0);
	glUnmapBuffer(GL_ARRAY_BUFFER);
	OK(clReleaseMemObject(buffer));
}

static GLuint new_texture(GLenum target) {
	GLuint name;
	glGenTextures(1, &name);
	glBindTexture(target, name);
	return name;
}

static void share_images(const unsigned char *bytes) {
	GLuint texture = new_texture(GL_TEXTURE_2D), renderbuffer, framebuffer;
	glTexStorage2D(GL_TEXTURE_2D, 2, GL_RGBA8, 2 * WIDTH, 2 * HEIGHT);
	glTexSubImage2D(GL_TEXTURE_2D, 1, 0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, bytes);
	glGenRenderbuffers(1, &renderbuffer);
	glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
	glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, WIDTH, HEIGHT);
	CHECK(!clCreateFromGLTexture(context, CL_MEM_READ_ONLY, GL_TEXTURE_3D, 0, texture, &code) && code == CL_INVALID_GL_OBJECT);
	CHECK(!clCreateFromGLTexture(context, CL_MEM_READ_ONLY, GL_TEXTURE_2D, 9, texture, &code) && code == CL_INVALID_MIP_LEVEL);
	CHECK(!clCreateFromGLTexture(context, CL_MEM_READ_ONLY, GL_RGBA, 0, texture, &code) && code == CL_INVALID_VALUE);
	cl_mem images[] = {
	    clCreateFromGLTexture(context, CL_MEM_READ_ONLY, GL_TEXTURE_2D, 1, texture, &code),
	    clCreateFromGLRenderbuffer(context, CL_MEM_WRITE_ONLY, renderbuffer, &code),
	};
	cl_gl_object_type type;
	cl_GLuint name;
	cl_GLint level;
	OK(clGetGLObjectInfo(images[1], &type, &name));
	OK(clGetGLTextureInfo(images[0], CL_GL_MIPMAP_LEVEL, sizeof level, &level, NULL));
	CHECK(type == CL_GL_OBJECT_RENDERBUFFER && name == renderbuffer && level == 1);
	run_on("mirror", 2, images, 2, (size_t[]){WIDTH, HEIGHT});

	unsigned char got[4 * PIXELS];
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
	glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, got);
	for (int i = 0; i < 4 * PIXELS; i++) CHECK(got[i] == bytes[i ^ 3]);

	// An object that has grown fails the command, and overruns nothing.
	cl_event acquired;
	glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 512, 512);
	OK(clEnqueueAcquireGLObjects(queue, 1, &images[1], 0, NULL, &acquired));
	CHECK(clWaitForEvents(1, &acquired) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
	OK(clReleaseEvent(acquired));
	for (int i = 0; i < 2; i++) OK(clReleaseMemObject(images[i]));
}

// The rows have an odd number of bytes, which GL would pad.
static void share_layers(const unsigned char *bytes) {
	GLuint texture = new_texture(GL_TEXTURE_2D_ARRAY);
	glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
	glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_R8, WIDTH, HEIGHT, LAYERS, 0, GL_RED, GL_UNSIGNED_BYTE, bytes);
	cl_mem image = clCreateFromGLTexture(context, CL_MEM_READ_ONLY, GL_TEXTURE_2D_ARRAY, 0, texture, &code);
	unsigned char got[LAYERS * PIXELS];
	OK(clEnqueueAcquireGLObjects(queue, 1, &image, 0, NULL, NULL));
	OK(clEnqueueReadImage(queue, image, CL_TRUE, (size_t[3]){0}, (size_t[]){WIDTH, HEIGHT, LAYERS}, 0, 0, got, 0, NULL, NULL));
	OK(clEnqueueReleaseGLObjects(queue, 1, &image, 0, NULL, NULL));
	CHECK(memcmp(got, bytes, sizeof got) == 0);
	OK(clReleaseMemObject(image));
}

int main(int count, char **arguments) {
	CHECK(count == 2);
	cl_platform_id platform;
	cl_device_id device;
	OK(clGetPlatformIDs(1, &platform, NULL));
	cl_context_properties properties[7] = {CL_CONTEXT_PLATFORM, (intptr_t)platform};
	Display *display = NULL;
	if (strcmp(arguments[1], "glx") == 0) {
		display = open_glx(properties + 2);
	} else {
		open_egl(properties + 2, strcmp(arguments[1], "gles") == 0 ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
	}
	OK(clGetGLContextInfoKHR(properties, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR, sizeof device, &device, NULL));
	OK(clReleaseContext(clCreateContext(properties, 1, &device, NULL, NULL, &code)));
	CHECK(context = clCreateContext(properties, 1, &device, NULL, NULL, &code));
	queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
	program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
	OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));

	unsigned char bytes[4 * PIXELS];
	for (int i = 0; i < 4 * PIXELS; i++) bytes[i] = 3 * i + 1;
	share_buffer();
	share_images(bytes);
	share_layers(bytes);
	CHECK(glGetError() == GL_NO_ERROR);

	// Programs often close their window first.
	if (display) XCloseDisplay(display);
	OK(clReleaseProgram(program));
	OK(clReleaseCommandQueue(queue));
	OK(clReleaseContext(context));
}
