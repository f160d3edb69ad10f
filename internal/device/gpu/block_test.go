package gpu

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/target"
)

func TestBlocksOfAKernelWithAtomicsHoldWholeWorkGroups(t *testing.T) {
	d := &Device{info: device.Info{ComputeUnits: 132}, target: target.NVIDIA(90, 80)}
	for _, asked := range [][3]uint64{{48, 1, 1}, {1, 1, 1}, {3, 5, 1}, {32, 1, 1}, {1000, 1, 1}, {1, 1, 33}} {
		for _, groups := range [][3]uint64{{1 << 20, 1, 1}, {1, 1 << 20, 1}, {1, 1, 1 << 20}} {
			global := [3]uint64{asked[0] * groups[0], asked[1] * groups[1], asked[2] * groups[2]}
			block := d.freeBlock(global, asked, true)
			whole := block[0]%asked[0] == 0 && block[1]%asked[1] == 0 && block[2]%asked[2] == 0
			if !whole || volume(block) < 32 || volume(block) > 1024 || block[2] > maxDepth {
				t.Errorf("groups of %d in %d run in blocks of %d", asked, global, block)
			}
		}
	}
}

func TestFewWorkItemsSpreadOverTheComputeUnits(t *testing.T) {
	d := &Device{info: device.Info{ComputeUnits: 132}, target: target.NVIDIA(90, 80)}
	for _, c := range []struct{ global, asked, want [3]uint64 }{
		{[3]uint64{1 << 20, 1, 1}, [3]uint64{256, 1, 1}, [3]uint64{256, 1, 1}},
		{[3]uint64{8192, 1, 1}, [3]uint64{256, 1, 1}, [3]uint64{32, 1, 1}},
		{[3]uint64{512, 1, 1}, [3]uint64{256, 1, 1}, [3]uint64{8, 1, 1}},
		{[3]uint64{256, 1, 1}, [3]uint64{256, 1, 1}, [3]uint64{256, 1, 1}},
		{[3]uint64{128, 128, 1}, [3]uint64{32, 8, 1}, [3]uint64{32, 2, 1}},
		{[3]uint64{960, 1, 1}, [3]uint64{96, 1, 1}, [3]uint64{12, 1, 1}},
	} {
		if got := d.spread(c.global, c.asked); got != c.want {
			t.Errorf("groups of %d in %d run in blocks of %d, want %d", c.asked, c.global, got, c.want)
		}
	}
}
