// Another vendor's driver, with a platform and no device.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <string.h>

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void *value, size_t *needed) {
	const char *text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : name == CL_PLATFORM_VERSION ? "OpenCL 1.2 " : "Other";
	if (needed) *needed = strlen(text) + 1;
	if (value && size <= strlen(text)) return CL_INVALID_VALUE;
	if (value) strcpy(value, text);
	return CL_SUCCESS;
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices, cl_uint *count) {
	if (count) *count = 0;
	return CL_DEVICE_NOT_FOUND;
}

static cl_int list_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
	static const cl_icd_dispatch table = {.clGetPlatformInfo = clGetPlatformInfo, .clGetDeviceIDs = list_devices};
	static const cl_icd_dispatch *platform = &table;
	if (count) *count = 1;
	if (room) platforms[0] = (cl_platform_id)&platform;
	return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name) { return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? list_platforms : NULL; }
