package gpu

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/test/cltest"
)

// The counter wraps around without undefined behaviour, and two values pass from trip to trip.
const stridedSource = `kernel void k(global uint *out, global const uint *in, global const uint *cases) {
	global const uint *own = cases + 3 * get_global_id(0);
	uint i = own[0], step = own[1], hash = 0, older = 0;
	T bound = own[2];
	do {
		uint next = 31 * hash + older + in[i % 256];
		older = hash, hash = next, i += step;
	} while ((T)i < bound);
	out[get_global_id(0)] = hash ^ older ^ i;
}`

func TestAStridedLoopHasSeveralLoadsInFlight(t *testing.T) {
	b := compile(t, strings.ReplaceAll(stridedSource, "T", "int"))
	text := generate(t, b, &b.Program.Kernels[0], hopper, abi.Generate{}).Text
	most := 0
	for straight := range strings.SplitSeq(string(text), "bra") {
		most = max(most, strings.Count(straight, "ld.global"))
	}
	if most < 8 {
		t.Errorf("at most %d loads lie between two branches:\n%s", most, text)
	}
	assemble(t, "strided", hopper, text)
}

func TestStridedLoopsTakeEveryTrip(t *testing.T) {
	e := onGPU(t)
	in := make([]uint32, 256)
	for i := range in {
		in[i] = uint32(i) * 2654435761
	}
	edges := []uint32{0, 1, 2, 7, 8, 9, 64, 1000, 1 << 28, 3<<29 + 5, math.MaxInt32 - 9, math.MaxInt32, 1 << 31, 1<<31 + 3, 15 << 28, math.MaxUint32 - 8, math.MaxUint32}
	for name, flip := range map[string]uint32{"uint": 0, "int": 1 << 31} {
		var cases, want []uint32
		for n := range len(edges) * len(edges) * len(edges) {
			first, step, bound := edges[n%len(edges)], edges[n/len(edges)%len(edges)], edges[n/len(edges)/len(edges)]
			var hash, older uint32
			for i, trips := first, 0; trips < 2000; trips++ {
				older, hash, i = hash, 31*hash+older+in[i%256], i+step
				if i^flip >= bound^flip {
					cases, want = append(cases, first, step, bound), append(want, hash^older^i)
					break
				}
			}
		}
		out := cltest.Zeros[uint32](e, len(want))
		e.Run(e.Kernel(stridedSource, "-DT="+name, "k"), []uint64{uint64(len(want))}, nil, out, cltest.Buffer(e, in), cltest.Buffer(e, cases))
		same(t, fmt.Sprint("hashes with a counter of ", name), cltest.Read[uint32](e, out), want)
	}
}
