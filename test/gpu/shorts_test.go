package gpu

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// The third short is alone in its register, where NVIDIA's assembler gets a packed addition wrong.
const threeShorts = `kernel void k(global short *out, global const short *in) {
	short3 x = vload3(0, in), y = vload3(1, in);
	vstore3(x + (short)5, 0, out);
	vstore3(x / y, 1, out);
}`

func TestShortsAreAddedOneByOne(t *testing.T) {
	b := compile(t, threeShorts)
	ptx := generate(t, b, &b.Program.Kernels[0], hopper, abi.Generate{}).Text
	if strings.Contains(string(ptx), "add.s16x2") {
		t.Errorf("a packed addition is left:\n%s", ptx)
	}
	assemble(t, "shorts", hopper, ptx)
}

func TestTheThirdShortGetsItsConstant(t *testing.T) {
	for name, kind := range map[string]cl.DeviceTypeBits{"cpu": cl.DeviceTypeCPU, "gpu": cl.DeviceTypeGPU} {
		t.Run(name, func(t *testing.T) {
			e := cltest.NewOn(t, kind)
			out := cltest.Zeros[int16](e, 6)
			e.Run(e.Kernel(threeShorts, "", "k"), []uint64{1}, nil, out, cltest.Buffer(e, []int16{10, 20, 30, 2, -1, -1}))
			same(t, "the sums and quotients", cltest.Read[int16](e, out), []int16{15, 25, 35, 5, -20, -30})
		})
	}
}
