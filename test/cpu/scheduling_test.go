package cpu_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// on returns a copy of the Env with a new queue that has the given properties.
func on(e *cltest.Env, properties ...uint64) *cltest.Env {
	e.T.Helper()
	other := *e
	queue := cltest.MustCreate(e.T, "clCreateCommandQueueWithProperties", e.Context, e.Device, append(properties, 0))
	other.Queue = e.Own("clReleaseCommandQueue", queue)
	return &other
}

// start enqueues a launch of one dimension, and returns its event.
func start(e *cltest.Env, k cltest.Handle, groups, size uint64, args ...any) (event cltest.Handle) {
	e.T.Helper()
	e.SetArgs(k, args...)
	cltest.Must(e.T, "clEnqueueNDRangeKernel", e.Queue, k, 1, nil, sizes(groups*size), sizes(size), 0, nil, &event)
	return e.Own("clReleaseEvent", event)
}

func computeUnits(e *cltest.Env) uint64 {
	return uint64(cltest.Info[uint32](e.T, "clGetDeviceInfo", e.Device, cl.DeviceMaxComputeUnits))
}

// liveWords returns a buffer over a page that the test can read and write while kernels run.
// The page is that of a file, if fd is not -1.
func liveWords(e *cltest.Env, fd int) (cltest.Handle, []atomic.Uint32) {
	e.T.Helper()
	const size = 4096
	flags := unix.MAP_SHARED
	if fd < 0 {
		flags |= unix.MAP_ANONYMOUS
	}
	page, err := unix.MmapPtr(fd, 0, nil, size, unix.PROT_READ|unix.PROT_WRITE, flags)
	if err != nil {
		e.T.Fatal(err)
	}
	buffer := cltest.MustCreate(e.T, "clCreateBuffer", e.Context, cl.MemUseHostPtr, size, uintptr(page))
	return e.Own("clReleaseMemObject", buffer), cltest.View[atomic.Uint32](cltest.Handle(page), size/4)
}

func eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(200 * time.Microsecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

// Each group of busy counts itself in words[0], and takes some microseconds until words[1] is set.
const busySource = `
kernel void busy(volatile global uint *words) {
	if (get_local_id(0) != 0) return;
	atomic_inc(&words[0]);
	for (int i = 0; i < 20000 && !words[1]; i++) {}
}
kernel void look(volatile global uint *words) { words[2] = words[0]; }`

func TestPrioritiesDecideWhoHasTheProcessor(t *testing.T) {
	for _, threads := range []int{1, 3} {
		t.Run(fmt.Sprint(threads, " threads"), func(t *testing.T) {
			cltest.InProcess(t, []string{fmt.Sprint("HEDDLE_CPU_THREADS=", threads)}, func(t *testing.T) {
				e := cltest.New(t)
				high, low := on(e, uint64(cl.QueuePriorityKHR), cl.HintHigh), on(e, uint64(cl.QueuePriorityKHR), cl.HintLow)
				program := e.Build(busySource, "")
				busy, look := e.KernelOf(program, "busy"), e.KernelOf(program, "look")
				buffer, words := liveWords(e, -1)
				e.Run(look, sizes(1), sizes(1), buffer)

				const some = 4000
				start(high, busy, some, 1, buffer)
				// Until its first thread has opened the launch, the others are free for other work.
				eventually(t, "the urgent kernel runs", func() bool { return words[0].Load() > 0 })
				last := start(low, look, 1, 1, buffer)
				eventually(t, "both end", func() bool { return status(t, last) == cl.Complete })
				cltest.Must(t, "clFinish", high.Queue)
				// Threads that find every urgent group claimed move on, and a claim covers several.
				if seen := words[2].Load(); seen < some*9/10 {
					t.Errorf("a low-priority kernel ran after %d of %d urgent groups", seen, some)
				}

				// The thread that waits for the background kernel runs it, and must give way too.
				const many = 1 << 23
				words[0].Store(0)
				background := start(low, busy, many, 1, buffer)
				waited := make(chan cl.Code)
				go func() { waited <- cltest.Call("clFinish", low.Queue) }()
				eventually(t, "the background kernel runs", func() bool { return words[0].Load() > 1000 })
				urgent := start(high, look, 1, 1, buffer)
				eventually(t, "the urgent kernel ends", func() bool { return status(t, urgent) == cl.Complete })
				if status(t, background) == cl.Complete {
					t.Error("the urgent kernel waited for the background one")
				}
				words[1].Store(1)
				if code := <-waited; code != cl.Success || words[0].Load() != many {
					t.Errorf("the background kernel ended with %v after %d groups", code, words[0].Load())
				}
			})
		})
	}
}

func status(t testing.TB, event cltest.Handle) cl.Code {
	return cltest.Info[cl.Code](t, "clGetEventInfo", event, cl.EventCommandExecutionStatus)
}

// BenchmarkUrgentLatency times a high-priority kernel from its enqueue to its end, beside a
// background kernel that keeps every core busy.
func BenchmarkUrgentLatency(b *testing.B) {
	e := cltest.New(b)
	high := on(e, uint64(cl.QueuePriorityKHR), cl.HintHigh, uint64(cl.QueueProperties), uint64(cl.QueueProfilingEnable))
	program := e.Build(busySource, "")
	busy, look := e.KernelOf(program, "busy"), e.KernelOf(program, "look")
	buffer, words := liveWords(e, -1)
	e.Run(look, sizes(1), sizes(1), buffer)
	start(e, busy, 1<<26, 1, buffer)
	var latencies []uint64
	for b.Loop() {
		time.Sleep(time.Millisecond)
		event := start(high, look, 1, 1, buffer)
		time.Sleep(time.Millisecond) // so that a worker runs it, and not this thread
		cltest.Must(b, "clWaitForEvents", 1, &event)
		at := func(moment cl.Enum) uint64 { return cltest.Info[uint64](b, "clGetEventProfilingInfo", event, moment) }
		latencies = append(latencies, at(cl.ProfilingCommandEnd)-at(cl.ProfilingCommandQueued))
	}
	words[1].Store(1)
	cltest.Must(b, "clFinish", e.Queue)
	slices.Sort(latencies)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(latencies[len(latencies)/2])/1000, "median-µs")
	b.ReportMetric(float64(latencies[len(latencies)*99/100])/1000, "p99-µs")
}

// workers returns the status of each of the device's threads.
func workers() (found []map[string]string) {
	files, _ := filepath.Glob("/proc/self/task/*/status")
	for _, file := range files {
		if fields := statusFields(file); fields["Name"] == "heddle-worker" {
			found = append(found, fields)
		}
	}
	return found
}

// runningWorkers lists, for each worker that is not asleep, the processors that it may use.
func runningWorkers() (allowed []string) {
	for _, fields := range workers() {
		if fields["State"] == "R" {
			allowed = append(allowed, fields["Cpus_allowed_list"])
		}
	}
	return allowed
}

// statusFields returns the first word of each line of a status file in /proc.
func statusFields(file string) map[string]string {
	text, _ := os.ReadFile(file) // the thread may have ended
	fields := map[string]string{}
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 1 {
			fields[strings.TrimSuffix(words[0], ":")] = words[1]
		}
	}
	return fields
}

// occupy keeps all of a queue's threads busy until the test ends, and returns the
// processors that each may use.
func occupy(e *cltest.Env, threads uint64, besides []string) (allowed []string) {
	buffer, words := liveWords(e, -1)
	k := e.Kernel(`kernel void hold(volatile global uint *words) {
		if (get_local_id(0) == 0) atomic_inc(&words[0]);
		while (!words[1]) {}
	}`, "", "hold")
	start(e, k, computeUnits(e), 1, buffer)
	e.T.Cleanup(func() { words[1].Store(1) })
	eventually(e.T, "the queue's threads, and no others, run", func() bool {
		allowed = runningWorkers()
		return uint64(words[0].Load()) == threads && len(allowed) == len(besides)+int(threads)
	})
	return slices.DeleteFunc(allowed, func(list string) bool { return slices.Contains(besides, list) })
}

func needTwoUnits(t *testing.T, e *cltest.Env) uint64 {
	units := computeUnits(e)
	if units < 2 {
		t.Skip("the machine has one core")
	}
	return units
}

func TestRealTimeQueueHasACoreToItself(t *testing.T) {
	cltest.InProcess(t, nil, func(t *testing.T) {
		e := cltest.New(t)
		units := needTwoUnits(t, e)
		realTime := on(e, uint64(cl.QueueRealTimeComputeUnitsAMD), 1)
		tooMany := []uint64{uint64(cl.QueueRealTimeComputeUnitsAMD), units - 1, 0}
		if _, code := cltest.Create("clCreateCommandQueueWithProperties", e.Context, e.Device, tooMany); code != cl.OutOfResources {
			t.Errorf("reserving the last core gave %v", code)
		}
		others := occupy(e, units-1, nil)
		own := occupy(realTime, 1, others)
		if len(own) != 1 || strings.ContainsAny(own[0], ",-") {
			t.Fatalf("the real-time thread may use %v, and the others %v", own, others)
		}
		for _, list := range others {
			if last := list[strings.LastIndexAny(list, ",-")+1:]; last == own[0] {
				t.Errorf("another thread may use %s, which includes the reserved %s", list, own[0])
			}
		}
	})
}

// partsOf returns an Env for each compute unit, all in one context.
func partsOf(e *cltest.Env) (parts []*cltest.Env) {
	devices := make([]cltest.Handle, computeUnits(e))
	cltest.Must(e.T, "clCreateSubDevices", e.Device, []uint64{uint64(cl.DevicePartitionEqually), 1, 0}, len(devices), devices, nil)
	context := e.Own("clReleaseContext", cltest.MustCreate(e.T, "clCreateContext", nil, len(devices), devices, nil, nil))
	for _, d := range devices {
		parts = append(parts, on(&cltest.Env{T: e.T, Device: e.Own("clReleaseDevice", d), Context: context}))
	}
	return parts
}

func TestSubDevicesOwnTheirCores(t *testing.T) {
	cltest.InProcess(t, nil, func(t *testing.T) {
		e := cltest.New(t)
		needTwoUnits(t, e)
		var taken []string
		for _, part := range partsOf(e)[:2] {
			own := occupy(part, 1, taken)
			if len(own) != 1 || strings.ContainsAny(own[0], ",-") {
				t.Fatalf("a sub-device of one unit may use %v, and the others %v", own, taken)
			}
			taken = append(taken, own...)
		}
	})
}

func TestSubDeviceFollowsItsParentsBuildUntilItHasItsOwn(t *testing.T) {
	root := cltest.New(t)
	needTwoUnits(t, root)
	devices := []cltest.Handle{root.Device, partsOf(root)[0].Device}
	context := root.Own("clReleaseContext", cltest.MustCreate(t, "clCreateContext", nil, 2, devices, nil, nil))
	part := on(&cltest.Env{T: t, Device: devices[1], Context: context})
	program, out := part.Source(`kernel void tell(global int *out) { *out = N; }`), cltest.Zeros[int32](part, 1)
	for n, step := range []struct{ device, want int32 }{{0, 0}, {0, 1}, {1, 2}, {0, 2}} {
		cltest.Must(t, "clBuildProgram", program, 1, &devices[step.device], fmt.Sprint("-DN=", n), nil, nil)
		if status := cltest.Info[int32](t, "clGetProgramBuildInfo", program, part.Device, cl.ProgramBuildStatus); status != 0 {
			t.Fatalf("after build %d the sub-device's status is %d", n, status)
		}
		k := cltest.MustCreate(t, "clCreateKernel", program, "tell")
		part.Run(k, sizes(1), nil, out)
		cltest.Must(t, "clReleaseKernel", k)
		wantEach(t, fmt.Sprint("build ", n), cltest.Read[int32](part, out), func(int) int32 { return step.want })
	}
}

func TestConcurrentDispatch(t *testing.T) {
	cltest.InProcess(t, []string{"HEDDLE_CPU_THREADS=3"}, func(t *testing.T) {
		e := cltest.New(t)
		t.Run("whole device", func(t *testing.T) { rotateAcrossGroups(t, e, 3) })
		t.Run("sub-device", func(t *testing.T) { rotateAcrossGroups(t, partsOf(e)[1], 1) })
		t.Run("real-time queue", func(t *testing.T) { rotateAcrossGroups(t, on(e, uint64(cl.QueueRealTimeComputeUnitsAMD), 2), 2) })
		t.Run("beside a real-time queue", func(t *testing.T) { rotateAcrossGroups(t, e, 3) })
	})
}

func rotateAcrossGroups(t *testing.T, e *cltest.Env, wantGroups uint64) {
	const size, rounds = 40, 4
	k := e.Kernel(`#pragma OPENCL EXTENSION cl_intel_concurrent_dispatch : enable
	kernel void turn(global uint *values, int rounds) {
		uint me = get_global_id(0);
		values[me] = me;
		for (int i = 0; i < rounds && intel_is_device_barrier_valid(); i++) {
			intel_device_barrier(CLK_GLOBAL_MEM_FENCE);
			uint next = values[(me + 41) % get_global_size(0)];
			intel_device_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
			values[me] = next;
		}
	}`, "-Werror -cl-std=CL3.0", "turn")
	var groups uint64
	cltest.Must(t, "clGetKernelMaxConcurrentWorkGroupCountINTEL", e.Queue, k, 1, nil, sizes(size), &groups)
	if groups != wantGroups {
		t.Fatalf("%d groups can run at once, want %d", groups, wantGroups)
	}
	values := cltest.Zeros[uint32](e, int(groups*size))
	for _, dispatch := range []uint32{cl.DispatchTypeDefault, cl.DispatchTypeConcurrent} {
		cltest.Must(t, "clSetKernelExecInfo", k, cl.KernelExecInfoDispatchTypeINTEL, 4, &dispatch)
		e.Run(k, sizes(groups*size), sizes(size), values, int32(rounds))
		wantEach(t, fmt.Sprint("dispatch type ", dispatch), cltest.Read[uint32](e, values), func(i int) uint32 {
			return (uint32(i) + dispatch*41*rounds) % uint32(groups*size)
		})
	}
	if code := e.Launch(k, nil, sizes((groups+1)*size), sizes(size)); code != cl.InvalidGlobalWorkSize {
		t.Errorf("one group too many gave %v", code)
	}
}

func TestWorkersSleepWhenThereIsNoWork(t *testing.T) {
	for _, wait := range []string{"auto", "spin", "sleep"} {
		t.Run(wait, func(t *testing.T) {
			cltest.InProcess(t, []string{"HEDDLE_CPU_WAIT=" + wait, "HEDDLE_CPU_THREADS=4"}, func(t *testing.T) {
				e := cltest.New(t)
				buffer, words := liveWords(e, -1)
				e.Run(e.Kernel(busySource, "", "busy"), sizes(500), sizes(1), buffer)
				if words[0].Load() != 500 {
					t.Errorf("%d groups ran", words[0].Load())
				}
				eventually(t, "no worker wakes for 20 ms", func() bool {
					before := workerSwitches()
					time.Sleep(20 * time.Millisecond)
					return workerSwitches() == before && len(runningWorkers()) == 0
				})
			})
		})
	}
}

func workerSwitches() (counts string) {
	for _, fields := range workers() {
		counts += " " + fields["voluntary_ctxt_switches"]
	}
	return counts
}
