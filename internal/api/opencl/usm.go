package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

// usmCapabilities reports all capabilities for a device that uses the host's memory, and the given ones for any other.
func usmCapabilities(elsewhere int) func(*computeDevice) value {
	return func(d *computeDevice) value {
		const all = cl.USMAccess | cl.USMAtomicAccess | cl.USMConcurrentAccess | cl.USMConcurrentAtomicAccess
		return uint64Of(elsewhere | when(d.info.HostMemory, all))
	}
}

var usmInfo = deviceTable{
	{cl.DeviceHostMemCapabilitiesINTEL, usmCapabilities(cl.USMAccess)},
	{cl.DeviceDeviceMemCapabilitiesINTEL, usmCapabilities(cl.USMAccess | cl.USMAtomicAccess)},
	{cl.DeviceSingleDeviceSharedMemCapabilitiesINTEL, usmCapabilities(cl.USMAccess)},
	{cl.DeviceCrossDeviceSharedMemCapabilitiesINTEL, usmCapabilities(cl.USMAccess)},
	{cl.DeviceSharedSystemMemCapabilitiesINTEL, usmCapabilities(0)},
}

// setProperty records the flags, which are hints.
func (a *allocation) setProperty(name cl.Enum, v uint64) error {
	if name != cl.MemAllocFlagsINTEL {
		return unknownProperty(cl.InvalidProperty, name)
	}
	const placements = cl.AllocInitialPlacementDevice | cl.AllocInitialPlacementHost
	a.flags = v
	allowed := cl.AllocWriteCombined | when(a.kind == cl.MemTypeSharedINTEL, uint64(placements))
	return checkProperty(v&^allowed == 0 && v&placements != placements, cl.InvalidProperty, name, v)
}

func allocateUSM(in contextID, a *allocation, props properties, size uint64, alignment uint32) (address, error) {
	c, err := in.get()
	if err != nil {
		return 0, err
	}
	if a.device != 0 || a.kind == cl.MemTypeDeviceINTEL {
		if _, err := c.member(a.device); err != nil {
			return 0, err
		}
	}
	if err := c.require((*computeDevice).hasSVM, "shared memory"); err != nil {
		return 0, err
	}
	if alignment > baseAlignment {
		return 0, fail(cl.InvalidValue, "the alignment %d is over that of the largest type, %d", alignment, baseAlignment)
	}
	if err := eachProperty(props.pairs(), cl.InvalidProperty, a.setProperty); err != nil {
		return 0, err
	}
	return c.allocate(a, size, alignment, a.kind != cl.MemTypeDeviceINTEL)
}

func clHostMemAllocINTEL(context contextID, properties properties, size uint64, alignment uint32) (address, error) {
	return allocateUSM(context, &allocation{kind: cl.MemTypeHostINTEL}, properties, size, alignment)
}

func clDeviceMemAllocINTEL(context contextID, device deviceID, properties properties, size uint64, alignment uint32) (address, error) {
	return allocateUSM(context, &allocation{kind: cl.MemTypeDeviceINTEL, device: device}, properties, size, alignment)
}

func clSharedMemAllocINTEL(context contextID, device deviceID, properties properties, size uint64, alignment uint32) (address, error) {
	return allocateUSM(context, &allocation{kind: cl.MemTypeSharedINTEL, device: device}, properties, size, alignment)
}

func clMemFreeINTEL(context contextID, ptr address) error { return clSVMFree(context, ptr) }

func clMemBlockingFreeINTEL(context contextID, ptr address) error {
	c, err := context.get()
	if err != nil || ptr == 0 {
		return err
	}
	return c.core.FreeSharedBlocking(ptr.pointer())
}

func clGetMemAllocInfoINTEL(context contextID, ptr address, paramName cl.Enum, paramValue reply) error {
	c, err := context.get()
	if err != nil {
		return err
	}
	a := c.allocationAt(ptr)
	if a.kind == cl.MemTypeSVMHEDDLE { // that extension knows no such kind
		a = unknownAllocation()
	}
	return allocationInfo.query(a, paramName, paramValue)
}

func clSetKernelArgMemPointerINTEL(kernel kernelID, argIndex uint32, argValue address) error {
	return clSetKernelArgSVMPointer(kernel, argIndex, argValue)
}

func clEnqueueMemFillINTEL(commandQueue queueID, dstPtr, pattern address, patternSize, size uint64, events ordering) error {
	return commandQueue.enqueueSVM(cl.CommandMemFillINTEL, nonBlocking, events, func(q *queue) (*core.Command, error) {
		return q.fillPointerFrom(dstPtr, pattern, patternSize, size)
	})
}

func clEnqueueMemsetINTEL(commandQueue queueID, dstPtr address, value int32, size uint64, events ordering) error {
	return commandQueue.enqueueSVM(cl.CommandMemFillINTEL, nonBlocking, events, func(q *queue) (*core.Command, error) {
		return q.fillPointer(dstPtr, []byte{byte(value)}, size)
	})
}

func clEnqueueMemcpyINTEL(commandQueue queueID, blocking boolean, dstPtr, srcPtr address, size uint64, events ordering) error {
	return commandQueue.enqueueSVM(cl.CommandMemcpyINTEL, blocking, events, func(q *queue) (*core.Command, error) {
		return q.copyPointers(dstPtr, srcPtr, size)
	})
}

func clEnqueueMigrateMemINTEL(commandQueue queueID, ptr address, size uint64, flags cl.MigrateBits, events ordering) error {
	return commandQueue.enqueueSVM(cl.CommandMigrateMemINTEL, nonBlocking, events, func(q *queue) (*core.Command, error) {
		return q.migratePointers(when(size != 0, []address{ptr}), []uint64{size}, flags)
	})
}

// The extension defines no advice but the absence of any.
func clEnqueueMemAdviseINTEL(commandQueue queueID, ptr address, size uint64, advice uint32, events ordering) error {
	return commandQueue.enqueueSVM(cl.CommandMemAdviseINTEL, nonBlocking, events, func(q *queue) (*core.Command, error) {
		if advice != 0 {
			return nil, fail(cl.InvalidValue, "the advice %#x is not supported", advice)
		}
		return q.noOp()
	})
}
