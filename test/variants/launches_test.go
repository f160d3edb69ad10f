package variants

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/image"
	"github.com/heddle-cl/heddle/test/cltest"
)

// Each test here has a kernel compiled for one launch, and then makes one of that launch's facts false.
// Under eager, every launch gets the variant that assumes the most. Under auto, later launches are
// offered the variants of earlier ones.
func TestLaunchesThatBreakAnAssumption(t *testing.T) {
	for _, mode := range []string{"auto", "eager"} {
		t.Run(mode, func(t *testing.T) {
			cltest.InProcess(t, []string{"HEDDLE_CPU_SPECIALISE=" + mode, "HEDDLE_GPU_SPECIALISE=" + mode}, func(t *testing.T) {
				for name, test := range map[string]func(*cltest.Env){
					"overlap":     overlappingBuffers,
					"pointers":    overlappingPointers,
					"alignment":   misalignedPointer,
					"padding":     bufferAtTheEndOfMemory,
					"geometry":    changingGeometry,
					"values":      changingValues,
					"images":      changingImages,
					"atomics":     changingAtomicBuffers,
					"recorded":    updatedCommandBuffer,
					"group scope": atomicsOfGroupScope,
				} {
					t.Run(name, func(t *testing.T) { test(cltest.New(t)) })
				}
			})
		})
	}
}

// overwrite stores 1 if b is apart from a, and 2 if it is the same memory.
const overwrite = `kernel void k(global int *out, global int *a, global int *b, int shift) {
	int i = get_global_id(0);
	a[i + shift] = 1; b[i] = 2; out[i] = a[i + shift];
}`

func all(value int32) func(int) int32 { return func(int) int32 { return value } }

func subBuffer(e *cltest.Env, parent cltest.Handle, origin, size uint64) cltest.Handle {
	return e.Own("clReleaseMemObject", cltest.MustCreate(e.T, "clCreateSubBuffer", parent, 0, cl.BufferCreateTypeRegion, []uint64{origin, size}))
}

// bufferAtTheEndOfMemory reads the last pixel of the application's memory, after which comes none.
func bufferAtTheEndOfMemory(e *cltest.Env) {
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 2*page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil || unix.Mprotect(memory[page:], unix.PROT_NONE) != nil {
		e.T.Fatal("no memory", err)
	}
	copy(memory[page-3:], []byte{1, 2, 4})
	k := e.Kernel(`kernel void k(global int *out, global const uchar *pixels, int last) {
		uchar3 pixel = vload3(0, pixels + last + out[get_global_id(0)]);
		out[get_global_id(0)] = pixel.x + pixel.y + pixel.z;
	}`, "", "k")
	theirs := e.Own("clReleaseMemObject", cltest.MustCreate(e.T, "clCreateBuffer", e.Context, cl.MemUseHostPtr, page, memory[:page]))
	for _, pixels := range []cltest.Handle{cltest.Buffer(e, memory[:page]), theirs} {
		out := cltest.Zeros[int32](e, items)
		e.Run(k, []uint64{items}, nil, out, pixels, int32(page-3))
		if got := cltest.Read[int32](e, out); slices.Min(got) != 7 || slices.Max(got) != 7 {
			e.T.Errorf("got %v", got)
		}
	}
}

func overlappingBuffers(e *cltest.Env) {
	const step = 256 // elements, which suits every device's alignment
	k, out, whole := e.Kernel(overwrite, "", "k"), cltest.Zeros[int32](e, items), cltest.Zeros[int32](e, 3*step)
	low, high := subBuffer(e, whole, 0, 8*step), subBuffer(e, whole, 4*step, 8*step)
	for _, c := range []struct {
		name        string
		a, b        cltest.Handle
		shift, want int32
	}{
		{"another pair overlaps", whole, out, step, 1},
		{"two buffers", whole, cltest.Zeros[int32](e, items), step, 1},
		{"a buffer and its part", whole, high, step, 2},
		{"parts that overlap", low, high, step, 2},
		{"parts that touch", subBuffer(e, whole, 0, 4*step), high, 0, 1},
		{"one buffer twice", whole, whole, 0, 2},
	} {
		e.Run(k, oneRow, nil, out, c.a, c.b, c.shift)
		expect(e, c.name, out, all(c.want))
	}
}

// The kernel is granted indirect access, as in a SYCL program.
func overlappingPointers(e *cltest.Env) {
	const step = 256
	k, out := e.Kernel(overwrite, "", "k"), cltest.Zeros[int32](e, items)
	granted := uint32(1)
	cltest.Must(e.T, "clSetKernelExecInfo", k, cl.KernelExecInfoIndirectDeviceAccessINTEL, 4, &granted)
	var shared [2]uintptr
	for i := range shared {
		shared[i] = cltest.Raw("clSVMAlloc", e.Context, 0, 8*step, 0)
		defer cltest.Raw("clSVMFree", e.Context, shared[i])
	}
	for _, c := range []struct {
		name        string
		a, b        uintptr
		shift, want int32
	}{
		{"two allocations", shared[0], shared[1], step, 1},
		{"one allocation twice", shared[0], shared[0], 0, 2},
		{"a start and a middle", shared[0], shared[0] + 4*step, step, 2},
		{"an end and a start", shared[0] + 8*step, shared[0], -2 * step, 2},
		{"the other end and start", shared[1] + 8*step, shared[1], -2 * step, 2},
	} {
		e.SetArgs(k, out)
		cltest.Must(e.T, "clSetKernelArgSVMPointer", k, 1, c.a)
		cltest.Must(e.T, "clSetKernelArgSVMPointer", k, 2, c.b)
		cltest.Must(e.T, "clSetKernelArg", k, 3, 4, &c.shift)
		e.Run(k, oneRow, nil)
		expect(e, c.name, out, all(c.want))
	}
}

func misalignedPointer(e *cltest.Env) {
	k := e.Kernel(`kernel void k(global int *out, global const int *in) {
		int i = get_global_id(0);
		out[i] = in[4 * i] + in[4 * i + 1] + in[4 * i + 2] + in[4 * i + 3];
	}`, "", "k")
	ramp := make([]int32, 4*items+4)
	for i := range ramp {
		ramp[i] = int32(i)
	}
	shared := cltest.Raw("clSVMAlloc", e.Context, 0, 4*len(ramp), 0)
	defer cltest.Raw("clSVMFree", e.Context, shared)
	cltest.Must(e.T, "clEnqueueSVMMemcpy", e.Queue, true, shared, ramp, 4*len(ramp), 0, nil, nil)
	out := cltest.Zeros[int32](e, items)
	for skipped := range 3 {
		cltest.Must(e.T, "clSetKernelArgSVMPointer", k, 1, shared+uintptr(4*skipped))
		e.Run(k, oneRow, nil, out)
		expect(e, fmt.Sprint(skipped, " skipped"), out, func(i int) int32 { return int32(16*i + 6 + 4*skipped) })
	}
}

func changingGeometry(e *cltest.Env) {
	k := e.Kernel(`kernel void k(global ulong *out) {
		out[get_global_linear_id()] = get_global_id(0) + (get_local_size(0) << 42) + ((ulong)get_work_dim() << 50) + (get_num_groups(0) << 52);
	}`, "-cl-std=CL3.0", "k")
	for _, c := range []struct{ offset, global, local, dims uint64 }{
		{0, 64, 16, 1}, {0, 96, 16, 1}, {0, 70, 16, 1}, {0, 64, 16, 2}, {5, 64, 16, 1}, {0, 64, 32, 1},
		{1<<31 - 32, 64, 16, 1}, {1 << 40, 64, 16, 1}, {0, 64, 1, 1}, {0, 64, 8, 1}, {0, 64, 16, 1},
	} {
		out := cltest.Zeros[uint64](e, int(c.global))
		e.SetArgs(k, out)
		if code := e.Launch(k, []uint64{c.offset, 0}[:c.dims], []uint64{c.global, 1}[:c.dims], []uint64{c.local, 1}[:c.dims]); code != cl.Success {
			e.T.Fatalf("%+v: %v", c, code)
		}
		for i, got := range cltest.Read[uint64](e, out) {
			id := uint64(i)
			size, groups := min(c.local, c.global-id/c.local*c.local), (c.global+c.local-1)/c.local
			if want := c.offset + id + size<<42 + c.dims<<50 + groups<<52; got != want {
				e.T.Fatalf("%+v: element %d is %#x, want %#x", c, i, got, want)
			}
		}
	}
}

// Every argument here is small enough for the value profile, but only the integers may be assumed.
func changingValues(e *cltest.Env) {
	k := e.Kernel(`typedef float real;
		struct pair { short x, y; };
		kernel void k(global int *out, char c, long l, real r, struct pair p, uchar2 v) {
			out[get_global_id(0)] = c + (int)(l >> 40) + (int)r + p.y + v.y;
		}`, "", "k")
	out, values := cltest.Zeros[int32](e, items), [5]int32{-1, -20, 300, 4000, 50}
	for step := range len(values) + 1 {
		e.Run(k, oneRow, nil, out, int8(values[0]), int64(values[1])<<40, float32(values[2]), [2]int16{0, int16(values[3])}, [2]uint8{0, uint8(values[4])})
		expect(e, fmt.Sprint(values), out, all(values[0]+values[1]+values[2]+values[3]+values[4]))
		values[step%len(values)]++
	}
}

func changingImages(e *cltest.Env) {
	k := e.Kernel(`kernel void k(global int *out, image2d_t in, sampler_t s) {
		out[get_global_id(0)] = read_imageui(in, s, (int2)(get_global_id(0), 0)).x;
	}`, "", "k")
	type description struct {
		kind          image.Kind
		width, height uint64
		_             [6]uint64
	}
	out, pixels := cltest.Zeros[int32](e, items), []uint32{0x04030201, 0x08070605}
	for _, c := range []struct {
		channel    image.Type
		width      uint64
		addressing image.Addressing
		want       []int32 // the last value repeats
	}{
		{image.Uint8, 2, image.AddressClamp, []int32{1, 2, 0}},
		{image.Uint8, 2, image.AddressClampToEdge, []int32{1, 2}},
		{image.Uint16, 2, image.AddressClampToEdge, []int32{0x0201, 0x0403}},
		{image.Uint16, 1, image.AddressClampToEdge, []int32{0x0201}},
		{image.Uint32, 2, image.AddressClamp, []int32{0x04030201, 0x08070605, 0}},
	} {
		format, shape := image.Format{Order: image.R, Type: c.channel}, description{kind: image.Kind2D, width: c.width, height: 1}
		in := e.Own("clReleaseMemObject", cltest.MustCreate(e.T, "clCreateImage", e.Context, cl.MemCopyHostPtr, &format, &shape, pixels))
		sampler := e.Own("clReleaseSampler", cltest.MustCreate(e.T, "clCreateSampler", e.Context, false, c.addressing, cl.FilterNearest))
		e.Run(k, oneRow, nil, out, in, sampler)
		expect(e, fmt.Sprint(c), out, func(i int) int32 { return c.want[min(i, len(c.want)-1)] })
	}
}

// The private copy keeps the size of the first launch's buffer.
func changingAtomicBuffers(e *cltest.Env) {
	k := e.Kernel(`kernel void k(global int *bins, global const int *n) { atomic_inc(&bins[get_global_id(0) % *n]); }`, "", "k")
	const updates = 1 << 20
	for _, n := range []int32{64, 4, 1 << 14} {
		bins := cltest.Zeros[int32](e, int(n))
		e.Run(k, []uint64{updates}, nil, bins, cltest.Buffer(e, []int32{n}))
		expect(e, fmt.Sprint(n, " bins"), bins, all(updates/n))
	}
}

func updatedCommandBuffer(e *cltest.Env) {
	k := e.Kernel(overwrite, "", "k")
	out, a, b := cltest.Zeros[int32](e, items), cltest.Zeros[int32](e, items), cltest.Zeros[int32](e, items)
	properties := []uint64{uint64(cl.CommandBufferFlagsKHR), cl.CommandBufferMutable, 0}
	commands := e.Own("clReleaseCommandBufferKHR", cltest.MustCreate(e.T, "clCreateCommandBufferKHR", 1, &e.Queue, properties))
	e.SetArgs(k, out, a, b, int32(0))
	var dispatch cltest.Handle
	cltest.Must(e.T, "clCommandNDRangeKernelKHR", commands, nil, nil, k, 1, nil, oneRow, nil, 0, nil, nil, &dispatch)
	cltest.Must(e.T, "clFinalizeCommandBufferKHR", commands)
	cltest.Must(e.T, "clEnqueueCommandBufferKHR", 0, nil, commands, 0, nil, nil)
	expect(e, "as recorded", out, all(1))

	type argument struct { // cl_mutable_dispatch_arg_khr
		index, size uint64
		value       *cltest.Handle
	}
	config := &struct { // cl_mutable_dispatch_config_khr
		command cltest.Handle
		counts  [4]uint32
		args    *argument
		_       [5]uintptr
	}{command: dispatch, counts: [4]uint32{1}, args: &argument{2, 8, &a}}
	var pins runtime.Pinner
	defer pins.Unpin()
	pins.Pin(config)
	cltest.Must(e.T, "clUpdateMutableCommandsKHR", commands, 1, []uint32{cl.StructureTypeMutableDispatchConfig}, &config)
	cltest.Must(e.T, "clEnqueueCommandBufferKHR", 0, nil, commands, 0, nil, nil)
	expect(e, "with one buffer twice", out, all(2))
}

// The kernel never asks about its work-group, so a device may run it in others. Its fences still
// have to reach every work-item of the group that the application chose.
func atomicsOfGroupScope(e *cltest.Env) {
	k := e.Kernel(`kernel void k(global int *sums, global int *values, global atomic_int *arrived) {
		int i = get_global_id(0), group = i / 48, sum = 0;
		values[i] = 1;
		if (atomic_fetch_add_explicit(&arrived[group], 1, memory_order_acq_rel, memory_scope_work_group) < 47) return;
		for (int j = 0; j < 48; j++) sum += values[48 * group + j];
		sums[group] = sum;
	}`, "-cl-std=CL3.0", "k")
	const groups = 4096
	sums := cltest.Zeros[int32](e, groups)
	e.Run(k, []uint64{48 * groups}, []uint64{48}, sums, cltest.Zeros[int32](e, 48*groups), cltest.Zeros[int32](e, groups))
	expect(e, "sums", sums, all(48))
}
