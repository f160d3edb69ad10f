package cpu_test

import (
	"fmt"
	"strings"
	"sync/atomic"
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

func TestStrayStoreFailsOnlyItsCommand(t *testing.T) {
	const source = `kernel void stray(global int *sound, global int *base, long index) {
		sound[get_global_id(0)] = 1;
		if (get_group_id(0) == 5 && get_local_id(0) == 3) base[index] = 1;
	}`
	for name, test := range map[string]struct {
		null  bool
		index int64
		want  string
	}{
		"null":        {true, 2, "invalid memory access at address 0x8 in work-group [5], among global ids [80] to [95]; that is a null pointer"},
		"just beyond": {false, 1<<20 + 24<<10, "past the end of the nearest buffer, argument 1 (4194304 bytes"},
		"far":         {false, 1 << 58, "outside the address space in work-group [5]"},
	} {
		t.Run(name, func(t *testing.T) {
			cltest.InProcess(t, nil, func(t *testing.T) {
				bystander := cltest.New(t)
				messages := make(chan string, 1)
				var calls atomic.Int32
				notify := cltest.Callback(t, func(args [4]uintptr) {
					text := string(cltest.View[byte](cltest.Handle(args[0]), textLength(args[0])))
					if calls.Add(1) == 1 {
						messages <- text
					}
				})
				e := &cltest.Env{T: t, Device: bystander.Device}
				e.Context = e.Own("clReleaseContext", cltest.MustCreate(t, "clCreateContext", nil, 1, &e.Device, notify, nil))
				e.Queue = e.NewQueue(0)
				var base any
				if !test.null {
					base = cltest.Zeros[int32](e, 1<<20)
				}
				k := e.Kernel(source, "", "stray")
				e.SetArgs(k, cltest.Zeros[int32](e, 256), base, test.index)
				if code := e.Launch(k, nil, sizes(256), sizes(16)); code >= cl.Success {
					t.Fatalf("the event ended with %v", code)
				}
				if text := <-messages; !strings.Contains(text, "kernel stray: ") || !strings.Contains(text, test.want) {
					t.Errorf("the report is %q, want %q in it", text, test.want)
				}
				for _, e := range []*cltest.Env{e, bystander, cltest.New(t)} {
					out := cltest.Zeros[int32](e, 256)
					e.Run(e.Kernel(source, "", "stray"), sizes(256), sizes(16), out, out, int64(0))
					wantEach(t, "after the fault", cltest.Read[int32](e, out), func(int) int32 { return 1 })
				}
			})
		})
	}
}

func textLength(address uintptr) (n int) {
	for cltest.View[byte](cltest.Handle(address), n+1)[n] != 0 {
		n++
	}
	return n
}
