package nvptx

import (
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// The methods here compute a work-item's place in the range, as 64-bit values, inside the item
// function. In a plain variant they do so in 32 bits.

var axes = [3]string{"x", "y", "z"}

func (c *compilation) plain() bool { return c.assumed.OneGrid }

// unused reports whether the range is known to lack a dimension.
func (c *compilation) unused(dim int) bool { return c.plain() && uint32(dim) >= c.assumed.Dims }

func (c *compilation) size(n uint32) llvm.Value { return llvm.ConstInt(c.i64, uint64(n)) }

func (c *compilation) word(n uint32) llvm.Value { return llvm.ConstInt(c.i32, uint64(n)) }

func (c *compilation) widen(v llvm.Value) llvm.Value { return c.IntCast(v, c.i64, false) }

// field reads an element of one of the launch record's fields.
func (c *compilation) field(offset uintptr, t llvm.Type, index int) llvm.Value {
	at := llvm.ConstInt(c.i64, uint64(offset)+uint64(index)*c.module.SizeOf(t))
	return c.Load(t, c.GEP(c.module.Context().Int(8), c.item.Params()[launchParam], at))
}

func (c *compilation) register(name string, dim int, limit uint32) llvm.Value {
	if limit == 1 {
		return llvm.Zero(c.i32)
	}
	value := c.intrinsic("llvm.nvvm.read.ptx.sreg." + name + "." + axes[dim])
	value.SetRange(uint64(limit))
	return value
}

// count reads a number of work-items or groups.
func (c *compilation) count(offset uintptr, dim int) llvm.Value {
	if c.unused(dim) {
		return c.size(1)
	}
	value := c.field(offset, c.i64, dim)
	if c.plain() {
		value = c.Binary(llvm.And, value, c.size(1<<31-1))
	}
	return value
}

func (c *compilation) globalSize(dim int) llvm.Value {
	if known := c.assumed.GlobalSize[dim]; known != 0 {
		return c.size(known)
	}
	return c.count(unsafe.Offsetof(layout.GlobalSize), dim)
}

// knownGroups is 0 when the number depends on the launch.
func (c *compilation) knownGroups(dim int) uint32 {
	if c.unused(dim) {
		return 1
	}
	if known := c.assumed.GlobalSize[dim]; known != 0 {
		return (known-1)/c.assumed.LocalSize[dim] + 1
	}
	return 0
}

func (c *compilation) groups(dim int) llvm.Value {
	if known := c.knownGroups(dim); known != 0 {
		return c.size(known)
	}
	return c.count(unsafe.Offsetof(layout.Groups), dim)
}

func (c *compilation) globalOffset(dim int) llvm.Value {
	if c.plain() {
		return c.size(0)
	}
	return c.field(unsafe.Offsetof(layout.GlobalOffset), c.i64, dim)
}

func (c *compilation) localID(dim int) llvm.Value {
	if c.plain() {
		return c.widen(c.register("tid", dim, c.assumed.LocalSize[dim]))
	}
	return c.widen(c.register("tid", dim, abi.MaxBlockSize))
}

func (c *compilation) localSize(dim int) llvm.Value {
	if c.plain() {
		return c.size(c.assumed.LocalSize[dim])
	}
	return c.widen(c.register("ntid", dim, abi.MaxBlockSize+1))
}

func (c *compilation) enqueuedSize(dim int) llvm.Value {
	if c.plain() {
		return c.size(c.assumed.LocalSize[dim])
	}
	return c.widen(c.field(unsafe.Offsetof(layout.LocalSize), c.i32, dim))
}

// blockLimit is above the index of every block in the grid.
func (c *compilation) blockLimit(dim int) uint32 {
	if known := c.knownGroups(dim); c.sharesRows(dim) {
		return (known-1)/c.code.Rows + 1
	} else if known != 0 {
		return known
	}
	if dim > 0 {
		return 1<<16 - 1
	}
	if c.plain() {
		return abi.MaxPlainSize/c.assumed.LocalSize[0] + 1
	}
	return 1<<31 - 1
}

func (c *compilation) groupID(dim int) llvm.Value {
	block := c.item.Params()[blockParam]
	if dim > 0 {
		block = c.register("ctaid", dim, c.blockLimit(dim))
	}
	if c.plain() {
		return c.widen(block)
	}
	return c.Binary(llvm.Add, c.widen(block), c.field(unsafe.Offsetof(layout.FirstGroup), c.i64, dim))
}

// position is the global id without the offset.
func (c *compilation) position(dim int) llvm.Value {
	if c.sharesRows(dim) {
		return c.widen(c.exactly(llvm.Add, c.exactly(llvm.Mul, c.thread(dim), c.word(c.code.Rows)), c.item.Params()[rowParam]))
	}
	return c.widen(c.thread(dim))
}

func (c *compilation) sharesRows(dim int) bool { return dim == 1 && c.code.Rows > 1 }

// isInRange is one test for all of a thread's rows, so that the first can load for the others.
func (c *compilation) isInRange(dim int) llvm.Value {
	if c.sharesRows(dim) {
		return c.ICmp(llvm.ULT, c.thread(dim), c.word(c.assumed.GlobalSize[dim]/c.code.Rows))
	}
	return c.ICmp(llvm.ULT, c.position(dim), c.globalSize(dim))
}

// thread is the place in the grid, in as many bits as it needs.
func (c *compilation) thread(dim int) llvm.Value {
	t := c.i64
	if c.plain() {
		t = c.i32
	}
	first := c.exactly(llvm.Mul, c.IntCast(c.groupID(dim), t, false), c.IntCast(c.enqueuedSize(dim), t, false))
	return c.exactly(llvm.Add, first, c.IntCast(c.localID(dim), t, false))
}

// exactly applies an operation that cannot overflow.
func (c *compilation) exactly(op llvm.Opcode, x, y llvm.Value) llvm.Value {
	result := c.Binary(op, x, y)
	if result.Opcode() == op {
		result.SetNoWrap(c.plain(), true)
	}
	return result
}

func (c *compilation) globalID(dim int) llvm.Value {
	return c.Binary(llvm.Add, c.position(dim), c.globalOffset(dim))
}
