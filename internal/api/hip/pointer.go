package hip

import "cmp"

func (a *allocation) memoryType() hipMemoryType {
	switch {
	case a.kind == managedMemory:
		return hipMemoryTypeManaged
	case a.onHost():
		return hipMemoryTypeHost
	}
	return hipMemoryTypeDevice
}

func hipPointerGetAttributes(_ *call, attributes out[hipPointerAttribute_t], ptr constAddress) error {
	a := knownAt(ptr)
	if a == nil {
		return attributes.give(hipPointerAttribute_t{type_: hipMemoryTypeUnregistered, device: hipInvalidDeviceId, hostPointer: ptr})
	}
	answer := hipPointerAttribute_t{
		type_: a.memoryType(), device: a.context.ordinal, devicePointer: ptr, isManaged: truth[int32](a.kind == managedMemory), allocationFlags: a.flags,
	}
	if a.onHost() {
		answer.hostPointer = ptr
	}
	return attributes.give(answer)
}

func put[T any](to address, value T) error { return pointer[T](to).give(value) }

//api:only cuPointerGetAttribute
func hipPointerGetAttribute(_ *call, data address, attribute hipPointer_attribute, ptr hipDeviceptr_t) error {
	a := knownAt(ptr)
	if a == nil || data == 0 {
		return invalid("%#x is not in memory that the runtime knows, or there is no place for the answer", ptr)
	}
	switch attribute {
	case HIP_POINTER_ATTRIBUTE_CONTEXT:
		return put(data, a.context.handle)
	case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE:
		return put(data, a.memoryType())
	case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
		if !a.onHost() {
			return invalid("%#x is not in host memory", ptr)
		}
		return put(data, ptr)
	case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER:
		return put(data, ptr)
	case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS:
		return put(data, a.syncMemops.Load())
	case HIP_POINTER_ATTRIBUTE_BUFFER_ID:
		return put(data, a.id)
	case HIP_POINTER_ATTRIBUTE_IS_MANAGED:
		return put(data, truth[uint32](a.kind == managedMemory))
	case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
		return put(data, a.context.ordinal)
	case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR:
		return put(data, a.address)
	case HIP_POINTER_ATTRIBUTE_RANGE_SIZE:
		return put(data, a.size)
	case HIP_POINTER_ATTRIBUTE_MAPPED:
		return put(data, uint32(1))
	case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS:
		return put(data, hipMemAccessFlagsProtReadWrite)
	}
	return cmp.Or(checkEnum(attribute, HIP_POINTER_ATTRIBUTE_CONTEXT, HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE),
		fail(hipErrorNotSupported, "attribute %d is about sharing memory with other processes or devices", attribute))
}

//api:only cuPointerGetAttributes
func hipDrvPointerGetAttributes(c *call, numAttributes uint32, attributes pointer[hipPointer_attribute], data pointer[address], ptr hipDeviceptr_t) error {
	if numAttributes == 0 {
		return invalid("there are no attributes")
	}
	for i, attribute := range attributes.list(uint64(numAttributes)) {
		err := hipPointerGetAttribute(c, data.list(uint64(numAttributes))[i], attribute, ptr)
		if err != nil && (attribute != HIP_POINTER_ATTRIBUTE_HOST_POINTER || allocationAt(ptr) == nil) {
			return err
		}
	}
	return nil
}

//api:only cuPointerSetAttribute
func hipPointerSetAttribute(_ *call, value constAddress, attribute hipPointer_attribute, ptr hipDeviceptr_t) error {
	if value == 0 || ptr == 0 || attribute != HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS {
		return invalid("only SYNC_MEMOPS can be set, and that needs a value and a pointer")
	}
	a := knownAt(ptr)
	if a == nil {
		return fail(hipErrorInvalidDevicePointer, "%#x is not in memory that the runtime knows", ptr)
	}
	a.syncMemops.Store(truth[uint32](pointer[byte](value).get() != 0))
	return nil
}

//api:only cuMemGetAddressRange
func hipMemGetAddressRange(_ *call, base pointer[hipDeviceptr_t], size pointer[size_t], ptr hipDeviceptr_t) error {
	a := knownAt(ptr)
	if a == nil {
		return fail(hipErrorNotFound, "%#x is not in memory that the runtime knows", ptr)
	}
	base.set(a.address)
	return size.give(a.size)
}

//api:only
func hipMemPtrGetInfo(c *call, ptr address, size out[size_t]) error {
	if ptr == 0 {
		return size.give(0)
	} else if hipMemGetAddressRange(c, 0, size, ptr) != nil {
		return invalid("%#x is not in memory that the runtime knows", ptr)
	}
	return nil
}
