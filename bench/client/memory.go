package client

// #include "client.h"
import "C"

import (
	"github.com/heddle-cl/heddle/bench/job"
	"github.com/heddle-cl/heddle/internal/image"
	"github.com/heddle-cl/heddle/internal/replay"
)

// memory is a memory object, or else bytes on the host.
type memory struct {
	job.Buffer
	object C.cl_mem
	host   []byte
}

func (d *Device) allocate(buffer job.Buffer) (memory, error) {
	if buffer.Host {
		return memory{Buffer: buffer, host: make([]byte, buffer.Size)}, nil
	}
	if buffer.Image != nil {
		return d.allocateImage(buffer)
	}
	var code C.cl_int
	object := C.clCreateBuffer(d.context, C.CL_MEM_READ_WRITE, C.size_t(buffer.Size), nil, &code)
	return memory{Buffer: buffer, object: object}, check("clCreateBuffer", code)
}

func (d *Device) allocateImage(buffer job.Buffer) (memory, error) {
	object, err := d.forReplay().NewImage(*buffer.Image)
	return memory{Buffer: buffer, object: objectOf[C.cl_mem](object)}, err
}

var origin [3]C.size_t

func region(shape *image.Shape) []C.size_t {
	size := replay.Region(*shape)
	return []C.size_t{C.size_t(size[0]), C.size_t(size[1]), C.size_t(size[2])}
}

func (t *Task) write(to memory, from []byte) error {
	if to.Host {
		copy(to.host, from)
		return nil
	}
	if to.Image != nil {
		return check("clEnqueueWriteImage",
			C.clEnqueueWriteImage(t.queue, to.object, C.CL_TRUE, &origin[0], &region(to.Image)[0], 0, 0, address(from), 0, nil, nil))
	}
	return check("clEnqueueWriteBuffer",
		C.clEnqueueWriteBuffer(t.queue, to.object, C.CL_TRUE, 0, C.size_t(to.Size), address(from), 0, nil, nil))
}

func (t *Task) read(to []byte, from memory) error {
	if from.Host {
		copy(to, from.host)
		return nil
	}
	if from.Image != nil {
		return check("clEnqueueReadImage",
			C.clEnqueueReadImage(t.queue, from.object, C.CL_TRUE, &origin[0], &region(from.Image)[0], 0, 0, address(to), 0, nil, nil))
	}
	return check("clEnqueueReadBuffer",
		C.clEnqueueReadBuffer(t.queue, from.object, C.CL_TRUE, 0, C.size_t(from.Size), address(to), 0, nil, nil))
}

func (t *Task) copy(to, from memory) error {
	switch {
	case from.Host:
		return t.write(to, from.host)
	case to.Host:
		return t.read(to.host, from)
	}
	return check("clEnqueueCopyBuffer",
		C.clEnqueueCopyBuffer(t.queue, from.object, to.object, 0, 0, C.size_t(to.Size), 0, nil, nil))
}

func (t *Task) fill(to memory, pattern []byte) error {
	return check("clEnqueueFillBuffer",
		C.clEnqueueFillBuffer(t.queue, to.object, address(pattern), C.size_t(len(pattern)), 0, C.size_t(to.Size), 0, nil, nil))
}
