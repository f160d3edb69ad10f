package opencl

import (
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

// An allocation is what the API knows about memory that is named by pointer: SVM or USM.
type allocation struct {
	kind     cl.Enum
	device   deviceID // one of the context's, or 0
	flags    uint64
	userData atomic.Uintptr
}

func (c *context) allocate(a *allocation, size uint64, alignment uint32, coherent bool) (address, error) {
	if err := c.checkAllocation(size, cl.InvalidBufferSize); err != nil {
		return 0, err
	}
	options := core.SharedOptions{Size: size, Alignment: uint64(alignment), Coherent: coherent, Owner: a}
	if a.kind == cl.MemTypeDeviceINTEL {
		d, err := c.member(a.device)
		if err != nil {
			return 0, err
		}
		options.Device = d.core
	}
	m, err := c.core.NewShared(options)
	if err != nil {
		return 0, recode(err, core.ErrOutOfMemory, cl.OutOfResources)
	}
	return address(m.Pointer()), nil
}

// located is an allocation with its place.
type located struct {
	*allocation
	base address
	size uint64
}

func unknownAllocation() located {
	return located{allocation: &allocation{kind: cl.MemTypeUnknownINTEL}}
}

func (c *context) allocationAt(a address) located {
	if m, offset := c.core.FindShared(a.pointer()); m != nil {
		if found, ok := m.Owner.(*allocation); ok {
			return located{found, a - address(offset), m.Size()}
		}
	}
	return unknownAllocation()
}

var allocationInfo = infoTable[located]{
	{cl.MemAllocTypeINTEL, func(a located) value { return uint32Of(a.kind) }},
	{cl.MemAllocBasePtrINTEL, func(a located) value { return uint64Of(a.base) }},
	{cl.MemAllocSizeINTEL, func(a located) value { return uint64Of(a.size) }},
	{cl.MemAllocDeviceINTEL, func(a located) value { return uint64Of(a.device) }},
	{cl.MemAllocFlagsINTEL, func(a located) value { return uint64Of(a.flags) }},
	{cl.MemAllocUserDataHEDDLE, func(a located) value { return uint64Of(a.userData.Load()) }},
}

func clGetPointerInfoHEDDLE(context contextID, ptr address, paramName cl.Enum, paramValue reply) error {
	c, err := context.get()
	if err != nil {
		return err
	}
	return allocationInfo.query(c.allocationAt(ptr), paramName, paramValue)
}

func clSetPointerUserDataHEDDLE(context contextID, ptr, userData address) error {
	c, err := context.get()
	if err != nil {
		return err
	}
	a := c.allocationAt(ptr)
	if a.base == 0 {
		return fail(cl.InvalidValue, "%#x is in no allocation of the context", ptr)
	}
	a.userData.Store(uintptr(userData))
	return nil
}
