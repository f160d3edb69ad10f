package gpu

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// privatisedCases are bodies that update bins, and whether a block may collect the updates in shared memory.
var privatisedCases = []struct {
	body      string
	collected bool
}{
	{"atomic_inc(bins + x % n);", true},
	{"atomic_sub(bins + x % n, x); atomic_sub(bins, 3);", true},
	{"atomic_xor(bins + x % n, x);", true},
	{"atomic_or(bins + x % n, 1u << (x >> 27 & x >> 20));", true},
	{"atomic_and(bins + x % n, ~(1u << (x >> 27 & x >> 20)));", true},
	{"atomic_max(bins + x % n, x);", true},
	{"atomic_min(bins + x % n, x);", true},
	{"atomic_max((global int *)bins + x % n, x | 1u << 31);", true},
	{"atomic_min((global int *)bins + x % n, x >> 1);", true},
	{"if (x & 64) { atomic_inc(bins); atomic_max(bins + 1, x); }", true},
	{"atomic_inc(bins + x % n / 2); atomic_max(bins + n - 1 - x % 2, x);", false},
	{"if (atomic_inc(bins + x % n) == 0x1234567) atomic_inc(bins);", false},
	{"atomic_inc(bins + x % (n - 1)); bins[n - 1] = 1;", false},
	{"atomic_xchg(bins + x % n, 5);", false},
	{"atomic_fetch_add((global atomic_uint *)bins + x % n, 1);", false},
}

func privatisedKernel(body string) string {
	return `kernel void k(global uint *bins, uint n) {
		uint x = (get_global_id(0) + 5000 * get_global_id(1)) * 2654435761u;` + body + "}"
}

func TestWhichAtomicsArePrivatised(t *testing.T) {
	for _, c := range privatisedCases {
		b := compile(t, privatisedKernel(c.body))
		k := &b.Program.Kernels[0]
		variant := tunedVariant(k)
		variant.Schedule.Privatise, variant.Schedule.ComputeUnits = abi.AtomicBuffers{{Arg: 0, Bytes: 1024}}, 132
		text := generate(t, b, k, hopper, variant).Text
		if strings.Contains(string(text), ".shared") != c.collected {
			t.Errorf("%s: shared memory should be used: %v\n%s", c.body, c.collected, text)
		}
		assemble(t, "privatised", hopper, text)
	}
}

// The second buffer of each pair is larger than the one that the code was tuned for.
func TestPrivatisedAtomicsAgreeWithTheCPU(t *testing.T) {
	cltest.InProcess(t, []string{"HEDDLE_GPU_SPECIALISE=eager"}, func(t *testing.T) {
		envs := together(t, devices(t, cl.DeviceTypeCPU)[0], onGPU(t).Device)
		for _, c := range privatisedCases {
			kernel := envs[0].Kernel(privatisedKernel(c.body), "-cl-std=CL3.0", "k")
			for _, launch := range []struct {
				global []uint64
				bins   []int
			}{{[]uint64{3_000_017}, []int{4096, 9000}}, {[]uint64{4999, 301}, []int{37, 100}}} {
				for _, bins := range launch.bins {
					var got [2][]uint32
					for i, e := range envs {
						buffer := cltest.Buffer(e, slices.Repeat([]uint32{0x7fff0000, 0x8000ffff}, bins)[:bins])
						e.Run(kernel, launch.global, nil, buffer, uint32(bins))
						got[i] = cltest.Read[uint32](e, buffer)
					}
					same(t, fmt.Sprint(c.body, launch.global), got[1], got[0])
				}
			}
		}
	})
}
