package gpu

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/device/gpu/cuda"
	"github.com/heddle-cl/heddle/test/cltest"
)

func TestFetchAssembles(t *testing.T) { assemble(t, "fetch", volta, []byte(cuda.FetchPTX)) }

// readRepeatedly has the runtime load its kernel for small reads behind other work, which it does in the background.
func readRepeatedly(e *cltest.Env, buffer cltest.Handle, enough func() bool) {
	spare := cltest.Zeros[uint32](e, 1)
	for !enough() {
		cltest.Must(e.T, "clEnqueueCopyBuffer", e.Queue, buffer, spare, 0, 0, 4, 0, nil, nil)
		cltest.Must(e.T, "clEnqueueReadBuffer", e.Queue, buffer, true, 0, 4, new(uint32), 0, nil, nil)
	}
}

func TestSmallReadsGetTheirBytesAndNoOthers(t *testing.T) {
	onEither(t, func(e *cltest.Env) {
		content := noise(1100)
		buffer, start := cltest.Buffer(e, content), time.Now()
		readRepeatedly(e, buffer, func() bool { return time.Since(start) > 300*time.Millisecond })
		for offset := range 9 {
			for _, size := range []int{1, 2, 3, 4, 5, 8, 64, 65, 1021, 1024, 1025, len(content) - offset} {
				content[offset]++ // A write that is still in the queue must come first.
				cltest.Must(e.T, "clEnqueueWriteBuffer", e.Queue, buffer, false, offset, 1, content[offset:], 0, nil, nil)
				for _, queue := range []string{"busy", "idle"} {
					got := make([]uint8, size+2)
					cltest.Must(e.T, "clEnqueueReadBuffer", e.Queue, buffer, true, offset, size, got[1:], 0, nil, nil)
					same(e.T, fmt.Sprint(size, " bytes at ", offset, ", queue ", queue), got, slices.Concat([]uint8{0}, content[offset:][:size], []uint8{0}))
				}
			}
		}
	})
}

// The host watches these arrive, and one of them is what it has put there itself.
func TestASmallReadMayBeOfAnyValue(t *testing.T) {
	onEither(t, func(e *cltest.Env) {
		buffer := cltest.Buffer(e, sequence[uint8](1024, func(i int) int { return i / 4 }))
		for value := range 256 {
			var got uint32
			cltest.Must(e.T, "clEnqueueReadBuffer", e.Queue, buffer, true, 4*value, 4, &got, 0, nil, nil)
			same(e.T, "the word", []uint32{got}, []uint32{uint32(value) * 0x01010101})
		}
	})
}

func TestSmallReadsComeFromAKernelAndReportItsFailure(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		buffer, start := cltest.Buffer(e, []uint32{7}), time.Now()
		readRepeatedly(e, buffer, func() bool { return cltest.Raw("stand_in_fetches") > 0 || time.Since(start) > time.Minute })
		if cltest.Raw("stand_in_fetches") == 0 {
			e.T.Fatal("no read used the kernel")
		}
		// The runtime asks at every 32nd command what has ended, so one of these reads meets that.
		for round := range uint32(32) {
			cltest.Raw("stand_in_stay_busy", 4)
			cltest.Must(e.T, "clEnqueueWriteBuffer", e.Queue, buffer, false, 0, 4, &round, 0, nil, nil)
			cltest.Raw("stand_in_fail_once", "cuLaunchKernelEx", 1)
			if code := cltest.Call("clEnqueueReadBuffer", e.Queue, buffer, true, 0, 4, new(uint32), 0, nil, nil); code != cl.OutOfResources {
				e.T.Errorf("a read whose kernel was refused gave %v", code)
			}
			cltest.Call("clFinish", e.Queue)
			same(e.T, "the next read", cltest.Read[uint32](e, buffer), []uint32{round})
		}
	})
}

// The read ends without an event, which must not be before a kernel's writes to the host have arrived.
func TestASmallReadFollowsTheKernelBeforeIt(t *testing.T) {
	e := onGPU(t)
	const items = 4096
	kernel := e.Kernel(`kernel void k(global uint *host, global uint *card, uint x) { host[get_global_id(0)] = *card = x; }`, "", "k")
	address := cltest.MustCreate(t, "clHostMemAllocINTEL", e.Context, nil, 4*items, 0)
	defer cltest.Must(t, "clMemBlockingFreeINTEL", e.Context, address)
	buffer, host := cltest.Zeros[uint32](e, 1), cltest.View[uint32](address, items)
	cltest.Must(t, "clSetKernelArgMemPointerINTEL", kernel, 0, address)
	cltest.Must(t, "clSetKernelArg", kernel, 1, 8, &buffer)
	for x := range uint32(20_000) {
		cltest.Must(t, "clSetKernelArg", kernel, 2, 4, &x)
		cltest.Must(t, "clEnqueueNDRangeKernel", e.Queue, kernel, 1, nil, []uint64{items}, nil, 0, nil, nil)
		var got uint32
		cltest.Must(t, "clEnqueueReadBuffer", e.Queue, buffer, true, 0, 4, &got, 0, nil, nil)
		if got != x || host[items-1] != x || host[0] != x {
			t.Fatalf("after launch %d the read gave %d, and the host has %d and %d", x, got, host[0], host[items-1])
		}
	}
}
