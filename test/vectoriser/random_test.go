// These tests hold the vectoriser to the scalar lowering.
package vectoriser_test

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"regexp"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first random kernel")
	seeds     = flag.Uint64("kernels", 60, "how many random kernels to run")
)

const largeInput = 1 << 31

// digest runs a sample, and sums up all that it wrote.
func digest(t *testing.T, s sample) uint32 {
	e := cltest.New(t)
	random := rand.New(rand.NewPCG(1, 2))
	words := func(n int) []uint32 {
		list := make([]uint32, n)
		for i := range list {
			list[i] = random.Uint32()
		}
		return list
	}
	items := 1
	for _, size := range s.global {
		items *= int(size)
	}
	in, out, sums := cltest.Buffer(e, words(inputWords)), cltest.Buffer(e, words(slots*items)), cltest.Zeros[uint32](e, counters)
	if os.Getenv("RANDOM_INPUT") == "large" {
		// No variant may then count on 32-bit indices. The pages that nobody touches cost nothing.
		small := in
		in = e.Own("clReleaseMemObject", cltest.MustCreate(t, "clCreateBuffer", e.Context, 0, largeInput, nil))
		cltest.Write(e, in, cltest.Read[uint32](e, small))
	}
	alias := out
	if !s.overlaps {
		alias = cltest.Buffer(e, words(slots*items))
	}
	e.Run(e.Kernel(s.source, "-cl-std=CL3.0 -w", "k"), s.global, s.local, in, out, alias, sums, s.n, s.p)
	sum := uint32(0)
	for _, buffer := range []cltest.Handle{out, alias, sums} {
		sum = crc32.Update(sum, crc32.IEEETable, cltest.Read[byte](e, buffer))
	}
	return sum
}

func TestRandomKernelsMatchTheScalarLowering(t *testing.T) {
	line := regexp.MustCompile(`digest of \d+: (\w+)`)
	var want [][]string
	for _, setting := range []string{
		"HEDDLE_CPU_WIDTH=scalar", "HEDDLE_CPU_WIDTH=auto", "HEDDLE_CPU_WIDTH=avx2", "HEDDLE_CPU_WIDTH=sse4", "HEDDLE_CPU_SPECIALISE=eager", "RANDOM_INPUT=large",
	} {
		t.Run(setting, func(t *testing.T) {
			if setting == "RANDOM_INPUT=large" && cltest.Info[uint64](t, "clGetDeviceInfo", cltest.New(t).Device, cl.DeviceMaxMemAllocSize) < largeInput {
				t.Skip("the machine has too little memory")
			}
			settings := []string{setting, fmt.Sprintf("RANDOM_KERNELS=%d %d", *firstSeed, *seeds)}
			got := line.FindAllStringSubmatch(cltest.InProcess(t, settings, printDigests), -1)
			if len(got) != int(*seeds) {
				t.Fatalf("%d of %d kernels ran", len(got), *seeds)
			}
			if want == nil {
				want = got
			}
			for i := range got {
				if seed := *firstSeed + uint64(i); got[i][1] != want[i][1] {
					s := generate(seed)
					t.Errorf("seed %d differs, with range %v, groups %v, n %d, p %d:\n%s", seed, s.global, s.local, s.n, s.p, s.source)
				}
			}
		})
	}
}

func printDigests(t *testing.T) {
	var first, count uint64
	if _, err := fmt.Sscan(os.Getenv("RANDOM_KERNELS"), &first, &count); err != nil {
		t.Fatal(err)
	}
	for seed := first; seed < first+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { fmt.Printf("digest of %d: %x\n", seed, digest(t, generate(seed))) })
	}
}
