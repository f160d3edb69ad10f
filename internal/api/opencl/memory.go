package opencl

import (
	"math/bits"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/gl"
	"github.com/heddle-cl/heddle/internal/image"
)

type memID uintptr

// memory is a buffer, an image or a pipe.
type memory struct {
	object
	core        *core.Mem
	context     *context // held
	parent      *memory  // held; nil unless this is a view of it
	kind        cl.Enum
	flags       cl.MemBits
	hostPtr     address // with CL_MEM_USE_HOST_PTR
	offset      uint64  // of a sub-buffer
	properties  []uint64
	addressable bool          // a buffer whose device addresses may be queried
	layout      *image.Layout // of an image
	pipe        pipeShape
	shared      *gl.Object // nil unless it was created from an OpenGL object
}

// The groups of cl_mem_flags.
const (
	kernelAccessBits = cl.MemReadWrite | cl.MemWriteOnly | cl.MemReadOnly
	hostAccessBits   = cl.MemHostWriteOnly | cl.MemHostReadOnly | cl.MemHostNoAccess
	hostPtrBits      = cl.MemUseHostPtr | cl.MemAllocHostPtr | cl.MemCopyHostPtr
	// constantBits are those that keep kernels from writing.
	constantBits = cl.MemReadOnly | cl.MemImmutableEXT
)

func (*memory) noun() string { return "memory object" }

func (m *memory) dispose() {
	m.core.Release()
	if m.parent != nil {
		m.parent.releaseInternal()
	}
	m.context.releaseInternal()
}

func (id memID) get() (*memory, error) { return lookup[*memory](uintptr(id), cl.InvalidMemObject) }

// register makes a handle, once the core's object exists.
func (m *memory) register() (memID, error) {
	m.context.retainInternal()
	if m.parent != nil {
		m.parent.retainInternal()
	}
	return published[memID](m)
}

// memory resolves a memory object of any type that must belong to the context.
func (c *context) memory(id memID) (*memory, error) {
	m, err := id.get()
	if err != nil {
		return nil, err
	}
	return m, c.owns(m.context, "the memory object")
}

func (c *context) buffer(id memID) (*memory, error) {
	m, err := c.memory(id)
	if err != nil {
		return nil, err
	}
	return m, m.mustBe(cl.MemObjectBuffer)
}

// writableBuffer resolves a buffer that a command is to change.
func (c *context) writableBuffer(id memID) (*memory, error) {
	m, err := c.buffer(id)
	if err != nil {
		return nil, err
	}
	return m, m.checkWrites()
}

func (m *memory) mustBe(kind cl.Enum) error {
	if m.kind != kind {
		return fail(cl.InvalidMemObject, "expected a %v, got a %v", kind, m.kind)
	}
	return nil
}

func (m *memory) checkHostReads() error { return m.forbid(cl.MemHostWriteOnly | cl.MemHostNoAccess) }
func (m *memory) checkWrites() error    { return m.forbid(cl.MemImmutableEXT) }

func (m *memory) checkHostWrites() error {
	return m.forbid(cl.MemHostReadOnly | cl.MemHostNoAccess | cl.MemImmutableEXT)
}

func (m *memory) forbid(flags cl.MemBits) error {
	if m.flags&flags != 0 {
		return fail(cl.InvalidOperation, "the memory object was created with %v", m.flags&flags)
	}
	return nil
}

func checkMemFlags(flags cl.MemBits) error {
	if unknown := flags &^ (kernelAccessBits | hostAccessBits | hostPtrBits | cl.MemImmutableEXT); unknown != 0 {
		return fail(cl.InvalidValue, "%v is not a flag of a memory object", unknown)
	}
	for _, exclusive := range [...]cl.MemBits{
		kernelAccessBits, hostAccessBits, cl.MemUseHostPtr | cl.MemAllocHostPtr, cl.MemUseHostPtr | cl.MemCopyHostPtr,
		cl.MemImmutableEXT | cl.MemReadWrite | cl.MemWriteOnly, cl.MemImmutableEXT | cl.MemHostWriteOnly,
	} {
		if bits.OnesCount64(uint64(flags&exclusive)) > 1 {
			return fail(cl.InvalidValue, "the flags %v exclude each other", flags&exclusive)
		}
	}
	return nil
}

func checkHostPtr(flags cl.MemBits, hostPtr address) error {
	if flags&cl.MemImmutableEXT != 0 && flags&(cl.MemUseHostPtr|cl.MemCopyHostPtr) == 0 {
		return fail(cl.InvalidValue, "CL_MEM_IMMUTABLE_EXT needs CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR")
	}
	if (flags&(cl.MemUseHostPtr|cl.MemCopyHostPtr) != 0) != (hostPtr != 0) {
		return fail(cl.InvalidHostPtr, "host_ptr must be set exactly when flags has CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR")
	}
	return nil
}

// viewFlags returns the flags of a view, which may narrow its parent's access and inherits the rest.
func (m *memory) viewFlags(flags cl.MemBits) (cl.MemBits, error) {
	flags |= m.flags & cl.MemImmutableEXT
	if err := checkMemFlags(flags); err != nil {
		return 0, err
	}
	if flags&hostPtrBits != 0 {
		return 0, fail(cl.InvalidValue, "%v cannot be given for a view of another memory object", flags&hostPtrBits)
	}
	kernel, hostSide := m.flags&kernelAccessBits, m.flags&hostAccessBits
	if kernel&^cl.MemReadWrite != 0 && flags&kernelAccessBits&^kernel != 0 ||
		hostSide != 0 && flags&hostAccessBits&^(hostSide|cl.MemHostNoAccess) != 0 {
		return 0, fail(cl.InvalidValue, "%v allows more than the parent's %v", flags, m.flags)
	}
	return flags | m.flags&hostPtrBits | when(flags&(kernelAccessBits|cl.MemImmutableEXT) == 0 || kernel == cl.MemReadOnly, kernel) | when(flags&hostAccessBits == 0, hostSide), nil
}

func clRetainMemObject(memobj memID) error  { return retained(memobj.get()) }
func clReleaseMemObject(memobj memID) error { return released(cl.InvalidMemObject, memobj.get) }

func (m *memory) parentHandle() value {
	if m.parent == nil {
		return uint64Of(0)
	}
	return uint64Of(m.parent.handle)
}

var memoryInfo = infoTable[*memory]{
	{cl.MemType, func(m *memory) value { return uint32Of(m.kind) }},
	{cl.MemFlags, func(m *memory) value { return uint64Of(m.flags) }},
	{cl.MemSize, func(m *memory) value { return uint64Of(m.core.Size()) }},
	{cl.MemHostPtr, func(m *memory) value { return uint64Of(m.hostPtr) }},
	{cl.MemMapCount, func(m *memory) value { return uint32Of(m.core.MapCount()) }},
	{cl.MemReferenceCount, func(m *memory) value { return uint32Of(m.references()) }},
	{cl.MemContext, func(m *memory) value { return uint64Of(m.context.handle) }},
	{cl.MemAssociatedMemObject, (*memory).parentHandle},
	{cl.MemOffset, func(m *memory) value { return uint64Of(m.offset) }},
	{cl.MemUsesSVMPointer, func(m *memory) value { return boolOf(m.context.isSVM(m.hostPtr)) }},
	{cl.MemProperties, func(m *memory) value { return bytesOf(m.properties) }},
}

func clGetMemObjectInfo(memobj memID, paramName cl.Enum, paramValue reply) error {
	m, err := memobj.get()
	if err != nil {
		return err
	}
	if paramName == cl.MemDeviceAddressEXT {
		return m.writeDeviceAddresses(paramValue)
	}
	return memoryInfo.query(m, paramName, paramValue)
}

func clSetMemObjectDestructorCallback(memobj memID, pfnNotify callback) error {
	m, err := memobj.get()
	if err != nil {
		return err
	}
	if err := pfnNotify.checkRequired(); err != nil {
		return err
	}
	m.core.OnDestroy(func() { pfnNotify.call(uintptr(memobj)) })
	return nil
}
