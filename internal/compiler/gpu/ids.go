package gpu

import (
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/round"
)

// The methods here compute a work-item's ids and sizes inside the item, as 64-bit values.
//
// Under the assumption OneGrid the arithmetic has 32 bits and promises not to overflow. That holds
// for the threads that pad the range too: abi.MaxPlainSize leaves room for 65,536 of them, and
// neither a work-group nor the groups that a coarsened one stands for have more work-items in x.

// GroupSize is the number of threads in a work-group. It needs a known LocalSize.
func (u *Unit) GroupSize() uint32 {
	size := u.Assumptions.LocalSize
	return size[0] * size[1] * size[2]
}

// PaddedGroupSize is GroupSize in whole sub-groups, which is what a compute unit holds.
func (u *Unit) PaddedGroupSize() uint64 {
	return round.Up(uint64(u.GroupSize()), uint64(u.Target.SubGroupSize))
}

// KnownGroups is the number of work-groups in one dimension, or 0 if that depends on the launch.
func (u *Unit) KnownGroups(dim int) uint32 {
	if u.lacks(dim) {
		return 1
	}
	size := u.Assumptions.GlobalSize[dim]
	if size == 0 {
		return 0
	}
	return (size-1)/u.Assumptions.LocalSize[dim] + 1
}

// GroupsPerUnit is the most work-groups that a compute unit gets, or 0 if that depends on the launch.
func (u *Unit) GroupsPerUnit() uint64 {
	const many = 1 << 31
	if u.Schedule.ComputeUnits == 0 {
		return 0
	}
	groups := min(uint64(u.KnownGroups(0))*uint64(u.KnownGroups(1)), many) * uint64(u.KnownGroups(2))
	return round.DivideUp(groups, uint64(u.Schedule.ComputeUnits))
}

// HasFewThreads reports whether the launch is known to have too few warps to hide each other's waits for memory.
func (u *Unit) HasFewThreads() bool {
	threads := u.GroupsPerUnit() * u.PaddedGroupSize()
	return threads > 0 && threads <= u.Target.SIMTCosts.FewThreads
}

// ReadBelow reads one of the hardware's ids or sizes, which the caller knows to be below a limit.
func (u *Unit) ReadBelow(intrinsic string, limit uint32) llvm.Value {
	if limit == 1 {
		return llvm.Zero(u.I32)
	}
	value := u.CallIntrinsic(intrinsic)
	value.SetRange(uint64(limit))
	return value
}

// Exactly applies an operation on ids that cannot overflow.
func (u *Unit) Exactly(op llvm.Opcode, x, y llvm.Value) llvm.Value {
	result := u.Binary(op, x, y)
	if result.Opcode() == op {
		result.SetNoWrap(u.Assumptions.OneGrid, true)
	}
	return result
}

// GridLimit is above the index of every work-group in the grid. In x, it ignores coarsening.
func (u *Unit) GridLimit(dim int) uint32 {
	known := u.KnownGroups(dim)
	switch {
	case u.hasRows(dim):
		return (known-1)/u.rows() + 1
	case known != 0:
		return known
	case dim == 0 && u.Assumptions.OneGrid:
		return abi.MaxPlainSize/u.Assumptions.LocalSize[0] + 1
	}
	return u.Target.SIMTLimits.MaxGrid[dim]
}

// lacks reports whether the range is known not to have a dimension.
func (u *Unit) lacks(dim int) bool { return u.Assumptions.OneGrid && uint32(dim) >= u.Assumptions.Dims }

// rows is the number of neighbours in y whose work a thread does.
func (u *Unit) rows() uint32 { return u.Code.Coarsening[1] }

func (u *Unit) hasRows(dim int) bool { return dim == 1 && u.rows() > 1 }

// field reads an element of one of the launch record's fields.
func (u *Unit) field(offset uintptr, t llvm.Type, index int) llvm.Value {
	at := llvm.ConstInt(u.I64, uint64(offset)+uint64(index)*u.Module.SizeOf(t))
	return u.Load(t, u.offset(u.LaunchRecord(), at))
}

// count reads a number of work-items or groups.
func (u *Unit) count(offset uintptr, dim int) llvm.Value {
	if u.lacks(dim) {
		return u.size(1)
	}
	if !u.Assumptions.OneGrid {
		return u.field(offset, u.I64, dim)
	}
	// The lower half is all of it, and the mask tells LLVM how small it is.
	return u.widen(u.Binary(llvm.And, u.field(offset, u.I32, 2*dim), u.Word(1<<31-1)))
}

func (u *Unit) globalSize(dim int) llvm.Value {
	if u.Assumptions.GlobalSize[dim] != 0 {
		return u.size(u.Assumptions.GlobalSize[dim])
	}
	return u.count(unsafe.Offsetof(launch.GlobalSize), dim)
}

func (u *Unit) groups(dim int) llvm.Value {
	if u.KnownGroups(dim) != 0 {
		return u.size(u.KnownGroups(dim))
	}
	return u.count(unsafe.Offsetof(launch.Groups), dim)
}

func (u *Unit) globalOffset(dim int) llvm.Value {
	if u.Assumptions.OneGrid {
		return u.size(0)
	}
	return u.field(unsafe.Offsetof(launch.GlobalOffset), u.I64, dim)
}

func (u *Unit) localID(dim int) llvm.Value {
	limit := u.Target.MaxGroupSize
	if u.Assumptions.OneGrid {
		limit = u.Assumptions.LocalSize[dim]
	}
	return u.widen(u.ReadBelow(u.Intrinsics.LocalID[dim], limit))
}

func (u *Unit) localSize(dim int) llvm.Value {
	if u.Assumptions.OneGrid {
		return u.size(u.Assumptions.LocalSize[dim])
	}
	return u.widen(u.ReadBelow(u.Intrinsics.LocalSize[dim], u.Target.MaxGroupSize+1))
}

func (u *Unit) enqueuedSize(dim int) llvm.Value {
	if u.Assumptions.OneGrid {
		return u.size(u.Assumptions.LocalSize[dim])
	}
	return u.widen(u.field(unsafe.Offsetof(launch.LocalSize), u.I32, dim))
}

func (u *Unit) groupID(dim int) llvm.Value {
	group := u.Item().Params()[groupParam]
	if dim > 0 {
		group = u.ReadBelow(u.Intrinsics.GroupID[dim], u.GridLimit(dim))
	}
	if u.Assumptions.OneGrid {
		return u.widen(group)
	}
	return u.Binary(llvm.Add, u.widen(group), u.field(unsafe.Offsetof(launch.FirstGroup), u.I64, dim))
}

// thread is the thread's index in the range, in as many bits as it needs.
func (u *Unit) thread(dim int) llvm.Value {
	t := u.I64
	if u.Assumptions.OneGrid {
		t = u.I32
	}
	first := u.Exactly(llvm.Mul, u.IntCast(u.groupID(dim), t, false), u.IntCast(u.enqueuedSize(dim), t, false))
	return u.Exactly(llvm.Add, first, u.IntCast(u.localID(dim), t, false))
}

// position is the global id without the offset.
func (u *Unit) position(dim int) llvm.Value {
	if u.hasRows(dim) {
		first := u.Exactly(llvm.Mul, u.thread(dim), u.Word(u.rows()))
		return u.widen(u.Exactly(llvm.Add, first, u.Item().Params()[rowParam]))
	}
	return u.widen(u.thread(dim))
}

func (u *Unit) globalID(dim int) llvm.Value {
	return u.Binary(llvm.Add, u.position(dim), u.globalOffset(dim))
}

// isInRange is the same test for all of a thread's rows, so that the first can load for the others.
// The number of rows divides the range.
func (u *Unit) isInRange(dim int) llvm.Value {
	if u.hasRows(dim) {
		return u.ICmp(llvm.ULT, u.thread(dim), u.Word(u.Assumptions.GlobalSize[dim]/u.rows()))
	}
	return u.ICmp(llvm.ULT, u.position(dim), u.globalSize(dim))
}
