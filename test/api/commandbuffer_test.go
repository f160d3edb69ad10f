package api_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func newCommandBuffer(e *cltest.Env, flags uint64) handle {
	e.T.Helper()
	return e.Own("clReleaseCommandBufferKHR", cltest.MustCreate(e.T, "clCreateCommandBufferKHR", 1, &e.Queue, list(cl.CommandBufferFlagsKHR, flags)))
}

func recordLaunch(e *cltest.Env, commands, kernel handle, items uint64) (dispatch handle) {
	e.T.Helper()
	cltest.Must(e.T, "clCommandNDRangeKernelKHR", commands, nil, nil, kernel, 1, nil, &items, nil, 0, nil, nil, &dispatch)
	return dispatch
}

func TestCommandBufferReplays(t *testing.T) {
	e := cltest.New(t)
	a, b, k := cltest.Zeros[int32](e, 4), cltest.Zeros[int32](e, 4), e.Kernel(addSource, "", "add")
	commands := newCommandBuffer(e, 0)
	var filled uint32
	cltest.Must(t, "clCommandFillBufferKHR", commands, nil, nil, a, []int32{5}, 4, 0, 4, 0, nil, &filled, nil)
	e.SetArgs(k, a, int32(2))
	recordLaunch(e, commands, k, 3)
	e.SetArgs(k, b, int32(1000)) // the recording has its own arguments
	cltest.Must(t, "clCommandCopyBufferKHR", commands, nil, nil, a, b, 0, 4, 12, 1, &filled, nil, nil)
	expect(t, cl.InvalidSyncPointWaitListKHR, "clCommandBarrierWithWaitListKHR", commands, nil, nil, 1, []uint32{99}, nil, nil)
	expect(t, cl.InvalidOperation, "clEnqueueCommandBufferKHR", 0, nil, commands, 0, nil, nil)
	cltest.Must(t, "clFinalizeCommandBufferKHR", commands)
	expect(t, cl.InvalidOperation, "clCommandBarrierWithWaitListKHR", commands, nil, nil, 0, nil, nil, nil)

	first := enqueue(e, nil, "clEnqueueCommandBufferKHR", 0, nil, commands)
	other := e.NewQueue(cl.QueueProfilingEnable)
	enqueue(e, []handle{first}, "clEnqueueCommandBufferKHR", 1, &other, commands)
	cltest.Must(t, "clFinish", other)
	sameItems(t, "after two runs", cltest.Read[int32](e, b), []int32{0, 7, 4, 4})
}

func TestEveryTransferCanBeRecorded(t *testing.T) {
	e := cltest.New(t)
	commands := newCommandBuffer(e, 0)
	record := func(name string, args ...any) {
		t.Helper()
		cltest.Must(t, name, slices.Concat([]any{commands, nil, nil}, args, []any{0, nil, nil, nil})...)
	}
	source, packed, result := cltest.Buffer(e, ramp[int32](16)), cltest.Zeros[int32](e, 4), cltest.Zeros[int32](e, 4)
	first, second := newImage(e, 2, 2), newImage(e, 2, 2)
	origin, whole := sizes{0, 0, 0}, sizes{2, 2, 1}
	record("clCommandCopyBufferRectKHR", source, packed, sizes{4, 1, 0}, origin, sizes{8, 2, 1}, 16, 0, 8, 0)
	record("clCommandCopyBufferToImageKHR", packed, first, 0, origin, whole)
	record("clCommandFillImageKHR", second, []int32{-1, 0, 0, 0}, origin, whole)
	record("clCommandCopyImageKHR", first, second, sizes{1, 0, 0}, origin, sizes{1, 2, 1})
	record("clCommandCopyImageToBufferKHR", second, result, origin, whole, 0)
	shared := newSVM(e, cl.MemSVMFineGrainBuffer, 16, 0)
	record("clCommandSVMMemFillKHR", shared, []int16{3, 4}, 4, 8)
	record("clCommandSVMMemcpyKHR", shared+8, shared+2, 4)

	state := func() uint32 {
		return cltest.Info[uint32](t, "clGetCommandBufferInfoKHR", commands, cl.CommandBufferStateKHR)
	}
	same(t, "the state while recording", state(), cl.CommandBufferStateRecording)
	cltest.Must(t, "clFinalizeCommandBufferKHR", commands)
	same(t, "the final state", state(), cl.CommandBufferStateExecutable)
	sameItems(t, "before the run", cltest.Read[int32](e, result), make([]int32, 4))
	enqueue(e, nil, "clEnqueueCommandBufferKHR", 0, nil, commands)
	sameItems(t, "the pixels", cltest.Read[int32](e, result), []int32{6, -1, 10, -1})
	sameItems(t, "the shared memory", cltest.View[int16](shared, 6), []int16{3, 4, 3, 4, 4, 3})
}

// dispatchConfig is cl_mutable_dispatch_config_khr.
type dispatchConfig struct {
	command               handle
	argCount, _, _, _     uint32
	args, _, _            *dispatchArg
	offset, global, local *uint64
}

type dispatchArg struct {
	index uint32
	size  uint64
	value *int32
}

func update(commands handle, config *dispatchConfig) cl.Code {
	var pins runtime.Pinner
	defer pins.Unpin()
	pins.Pin(config)
	return cltest.Call("clUpdateMutableCommandsKHR", commands, 1, []uint32{cl.StructureTypeMutableDispatchConfig}, &config)
}

func TestUpdateLeavesPendingRunsAlone(t *testing.T) {
	e := cltest.New(t)
	a, k := cltest.Zeros[int32](e, 4), e.Kernel(addSource, "", "add")
	commands := newCommandBuffer(e, cl.CommandBufferMutable|cl.CommandBufferSimultaneousUse)
	e.SetArgs(k, a, int32(1))
	dispatch := recordLaunch(e, commands, k, 4)
	cltest.Must(t, "clFinalizeCommandBufferKHR", commands)
	gate := newUserEvent(e)
	enqueue(e, []handle{gate}, "clEnqueueCommandBufferKHR", 0, nil, commands)

	change := dispatchConfig{command: dispatch, argCount: 1, args: &dispatchArg{1, 4, new(int32(10))}, offset: new(uint64(1)), global: new(uint64(2))}
	same(t, "the update", update(commands, &change), cl.Success)
	change.args, change.local = &dispatchArg{1, 4, new(int32(500))}, new(uint64(1<<30))
	same(t, "a bad update", update(commands, &change), cl.InvalidWorkItemSize)
	same(t, "the size", cltest.Info[uint64](t, "clGetMutableCommandInfoKHR", dispatch, cl.MutableDispatchGlobalWorkSizeKHR), 2)

	enqueue(e, nil, "clEnqueueCommandBufferKHR", 0, nil, commands)
	cltest.Must(t, "clSetUserEventStatus", gate, cl.Complete)
	sameItems(t, "after both runs", cltest.Read[int32](e, a), []int32{1, 11, 11, 1})
}

func TestArgumentsMayComeAfterRecording(t *testing.T) {
	e := cltest.New(t)
	a, k := cltest.Zeros[int32](e, 2), e.Kernel(addSource, "", "add")
	commands := newCommandBuffer(e, cl.CommandBufferMutable)
	e.SetArgs(k, a)
	dispatch := recordLaunch(e, commands, k, 2)
	cltest.Must(t, "clFinalizeCommandBufferKHR", commands)
	expect(t, cl.InvalidOperation, "clEnqueueCommandBufferKHR", 0, nil, commands, 0, nil, nil)
	same(t, "the update", update(commands, &dispatchConfig{command: dispatch, argCount: 1, args: &dispatchArg{1, 4, new(int32(6))}}), cl.Success)
	enqueue(e, nil, "clEnqueueCommandBufferKHR", 0, nil, commands)
	sameItems(t, "the result", cltest.Read[int32](e, a), []int32{6, 6})
}
