package builtins

import (
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// Only lanes 35, 40 and 63 are active, so each answer lies in a ballot's second word alone.
func TestBallotsBeyondThirtyTwoLanes(t *testing.T) {
	e := cltest.NewOn(t, cl.DeviceTypeCPU)
	kernel := e.Kernel(`__attribute__((intel_reqd_sub_group_size(64))) kernel void k(global uint8 *out) {
		uint lane = get_sub_group_local_id();
		if (lane != 35 && lane != 40 && lane != 63) return;
		uint4 active = sub_group_ballot(1);
		out[sub_group_ballot_exclusive_scan(active)] = (uint8)(
			sub_group_ballot_find_lsb(active), sub_group_ballot_find_msb(active), sub_group_broadcast_first(lane),
			sub_group_ballot_bit_extract(active, 40) + 2 * sub_group_ballot_bit_extract(active, 8),
			sub_group_elect(), sub_group_non_uniform_scan_exclusive_add(lane),
			sub_group_clustered_reduce_add(lane, 16), sub_group_clustered_reduce_add(lane, 64));
	}`, "-cl-std=CL3.0", "k")
	out := cltest.Zeros[uint32](e, 3*8)
	e.Run(kernel, []uint64{64}, []uint64{64}, out)
	want := []uint32{
		35, 63, 35, 1, 1, 0, 75, 138,
		35, 63, 35, 1, 0, 35, 75, 138,
		35, 63, 35, 1, 0, 75, 63, 138,
	}
	if got := cltest.Read[uint32](e, out); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
