package nvptx

import (
	"fmt"
	"strconv"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// launch is only measured.
var launch abi.GPULaunch

// declareKernel makes the entry a PTX kernel, and bounds its block. The assembler fits the
// registers to that bound, so that no launch within it can fail for lack of them.
func (u *Unit) declareKernel() {
	const kernelConvention = 71 // LLVM's ptx_kernel
	entry, size := u.Entry(), u.Assumptions.LocalSize
	entry.SetCallingConvention(kernelConvention)
	if u.Assumptions.OneGrid {
		entry.SetOption("nvvm.reqntid", fmt.Sprintf("%d,%d,%d", size[0], size[1], size[2]))
		u.declareOccupancy()
	} else {
		entry.SetOption("nvvm.maxntid", strconv.Itoa(int(u.Target.MaxGroupSize)))
	}
}

// declareOccupancy tells the assembler how many blocks a compute unit must hold. By itself it saves registers for
// threads that a small launch does not have, and so keeps few loads in flight.
func (u *Unit) declareOccupancy() {
	const halfOfMost, mostBlocks = 1024, 16 // on every compute capability
	blocks := uint64(0)
	switch {
	case u.HasFewThreads():
		blocks = u.GroupsPerUnit()
	case u.Schedule.Deviations.Has(abi.HalfOccupancy):
		blocks = halfOfMost / u.PaddedGroupSize()
	}
	if blocks > 0 {
		u.Entry().SetOption("nvvm.minctasm", strconv.Itoa(int(min(blocks, mostBlocks))))
	}
}

// awaitEarlierKernel is the kernel's part in programmatic dependent launch: it waits for the kernel
// ahead of it in the stream, before it touches any memory but its parameters.
//
// The assembler may lift a load through the read-only cache above that wait, but not above an exit.
// So an exit follows that is never taken, since no range has zero dimensions.
func (u *Unit) awaitEarlierKernel() {
	if !u.Schedule.DependentLaunch {
		return
	}
	u.ExtendEntry(func() {
		u.CallIntrinsic("llvm.nvvm.griddepcontrol.wait")
		never, body := u.Entry().AddBlock(), u.Entry().AddBlock()
		dims := u.LaunchField(unsafe.Offsetof(launch.WorkDim), u.I32)
		u.CondBr(u.ICmp(llvm.EQ, dims, llvm.Zero(u.I32)), never, body)
		u.AtEnd(never)
		u.RetVoid()
		u.AtEnd(body)
	})
}
