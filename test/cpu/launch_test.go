package cpu_test

import (
	"fmt"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// Launches of many shapes pass through specialised, generic and background-compiled code.
func TestEveryWorkItemRunsOnceWhateverTheShape(t *testing.T) {
	e := cltest.New(t)
	program := e.Build(`#define INDEX (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0)
	kernel void tiled(global int *out) { out[INDEX] += 1; }
	kernel void grouped(global int *out) { out[INDEX] += get_group_id(0) * get_local_size(0) + get_local_id(0) == get_global_id(0); }`, "")
	for _, name := range []string{"tiled", "grouped"} {
		k := e.KernelOf(program, name)
		for _, global := range [][]uint64{{1, 1, 1}, {8191, 1, 1}, {1, 777, 1}, {1, 1, 65}, {3, 5, 7}, {130, 70, 3}, {4096, 33, 1}, {17, 1, 300}} {
			const repeats = 20
			out := cltest.Zeros[int32](e, int(global[0]*global[1]*global[2]))
			for range repeats {
				e.Run(k, global, nil, out)
			}
			wantEach(t, fmt.Sprint(name, global), cltest.Read[int32](e, out), func(int) int32 { return repeats })
		}
	}
}

func TestCodeForSeparateBuffersIsNotUsedForOne(t *testing.T) {
	e := cltest.New(t)
	k := e.Kernel(`kernel void twice(global int *a, global int *b) {
		int i = get_global_id(0);
		a[i] = 1;
		b[i] = 2;
		a[i] += 10;
	}`, "", "twice")
	a, b := cltest.Zeros[int32](e, 64), cltest.Zeros[int32](e, 64)
	view := e.Own("clReleaseMemObject", cltest.MustCreate(t, "clCreateSubBuffer", a, 0, cl.BufferCreateTypeRegion, []uint64{0, 256}))
	for other, want := range map[cltest.Handle]int32{b: 11, a: 12, view: 12} {
		e.Run(k, sizes(64), nil, a, b)
		e.Run(k, sizes(64), nil, a, other)
		wantEach(t, "values", cltest.Read[int32](e, a), func(int) int32 { return want })
	}
}

func TestVariablesBelongToTheProgramAndNotToAVariant(t *testing.T) {
	e := cltest.New(t)
	const source = `global int total = 100;
	kernel void add(void) { if (get_local_id(0) == 0) atomic_add(&total, get_local_size(0)); }
	kernel void get(global int *out) { *out = total; }`
	out := cltest.Zeros[int32](e, 1)
	for range 2 {
		program := e.Build(source, "-cl-std=CL3.0")
		for size := range uint64(5) {
			e.Run(e.KernelOf(program, "add"), sizes(size+1), sizes(size+1))
		}
		e.Run(e.KernelOf(program, "get"), sizes(1), nil, out)
		wantEach(t, "the total", cltest.Read[int32](e, out), func(int) int32 { return 115 })
	}
}

func TestCodeForKnownArgumentsIsNotUsedForOthers(t *testing.T) {
	for _, mode := range []string{"auto", "eager"} {
		t.Run(mode, func(t *testing.T) {
			cltest.InProcess(t, []string{"HEDDLE_CPU_SPECIALISE=" + mode}, func(t *testing.T) {
				e := cltest.New(t)
				k := e.Kernel(`kernel void rows(global long *out, int width, char bias, long step, ushort rounds) {
					int id = get_global_id(0);
					long sum = id / width + bias;
					for (int i = 0; i < rounds; i++) sum += step;
					out[id] = sum;
				}`, "", "rows")
				const n = 2048
				out := cltest.Zeros[int64](e, n)
				for launch := range 240 {
					width, bias, step, rounds := 7+launch/60%2, -3-launch/100, -(launch+1)<<33, 5
					e.Run(k, sizes(n), nil, out, int32(width), int8(bias), int64(step), uint16(rounds))
					wantEach(t, fmt.Sprint("launch ", launch), cltest.Read[int64](e, out), func(i int) int64 { return int64(i/width + bias + rounds*step) })
				}
			})
		})
	}
}

// The same kernel runs as single work-items with long loops, and as vectors of many.
func TestWorkSplitsAlikeAmongFewAndMany(t *testing.T) {
	e := cltest.New(t)
	k := e.Kernel(`kernel void halve(global float *out, global const float *in, int n) {
		int share = (n - 1) / get_global_size(0) + 1, first = get_global_id(0) * share;
		for (int i = first; i < min(first + share, n); i++) out[i] = in[i] / 2 + i;
	}`, "", "halve")
	const n = 10007
	in := cltest.Buffer(e, generate(n, func(i int) float32 { return float32(i % 100) }))
	for _, items := range []uint64{1, 300, 2, 9, 1, 5000} {
		out := cltest.Zeros[float32](e, n)
		e.Run(k, sizes(items), nil, out, in, int32(n))
		wantEach(t, fmt.Sprint(items, " work-items"), cltest.Read[float32](e, out), func(i int) float32 { return float32(i%100)/2 + float32(i) })
	}
}

// Tiny launches may run inside the call that enqueues them, but never one that could wait for the host.
func TestKernelThatWasTinyMayWaitForTheHost(t *testing.T) {
	e := cltest.New(t)
	k := e.Kernel(`kernel void await(volatile global uint *words) { while (words[0]) {} words[1]++; }`, "", "await")
	buffer, words := liveWords(e, -1)
	for range 100 {
		e.Run(k, sizes(1), nil, buffer)
	}
	words[0].Store(1)
	start(e, k, 1, 1, buffer)
	words[0].Store(0)
	cltest.Must(t, "clFinish", e.Queue)
	if got := words[1].Load(); got != 101 {
		t.Errorf("%d launches ran", got)
	}
}

func TestTinyLaunchesKeepTheirOrderAndTheirFaults(t *testing.T) {
	e := cltest.New(t)
	k := e.Kernel(`kernel void step(global uint *x, uint add) { x[get_global_id(0)] = x[get_global_id(0)] * 3 + add; }`, "", "step")
	queues, out := []*cltest.Env{e, on(e)}, cltest.Zeros[uint32](e, 32)
	var want uint32
	last := start(e, k, 1, 32, out, want)
	for i := range uint32(3000) {
		var next cltest.Handle
		e.SetArgs(k, out, i)
		cltest.Must(t, "clEnqueueNDRangeKernel", queues[i/7%2].Queue, k, 1, nil, sizes(32), nil, 1, &last, &next)
		last, want = e.Own("clReleaseEvent", next), want*3+i
	}
	cltest.Must(t, "clWaitForEvents", 1, &last)
	wantEach(t, "values", cltest.Read[uint32](e, out), func(int) uint32 { return want })
	e.SetArgs(k, nil)
	if code := e.Launch(k, nil, sizes(32), nil); code != cl.OutOfResources {
		t.Errorf("a store through a null pointer ended with %v", code)
	}
}
