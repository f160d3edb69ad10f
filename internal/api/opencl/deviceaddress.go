package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

// setProperty checks and records one property of a buffer.
func (m *memory) setProperty(name cl.Enum, v uint64) error {
	if name != cl.MemDevicePrivateAddressEXT {
		return unknownProperty(cl.InvalidProperty, name)
	}
	m.addressable = v == cl.True
	return checkProperty(v <= cl.True, cl.InvalidProperty, name, v)
}

// writeDeviceAddresses answers with one address for each device of the context.
func (m *memory) writeDeviceAddresses(out reply) error {
	if !m.addressable {
		return fail(cl.InvalidOperation, "the buffer was not created with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT")
	}
	addresses, err := resolveAll(coreDevices(m.context.devices), m.core.DeviceAddress)
	if err != nil {
		return err
	}
	return out.write(bytesOf(addresses))
}

func clSetKernelArgDevicePointerEXT(kernel kernelID, argIndex uint32, argValue address) error {
	k, err := kernel.get()
	if err != nil {
		return err
	}
	return recode(k.core.SetPointer(int(argIndex), argValue.pointer()), core.ErrArgValue, cl.InvalidArgIndex)
}
