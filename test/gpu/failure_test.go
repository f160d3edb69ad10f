package gpu

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"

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

// A call that fails on a GPU that still works costs at most the command that made it.
func TestPassingErrorsDoNotStick(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		const invalidValue, unknown = 1, 999
		cltest.Raw("stand_in_store")
		buffer, kernel := cltest.Zeros[uint32](e, 1), e.Kernel(storeSource, "", "store")
		x := uint32(0)
		store := func() cl.Code {
			x++
			e.SetArgs(kernel, x, buffer)
			return e.Launch(kernel, nil, []uint64{1 << 16}, nil)
		}
		works := func(after string) {
			same(e.T, "a launch after "+after, []cl.Code{store()}, []cl.Code{cl.Success})
			same(e.T, "its result", cltest.Read[uint32](e, buffer), []uint32{x})
		}
		works("nothing")
		for _, code := range []int{invalidValue, unknown} {
			for _, function := range []string{"cuEventRecord", "cuEventQuery"} {
				cltest.Raw("stand_in_fail_once", function, code)
				works("an error in " + function)
			}
			cltest.Raw("stand_in_fail_once", "cuLaunchKernelEx", code)
			same(e.T, "a refused launch", []cl.Code{store()}, []cl.Code{cl.OutOfResources})
			works("a refused launch")
			cltest.Raw("stand_in_fail", code)
			same(e.T, "a launch while every call fails", []cl.Code{store()}, []cl.Code{cl.OutOfResources})
			cltest.Raw("stand_in_fail", 0)
			works("every call failed")
		}
	})
}

func TestBadHostPointers(t *testing.T) {
	onEither(t, func(e *cltest.Env) {
		const largest = 8 << 20
		hole, err := unix.Mmap(-1, 0, largest, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
		if err != nil {
			e.T.Fatal(err)
		}
		data := noise(largest)
		buffer, untouched, other := cltest.Buffer(e, data), cltest.Zeros[uint8](e, 8), e.NewQueue(0)
		for _, name := range []string{"clEnqueueWriteBuffer", "clEnqueueReadBuffer"} {
			for _, size := range []int{4, 100 << 10, largest} {
				// The gate has all three submitted before the first can be seen to fail.
				gate, bad := e.Own("clReleaseEvent", cltest.MustCreate(e.T, "clCreateUserEvent", e.Context)), cltest.Handle(0)
				cltest.Must(e.T, name, e.Queue, buffer, false, 0, size, hole, 1, &gate, &bad)
				e.Own("clReleaseEvent", bad)
				cltest.Must(e.T, "clEnqueueFillBuffer", e.Queue, untouched, []int32{1}, 4, 0, 4, 0, nil, nil)
				cltest.Must(e.T, "clEnqueueFillBuffer", other, untouched, []int32{1}, 4, 4, 4, 1, &bad, nil)
				cltest.Must(e.T, "clSetUserEventStatus", gate, 0)
				if code := cltest.Call("clFinish", e.Queue); code != cl.OutOfResources {
					e.T.Errorf("%s of %d bytes: %v", name, size, code)
				}
				cltest.Call("clFinish", other)
				same(e.T, "what waited for the transfer", cltest.Read[uint8](e, untouched), make([]uint8, 8))
			}
		}
		same(e.T, "the buffer", cltest.Read[uint8](e, buffer), data)
	})
}

// One size has helpers, and the other has none.
func TestTransfersWorkAgainAfterAFailedPiece(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		for _, size := range []int{1<<20 + 3, 9<<20 + 5} {
			content := noise(size)
			buffer := cltest.Buffer(e, content)
			for call, copier := range map[string]string{"clEnqueueReadBuffer": "cuMemcpyDtoHAsync_v2", "clEnqueueWriteBuffer": "cuMemcpyHtoDAsync_v2"} {
				for _, function := range []string{copier, "cuEventRecord", "cuEventQuery"} {
					cltest.Raw("stand_in_fail_once", function, 1)
					host := noise(size)
					if code := cltest.Call(call, e.Queue, buffer, true, 0, size, host, 0, nil, nil); code == cl.Success {
						same(e.T, call+" despite "+function, host, content)
					} else if code != cl.OutOfResources {
						e.T.Errorf("%s gave %v when %s failed", call, code, function)
					}
					cltest.Call("clFinish", e.Queue)
					same(e.T, "a read after "+function+" has failed", cltest.Read[uint8](e, buffer), content)
				}
			}
		}
	})
}
