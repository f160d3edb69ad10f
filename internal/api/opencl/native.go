package opencl

import (
	"runtime"
	"strings"

	"github.com/heddle-cl/heddle/internal/api/foreign"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

// maxNativeArgBytes bounds the copy of a native kernel's arguments, which is on Go's heap.
const maxNativeArgBytes = 64 << 20

func checkNativeArgs(args address, size uint64, buffers list[memID], places *address) error {
	switch {
	case (args == 0) != (size == 0):
		return inconsistent(cl.InvalidValue, "args")
	case !buffers.consistent() || buffers.empty() != (places == nil):
		return inconsistent(cl.InvalidValue, "mem_list, like args_mem_loc,")
	case size > maxNativeArgBytes:
		return fail(cl.OutOfHostMemory, "cb_args is over the limit of %d MiB", maxNativeArgBytes>>20)
	}
	for i, place := range view(places, int(buffers.count)) {
		if place < args || size < wordSize || uint64(place-args) > size-wordSize {
			return fail(cl.InvalidValue, "args_mem_loc[%d] does not point into args", i)
		}
	}
	return nil
}

func (c *context) optionalBuffer(id memID) (*core.Mem, error) {
	if id == 0 {
		return nil, nil
	}
	m, err := c.buffer(id)
	if err != nil {
		return nil, err
	}
	return m.core, nil
}

func clEnqueueNativeKernel(commandQueue queueID, userFunc, args address, cbArgs uint64,
	memList list[memID], argsMemLoc *address, events ordering) error {
	return commandQueue.enqueue(cl.CommandNativeKernel, nonBlocking, events, func(q *queue) (*core.Command, error) {
		if !q.device.info.HostMemory {
			return nil, fail(cl.InvalidOperation, "the device cannot run native kernels")
		}
		if userFunc == 0 {
			return nil, isNull("user_func")
		}
		if err := checkNativeArgs(args, cbArgs, memList, argsMemLoc); err != nil {
			return nil, err
		}
		buffers, err := resolveAll(memList.items(), q.context.optionalBuffer)
		if err != nil {
			return nil, err
		}
		// Go aligns a block whose size is a multiple of 16 as malloc would.
		block := when(cbArgs != 0, make([]byte, (cbArgs+15)&^15))
		copy(block, bytesAt(args, cbArgs))
		command, pointers, err := q.core.CallWith(buffers, func() error {
			foreign.Call(uintptr(userFunc), uintptr(addressOfFirst(block)))
			runtime.KeepAlive(block)
			return nil
		})
		if err != nil {
			return nil, err
		}
		command.HasUnknownPointers()
		for i, pointer := range pointers {
			copy(block[view(argsMemLoc, i+1)[i]-args:], uint64Of(uintptr(pointer)))
		}
		return command, nil
	})
}

func builtInKernels() []versioned {
	var kernels []versioned
	for _, name := range core.BuiltInKernels() {
		kernels = append(kernels, versioned{name, cl.Version(1, 0, 0)})
	}
	return kernels
}

func clCreateProgramWithBuiltInKernels(context contextID, deviceList list[deviceID], kernelNames cString) (programID, error) {
	c, err := context.get()
	if err != nil {
		return 0, err
	}
	devices, err := c.listedDevices(deviceList)
	if err != nil {
		return 0, err
	}
	if kernelNames.isNull() {
		return 0, isNull("kernel_names")
	}
	names := strings.Split(strings.TrimSuffix(kernelNames.text(), ";"), ";")
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	devices = distinct(devices)
	inner, err := c.core.NewBuiltInProgram(coreDevices(devices), names)
	if err != nil {
		return 0, err
	}
	return c.newProgram(inner, devices)
}
