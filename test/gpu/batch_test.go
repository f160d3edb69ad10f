package gpu

import (
	"bytes"
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// replayMixed runs a command-buffer with every kind of node, in which each command needs the one before.
func replayMixed(e *cltest.Env) {
	const size, row = 4096, 64
	first, second, third := cltest.Zeros[uint8](e, size), cltest.Zeros[uint8](e, size), cltest.Zeros[uint8](e, size)
	kernel, pattern := e.Kernel(storeSource, "", "store"), noise(17)[1:]
	commands := e.Own("clReleaseCommandBufferKHR", cltest.MustCreate(e.T, "clCreateCommandBufferKHR", 1, &e.Queue, nil))
	record := func(name string, args ...any) {
		cltest.Must(e.T, name, slices.Concat([]any{commands, nil, nil}, args, []any{0, nil, nil, nil})...)
	}
	record("clCommandFillBufferKHR", first, pattern, 16, 0, size)
	record("clCommandFillBufferKHR", first, []uint8{9}, 1, 0, 8)
	for x := range uint32(5) {
		e.SetArgs(kernel, x, first)
		record("clCommandNDRangeKernelKHR", kernel, 1, nil, []uint64{1}, nil)
	}
	record("clCommandCopyBufferKHR", first, second, 0, 0, size)
	record("clCommandCopyBufferRectKHR", second, third, []int{0, 0, 0}, []int{1, 0, 0}, []int{10, size / row, 1}, row, 0, row, 0)
	cltest.Must(e.T, "clFinalizeCommandBufferKHR", commands)

	filled, want := bytes.Repeat(pattern, size/16), make([]uint8, size)
	copy(filled, []uint8{4, 0, 0, 0, 9, 9, 9, 9})
	for start := 0; start < size; start += row {
		copy(want[start+1:], filled[start:start+10])
	}
	for range 4 {
		for _, buffer := range []cltest.Handle{first, second, third} {
			cltest.Write(e, buffer, make([]uint8, size))
		}
		cltest.Must(e.T, "clEnqueueCommandBufferKHR", 0, nil, commands, 0, nil, nil)
		same(e.T, "the last copy", cltest.Read[uint8](e, third), want)
	}
}

func TestCommandBufferWithEveryKindOfNode(t *testing.T) { replayMixed(onGPU(t)) }

func TestCommandBuffersBecomeGraphs(t *testing.T) {
	for _, setting := range []string{"STAND_IN_OLD_DRIVER", "STAND_IN_OLD_DRIVER=1"} {
		t.Run(setting, func(t *testing.T) {
			onStandIn(t, func(e *cltest.Env) {
				cltest.Raw("stand_in_store")
				replayMixed(e)
				same(e.T, "the launches in graphs", []uintptr{cltest.Raw("stand_in_graph_launches")}, []uintptr{3 * 5})
			}, setting)
		})
	}
}

// The counter of the barrier across groups is scratch memory, which every run of the graph zeroes anew.
func TestCooperativeLaunchInACommandBuffer(t *testing.T) {
	e := onGPU(t)
	const items = 8 * 64
	kernel := e.Kernel(`#pragma OPENCL EXTENSION cl_intel_concurrent_dispatch : enable
	kernel void turn(global int *values) {
		int next = values[(get_global_id(0) + 64) % get_global_size(0)];
		intel_device_barrier(CLK_GLOBAL_MEM_FENCE);
		values[get_global_id(0)] = next;
	}`, "", "turn")
	values, dispatch := cltest.Buffer(e, sequence[int32](items, func(i int) int { return i })), uint32(cl.DispatchTypeConcurrent)
	e.SetArgs(kernel, values)
	cltest.Must(t, "clSetKernelExecInfo", kernel, cl.KernelExecInfoDispatchTypeINTEL, 4, &dispatch)
	commands := e.Own("clReleaseCommandBufferKHR", cltest.MustCreate(t, "clCreateCommandBufferKHR", 1, &e.Queue, nil))
	cltest.Must(t, "clCommandNDRangeKernelKHR", commands, nil, nil, kernel, 1, nil, []uint64{items}, []uint64{64}, 0, nil, nil, nil)
	cltest.Must(t, "clFinalizeCommandBufferKHR", commands)
	for run := 1; run < 5; run++ {
		cltest.Must(t, "clEnqueueCommandBufferKHR", 0, nil, commands, 0, nil, nil)
		same(t, "the values", cltest.Read[int32](e, values), sequence[int32](items, func(i int) int { return (i + 64*run) % items }))
	}
}
