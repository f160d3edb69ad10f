package gpu

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// orderedReads are expressions that read element i of a buffer that the kernel never writes.
var orderedReads = []string{
	"atomic_load((global atomic_int *)a + i)",
	"atomic_load_explicit((global atomic_int *)a + i, memory_order_relaxed)",
	"atomic_load_explicit((atomic_int *)(i & 1 ? a : b) + i, memory_order_acquire, memory_scope_work_group)",
	"atomic_load((global atomic_int *)b + i)",
	"atomic_load((global atomic_int *)list[i & 1] + i)",
	"((volatile global int *)a)[i]",
	"((volatile constant int *)c)[i]",
	"atomic_or(a + i, 0)",
}

func orderedKernel(read string) string {
	return `kernel void k(global int *o, global int *a, global int *restrict b, constant int *c) {
		int i = get_global_id(0);
		global int *list[] = {a, a};
		o[i] = ` + read + "; }"
}

func TestOrderedLoadsAvoidTheReadOnlyCache(t *testing.T) {
	for _, read := range orderedReads {
		eachVariant(t, orderedKernel(read), func(text string) {
			if strings.Contains(text, ".nc") {
				t.Errorf("%s:\n%s", read, text)
			}
		})
	}
}

func TestOrderedLoadsOfUnwrittenBuffers(t *testing.T) {
	e := onGPU(t)
	want := sequence[int32](4096, func(i int) int { return 3*i + 1 })
	for _, read := range orderedReads {
		out := cltest.Zeros[int32](e, len(want))
		e.Run(e.Kernel(orderedKernel(read), "-cl-std=CL3.0", "k"), []uint64{uint64(len(want))}, nil,
			out, cltest.Buffer(e, want), cltest.Buffer(e, want), cltest.Buffer(e, want))
		same(t, read, cltest.Read[int32](e, out), want)
	}
}
