package generate

import (
	"flag"
	"testing"

	"github.com/heddle-cl/heddle/test/random/syntax"
)

var (
	kernels = flag.Uint64("kernels", 50, "how many kernels to check")
	only    = flag.String("generator", "", "check only this generator")
)

func TestKernelsAreValid(t *testing.T) {
	for seed := range *kernels {
		c, err := New(seed, *only, Device{SubGroupSizes: []int{4, 8, 16, 32, 64}, HostPointers: true, HugeBuffers: true})
		if err == nil {
			_, err = c.Validate()
		}
		if err != nil {
			t.Errorf("seed %d (%s): %v\n%v", seed, c.Generator, err, c.Program)
			continue
		}
		again, err := syntax.Parse(c.Program.String())
		if err != nil || again.String() != c.Program.String() {
			t.Errorf("seed %d does not read as it was printed: %v\n%v", seed, err, c.Program)
		}
	}
}
