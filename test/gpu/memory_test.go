package gpu

import (
	"fmt"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// changeByMapping maps a range, checks it against want, and changes a byte of both.
func changeByMapping(e *cltest.Env, buffer cltest.Handle, want []uint8, offset, size int) {
	address := cltest.MustCreate(e.T, "clEnqueueMapBuffer", e.Queue, buffer, true, cl.MapRead|cl.MapWrite, offset, size, 0, nil, nil)
	mapped := cltest.View[uint8](address, size)
	same(e.T, fmt.Sprint("the mapping at ", offset), mapped, want[offset:][:size])
	mapped[size-1]++
	want[offset+size-1]++
	cltest.Must(e.T, "clEnqueueUnmapMemObject", e.Queue, buffer, address, 0, nil, nil)
}

func TestMappingsOfGrowingSize(t *testing.T) {
	onEither(t, func(e *cltest.Env) {
		want := noise(8<<20 + 5)
		buffer := cltest.Buffer(e, want)
		for size := 1; size < len(want); size *= 8 {
			for _, offset := range []int{0, len(want) / 3, len(want) - size} {
				changeByMapping(e, buffer, want, offset, size)
			}
			same(e.T, "the buffer", cltest.Read[uint8](e, buffer), want)
		}
	})
}

func TestMappingPinsOnlyWhatIsMostlyUsed(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		const size, slabs = 32 << 20, 4 << 20
		want := noise(size)
		buffer := cltest.Buffer(e, want)
		awaitPinned := func(when string, least, most uintptr) {
			for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
				pinned := cltest.Raw("stand_in_pinned") // memory is unpinned in the background
				if least <= pinned && pinned <= most {
					return
				}
				if time.Now().After(deadline) {
					e.T.Fatalf("%s, %d bytes are pinned", when, pinned)
				}
			}
		}
		for offset := 0; offset < size; offset += 256 << 10 {
			changeByMapping(e, buffer, want, offset, 4096)
		}
		awaitPinned("after small mappings", 0, slabs)
		for offset := 0; offset < size; offset += 1 << 20 {
			changeByMapping(e, buffer, want, offset, 1<<20)
		}
		awaitPinned("after mapping every part", size, size+slabs)
		same(e.T, "the buffer", cltest.Read[uint8](e, buffer), want)
	}, "HEDDLE_GPU_PINNED_POOL=0")
}

func TestScarcePinnedMemory(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		cltest.Raw("stand_in_limit_pinned", 12<<20)
		want := noise(32 << 20)
		for _, flags := range []cl.MemBits{0, cl.MemAllocHostPtr} {
			buffer := e.Own("clReleaseMemObject", cltest.MustCreate(e.T, "clCreateBuffer", e.Context, flags|cl.MemCopyHostPtr, len(want), want))
			changeByMapping(e, buffer, want, 0, len(want))
			same(e.T, "the buffer", cltest.Read[uint8](e, buffer), want)
		}
	})
}

func TestDriverThatCannotPinInPlace(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		want := noise(3 << 20)
		buffer := cltest.Buffer(e, want)
		changeByMapping(e, buffer, want, 0, len(want))
		same(e.T, "the buffer", cltest.Read[uint8](e, buffer), want)
	}, "STAND_IN_NO_HOST_POINTERS=1")
}

func TestOnlyCoarseGrainedSVMIsOffered(t *testing.T) {
	onEither(t, func(e *cltest.Env) {
		if got := cltest.Info[uint64](e.T, "clGetDeviceInfo", e.Device, cl.DeviceSVMCapabilities); got != cl.DeviceSVMCoarseGrainBuffer {
			e.T.Errorf("the SVM capabilities are %#x", got)
		}
		if cltest.Raw("clSVMAlloc", e.Context, cl.MemSVMFineGrainBuffer, 4, 0) != 0 {
			e.T.Error("a fine-grained buffer was allocated")
		}
	})
}

// storeSource does what the stand-in's kernels do after stand_in_store.
const storeSource = `kernel void store(uint x, global uint *to) { *to = x; }`

func enqueueStore(e *cltest.Env, kernel cltest.Handle, x uint32, to cltest.Handle) cl.Code {
	cltest.Must(e.T, "clSetKernelArg", kernel, 0, 4, &x)
	cltest.Must(e.T, "clSetKernelArgSVMPointer", kernel, 1, to)
	return cltest.Call("clEnqueueNDRangeKernel", e.Queue, kernel, 1, nil, []uint64{1}, nil, 0, nil, nil)
}

// Each kind of memory is written by a kernel on one GPU, copied behind that kernel, and read on the other.
func TestSharedMemoryWithTwoGPUs(t *testing.T) {
	for _, setting := range []string{"STAND_IN_PEERS", "STAND_IN_PEERS=1"} {
		t.Run(setting, func(t *testing.T) {
			onStandIn(t, func(e *cltest.Env) { shareBetweenGPUs(e.T, setting == "STAND_IN_PEERS=1") }, setting)
		})
	}
}

func shareBetweenGPUs(t testing.TB, peers bool) {
	const size = 16 << 20
	cltest.Raw("stand_in_store")
	envs := together(t, devices(t, cl.DeviceTypeGPU)...)
	context, kernel := envs[0].Context, envs[0].Kernel(storeSource, "", "store")
	x := uint32(0)
	for _, kind := range []struct {
		name     string
		allocate func() cltest.Handle
		onGPU    bool
		reaches  [2]bool
	}{
		{"host USM", func() cltest.Handle { return cltest.MustCreate(t, "clHostMemAllocINTEL", context, nil, size, 0) }, false, [2]bool{true, true}},
		{"coarse SVM", func() cltest.Handle { return cltest.Handle(cltest.Raw("clSVMAlloc", context, 0, size, 0)) }, peers, [2]bool{true, true}},
		{"device USM", func() cltest.Handle {
			return cltest.MustCreate(t, "clDeviceMemAllocINTEL", context, envs[1].Device, nil, size, 0)
		}, true, [2]bool{peers, true}},
	} {
		pinned := cltest.Raw("stand_in_pinned")
		memory := kind.allocate()
		if onGPU := cltest.Raw("stand_in_pinned") < pinned+size; onGPU != kind.onGPU {
			t.Errorf("%s: on a GPU is %v", kind.name, onGPU)
		}
		for i, e := range envs {
			x++
			code := enqueueStore(e, kernel, x, memory)
			if !kind.reaches[i] {
				same(t, kind.name+" out of reach", []cl.Code{code}, []cl.Code{cl.InvalidOperation})
				cltest.Must(t, "clEnqueueMemFillINTEL", e.Queue, memory, &x, 4, 4, 0, nil, nil)
			}
			got, copied := make([]uint32, 2), cltest.MustCreate(t, "clDeviceMemAllocINTEL", context, e.Device, nil, 4, 0)
			cltest.Must(t, "clEnqueueMemcpyINTEL", e.Queue, false, copied, memory, 4, 0, nil, nil)
			cltest.Must(t, "clEnqueueMemcpyINTEL", e.Queue, true, &got[0], copied, 4, 0, nil, nil)
			cltest.Must(t, "clEnqueueMemcpyINTEL", envs[1-i].Queue, true, &got[1], memory, 4, 0, nil, nil)
			same(t, fmt.Sprint(kind.name, " written on GPU ", i), got, []uint32{x, x})
		}
	}
}

// A small write copies pageable memory as it is enqueued. Memory that another GPU has pinned is not that.
func TestSmallWriteWaitsForTheKernelThatMakesItsSource(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		cltest.Raw("stand_in_store")
		for _, e := range together(e.T, devices(e.T, cl.DeviceTypeGPU)...) {
			source, buffer := cltest.MustCreate(e.T, "clHostMemAllocINTEL", e.Context, nil, 4, 0), cltest.Zeros[uint32](e, 1)
			same(e.T, "the launch", []cl.Code{enqueueStore(e, e.Kernel(storeSource, "", "store"), 7, source)}, []cl.Code{cl.Success})
			cltest.Must(e.T, "clEnqueueWriteBuffer", e.Queue, buffer, false, 0, 4, source, 0, nil, nil)
			same(e.T, "the buffer", cltest.Read[uint32](e, buffer), []uint32{7})
		}
	})
}
