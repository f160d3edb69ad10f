package gpu

import (
	"fmt"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// laneCases are bodies in which the lanes that pass SEE one key must be active together. DRIFT
// makes some lanes contend for a word, after which they need not run in step with the others.
var laneCases = []string{
	"for (int r = 0; r < n; r++) { DRIFT(r); SEE(r); }",
	"if (l % 3) { DRIFT(1); SEE(1); } else { DRIFT(0); SEE(2); } SEE(3);",
	"for (int r = 0; r < l % 7; r++) { DRIFT(r); SEE(r); } SEE(9);",
	"for (int r = 0; r < n; r++) { int x = l + r; DRIFT(r); if (x % 5 == 0) continue; SEE(r); if (x % 11 == 3) break; SEE(20 + r); } SEE(40);",
	"for (int r = 0; r < 3; r++) for (int s = 0; s < (l + r) % 4; s++) { DRIFT(s); if (l & 1 || l % 5 == s) SEE(4 * r + s); }",
	"for (int r = 0; r < n; r++) { DRIFT(r); if (l == 3 * r) return; SEE(r); } SEE(20);",
	"switch (l % 5) { case 0: DRIFT(0); SEE(0); case 1: DRIFT(1); SEE(1); break; case 3: return; default: SEE(2); } SEE(3);",
	"if (l % 4 == 0) goto late; DRIFT(0); if (l % 3 == 0) goto end; SEE(0); late: DRIFT(2); SEE(1); end: SEE(2);",
	"bool done = false; do { DRIFT(0); if (sub_group_broadcast_first(l % 5) == l % 5) { SEE(l % 5); done = true; } } while (!done); SEE(9);",
	"for (int r = 0; r < n; r++) { DRIFT(r); barrier(CLK_LOCAL_MEM_FENCE); if (l > r) { DRIFT(r + 1); SEE(r); } }",
	"int s = l % 2; if (s) goto b; a: DRIFT(s); s += 2; b: s += 3; if (s < l) goto a; SEE(0);",
}

// laneKeys is how many keys a lane has room for.
const laneKeys = 41

// laneKernel leaves, for each key that a lane has seen, the ballot and a sum over the lanes.
func laneKernel(body string) string {
	return fmt.Sprintf(`
	#define DRIFT(r) if ((l + (r)) %% 3 == 0) for (int old = *word, was; (was = atomic_cmpxchg(word, old, old + 1)) != old; old = was)
	#define SEE(key) seen[key] = (uint2)(sub_group_ballot(1).x, sub_group_non_uniform_reduce_add(l + 1))
	kernel void k(global uint2 *seen, volatile global int *word, int n) {
		int l = get_sub_group_local_id();
		seen += %d * get_global_id(0);
		%s
	}`, laneKeys, body)
}

func TestNoMaskDependsOnScheduling(t *testing.T) {
	for _, body := range laneCases {
		eachVariant(t, laneKernel(body), func(text string) {
			if strings.Contains(text, "activemask") {
				t.Errorf("%s:\n%s", body, text)
			}
		})
	}
}

func TestLanesMeetAfterDivergence(t *testing.T) {
	e := onGPU(t)
	const groups, warp = 8, 32
	for _, body := range laneCases {
		kernel := e.Kernel(laneKernel(body), "-cl-std=CL3.0", "k")
		for _, size := range []int{128, 45} {
			out := cltest.Zeros[[2]uint32](e, groups*size*laneKeys)
			e.Run(kernel, []uint64{uint64(groups * size)}, []uint64{uint64(size)}, out, cltest.Zeros[int32](e, 1), int32(12))
			got := cltest.Read[[2]uint32](e, out)
			want, seen := make([][2]uint32, len(got)), 0
			for i := range got {
				if got[i][0] == 0 {
					continue
				}
				seen++
				local := i / laneKeys % size
				first := i - local%warp*laneKeys
				for lane := range min(warp, size-local/warp*warp) {
					if got[first+lane*laneKeys][0] != 0 {
						want[i] = [2]uint32{want[i][0] | 1<<lane, want[i][1] + uint32(lane) + 1}
					}
				}
			}
			if seen < groups*size {
				t.Errorf("%s: only %d keys were seen", body, seen)
			}
			same(t, fmt.Sprint(body, " in groups of ", size), got, want)
		}
	}
}

func TestShuffleAfterCompareAndSwapLoop(t *testing.T) {
	e := onGPU(t)
	const items, rounds = 128, 50
	kernel := e.Kernel(`kernel void k(global int *o, volatile global int *n, int rounds) {
		int lane = get_sub_group_local_id(), sum = 0;
		for (int r = 0; r < rounds; r++) {
			if ((lane + r) % 3 == 0) {
				int old;
				do old = *n; while (atomic_cmpxchg(n, old, as_int(as_float(old) + 1)) != old);
			}
			sum += sub_group_shuffle_xor(lane + r + 1, 1) + sub_group_rotate(lane, 5);
		}
		o[get_global_id(0)] = sum;
	}`, "-cl-std=CL3.0", "k")
	out := cltest.Zeros[int32](e, items)
	e.Run(kernel, []uint64{items}, []uint64{items}, out, cltest.Zeros[int32](e, 1), int32(rounds))
	same(t, "the sums", cltest.Read[int32](e, out), sequence[int32](items, func(i int) int { return rounds*((i%32^1)+(i+5)%32) + rounds*(rounds+1)/2 }))
}
