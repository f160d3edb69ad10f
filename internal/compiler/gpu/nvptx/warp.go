package nvptx

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

const (
	activeMask     = "llvm.nvvm.activemask"
	warpBarrier    = "llvm.nvvm.bar.warp.sync"
	alignedBarrier = "llvm.nvvm.barrier.cta.sync.aligned.all"
)

// callsOf returns the calls of an intrinsic.
func (c *compilation) callsOf(name string) []llvm.Value {
	if f := c.module.Function(name); !f.IsNil() {
		return f.Users()
	}
	return nil
}

// nameWholeWarps replaces the mask of the lanes that happen to run together wherever the whole
// warp is known to come by. Lanes that have drifted apart can stay so, even past a barrier, and
// only an instruction that names them all waits for them all.
func (c *compilation) nameWholeWarps() error {
	masks := c.callsOf(activeMask)
	if len(masks) == 0 {
		return nil
	}
	g, whole := flowOf(c.item), map[llvm.Block]bool{}
	spread := func(b llvm.Block) {
		for _, ok := g.index[b]; ok && !whole[b]; b, ok = g.join(b) {
			whole[b] = true
		}
	}
	spread(g.order[0])
	full := map[llvm.Block]bool{} // no lane has ended, or is missing
	for b := range whole {
		block := c.assumed.LocalSize
		full[b] = c.plain() && block[0]*block[1]*block[2]%abi.WarpSize == 0
	}
	for _, barrier := range slices.Concat(c.callsOf(warpBarrier), c.callsOf(alignedBarrier)) {
		spread(barrier.Block())
	}
	for _, mask := range masks {
		switch {
		case full[mask.Block()]:
			replace(mask, llvm.AllOnes(c.i32))
		case whole[mask.Block()]:
			c.Before(mask)
			replace(mask, c.intrinsic("llvm.nvvm.vote.ballot.sync", llvm.AllOnes(c.i32), llvm.AllOnes(c.module.Context().Int(1))))
		}
	}
	return nil
}

// pinBarriers says where a warp meets before a barrier, in a kernel that may hold a lock. The
// assembler may otherwise choose an earlier place, where the holder waits for lanes that want the lock.
func (c *compilation) pinBarriers() error {
	barriers := c.callsOf(alignedBarrier)
	entry := c.module.Function(abi.GPUEntry)
	if len(barriers) == 0 || !survey(entry).loops || !slices.ContainsFunc(instructions(entry), polls) {
		return nil
	}
	for _, barrier := range barriers {
		c.Before(barrier)
		c.intrinsic(warpBarrier, llvm.AllOnes(c.i32))
	}
	return nil
}

// polls reports whether an instruction reads what another work-item may be about to write.
func polls(instruction llvm.Value) bool {
	return synchronises(instruction) && len(instruction.Users()) > 0
}
