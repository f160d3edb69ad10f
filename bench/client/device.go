// Package client runs jobs on an OpenCL device, through the system's loader.
package client

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#cgo LDFLAGS: -lOpenCL
#include "client.h"
*/
import "C"

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/replay"
)

// Device is a device with a context of its own.
type Device struct {
	id      C.cl_device_id
	context C.cl_context
}

// Open opens the first GPU, or else the first CPU, of the first platform.
func Open(gpu bool) (*Device, error) {
	kind := C.cl_device_type(C.CL_DEVICE_TYPE_CPU)
	if gpu {
		kind = C.CL_DEVICE_TYPE_GPU
	}
	var id C.cl_device_id
	code := C.find_device(kind, &id)
	if code != 0 {
		return nil, check("finding the device", code)
	}
	context := C.clCreateContext(nil, 1, &id, nil, nil, &code)
	return &Device{id: id, context: context}, check("clCreateContext", code)
}

// Name is the device's name.
func (d *Device) Name() string { return d.text(C.CL_DEVICE_NAME) }

// Version is the driver's version.
func (d *Device) Version() string { return d.text(C.CL_DRIVER_VERSION) }

// Index is the device's place among all devices of its platform.
func (d *Device) Index() int {
	var platform C.cl_platform_id
	var all [64]C.cl_device_id
	C.clGetPlatformIDs(1, &platform, nil)
	C.clGetDeviceIDs(platform, C.CL_DEVICE_TYPE_ALL, C.cl_uint(len(all)), &all[0], nil)
	return slices.Index(all[:], d.id)
}

func (d *Device) text(name C.cl_device_info) string {
	text := make([]byte, 1024)
	C.clGetDeviceInfo(d.id, name, C.size_t(len(text)), address(text), nil)
	return string(bytes.TrimRight(text, "\x00 "))
}

func (d *Device) newQueue(outOfOrder bool) (C.cl_command_queue, error) {
	var properties C.cl_command_queue_properties
	if outOfOrder {
		properties = C.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
	}
	var code C.cl_int
	// Oclgrind has only the call of OpenCL 1.2.
	queue := C.clCreateCommandQueue(d.context, d.id, properties, &code)
	return queue, check("clCreateCommandQueue", code)
}

// forReplay returns the device for the package that makes images, samplers and saved programs.
func (d *Device) forReplay() replay.Device {
	return replay.Device{ID: replay.Handle(unsafe.Pointer(d.id)), Context: replay.Handle(unsafe.Pointer(d.context))}
}

// objectOf gives a handle its type in C.
func objectOf[T any](handle replay.Handle) T { return *(*T)(unsafe.Pointer(&handle)) }

func check(call string, code C.cl_int) error {
	if code != C.CL_SUCCESS {
		return fmt.Errorf("%s: error %d", call, code)
	}
	return nil
}

func address(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }
