package random_test

import (
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// Each case updates n bins by the values x, in OpenCL C and in Go.
var tableCases = []struct {
	body   string
	update func(bins []uint32, n, x uint32)
}{
	{"atomic_inc(bins + x % n);", func(bins []uint32, n, x uint32) { bins[x%n]++ }},
	{"atomic_sub(bins + x % n, x); atomic_sub(bins, 3);", func(bins []uint32, n, x uint32) { bins[x%n] -= x; bins[0] -= 3 }},
	{"atomic_xor(bins + x % n, x);", func(bins []uint32, n, x uint32) { bins[x%n] ^= x }},
	{"atomic_and(bins + x % n, ~(x & 0x101));", func(bins []uint32, n, x uint32) { bins[x%n] &^= x & 0x101 }},
	{"atomic_min(bins + x % n, x);", func(bins []uint32, n, x uint32) { bins[x%n] = min(bins[x%n], x) }},
	{
		"atomic_max((global int *)bins + x % n, x | 1u << 31);",
		func(bins []uint32, n, x uint32) { bins[x%n] = uint32(max(int32(bins[x%n]), int32(x|1<<31))) },
	},
	{
		"atomic_inc(bins); atomic_max(bins + 1, x);",
		func(bins []uint32, _, x uint32) { bins[0], bins[1] = bins[0]+1, max(bins[1], x) },
	},
	{
		"for (uint i = 0; i < x >> 30; i++) atomic_fetch_add_explicit((atomic_uint *)bins + x % n, i, memory_order_relaxed);",
		func(bins []uint32, n, x uint32) { bins[x%n] += []uint32{0, 0, 1, 3}[x>>30] },
	},
	{
		"local uint all[64]; all[get_local_id(0)] = x; barrier(CLK_LOCAL_MEM_FENCE); atomic_add(bins + all[63 - get_local_id(0)] % n, 2);",
		func(bins []uint32, n, x uint32) { bins[x%n] += 2 },
	},
	{"atomic_inc(bins + x % (n - 1)); bins[n - 1] = 1;", func(bins []uint32, n, x uint32) { bins[x%(n-1)]++; bins[n-1] = 1 }},
}

// The code is tuned for the first buffer. The second is larger, and the third smaller.
func TestUpdatesOfSmallBuffersAllArrive(t *testing.T) {
	const items, scatter = 64 * 3001, 2654435761
	for _, width := range cltest.ForThisMachine("auto", "sse4", "neon", "scalar") {
		t.Run(width, func(t *testing.T) {
			cltest.InProcess(t, []string{"HEDDLE_CPU_WIDTH=" + width, "HEDDLE_CPU_SPECIALISE=eager"}, func(t *testing.T) {
				e := cltest.New(t)
				for _, c := range tableCases {
					k := e.Kernel("kernel void k(global uint *bins, uint n) { uint x = get_global_id(0) * 2654435761u;"+c.body+"}", "-cl-std=CL3.0", "k")
					for _, n := range []uint32{37, 9000, 2} {
						want := slices.Repeat([]uint32{0x7fff0101, 0x8000ffff}, int(n))[:n]
						bins := cltest.Buffer(e, want)
						e.Run(k, []uint64{items}, []uint64{64}, bins, n)
						for i := range uint32(items) {
							c.update(want, n, i*scatter)
						}
						if got := cltest.Read[uint32](e, bins); !slices.Equal(got, want) {
							t.Errorf("%s on %d bins: they start with %x, want %x", c.body, n, got[:2], want[:2])
						}
					}
				}
			})
		})
	}
}
