package api_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

const followSource = `kernel void follow(global ulong *links) { *(global int *)links[0] += 3; }`

func newHostUSM(e *cltest.Env) handle {
	e.T.Helper()
	return cltest.MustCreate(e.T, "clHostMemAllocINTEL", e.Context, nil, 16, 0)
}

func enqueueLaunch(e *cltest.Env, after []handle, k handle) handle {
	e.T.Helper()
	return enqueue(e, after, "clEnqueueNDRangeKernel", e.Queue, k, 1, nil, sizes{1}, nil)
}

func TestBlockingFreeWaitsForParkedCommands(t *testing.T) {
	for name, use := range map[string]func(e *cltest.Env, p handle, after []handle) (event handle){
		"fill": func(e *cltest.Env, p handle, after []handle) handle {
			return enqueue(e, after, "clEnqueueMemsetINTEL", e.Queue, p, 1, 16)
		},
		"behind a parked command": func(e *cltest.Env, p handle, after []handle) handle {
			enqueue(e, after, "clEnqueueMarkerWithWaitList", e.Queue)
			return enqueue(e, nil, "clEnqueueMemsetINTEL", e.Queue, p, 1, 16)
		},
		"read": func(e *cltest.Env, p handle, after []handle) handle {
			return enqueue(e, after, "clEnqueueReadBuffer", e.Queue, cltest.Zeros[byte](e, 8), false, 0, 8, p+8)
		},
		"argument": func(e *cltest.Env, p handle, after []handle) handle {
			k := e.Kernel(addSource, "", "add")
			e.SetArgs(k, nil, int32(1))
			cltest.Must(e.T, "clSetKernelArgMemPointerINTEL", k, 0, p+4)
			return enqueueLaunch(e, after, k)
		},
		"indirect access": func(e *cltest.Env, p handle, after []handle) handle {
			k := e.Kernel(followSource, "", "follow")
			e.SetArgs(k, cltest.Buffer(e, []handle{p}))
			cltest.Must(e.T, "clSetKernelExecInfo", k, cl.KernelExecInfoIndirectHostAccessINTEL, 4, []uint32{cl.True})
			return enqueueLaunch(e, after, k)
		},
		"command-buffer": func(e *cltest.Env, p handle, after []handle) handle {
			commands := newCommandBuffer(e, 0)
			cltest.Must(e.T, "clCommandSVMMemFillKHR", commands, nil, nil, p, []int32{1}, 4, 16, 0, nil, nil, nil)
			cltest.Must(e.T, "clFinalizeCommandBufferKHR", commands)
			return enqueue(e, after, "clEnqueueCommandBufferKHR", 0, nil, commands)
		},
	} {
		t.Run(name, func(t *testing.T) {
			e := cltest.New(t)
			p, gate := newHostUSM(e), newUserEvent(e)
			user := use(e, p, []handle{gate})
			set := make(chan cl.Code)
			time.AfterFunc(20*time.Millisecond, func() { set <- cltest.Call("clSetUserEventStatus", gate, cl.Complete) })
			cltest.Must(t, "clMemBlockingFreeINTEL", e.Context, p)
			same(t, "the command's status after the free", statusOf(t, user), cl.Complete)
			same(t, "setting the event", <-set, cl.Success)
		})
	}
}

func TestBlockingFreeDoesNotWaitForOtherParkedCommands(t *testing.T) {
	e := cltest.New(t)
	a, k, gate := cltest.Zeros[int32](e, 1), e.Kernel(addSource, "", "add"), newUserEvent(e)
	e.SetArgs(k, a, int32(5))
	enqueueLaunch(e, []handle{gate}, k)
	cltest.Must(t, "clMemBlockingFreeINTEL", e.Context, newHostUSM(e))
	cltest.Must(t, "clSetUserEventStatus", gate, cl.Complete)
	sameItems(t, "the buffer", cltest.Read[int32](e, a), []int32{5})
}

func TestBuffersOverSVMDoNotEndTheContext(t *testing.T) {
	e := cltest.New(t)
	p := newSVM(e, 0, 16, 0)
	var ended atomic.Bool
	cltest.Must(t, "clSetContextDestructorCallback", e.Context, cltest.Callback(t, func([4]uintptr) { ended.Store(true) }), nil)
	for range 4 {
		cltest.Must(t, "clReleaseMemObject", cltest.MustCreate(t, "clCreateBuffer", e.Context, cl.MemUseHostPtr, 16, p))
	}
	same(t, "the context has ended", ended.Load(), false)
}

func TestBufferOutlivesAKernelThatHasItsAddress(t *testing.T) {
	e := cltest.New(t)
	addressable := list(cl.MemDevicePrivateAddressEXT, uint64(cl.True))
	buffer := cltest.MustCreate(t, "clCreateBufferWithProperties", e.Context, addressable, cl.MemCopyHostPtr, 4, []int32{0})
	address := cltest.Info[handle](t, "clGetMemObjectInfo", buffer, cl.MemDeviceAddressEXT)
	ended := make(chan struct{})
	var early atomic.Bool
	early.Store(true)
	cltest.Must(t, "clSetMemObjectDestructorCallback", buffer, cltest.Callback(t, func([4]uintptr) {
		same(t, "it ended before the kernel", early.Load(), false)
		close(ended)
	}), nil)

	k, gate := e.Kernel(followSource, "", "follow"), newUserEvent(e)
	e.SetArgs(k, cltest.Buffer(e, []handle{address}))
	cltest.Must(t, "clSetKernelExecInfo", k, cl.KernelExecInfoDevicePtrsEXT, 8, &address)
	enqueueLaunch(e, []handle{gate}, k)
	cltest.Must(t, "clReleaseMemObject", buffer)
	early.Store(false)
	cltest.Must(t, "clSetUserEventStatus", gate, cl.Complete)
	<-ended
}

func TestQueuedFreeGetsAValidQueue(t *testing.T) {
	e := cltest.New(t)
	queue, gate, p := cltest.MustCreate(t, "clCreateCommandQueue", e.Context, e.Device, 0), newUserEvent(e), newSVM(e, 0, 8, 0)
	code := make(chan cl.Code)
	free := cltest.Callback(t, func(args [4]uintptr) {
		var context handle
		code <- cltest.Call("clGetCommandQueueInfo", args[0], cl.QueueContext, 8, &context, nil)
	})
	cltest.Must(t, "clEnqueueSVMFree", queue, 1, &p, free, nil, 1, &gate, nil)
	cltest.Must(t, "clReleaseCommandQueue", queue)
	cltest.Must(t, "clSetUserEventStatus", gate, cl.Complete)
	same(t, "a query of the queue", <-code, cl.Success)
}

// On a GPU the memory has to move to the device for the replay, and back for the mapping.
func TestReplayReachesMemoryAllocatedAfterRecording(t *testing.T) {
	e := cltest.New(t)
	k, links, commands := e.Kernel(followSource, "", "follow"), cltest.Zeros[handle](e, 1), newCommandBuffer(e, 0)
	e.SetArgs(k, links)
	cltest.Must(t, "clSetKernelExecInfo", k, cl.KernelExecInfoIndirectDeviceAccessINTEL, 4, []uint32{cl.True})
	recordLaunch(e, commands, k, 1)
	cltest.Must(t, "clFinalizeCommandBufferKHR", commands)

	p := newSVM(e, 0, 4, 0)
	enqueue(e, nil, "clEnqueueSVMMap", e.Queue, true, cl.MapWrite, p, 4)
	cltest.View[int32](p, 1)[0] = 20
	enqueue(e, nil, "clEnqueueSVMUnmap", e.Queue, p)
	cltest.Write(e, links, []handle{p})
	enqueue(e, nil, "clEnqueueCommandBufferKHR", 0, nil, commands)
	enqueue(e, nil, "clEnqueueSVMMap", e.Queue, true, cl.MapRead, p, 4)
	same(t, "the value", cltest.View[int32](p, 1)[0], 23)
}

func TestBufferOverHostMemoryIsReadIntoDeviceUSM(t *testing.T) {
	e := cltest.New(t)
	own, got := newHostArray(t, 4), make([]int32, 4)
	copy(own, ramp[int32](4))
	p := cltest.MustCreate(t, "clDeviceMemAllocINTEL", e.Context, e.Device, nil, 16, 0)
	enqueue(e, nil, "clEnqueueMemsetINTEL", e.Queue, p, 9, 16)
	enqueue(e, nil, "clEnqueueReadBuffer", e.Queue, newBuffer(e, cl.MemUseHostPtr, 16, &own[0]), false, 0, 16, p)
	enqueue(e, nil, "clEnqueueMemcpyINTEL", e.Queue, true, got, p, 16)
	sameItems(t, "the allocation", got, own)
}
