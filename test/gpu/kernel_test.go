package gpu

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func TestLanguage(t *testing.T) {
	e := onGPU(t)
	source, err := os.ReadFile("testdata/language.cl")
	if err != nil {
		t.Fatal(err)
	}
	program := e.Build(string(source), "-cl-std=CL3.0")
	for name := range strings.SplitSeq(cltest.InfoString(t, "clGetProgramInfo", program, cl.ProgramKernelNames), ";") {
		t.Run(name, func(t *testing.T) {
			e := &cltest.Env{T: t, Device: e.Device, Context: e.Context, Queue: e.Queue}
			kernel := e.KernelOf(program, name)
			for _, sizes := range [][2]uint64{{2048, 1024}, {512, 64}, {111, 37}, {1000, 96}, {5, 1}} {
				ok := cltest.Zeros[int32](e, int(sizes[0]))
				e.Run(kernel, sizes[:1], sizes[1:], ok)
				same(t, fmt.Sprint("global and local size ", sizes), cltest.Read[int32](e, ok), slices.Repeat([]int32{1}, int(sizes[0])))
			}
		})
	}
}

// Each range runs often enough for its tuned variant to arrive.
func TestEveryWorkItemRunsOnce(t *testing.T) {
	e := onGPU(t)
	const source = `
		kernel void unaware(global int *runs) { runs[get_global_linear_id()]++; }
		kernel void aware(global int *runs) {
			bool right = true;
			for (int d = 0; d < 3; d++)
				right &= get_global_id(d) == get_global_offset(d) + get_group_id(d) * get_enqueued_local_size(d) + get_local_id(d);
			runs[get_global_linear_id()] += right;
		}`
	program := e.Build(source, "-cl-std=CL3.0")
	for _, r := range []struct{ offset, global, local []uint64 }{
		{nil, []uint64{1}, nil},
		{nil, []uint64{5_000_011}, nil},
		{nil, []uint64{3001, 1003}, []uint64{16, 16}},
		{nil, []uint64{3, 200_000}, []uint64{3, 1}},
		{[]uint64{1 << 40, 7, 9}, []uint64{33, 17, 70}, []uint64{8, 4, 3}},
		{nil, []uint64{5, 3, 1009}, nil},
	} {
		for _, name := range []string{"unaware", "aware"} {
			const launches = 12
			items, kernel := 1, e.KernelOf(program, name)
			for _, size := range r.global {
				items *= int(size)
			}
			runs := cltest.Zeros[int32](e, items+1000)
			e.SetArgs(kernel, runs)
			for range launches {
				if code := e.Launch(kernel, r.offset, r.global, r.local); code != cl.Success {
					t.Fatal(name, r, code)
				}
				time.Sleep(10 * time.Millisecond)
			}
			same(t, fmt.Sprint(name, r), cltest.Read[int32](e, runs), append(slices.Repeat([]int32{launches}, items), make([]int32, 1000)...))
		}
	}
}

func TestTunedCodeFollowsItsArguments(t *testing.T) {
	cltest.InProcess(t, []string{"HEDDLE_GPU_SPECIALISE=eager"}, func(t *testing.T) {
		e := onGPU(t)
		kernel := e.Kernel(`kernel void k(global int *to, global const int *from, int step, int n) {
			int i = get_global_id(0);
			if (i < n) { to[i] = step; to[i] += from[i]; }
		}`, "", "k")
		const items = 4096
		from := cltest.Buffer(e, sequence[int32](items, func(i int) int { return i }))
		for _, args := range [][2]int32{{1, items}, {1, items}, {2, items}, {2, 100}, {1, items}} {
			to := cltest.Zeros[int32](e, items)
			e.Run(kernel, []uint64{items}, nil, to, from, args[0], args[1])
			want := sequence[int32](int(args[1]), func(i int) int { return i + int(args[0]) })
			same(t, fmt.Sprint(args), cltest.Read[int32](e, to), append(want, make([]int32, items-args[1])...))
		}
		e.Run(kernel, []uint64{items}, nil, from, from, int32(1), int32(items))
		same(t, "with one buffer for both", cltest.Read[int32](e, from), slices.Repeat([]int32{2}, items))
	})
}

func TestShortIntegersConvertExactly(t *testing.T) {
	e := onGPU(t)
	const items, forms = 1 << 16, 8
	kernel := e.Kernel(`kernel void k(global float8 *out, global const uint *in) {
		uint word = in[get_global_id(0)];
		float4 bytes = convert_float4(as_uchar4(word)) * (1.0f / 255);
		out[get_global_id(0)] = (float8)(bytes, (ushort)word, (word >> 16) * 1e30f, (word & 255) * -0.7f, (word >> 8 & 255) * 1e-42f);
	}`, "", "k")
	in, want := make([]uint32, items), make([]uint32, 0, forms*items)
	for i := range in {
		word := uint32(i)*40503<<16 | uint32(i)
		part := func(shift, mask uint32) float32 { return float32(word >> shift & mask) }
		in[i] = word
		for _, x := range [forms]float32{
			part(0, 255) * (1.0 / 255), part(8, 255) * (1.0 / 255), part(16, 255) * (1.0 / 255), part(24, 255) * (1.0 / 255),
			part(0, 65535), part(16, 65535) * 1e30, part(0, 255) * -0.7, part(8, 255) * 1e-42,
		} {
			want = append(want, math.Float32bits(x))
		}
	}
	out := cltest.Zeros[uint32](e, len(want))
	e.Run(kernel, []uint64{items}, nil, out, cltest.Buffer(e, in))
	same(t, "the bits", cltest.Read[uint32](e, out), want)
}

func TestLaunchesSeeEarlierOnes(t *testing.T) {
	e := onGPU(t)
	kernel := e.Kernel(`kernel void k(global int *to, global const int *from) {
		size_t i = get_global_id(0), n = get_global_size(0);
		to[i] = from[(i + n / 2 + 1) % n] + from[0] - from[n - 1] + 1;
	}`, "", "k")
	for _, items := range []uint64{64, 10_000, 1 << 20} {
		const launches = 4000
		buffers := []cltest.Handle{cltest.Zeros[int32](e, int(items)), cltest.Zeros[int32](e, int(items))}
		for i := range launches {
			e.SetArgs(kernel, buffers[(i+1)%2], buffers[i%2])
			cltest.Must(t, "clEnqueueNDRangeKernel", e.Queue, kernel, 1, nil, &items, nil, 0, nil, nil)
		}
		same(t, "the count", cltest.Read[int32](e, buffers[0]), slices.Repeat([]int32{launches}, int(items)))
	}
}

func TestKernelsAlternateBetweenDevices(t *testing.T) {
	envs := together(t, devices(t, cl.DeviceTypeCPU)[0], onGPU(t).Device)
	kernel := envs[0].Kernel(`kernel void k(global int *a) { a[get_global_id(0)] = 2 * a[get_global_id(0)] + 1; }`, "", "k")
	const items = 1 << 20
	buffer := cltest.Buffer(envs[0], sequence[int32](items, func(i int) int { return i }))
	for i := range 6 {
		envs[i%2].Run(kernel, []uint64{items}, nil, buffer)
	}
	for half, e := range envs {
		region := []uint64{uint64(half) * 2 * items, 2 * items}
		e.SetArgs(kernel, e.Own("clReleaseMemObject", cltest.MustCreate(t, "clCreateSubBuffer", buffer, 0, cl.BufferCreateTypeRegion, region)))
		cltest.Must(t, "clEnqueueNDRangeKernel", e.Queue, kernel, 1, nil, []uint64{items / 2}, nil, 0, nil, nil)
	}
	cltest.Must(t, "clFinish", envs[0].Queue)
	same(t, "the result", cltest.Read[int32](envs[1], buffer), sequence[int32](items, func(i int) int { return 128*i + 127 }))
}

func TestPrintf(t *testing.T) {
	onGPU(t)
	output := cltest.InProcess(t, nil, func(t *testing.T) {
		e := onGPU(t)
		e.Run(e.Kernel(`kernel void k(float x) { printf("%s %d %v2hlf\n", "item", (int)get_global_id(0), (float2)(x, 2)); }`, "", "k"),
			[]uint64{1}, nil, float32(0.5))
	})
	if want := "item 0 0.500000,2.000000\n"; output != want {
		t.Errorf("printed %q, want %q", output, want)
	}
}

func TestProfilingMeasuresTheKernel(t *testing.T) {
	e := onGPU(t)
	kernel := e.Kernel(`kernel void k(global uint *x) { uint v = *x; for (int i = 0; i < 5000000; i++) v = (v ^ v >> 7) * 77 + 1; *x = v; }`, "", "k")
	e.Run(kernel, []uint64{1}, nil, cltest.Zeros[int32](e, 1))
	queue, event, began := e.NewQueue(cl.QueueProfilingEnable), cltest.Handle(0), time.Now()
	cltest.Must(t, "clEnqueueNDRangeKernel", queue, kernel, 1, nil, []uint64{1}, nil, 0, nil, &event)
	cltest.Must(t, "clFinish", queue)
	elapsed := time.Since(began)
	e.Own("clReleaseEvent", event)
	at := func(what cl.Enum) time.Duration {
		return cltest.Info[time.Duration](t, "clGetEventProfilingInfo", event, what)
	}
	// No GPU runs a trip of this loop in under a nanosecond.
	if ran := at(cl.ProfilingCommandEnd) - at(cl.ProfilingCommandStart); ran < 5*time.Millisecond || ran > elapsed {
		t.Errorf("the kernel ran for %v of the host's %v", ran, elapsed)
	}
}

func TestRangesBecomeFewGrids(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		kernel := e.Kernel(`kernel void k(global int *a) { a[0] = get_local_id(0); }`, "-cl-std=CL3.0", "k")
		for _, c := range []struct {
			global, local []uint64
			grids         uintptr
		}{
			{[]uint64{1024}, nil, 1},
			{[]uint64{1000}, []uint64{64}, 2},
			{[]uint64{100, 100}, []uint64{16, 16}, 4},
			{[]uint64{1, 200_000}, []uint64{1, 1}, 4},
		} {
			before := cltest.Raw("stand_in_launches")
			e.Run(kernel, c.global, c.local, cltest.Zeros[int32](e, 1))
			if grids := cltest.Raw("stand_in_launches") - before; grids != c.grids {
				e.T.Errorf("%v in groups of %v took %d grids, want %d", c.global, c.local, grids, c.grids)
			}
		}
	})
}
