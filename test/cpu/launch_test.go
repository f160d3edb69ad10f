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
