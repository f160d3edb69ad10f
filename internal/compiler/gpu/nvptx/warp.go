package nvptx

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/gpu/converge"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

const (
	activeMask     = "llvm.nvvm.activemask"
	warpBarrier    = "llvm.nvvm.bar.warp.sync"
	alignedBarrier = "llvm.nvvm.barrier.cta.sync.aligned.all"
)

// computeActiveLanes replaces the mask of the lanes that happen to run together by the mask of
// those that the program means. Only an instruction that names a lane waits for it.
func (u *Unit) computeActiveLanes() error {
	if len(u.CallsOf(activeMask)) == 0 {
		return nil
	}
	return converge.Run(u.Machine, u.Module, u.Builder, converge.Kernel{
		Function: u.Item(),
		Query:    u.Module.Function(activeMask),
		Barriers: slices.DeleteFunc([]llvm.Value{u.Module.Function(warpBarrier), u.Module.Function(alignedBarrier)}, llvm.Value.IsNil),
		Partial: func(call llvm.Value) bool {
			return call.Callee().Name() == warpBarrier && call.Operand(0) != llvm.AllOnes(u.I32)
		},
		Full: u.Assumptions.OneGrid && u.GroupSize()%u.SubGroupSize() == 0,
		Ballot: func(mask, condition llvm.Value) llvm.Value {
			return u.CallIntrinsic("llvm.nvvm.vote.ballot.sync", mask, condition)
		},
		Uniform: u.isUniform,
	})
}

// isUniform accepts reads of the launch record and of the block's place, and LLVM's own arithmetic.
func (u *Unit) isUniform(instruction llvm.Value) bool {
	if instruction.Opcode() == llvm.Load {
		address := instruction.Operand(0)
		for address.Opcode() == llvm.GEP {
			address = address.Operand(0)
		}
		return address == u.LaunchRecord()
	}
	name := instruction.Callee().IntrinsicName()
	return slices.Contains(intrinsics.GroupID[:], name) || slices.Contains(intrinsics.LocalSize[:], name) ||
		name != "" && !strings.HasPrefix(name, "llvm.nvvm.") && !strings.HasPrefix(name, "llvm.read")
}

// pinBarriers says where a warp meets before a barrier, in a kernel that may hold a lock. The
// assembler may otherwise choose an earlier place, where the holder waits for lanes that want the lock.
// Every lane that has not ended must reach the barrier anyway, so waiting for them all is sound.
func (u *Unit) pinBarriers() {
	barriers := u.CallsOf(alignedBarrier)
	if len(barriers) == 0 || !analysis.Summarise(u.Entry()).Loops || !slices.ContainsFunc(u.Instructions(), polls) {
		return
	}
	for _, barrier := range barriers {
		u.Before(barrier)
		u.CallIntrinsic(warpBarrier, llvm.AllOnes(u.I32))
	}
}

// polls reports whether an instruction reads what another work-item may be about to write.
func polls(instruction llvm.Value) bool {
	return instruction.Opcode() != llvm.Call && analysis.Synchronises(instruction) && len(instruction.Users()) > 0
}
