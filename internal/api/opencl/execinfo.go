package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

func clSetKernelExecInfo(kernel kernelID, paramName cl.Enum, paramValueSize uint64, paramValue address) error {
	k, err := kernel.get()
	if err != nil {
		return err
	}
	return k.program.context.setExecInfo(k.core, paramName, paramValueSize, paramValue)
}

func (c *context) setExecInfo(k *core.Kernel, name cl.Enum, size uint64, data address) error {
	var indirect bool
	switch name {
	case cl.KernelExecInfoDispatchTypeINTEL:
		return c.setDispatchType(k, size, data)
	case cl.KernelExecInfoSVMPtrs, cl.KernelExecInfoUSMPtrsINTEL, cl.KernelExecInfoDevicePtrsEXT:
		if size%wordSize != 0 || size != 0 && data == 0 {
			return fail(cl.InvalidValue, "%v takes an array of pointers", name)
		}
		indirect = size != 0
	case cl.KernelExecInfoSVMFineGrainSystem, cl.KernelExecInfoIndirectHostAccessINTEL,
		cl.KernelExecInfoIndirectDeviceAccessINTEL, cl.KernelExecInfoIndirectSharedAccessINTEL:
		if size != 4 || data == 0 {
			return fail(cl.InvalidValue, "%v takes a cl_bool", name)
		}
		indirect = *pointerTo[boolean](data) != 0
	default:
		return fail(cl.InvalidValue, "param_name %v is not something that can be set for a kernel", name)
	}
	if name == cl.KernelExecInfoSVMFineGrainSystem && indirect {
		if err := c.require(func(d *computeDevice) bool { return d.info.HostMemory }, "fine-grained system SVM"); err != nil {
			return err
		}
	}
	// Several names grant it, so withdrawing one of them does not take it back.
	if indirect {
		k.SetIndirect(true)
	}
	return nil
}
