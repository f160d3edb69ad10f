package opencl

import (
	"cmp"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
)

func clCreateBuffer(context contextID, flags cl.MemBits, size uint64, hostPtr address) (memID, error) {
	return clCreateBufferWithProperties(context, properties{}, flags, size, hostPtr)
}

func clCreateBufferWithProperties(context contextID, properties properties, flags cl.MemBits, size uint64, hostPtr address) (memID, error) {
	c, err := context.get()
	if err != nil {
		return 0, err
	}
	m := &memory{context: c, kind: cl.MemObjectBuffer, flags: flags, properties: properties.pairs()}
	if err := eachProperty(m.properties, cl.InvalidProperty, m.setProperty); err != nil {
		return 0, err
	}
	if err := checkMemFlags(flags); err != nil {
		return 0, err
	}
	if err := c.checkAllocation(size, cl.InvalidBufferSize); err != nil {
		return 0, err
	}
	if err := checkHostPtr(flags, hostPtr); err != nil {
		return 0, err
	}
	m.hostPtr = when(flags&cl.MemUseHostPtr != 0, hostPtr)
	m.core, err = c.newBuffer(bufferOptions(flags, size, hostPtr))
	if err != nil {
		return 0, err
	}
	return m.register()
}

func (c *context) newBuffer(options core.BufferOptions) (*core.Mem, error) {
	shared, offset := c.core.FindShared(cmp.Or(options.Use, options.Copy))
	if shared != nil && options.Size > shared.Size()-offset {
		return nil, fail(cl.InvalidBufferSize, "%d bytes at host_ptr reach past the end of its allocation", options.Size)
	}
	return c.core.NewBuffer(options)
}

func bufferOptions(flags cl.MemBits, size uint64, hostPtr address) core.BufferOptions {
	return core.BufferOptions{
		Size:       size,
		ReadOnly:   flags&constantBits != 0,
		Use:        when(flags&cl.MemUseHostPtr != 0, hostPtr).pointer(),
		Copy:       when(flags&cl.MemCopyHostPtr != 0, hostPtr).pointer(),
		HostAccess: flags&cl.MemAllocHostPtr != 0,
	}
}

// checkAllocation fails with the given code unless some device can hold that many bytes in one object.
func (c *context) checkAllocation(size uint64, invalid cl.Code) error {
	var limit uint64
	for _, d := range c.devices {
		limit = max(limit, d.info.MaxAllocBytes)
	}
	if size == 0 || size > limit {
		return fail(invalid, "the size is %d bytes; it must be from 1 to CL_DEVICE_MAX_MEM_ALLOC_SIZE, %d", size, limit)
	}
	return nil
}

// bufferRegion is cl_buffer_region.
type bufferRegion struct{ origin, size uint64 }

func clCreateSubBuffer(buffer memID, flags cl.MemBits, bufferCreateType cl.Enum, bufferCreateInfo *bufferRegion) (memID, error) {
	parent, err := buffer.get()
	if err != nil {
		return 0, err
	}
	if parent.kind != cl.MemObjectBuffer || parent.parent != nil {
		return 0, fail(cl.InvalidMemObject, "only a buffer that is no sub-buffer can have sub-buffers")
	}
	flags, err = parent.viewFlags(flags)
	if err != nil {
		return 0, err
	}
	if bufferCreateType != cl.BufferCreateTypeRegion || bufferCreateInfo == nil {
		return 0, fail(cl.InvalidValue, "expected CL_BUFFER_CREATE_TYPE_REGION and a region")
	}
	region := *bufferCreateInfo
	if region.size == 0 {
		return 0, fail(cl.InvalidBufferSize, "the region is empty")
	}
	m := &memory{context: parent.context, parent: parent, kind: cl.MemObjectBuffer, flags: flags, offset: region.origin, addressable: parent.addressable}
	if parent.hostPtr != 0 {
		m.hostPtr = parent.hostPtr + address(region.origin)
	}
	m.core, err = parent.core.NewSubBuffer(region.origin, region.size, flags&constantBits != 0)
	if err != nil {
		return 0, err
	}
	if region.origin%baseAlignment != 0 {
		m.core.Release()
		return 0, fail(cl.MisalignedSubBufferOffset, "the origin %d is not a multiple of %d bytes", region.origin, baseAlignment)
	}
	return m.register()
}

func (m *memory) checkBufferArg(arg *abi.Arg) error {
	if m.flags&cl.MemImmutableEXT != 0 && arg.Kind == abi.ArgGlobal && arg.Qualifiers&abi.Const == 0 {
		return fail(cl.InvalidArgValue, "the buffer is immutable, and %s points to neither const nor constant memory", arg.Name)
	}
	return m.mustBe(cl.MemObjectBuffer)
}
