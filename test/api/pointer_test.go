package api_test

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func newSVM(e *cltest.Env, flags cl.MemBits, size, alignment int) handle {
	e.T.Helper()
	offered := cltest.Info[uint64](e.T, "clGetDeviceInfo", e.Device, cl.DeviceSVMCapabilities)
	if flags&cl.MemSVMFineGrainBuffer != 0 && offered&cl.DeviceSVMFineGrainBuffer == 0 {
		e.T.Skip("no fine-grained SVM")
	}
	p := handle(cltest.Raw("clSVMAlloc", e.Context, flags, size, alignment))
	if p == 0 {
		e.T.Fatalf("clSVMAlloc(%v, %d, %d) gave NULL", flags, size, alignment)
	}
	e.T.Cleanup(func() { cltest.Raw("clSVMFree", e.Context, p) })
	return p
}

// addAt adds n to four integers at a pointer, which the named function makes an argument.
func addAt(t *testing.T, e *cltest.Env, setPointer string, p any, n int32) {
	t.Helper()
	k := e.Kernel(addSource, "", "add")
	cltest.Must(t, setPointer, k, 0, p)
	cltest.Must(t, "clSetKernelArg", k, 1, 4, &n)
	same(t, "the launch", e.Launch(k, nil, sizes{4}, nil), cl.Success)
}

func TestSVMCommands(t *testing.T) {
	e := cltest.New(t)
	from, to := newSVM(e, cl.MemReadWrite, 32, 0), newSVM(e, cl.MemReadWrite, 32, 4096)
	same(t, "the misalignment", to%4096, 0)
	enqueue(e, nil, "clEnqueueSVMMemFill", e.Queue, from, []int32{7}, 4, 32)
	addAt(t, e, "clSetKernelArgSVMPointer", from+8, 10)
	enqueue(e, nil, "clEnqueueSVMMigrateMem", e.Queue, 1, &from, nil, cl.MigrateMemObjectHost)
	enqueue(e, nil, "clEnqueueSVMMemcpy", e.Queue, false, to, from, 32)
	enqueue(e, nil, "clEnqueueSVMMap", e.Queue, true, cl.MapRead, to, 32)
	want := []int32{7, 7, 17, 17, 17, 17, 7, 7}
	sameItems(t, "the copy", cltest.View[int32](to, 8), want)
	enqueue(e, nil, "clEnqueueSVMUnmap", e.Queue, to)

	buffer := newBuffer(e, cl.MemUseHostPtr, 32, to)
	same(t, "CL_MEM_USES_SVM_POINTER", cltest.Info[uint32](t, "clGetMemObjectInfo", buffer, cl.MemUsesSVMPointer), cl.True)
	sameItems(t, "a buffer over it", cltest.Read[int32](e, buffer), want)

	expect(t, cl.MemCopyOverlap, "clEnqueueSVMMemcpy", e.Queue, true, to, to+4, 8, 0, nil, nil)
	expect(t, cl.InvalidValue, "clEnqueueSVMMemFill", e.Queue, to+2, []int32{0}, 4, 4, 0, nil, nil)
	expect(t, cl.InvalidValue, "clEnqueueSVMMemFill", e.Queue, to, []int32{0}, 4, 64, 0, nil, nil)
	for _, bad := range [][]any{{cl.MemSVMAtomics, 8, 0}, {cl.MemUseHostPtr, 8, 0}, {0, 0, 0}, {0, 8, 3}, {0, 1 << 60, 0}} {
		same(t, "a bad allocation", cltest.Raw("clSVMAlloc", append([]any{e.Context}, bad...)...), 0)
	}
}

func TestPointersWithinSVM(t *testing.T) {
	e := cltest.New(t)
	flags := cl.MemReadWrite
	if cltest.Info[uint64](t, "clGetDeviceInfo", e.Device, cl.DeviceSVMCapabilities)&cl.DeviceSVMFineGrainBuffer != 0 {
		flags |= cl.MemSVMFineGrainBuffer
	}
	links, value := newSVM(e, flags, 8, 0), newSVM(e, flags, 4, 0)
	enqueue(e, nil, "clEnqueueSVMMemFill", e.Queue, links, &value, 8, 8)
	enqueue(e, nil, "clEnqueueSVMMemFill", e.Queue, value, []int32{20}, 4, 4)
	k := e.Kernel(`struct link { global int *to; }; kernel void follow(global struct link *l) { *l->to += 3; }`, "-cl-std=CL3.0", "follow")
	cltest.Must(t, "clSetKernelArgSVMPointer", k, 0, links)
	cltest.Must(t, "clSetKernelExecInfo", k, cl.KernelExecInfoSVMPtrs, 8, &value)
	same(t, "the launch", e.Launch(k, nil, sizes{1}, nil), cl.Success)
	if flags&cl.MemSVMFineGrainBuffer == 0 {
		enqueue(e, nil, "clEnqueueSVMMap", e.Queue, true, cl.MapRead, value, 4)
	}
	same(t, "the value", cltest.View[int32](value, 1)[0], 23)
}

func TestAnyPointerOfTheHostIsSVM(t *testing.T) {
	e := cltest.NewOn(t, cl.DeviceTypeCPU)
	own := newHostArray(t, 6)
	addAt(t, e, "clSetKernelArgSVMPointer", &own[1], 5)
	sameItems(t, "the host's array", own, []int32{0, 5, 5, 5, 5, 0})
}

func TestQueuedFreeCallsTheApplication(t *testing.T) {
	e := cltest.New(t)
	p, freed := newSVM(e, 0, 8, 0), make(chan handle, 1)
	free := cltest.Callback(t, func(args [4]uintptr) { freed <- cltest.View[handle](handle(args[2]), 1)[0] })
	gate := newUserEvent(e)
	enqueue(e, []handle{gate}, "clEnqueueSVMFree", e.Queue, 1, &p, free, nil)
	same(t, "calls before its turn", len(freed), 0)
	cltest.Must(t, "clSetUserEventStatus", gate, cl.Complete)
	same(t, "the pointer", <-freed, p)
}

func TestUnifiedSharedMemory(t *testing.T) {
	e := cltest.New(t)
	for kind, p := range map[cl.Enum]handle{
		cl.MemTypeHostINTEL:   cltest.MustCreate(t, "clHostMemAllocINTEL", e.Context, nil, 24, 0),
		cl.MemTypeDeviceINTEL: cltest.MustCreate(t, "clDeviceMemAllocINTEL", e.Context, e.Device, nil, 24, 0),
		cl.MemTypeSharedINTEL: cltest.MustCreate(t, "clSharedMemAllocINTEL", e.Context, e.Device, nil, 24, 64),
	} {
		got := make([]int32, 6)
		enqueue(e, nil, "clEnqueueMemFillINTEL", e.Queue, p, []int32{1}, 4, 24)
		enqueue(e, nil, "clEnqueueMemsetINTEL", e.Queue, p+20, 2, 2)
		enqueue(e, nil, "clEnqueueMemAdviseINTEL", e.Queue, p, 24, 0)
		enqueue(e, nil, "clEnqueueMigrateMemINTEL", e.Queue, p, 24, 0)
		addAt(t, e, "clSetKernelArgMemPointerINTEL", p+4, 2)
		enqueue(e, nil, "clEnqueueMemcpyINTEL", e.Queue, true, got, p, 24)
		sameItems(t, kind.String(), got, []int32{1, 3, 3, 3, 3, 0x202})

		same(t, "kind", cltest.Info[cl.Enum](t, "clGetMemAllocInfoINTEL", e.Context, p+23, cl.MemAllocTypeINTEL), kind)
		same(t, "base", cltest.Info[handle](t, "clGetMemAllocInfoINTEL", e.Context, p+23, cl.MemAllocBasePtrINTEL), p)
		same(t, "size", cltest.Info[uint64](t, "clGetMemAllocInfoINTEL", e.Context, p+23, cl.MemAllocSizeINTEL), 24)
		device := cltest.Info[handle](t, "clGetMemAllocInfoINTEL", e.Context, p, cl.MemAllocDeviceINTEL)
		same(t, "it has the device", device == e.Device, kind != cl.MemTypeHostINTEL)
		expect(t, cl.InvalidValue, "clMemFreeINTEL", e.Context, p+4)
		expect(t, cl.Success, "clMemBlockingFreeINTEL", e.Context, p)
		same(t, "kind once freed", cltest.Info[cl.Enum](t, "clGetMemAllocInfoINTEL", e.Context, p, cl.MemAllocTypeINTEL), cl.MemTypeUnknownINTEL)
	}
	refuse(t, cl.InvalidBufferSize, "clHostMemAllocINTEL", e.Context, nil, 0, 0)
	refuse(t, cl.InvalidValue, "clHostMemAllocINTEL", e.Context, nil, 8, 24)
	refuse(t, cl.InvalidDevice, "clDeviceMemAllocINTEL", e.Context, nil, nil, 8, 0)
	refuse(t, cl.InvalidProperty, "clHostMemAllocINTEL", e.Context, list(cl.MemAllocFlagsINTEL, uint64(1<<9)), 8, 0)
}

func TestPointerQueries(t *testing.T) {
	e := cltest.New(t)
	var all []handle
	for i := range 300 {
		all = append(all, newSVM(e, 0, 10+i, 0))
		cltest.Must(t, "clSetPointerUserDataHEDDLE", e.Context, all[i]+9, 1000+i)
	}
	query := func(p handle, name cl.Enum) handle {
		return cltest.Info[handle](t, "clGetPointerInfoHEDDLE", e.Context, p, name)
	}
	for i, p := range all {
		end := p + handle(10+i)
		same(t, "base", query(end-1, cl.MemAllocBasePtrINTEL), p)
		same(t, "user data", query(p, cl.MemAllocUserDataHEDDLE), handle(1000+i))
		if !slices.Contains(all, end) {
			same(t, "the base past the end", query(end, cl.MemAllocBasePtrINTEL), 0)
		}
	}
	same(t, "kind", cltest.Info[cl.Enum](t, "clGetPointerInfoHEDDLE", e.Context, all[0], cl.MemAllocTypeINTEL), cl.MemTypeSVMHEDDLE)
	expect(t, cl.InvalidValue, "clSetPointerUserDataHEDDLE", e.Context, unsafe.Pointer(&all[0]), 1)
}

func TestBufferDeviceAddress(t *testing.T) {
	e := cltest.New(t)
	addressable := list(cl.MemDevicePrivateAddressEXT, uint64(cl.True))
	buffer := e.Own("clReleaseMemObject", cltest.MustCreate(t, "clCreateBufferWithProperties", e.Context, addressable, cl.MemCopyHostPtr, 24, ramp[int32](6)))
	address := cltest.Info[handle](t, "clGetMemObjectInfo", buffer, cl.MemDeviceAddressEXT)
	addAt(t, e, "clSetKernelArgDevicePointerEXT", address+8, 10)
	sameItems(t, "the buffer", cltest.Read[int32](e, buffer), []int32{0, 1, 12, 13, 14, 15})
	expect(t, cl.InvalidOperation, "clGetMemObjectInfo", cltest.Zeros[byte](e, 4), cl.MemDeviceAddressEXT, 8, &address, nil)
}
