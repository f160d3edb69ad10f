package enqueue_test

import (
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

const (
	onDevice = cl.QueueOnDevice | cl.QueueOutOfOrderExecModeEnable
	preamble = `
#define Q get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL
#define ONE ndrange_1D(1)
#define KERNEL kernel void parent(global int *a)
`
)

func deviceQueue(e *cltest.Env, bits cl.QueueBits) cltest.Handle {
	properties := []uint64{uint64(cl.QueueProperties), uint64(bits), 0}
	return cltest.MustCreate(e.T, "clCreateCommandQueueWithProperties", e.Context, e.Device, properties)
}

func withDefaultQueue(t *testing.T) *cltest.Env {
	e := cltest.New(t)
	e.Own("clReleaseCommandQueue", deviceQueue(e, onDevice|cl.QueueOnDeviceDefault))
	return e
}

// launch runs the kernel on one work-item, with a buffer of n zeros.
func launch(e *cltest.Env, program cltest.Handle, n int, args ...any) (cl.Code, []int32) {
	k, a := e.KernelOf(program, "parent"), cltest.Zeros[int32](e, n)
	e.SetArgs(k, append([]any{a}, args...)...)
	status := e.Launch(k, nil, []uint64{1}, nil)
	return status, cltest.Read[int32](e, a)
}

var programs = []struct {
	name, source string
	want         []int32
}{
	{"blocks called directly", `
		int (^const twice)(int) = ^(int x) { return 2 * x; };
		KERNEL { int base = a[0] + 5; int (^add)(int) = ^(int x) { return x + base; }; a[0] = twice(add(1)); }`,
		[]int32{12}},
	{"captures are copied", `KERNEL {
		for (int i = 0; i < 3; i++) {
			long16 wide = i + 1;
			struct { char c; short s[3]; } odd = {1, {2, 3, i}};
			enqueue_kernel(Q, ONE, ^{ a[i] = 10 * wide.sf + odd.s[2]; });
		}}`,
		[]int32{10, 21, 32}},
	{"ranges", `KERNEL {
		size_t offset[] = {5, 7}, size[] = {5, 4}, group[] = {3, 2};
		enqueue_kernel(Q, ndrange_2D(offset, size, group), ^{
			atomic_add(a, get_global_id(0) * get_global_id(1));
			atomic_add(a + 1, get_local_size(0));
		});
		enqueue_kernel(Q, ndrange_1D(100000), ^{ atomic_inc(a + 2); });
		enqueue_kernel(Q, ndrange_1D(0), ^{ a[3] = 1; }); }`,
		[]int32{35 * 34, 4 * (9 + 4), 100000, 0}},
	{"local memory", `KERNEL {
		enqueue_kernel(Q, ndrange_1D(4, 4), ^(local void *p, local void *q) {
			local int *x = p, *y = q;
			int i = get_local_id(0);
			x[i] = i, y[i] = 10 * i;
			barrier(CLK_LOCAL_MEM_FENCE);
			a[i] = x[3 - i] + y[(i + 1) % 4];
		}, 16u, 16u); }`,
		[]int32{13, 22, 31, 0}},
	{"recursion", `
		void split(global int *a, int depth) {
			atomic_inc(a);
			for (int i = 0; i < 2 && depth > 0; i++) enqueue_kernel(Q, ONE, ^{ split(a, depth - 1); });
		}
		KERNEL { split(a, 10); }`,
		[]int32{2047}},
	{"an event waits for descendants", `KERNEL {
		clk_event_t first, marker;
		enqueue_kernel(Q, ONE, 0, 0, &first, ^{ enqueue_kernel(Q, ONE, ^{ enqueue_kernel(Q, ONE, ^{ a[0] = 7; }); }); });
		enqueue_marker(get_default_queue(), 1, &first, &marker);
		enqueue_kernel(Q, ONE, 1, &marker, 0, ^{ a[1] = a[0]; });
		release_event(first), release_event(marker); }`,
		[]int32{7, 7}},
	{"user events", `KERNEL {
		clk_event_t gate = create_user_event();
		enqueue_kernel(Q, ONE, 1, &gate, 0, ^{ a[1] = a[0]; });
		enqueue_kernel(Q, ONE, ^{ a[0] = 3; set_user_event_status(gate, CL_COMPLETE); release_event(gate); }); }`,
		[]int32{3, 3}},
	{"released events are used again", `KERNEL {
		for (int i = 0; i < 200000; i++) { clk_event_t e = create_user_event(); a[0] += is_valid_event(e); release_event(e); }
		while (is_valid_event(create_user_event())) a[1]++; }`,
		[]int32{200000, 65536}},
	{"profiling", `global ulong times[2];
		KERNEL {
			clk_event_t e;
			enqueue_kernel(Q, ndrange_1D(50000), 0, 0, &e, ^{ atomic_inc(a); });
			capture_event_profiling_info(e, CLK_PROFILING_COMMAND_EXEC_TIME, times);
			enqueue_kernel(Q, ONE, 1, &e, 0, ^{ a[1] = times[0] > 0 && times[1] >= times[0]; });
			release_event(e);
		}`,
		[]int32{50000, 1}},
	{"null handles", `KERNEL {
		clk_event_t none = CLK_NULL_EVENT, some = create_user_event();
		a[0] = get_default_queue() != CLK_NULL_QUEUE;
		a[1] = is_valid_event(none);
		a[2] = none == CLK_NULL_EVENT;
		a[3] = some == none; }`,
		[]int32{1, 0, 1, 0}},
	{"bad commands", `KERNEL {
		void (^block)(void) = ^{ a[5] = 1; };
		clk_event_t none = CLK_NULL_EVENT;
		uint most = get_kernel_work_group_size(block);
		a[0] = enqueue_kernel(CLK_NULL_QUEUE, CLK_ENQUEUE_FLAGS_NO_WAIT, ONE, block);
		a[1] = enqueue_kernel(Q, ndrange_1D(most + 1, most + 1), block);
		a[2] = enqueue_kernel(Q, ONE, 1, &none, 0, block);
		a[3] = enqueue_kernel(Q, ONE, ^(local void *p) { a[5] = 2; }, 0u);
		a[4] = enqueue_kernel(Q, ONE, ^(local void *p) { a[5] = 3; }, 1u << 31); }`,
		[]int32{-101, -101, -101, -101, -101, 0}},
	{"a full queue refuses and loses nothing", `KERNEL {
		struct { int v[4000]; } large = {{1}};
		while (enqueue_kernel(Q, ONE, ^{ a[1] += large.v[a[2]]; }) == CLK_SUCCESS) a[1]--, a[0] = 1; }`,
		[]int32{1, 0, 0}},
}

func TestPrograms(t *testing.T) {
	for _, p := range programs {
		t.Run(p.name, func(t *testing.T) {
			e := withDefaultQueue(t)
			status, got := launch(e, e.Build(preamble+p.source, "-cl-std=CL3.0"), len(p.want))
			if status != cl.Success || !slices.Equal(got, p.want) {
				t.Errorf("ended with %v and %v, want %v", status, got, p.want)
			}
		})
	}
}

func TestFailuresReachTheHost(t *testing.T) {
	for name, body := range map[string]string{
		"fault":        `enqueue_kernel(Q, ONE, ^{ a[1L << 42] = 1; });`,
		"failed event": `clk_event_t e = create_user_event(); enqueue_kernel(Q, ONE, 1, &e, 0, ^{ a[0] = 1; }); set_user_event_status(e, -3);`,
		"unset event":  `clk_event_t e = create_user_event(); enqueue_kernel(Q, ONE, 1, &e, 0, ^{ a[0] = 1; });`,
	} {
		t.Run(name, func(t *testing.T) {
			e := withDefaultQueue(t)
			if status, got := launch(e, e.Build(preamble+"KERNEL {"+body+"}", "-cl-std=CL2.0"), 1); status >= 0 || got[0] != 0 {
				t.Errorf("ended with %v and %v", status, got)
			}
		})
	}
}

func TestBlocksAreNotKernelsOfTheProgram(t *testing.T) {
	e := withDefaultQueue(t)
	program := e.Build(preamble+`KERNEL { enqueue_kernel(Q, ONE, ^{ a[0] = 9; }); }`, "-cl-std=CL2.0")
	if names := cltest.InfoString(t, "clGetProgramInfo", program, cl.ProgramKernelNames); names != "parent" {
		t.Errorf("the kernels are %q", names)
	}
	if _, code := cltest.Create("clCreateKernel", program, "__heddle_block_1"); code != cl.InvalidKernelName {
		t.Errorf("clCreateKernel of a block: %v", code)
	}
}

func TestBlocksOfOneNameInTwoModules(t *testing.T) {
	e := withDefaultQueue(t)
	var objects []cltest.Handle
	for _, source := range []string{
		`static void f(global int *a) { enqueue_kernel(Q, ONE, ^{ a[0] = 1; }); } void other(global int *a) { f(a); }`,
		`static void f(global int *a) { enqueue_kernel(Q, ONE, ^{ a[1] = 2; }); } void other(global int *); KERNEL { f(a), other(a); }`,
	} {
		object := e.Source(preamble + source)
		cltest.Must(t, "clCompileProgram", object, 0, nil, "-cl-std=CL2.0", 0, nil, nil, nil, nil)
		objects = append(objects, object)
	}
	linked := e.Own("clReleaseProgram", cltest.MustCreate(t, "clLinkProgram", e.Context, 0, nil, nil, 2, objects, nil, nil))
	if status, got := launch(e, linked, 2); status != cl.Success || !slices.Equal(got, []int32{1, 2}) {
		t.Errorf("ended with %v and %v", status, got)
	}
}

func TestDefaultQueue(t *testing.T) {
	e := cltest.New(t)
	program := e.Build(preamble+`kernel void parent(global int *a, queue_t q) {
		a[0] = get_default_queue() == CLK_NULL_QUEUE;
		a[1] = get_default_queue() == q;
		enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ONE, ^{ a[2] = 1; });
	}`, "-cl-std=CL2.0")
	other := e.Own("clReleaseCommandQueue", deviceQueue(e, onDevice))
	expect := func(when string, queue cltest.Handle, want ...int32) {
		t.Helper()
		reported := cltest.Info[cltest.Handle](t, "clGetCommandQueueInfo", e.Queue, cl.QueueDeviceDefault)
		if _, got := launch(e, program, 3, other); reported != queue || !slices.Equal(got, want) {
			t.Errorf("%s: the default is %#x, want %#x; the kernel wrote %v, want %v", when, reported, queue, got, want)
		}
	}
	expect("at first", 0, 1, 0, 1)
	first, second := deviceQueue(e, onDevice|cl.QueueOnDeviceDefault), deviceQueue(e, onDevice|cl.QueueOnDeviceDefault)
	cltest.Must(t, "clReleaseCommandQueue", first)
	expect("created twice and released once", second, 0, 0, 1)
	cltest.Must(t, "clReleaseCommandQueue", second)
	expect("released", 0, 1, 0, 1)
	cltest.Must(t, "clSetDefaultDeviceCommandQueue", e.Context, e.Device, other)
	expect("replaced", other, 0, 1, 1)
}

func TestHostAndDeviceQueuesDoNotMix(t *testing.T) {
	e := cltest.New(t)
	queue := e.Own("clReleaseCommandQueue", deviceQueue(e, onDevice))
	k := e.Kernel(`kernel void k(queue_t q) {}`, "-cl-std=CL2.0", "k")
	got := []cl.Code{
		cltest.Call("clFinish", queue),
		cltest.Call("clSetKernelArg", k, 0, 8, &[]cltest.Handle{e.Queue}[0]),
		cltest.Call("clSetDefaultDeviceCommandQueue", e.Context, e.Device, e.Queue),
	}
	if want := []cl.Code{cl.InvalidCommandQueue, cl.InvalidDeviceQueue, cl.InvalidCommandQueue}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
