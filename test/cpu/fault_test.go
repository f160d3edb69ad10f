package cpu_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// reporting returns an Env whose context sends its reports to a channel.
func reporting(t *testing.T) (*cltest.Env, <-chan string) {
	reports := make(chan string, 100)
	notify := cltest.Callback(t, func(args [4]uintptr) {
		reports <- unix.BytePtrToString(&cltest.View[byte](cltest.Handle(args[0]), 1)[0])
	})
	e := &cltest.Env{T: t, Device: cltest.New(t).Device}
	e.Context = e.Own("clReleaseContext", cltest.MustCreate(t, "clCreateContext", nil, 1, &e.Device, notify, nil))
	return on(e), reports
}

func wantWorking(t *testing.T, e *cltest.Env) {
	t.Helper()
	out := cltest.Zeros[uint32](e, 256)
	e.Run(e.Kernel(localSizeSource, "", "size"), sizes(256), sizes(16), out)
	wantEach(t, "after the failure", cltest.Read[uint32](e, out), func(int) uint32 { return 16 })
}

func TestFaultInAKernelFailsOnlyItsCommand(t *testing.T) {
	for name, test := range map[string]struct {
		statement string
		null      bool
		index     int64
		want      string
	}{
		"null":           {"base[index] = 1", true, 2, "invalid memory access at address 0x8 in work-group [5], among global ids [80] to [95]; that is a null pointer"},
		"just beyond":    {"base[index] = 1", false, 1<<20 + 24<<10, "past the end of the nearest buffer, argument 1 (4194304 bytes"},
		"just before":    {"sound[0] = base[index]", false, -20 << 10, "before the nearest buffer, argument 1"},
		"far":            {"base[index] = 1", false, 1<<58 | 1<<53, map[string]string{"amd64": "outside the address space"}[runtime.GOARCH] + " in work-group [5]"},
		"trap":           {"__builtin_trap()", false, 0, "trap or unreachable code in work-group [5]"},
		"constant store": {"*(global int *)(size_t)&table[index] = 1", false, 1, "invalid memory access"},
		"local overrun":  {"for (long i = 0; i < index; i++) shared[i] = 1", false, 1 << 30, "invalid memory access"},
		"stack overrun":  {"for (long i = 0; i < index; i++) own[-i] = 1", false, 1 << 30, "in work-group [5]"},
	} {
		t.Run(name, func(t *testing.T) {
			cltest.InProcess(t, nil, func(t *testing.T) {
				bystander := cltest.New(t)
				e, reports := reporting(t)
				var base any
				if !test.null {
					base = cltest.Zeros[int32](e, 1<<20)
				}
				k := e.Kernel(fmt.Sprintf(`constant int table[2] = {1, 2};
				kernel void stray(global int *sound, global int *base, long index) {
					volatile local int shared[4];
					volatile int own[4];
					sound[get_global_id(0)] = 1;
					if (get_group_id(0) == 5 && get_local_id(0) == 5) %s;
				}`, test.statement), "", "stray")
				e.SetArgs(k, cltest.Zeros[int32](e, 256), base, test.index)
				if code := e.Launch(k, nil, sizes(256), sizes(16)); code >= cl.Success {
					t.Fatalf("the event ended with %v", code)
				}
				if text := <-reports; !strings.Contains(text, "kernel stray: ") || !strings.Contains(text, test.want) {
					t.Errorf("the report is %q, want %q in it", text, test.want)
				}
				for _, e := range []*cltest.Env{e, bystander, cltest.New(t)} {
					wantWorking(t, e)
				}
			})
		})
	}
}

func TestFaultOnAThreadThatBlocksEverySignal(t *testing.T) {
	// With one thread, the waiting one runs the kernel.
	cltest.InProcess(t, []string{"HEDDLE_CPU_THREADS=1"}, func(t *testing.T) {
		runtime.LockOSThread()
		e := cltest.New(t)
		k := e.Kernel(localSizeSource, "", "size")
		e.SetArgs(k, nil)
		faults := unix.Sigset_t{Val: [16]uint64{1<<(unix.SIGSEGV-1) | 1<<(unix.SIGILL-1)}}
		var after unix.Sigset_t
		if err := unix.PthreadSigmask(unix.SIG_BLOCK, &faults, nil); err != nil {
			t.Fatal(err)
		}
		for range 20 {
			if code := e.Launch(k, nil, sizes(16), sizes(16)); code != cl.OutOfResources {
				t.Fatalf("the event ended with %v", code)
			}
		}
		if err := unix.PthreadSigmask(unix.SIG_UNBLOCK, &faults, &after); err != nil || after.Val[0]&faults.Val[0] != faults.Val[0] {
			t.Errorf("the thread's mask has become %#x (%v)", after.Val[0], err)
		}
	})
}

func TestDependantsOfAFaultFailWithoutRunning(t *testing.T) {
	e, reports := reporting(t)
	other, k := on(e), e.Kernel(localSizeSource, "", "size")
	gate := e.Own("clReleaseEvent", cltest.MustCreate(t, "clCreateUserEvent", e.Context))
	cltest.Must(t, "clEnqueueBarrierWithWaitList", e.Queue, 1, &gate, nil)
	out := cltest.Zeros[uint32](e, 16)
	faulty := start(e, k, 1, 16, nil)
	behind := start(e, k, 1, 16, out)
	var elsewhere cltest.Handle
	cltest.Must(t, "clEnqueueNDRangeKernel", other.Queue, k, 1, nil, sizes(16), nil, 1, &faulty, &elsewhere)
	e.Own("clReleaseEvent", elsewhere)
	cltest.Must(t, "clSetUserEventStatus", gate, cl.Complete)
	for _, event := range []cltest.Handle{elsewhere, behind} {
		if code := cltest.Call("clWaitForEvents", 1, &event); code != cl.ExecStatusErrorForEventsInWaitList || status(t, event) != code {
			t.Errorf("a dependant's wait gave %v, and its status is %v", code, status(t, event))
		}
	}
	if code := status(t, faulty); code != cl.OutOfResources || !strings.Contains(<-reports, "null pointer") || len(reports) > 0 {
		t.Errorf("the fault's status is %v, with %d more reports", code, len(reports))
	}
	wantEach(t, "what the dependants would write", cltest.Read[uint32](e, out), func(int) uint32 { return 0 })
}

func TestTransferToUnmappedMemoryIsAnError(t *testing.T) {
	cltest.InProcess(t, nil, func(t *testing.T) {
		const size = 4 << 20
		closed, err := unix.MmapPtr(-1, 0, nil, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
		if err != nil {
			t.Fatal(err)
		}
		e := cltest.New(t)
		buffer := cltest.Zeros[byte](e, size)
		for _, bytes := range []int{16, size} { // on the calling thread, and on all
			for _, call := range []string{"clEnqueueReadBuffer", "clEnqueueWriteBuffer"} {
				if code := cltest.Call(call, e.Queue, buffer, true, 0, bytes, uintptr(closed), 0, nil, nil); code == cl.Success {
					t.Errorf("%s of %d bytes succeeded", call, bytes)
				}
			}
			if _, code := cltest.Create("clCreateBuffer", e.Context, cl.MemCopyHostPtr, bytes, uintptr(closed)); code == cl.Success {
				t.Errorf("a buffer of %d bytes was copied from nowhere", bytes)
			}
		}
		over := e.Own("clReleaseMemObject", cltest.MustCreate(t, "clCreateBuffer", e.Context, cl.MemUseHostPtr, size, uintptr(closed)))
		var event cltest.Handle
		cltest.Must(t, "clEnqueueWriteSignalHEDDLE", e.Queue, over, 0, 1, 0, nil, &event)
		if code := cltest.Call("clWaitForEvents", 1, &event); code == cl.Success {
			t.Error("a signal was written to nowhere")
		}
		e.Own("clReleaseEvent", event)
		wantWorking(t, e)
	})
}

// fewThreads keeps the threads that start late from taking much address space: 72 MiB each, with an arena.
var fewThreads = []string{"HEDDLE_CPU_THREADS=2", "GOMAXPROCS=2", "MALLOC_ARENA_MAX=1"}

func TestExhaustedAddressSpaceGivesErrorCodes(t *testing.T) {
	cltest.InProcess(t, fewThreads, func(t *testing.T) {
		e := cltest.New(t)
		wantWorking(t, e)
		hungry := e.Kernel(`kernel void hungry(global uint *out, uint step) {
			uint own[64 << 20];
			for (uint i = 0; i < 64 << 20; i += step) own[i] = i;
			*out = own[*out];
		}`, "", "hungry")
		e.SetArgs(hungry, cltest.Zeros[uint32](e, 1), uint32(1<<20))
		before := processStatus("VmSize")
		e.Launch(hungry, nil, sizes(1), nil) // the compiler must not inherit the limit
		eventually(t, "the thread that ran it has freed its 256 MiB", func() bool { return processStatus("VmSize") < before+256<<10 })

		const roomBytes = 200 << 20
		limit := uint64(processStatus("VmSize"))<<10 + roomBytes
		if err := unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: limit, Max: limit}); err != nil {
			t.Fatal(err)
		}
		if _, code := cltest.Create("clCreateBuffer", e.Context, 0, 2*roomBytes, nil); code != cl.MemObjectAllocationFailure {
			t.Errorf("a buffer gave %v", code)
		}
		if pointer := cltest.Raw("clSVMAlloc", e.Context, cl.MemReadWrite, 2*roomBytes, 0); pointer != 0 {
			t.Errorf("shared memory is at %#x", pointer)
		}
		if code := e.Launch(hungry, nil, sizes(1), nil); code != cl.OutOfResources {
			t.Errorf("a kernel's private memory gave %v", code)
		}
		wantWorking(t, e)
	})
}

func TestFaultReportNamesTheLine(t *testing.T) {
	const source = `kernel void stray(global int *sound, global int *absent) {
		int i = get_global_id(0);
		sound[i] = i;
		BARRIER;
		absent[i] = sound[i ^ 1];
		sound[i] += 1;
	}`
	for _, width := range []string{"auto", "scalar"} {
		t.Run(width, func(t *testing.T) {
			cltest.InProcess(t, []string{"HEDDLE_CPU_WIDTH=" + width}, func(t *testing.T) {
				e, reports := reporting(t)
				for _, options := range []string{"-DBARRIER", "-DBARRIER=barrier(2)"} {
					k := e.Kernel(source, options+" -w -gline-tables-only", "stray")
					e.SetArgs(k, cltest.Zeros[int32](e, 64), nil)
					if code := e.Launch(k, nil, sizes(64), sizes(64)); code >= cl.Success {
						t.Fatalf("the event ended with %v", code)
					}
					if text := <-reports; !strings.Contains(text, " at program.cl:5 ") {
						t.Errorf("%s: the report is %q", options, text)
					}
				}
			})
		})
	}
}
