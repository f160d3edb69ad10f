package nvptx

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/gpu/converge"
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

// computeActiveLanes replaces the mask of the lanes that happen to run together by the mask of
// those that the program means. Only an instruction that names a lane waits for it.
func (c *compilation) computeActiveLanes() error {
	if len(c.callsOf(activeMask)) == 0 {
		return nil
	}
	return converge.Run(c.machine, c.module, c.Builder, converge.Kernel{
		Function: c.item,
		Query:    c.module.Function(activeMask),
		Barriers: slices.DeleteFunc([]llvm.Value{c.module.Function(warpBarrier), c.module.Function(alignedBarrier)}, llvm.Value.IsNil),
		Full:     c.plain() && c.threads()%abi.WarpSize == 0,
		Ballot: func(mask, condition llvm.Value) llvm.Value {
			return c.intrinsic("llvm.nvvm.vote.ballot.sync", mask, condition)
		},
		Uniform: c.isUniform,
	})
}

// isUniform accepts reads of the launch record and of the block's place, and LLVM's own arithmetic.
func (c *compilation) isUniform(instruction llvm.Value) bool {
	if instruction.Opcode() == llvm.Load {
		address := instruction.Operand(0)
		for address.Opcode() == llvm.GEP {
			address = address.Operand(0)
		}
		return address == c.item.Params()[launchParam]
	}
	name := instruction.Callee().IntrinsicName()
	return strings.HasPrefix(name, "llvm.nvvm.read.ptx.sreg.ctaid.") || strings.HasPrefix(name, "llvm.nvvm.read.ptx.sreg.ntid.") ||
		name != "" && !strings.HasPrefix(name, "llvm.nvvm.") && !strings.HasPrefix(name, "llvm.read")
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
