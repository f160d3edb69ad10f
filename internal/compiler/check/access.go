package check

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// What an access does, as in check.cl.
const (
	reads = 1 << iota
	writes
	atomic
	merges
	hasValue
)

// An access is a read or write by an instruction. A copy makes two.
type access struct {
	instruction, pointer, bytes llvm.Value
	how                         uint64
	// alignment divides both its address and its size.
	alignment uint64
}

func (c *checker) accessesOf(instructions []llvm.Value, ordered bool) (accesses []access) {
	for _, i := range instructions {
		typed := func(pointer llvm.Value, t llvm.Type, how uint64) {
			bytes := c.bytesOf(t)
			// A volatile read is how programs start a loop of compare-and-exchange.
			if i.Ordering() != llvm.NotAtomic || i.Opcode() == llvm.Load && i.Volatile() {
				how |= atomic
			}
			accesses = append(accesses, access{i, pointer, c.size(bytes), how, min(uint64(i.Alignment()), bytes&-bytes)})
		}
		untyped := func(pointer llvm.Value, how uint64) {
			accesses = append(accesses, access{i, pointer, i.Operand(2), how, 1})
		}
		switch i.Opcode() {
		case llvm.Load:
			typed(i.Operand(0), i.Type(), reads|mergeFlag(i))
		case llvm.Store:
			typed(i.Operand(1), i.Operand(0).Type(), writes)
		case llvm.AtomicRMW, llvm.CmpXchg:
			typed(i.Operand(0), i.Operand(1).Type(), reads|writes|mergeFlag(i))
		case llvm.Call:
			switch i.Callee().IntrinsicName() {
			case "llvm.memcpy", "llvm.memmove":
				untyped(i.Operand(1), reads|merges)
				untyped(i.Operand(0), writes)
			case "llvm.memset":
				untyped(i.Operand(0), writes)
			}
		}
	}
	if ordered {
		for i := range accesses {
			accesses[i].how |= atomic
		}
	}
	return accesses
}

// ordersByAtomics reports whether a kernel may hand data on through a lock or a
// flag. The search for races cannot follow that, and would report races that are none.
func ordersByAtomics(instructions []llvm.Value) bool {
	fenced, observes := false, false
	for _, i := range instructions {
		switch i.Opcode() {
		case llvm.Fence:
			fenced = true
		case llvm.Load, llvm.AtomicRMW, llvm.CmpXchg:
			if i.Ordering() != llvm.NotAtomic && len(i.Users()) > 0 {
				observes, fenced = true, fenced || i.Ordering() > llvm.Monotonic
			}
		}
	}
	return fenced && observes
}

// bytesOf leaves out the padding of a vector of three.
func (c *checker) bytesOf(t llvm.Type) uint64 {
	if t.Kind() == llvm.VectorKind && t.Len() == 3 {
		return 3 * c.m.SizeOf(t.Element())
	}
	return c.m.SizeOf(t)
}

// mergeFlag recognises reads that say nothing about what the program expects to
// find: an exchange, and clang's way to assign to a part of a vector.
func mergeFlag(i llvm.Value) uint64 {
	if i.Opcode() == llvm.AtomicRMW && i.AtomicOp() == llvm.AtomicXchg {
		return merges
	}
	for _, user := range i.Users() {
		for _, next := range user.Users() {
			changesPart := user.Opcode() == llvm.InsertElement || user.Opcode() == llvm.ShuffleVector
			if changesPart && next.Opcode() == llvm.Store && next.Operand(1) == i.Operand(0) {
				return merges
			}
		}
	}
	return 0
}

// unproven returns the accesses that need a check. The addresses of those, and all that are used in
// another way, lose the flags which promise that they stay inside their objects.
func (c *checker) unproven(instructions []llvm.Value, accesses []access) (doubtful []access) {
	proven := map[[2]llvm.Value]bool{}
	for number, a := range accesses {
		// An access of unknown origin is not in the indexing, but may share its bit with one that is.
		if c.proven.Has(uint32(number)) && c.allKnown(a.pointer) {
			proven[[2]llvm.Value{a.instruction, a.pointer}] = true
		} else {
			doubtful = append(doubtful, a)
		}
	}
	for _, user := range instructions {
		for i := range user.NumOperands() {
			pointer := user.Operand(i)
			if user.Opcode() == llvm.GEP || proven[[2]llvm.Value{user, pointer}] {
				continue
			}
			for ; pointer.Opcode() == llvm.GEP; pointer = pointer.Operand(0) {
				pointer.DropWrapFlags()
			}
		}
	}
	return doubtful
}

// granuleFor returns the size of the pieces of memory for which races are tracked: the largest that
// every access to shared memory covers whole, so that neighbouring accesses never share one.
func (c *checker) granuleFor(accesses []access) uint64 {
	granule := uint64(16)
	for _, a := range accesses {
		isShared := func(root llvm.Value) bool {
			space := root.Type().AddressSpace()
			return space != llvm.PrivateSpace && (space != llvm.ConstantSpace || root.Kind() != llvm.GlobalValue)
		}
		if (c.allKnown(a.pointer) || c.mayBeBuffer(a.pointer)) && slices.ContainsFunc(c.rootsOf(a.pointer), isShared) {
			granule = min(granule, max(a.alignment, 1))
		}
	}
	return granule
}

// checkAccesses adds all checks before any guard. A guard replaces its load, and a check may still
// need that load as the root of a pointer.
func (c *checker) checkAccesses(accesses []access) {
	allowed := map[llvm.Value]llvm.Value{}
	for _, a := range accesses {
		inside := c.checkAccess(a)
		if earlier, ok := allowed[a.instruction]; ok && !inside.IsNil() {
			inside = c.Binary(llvm.And, earlier, inside)
		}
		if !inside.IsNil() {
			allowed[a.instruction] = inside
		}
	}
	for _, a := range accesses {
		if inside, ok := allowed[a.instruction]; ok {
			delete(allowed, a.instruction)
			c.guard(a.instruction, inside)
		}
	}
}

// checkAccess returns whether the access lies inside its object, or nil if that cannot be told.
func (c *checker) checkAccess(a access) llvm.Value {
	var object, distance llvm.Value
	switch {
	case c.allKnown(a.pointer):
		object, distance = c.objectOf(a.pointer), c.distanceOf(a.pointer)
	case c.mayBeBuffer(a.pointer):
		object, distance = c.find(a)
	default:
		return llvm.Value{}
	}
	c.Before(a.instruction)
	number, place := c.site(a.instruction)
	bytes := c.IntCast(a.bytes, c.long, false)
	inside := c.call("__check_bounds", c.bit, object, distance, bytes, llvm.ConstInt(c.word, a.how), number, place)
	if c.all {
		value, flag := c.storedValue(a.instruction)
		c.call("__check_history", c.void, object, c.self, c.IntCast(inside, c.word, false), c.generic(a.pointer), distance, bytes,
			llvm.ConstInt(c.word, a.how|flag), value, number, place)
	}
	return inside
}

func (c *checker) storedValue(i llvm.Value) (bits llvm.Value, flag uint64) {
	if i.Opcode() == llvm.Store {
		switch v := i.Operand(0); v.Type().Kind() {
		case llvm.HalfKind, llvm.FloatKind, llvm.DoubleKind:
			v = c.Cast(llvm.BitCast, v, c.m.Context().Int(int(8*c.m.SizeOf(v.Type()))))
			fallthrough
		case llvm.IntegerKind:
			return c.IntCast(v, c.long, false), hasValue
		}
	}
	return c.size(0), 0
}

// guard moves an instruction into a function that skips it, and yields zero, unless it is allowed.
// Inlining that function splits the block, which the C API cannot.
func (c *checker) guard(instruction, allowed llvm.Value) {
	args, params := []llvm.Value{allowed}, []llvm.Type{c.bit}
	var moved []int
	for i := range instruction.NumOperands() {
		if operand := instruction.Operand(i); !operand.IsConstant() {
			args, params, moved = append(args, operand), append(params, operand.Type()), append(moved, i)
		}
	}
	result := instruction.Type()
	guarded := c.m.AddFunction("heddle.guard", llvm.FunctionType(result, params...))
	guarded.SetLinkage(llvm.Internal)
	c.Before(instruction)
	call := c.Call(guarded, args...)
	if result != c.void {
		instruction.ReplaceWith(call)
	}
	received := guarded.Params()
	for n, i := range moved {
		instruction.SetOperand(i, received[n+1])
	}
	entry, run, skip := guarded.AddBlock(), guarded.AddBlock(), guarded.AddBlock()
	c.AtEnd(entry)
	c.CondBr(received[0], run, skip)
	c.AtEnd(run)
	c.Relocate(instruction)
	if result == c.void {
		c.RetVoid()
		c.AtEnd(skip)
		c.RetVoid()
		return
	}
	c.Ret(instruction)
	c.AtEnd(skip)
	c.Ret(llvm.Zero(result))
}
