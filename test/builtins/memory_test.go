package builtins

import (
	"fmt"
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

func counting(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(i % 251)
	}
	return data
}

func TestAsyncCopies(t *testing.T) {
	t.Parallel()
	const count, groups = 37, 3
	e := cltest.New(t)
	for name, size := range map[string]int{"char": 1, "ushort3": 8, "half2": 4, "float": 4, "long4": 32, "double16": 128} {
		kernel := e.Kernel(extensions+fmt.Sprintf(`kernel void k(global %s *in, global %[1]s *out) {
			local %[1]s a[%d], b[%[2]d];
			in += get_group_id(0) * 3 * %[2]d, out += get_group_id(0) * 3 * %[2]d;
			prefetch(in, %[2]d);
			event_t events[2] = {async_work_group_copy(a, in, %[2]d, 0), async_work_group_strided_copy(b, in + %[2]d, %[2]d, 2, 0)};
			wait_group_events(2, events);
			event_t event = async_work_group_copy(out, a, %[2]d, 0);
			async_work_group_strided_copy(out + %[2]d, b, %[2]d, 2, event);
			wait_group_events(1, &event);
		}`, name, count), "", "k")
		in := counting(groups * 3 * count * size)
		out := cltest.Zeros[byte](e, len(in))
		e.Run(kernel, []uint64{groups * 5, 2}, []uint64{5, 2}, cltest.Buffer(e, in), out)
		for i, got := range cltest.Read[byte](e, out) {
			element, padding := i/size%(3*count), name == "ushort3" && i%size >= 6
			if want := pick(element < count || (element-count)%2 == 0, in[i], 0); got != want && !padding {
				t.Fatalf("%s: byte %d is %d, want %d", name, i, got, want)
			}
		}
	}
}

func TestVectorAccessInEachAddressSpace(t *testing.T) {
	t.Parallel()
	e := cltest.New(t)
	for _, standard := range []string{"CL1.2", "CL3.0"} {
		kernel := e.Kernel(`kernel void k(constant uchar *in, global uchar *out) {
			local uchar shared[1 + 3 * 20];
			uchar own[7];
			size_t i = get_local_id(0);
			vstore3(vload3(i, in + 1), i, shared + 1);
			vstore3(vload3(i, shared + 1), i & 1, own + 1);
			vstore3(vload3(i & 1, own + 1), i, out + 1);
		}`, "-cl-std="+standard, "k")
		in, out := counting(64), cltest.Zeros[byte](e, 64)
		e.Run(kernel, []uint64{20}, []uint64{20}, cltest.Buffer(e, in), out)
		if got, want := cltest.Read[byte](e, out), slices.Concat(in[:61], []byte{0, 0, 0}); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", standard, got, want)
		}
	}
}

func TestGenericPointersKnowTheirSpace(t *testing.T) {
	onEachISA(t, func(t *testing.T) {
		const items = 40
		e := cltest.New(t)
		kernel := e.Kernel(`
			int variable;
			kernel void k(global int *out, local int *argument) {
				local int shared[40];
				int own[3] = {0}, i = get_local_id(0);
				int *choices[] = {out + i, &variable, shared + i, argument + i, own + i % 3};
				int *p = choices[i % 5];
				out[i] = (to_global(p) == p) + 2 * (to_local(p) == p) + 4 * (to_private(p) == p) + 8 * (get_fence(p) == CLK_LOCAL_MEM_FENCE);
			}`, "-cl-std=CL3.0", "k")
		out := cltest.Zeros[int32](e, items)
		e.Run(kernel, []uint64{items}, []uint64{items}, out, cltest.Local(4*items))
		if got, want := cltest.Read[int32](e, out), slices.Repeat([]int32{1, 1, 10, 10, 4}, items/5); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestBoxCopiesAndTheirFence(t *testing.T) {
	t.Parallel()
	const length, lines, planes, line, plane, offset = 7, 5, 2, 9, 50, 3
	e := cltest.New(t)
	kernel := e.Kernel(`kernel void k(global uchar *in, global uchar *out, local uchar *dense, int size) {
		event_t event = async_work_group_copy_3D3D(dense, 0, in, 3, size, 7, 5, 2, 9, 50, 7, 35, 0);
		async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
		async_work_group_copy_2D2D(out, 1, dense, 0, size, 7, 10, 7, 7, event);
		wait_group_events(1, &event);
	}`, "-Werror", "k")
	for _, size := range []int{1, 3, 4, 24} {
		in, want := counting(planes*plane*size), slices.Repeat([]byte{0}, size)
		for row := range planes * lines {
			want = append(want, in[(offset+row/lines*plane+row%lines*line)*size:][:length*size]...)
		}
		for _, items := range []uint64{1, 5, 37} {
			out := cltest.Zeros[byte](e, len(want))
			e.Run(kernel, []uint64{items}, []uint64{items}, cltest.Buffer(e, in), out, cltest.Local(len(want)), int32(size))
			if got := cltest.Read[byte](e, out); !slices.Equal(got, want) {
				t.Errorf("elements of %d bytes, %d work-items: got %v, want %v", size, items, got, want)
			}
		}
	}
}
