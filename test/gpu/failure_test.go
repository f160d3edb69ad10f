package gpu

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func TestOutOfMemory(t *testing.T) {
	onEither(t, func(e *cltest.Env) {
		size := cltest.Info[uint64](e.T, "clGetDeviceInfo", e.Device, cl.DeviceMaxMemAllocSize)
		// The second round needs the memory that the first gave back.
		for range 2 {
			held := cltest.MustCreate(e.T, "clCreateBuffer", e.Context, 0, size, nil)
			if _, code := cltest.Create("clCreateBuffer", e.Context, 0, size, nil); code != cl.MemObjectAllocationFailure {
				e.T.Fatal("a second half of the GPU's memory:", code)
			}
			cltest.Must(e.T, "clReleaseMemObject", held)
		}
		same(e.T, "a buffer made afterwards", cltest.Read[uint8](e, cltest.Buffer(e, noise(99))), noise(99))
	})
}

// checkLost checks that a GPU answers with errors, and that the CPU works on.
func checkLost(e *cltest.Env, buffer cltest.Handle) {
	if code := cltest.Call("clEnqueueReadBuffer", e.Queue, buffer, true, 0, 4, new(int32), 0, nil, nil); code == cl.Success {
		e.T.Error("a read from the lost GPU succeeded")
	}
	if _, code := cltest.Create("clCreateCommandQueue", e.Context, e.Device, 0); code != cl.OutOfResources {
		e.T.Error("a new queue on the lost GPU:", code)
	}
	cpu := cltest.NewOn(e.T, cl.DeviceTypeCPU)
	out := cltest.Zeros[int32](cpu, 1)
	cpu.Run(cpu.Kernel(`kernel void k(global int *a) { *a = 7; }`, "", "k"), []uint64{1}, nil, out)
	same(e.T, "on the CPU", cltest.Read[int32](cpu, out), []int32{7})
}

func TestKernelFault(t *testing.T) {
	onGPU(t)
	output := cltest.InProcess(t, []string{"HEDDLE_LOG=1"}, func(t *testing.T) {
		e := onGPU(t)
		buffer, kernel := cltest.Zeros[int32](e, 1), e.Kernel(`kernel void wild(global int *a) { *a = 1; }`, "", "wild")
		e.SetArgs(kernel, nil)
		if code := e.Launch(kernel, nil, []uint64{1}, nil); code >= 0 {
			t.Fatal("a store through a null pointer ended with", code)
		}
		checkLost(e, buffer)
	})
	if !strings.Contains(output, "illegal memory access") {
		t.Errorf("the log does not name the cause:\n%s", output)
	}
}

func TestLostDevice(t *testing.T) {
	output := onStandIn(t, func(e *cltest.Env) {
		const uncorrectableECC = 214
		buffer, kernel := cltest.Zeros[int32](e, 1), e.Kernel(`kernel void k() {}`, "", "k")
		e.Run(kernel, []uint64{1}, nil)
		cltest.Raw("stand_in_fail", uncorrectableECC)
		if code := e.Launch(kernel, nil, []uint64{1}, nil); code >= 0 {
			e.T.Fatal("a launch on a lost GPU ended with", code)
		}
		checkLost(e, buffer)
	}, "HEDDLE_LOG=1")
	if !strings.Contains(output, "the GPU is lost to this process after CUDA error 214") {
		t.Errorf("the log does not name the cause:\n%s", output)
	}
}
