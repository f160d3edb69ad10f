package builtins

import (
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// OpenCL 1.x has only relaxed atomics, so programs hand data on through them. The two work-items
// are in different sub-groups.
func TestDataIsReadAgainAfterARelaxedFlag(t *testing.T) {
	onISAs(t, []string{"auto", "scalar"}, func(t *testing.T) {
		e := cltest.NewOn(t, cl.DeviceTypeCPU)
		kernel := e.Kernel(`kernel void k(global int *data, global int *flags, global int *out) {
			if (get_local_id(0) == 0) {
				int before = *data;
				atomic_xchg(flags, 1);
				while (atomic_add(flags + 1, 0) == 0) {}
				*out = *data - before;
			} else if (get_local_id(0) == 32) {
				while (atomic_add(flags, 0) == 0) {}
				*data = 7;
				atomic_xchg(flags + 1, 1);
			}
		}`, "", "k")
		out := cltest.Zeros[int32](e, 1)
		e.Run(kernel, []uint64{64}, []uint64{64}, cltest.Zeros[int32](e, 1), cltest.Zeros[int32](e, 2), out)
		if got := cltest.Read[int32](e, out)[0]; got != 7 {
			t.Errorf("got %d, want 7", got)
		}
	})
}

// The first copy is read by another work-item, so the second one does not make it dead.
func TestCopyThroughRestrictPointerCrossesABarrier(t *testing.T) {
	e := cltest.New(t)
	kernel := e.Kernel(`typedef struct { int a, b; } pair;
	kernel void k(global pair *restrict p, global int *restrict out) {
		int i = get_local_id(0);
		p[i].a = 1, p[i].b = 1;
		barrier(CLK_GLOBAL_MEM_FENCE);
		p[i + 8] = p[i ^ 1];
		barrier(CLK_GLOBAL_MEM_FENCE);
		p[i].a = 2;
		barrier(CLK_GLOBAL_MEM_FENCE);
		out[i] = p[(i ^ 1) + 8].a;
		barrier(CLK_GLOBAL_MEM_FENCE);
		p[i + 8] = p[i ^ 1];
	}`, "", "k")
	out := cltest.Zeros[int32](e, 8)
	e.Run(kernel, []uint64{8}, []uint64{8}, cltest.Zeros[int32](e, 32), out)
	if got := cltest.Read[int32](e, out); !slices.Equal(got, slices.Repeat([]int32{1}, 8)) {
		t.Errorf("got %v, want ones", got)
	}
}
