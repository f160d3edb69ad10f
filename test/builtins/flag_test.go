package builtins

import (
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
