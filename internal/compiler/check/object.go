package check

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// A pointer is checked against the object that it was derived from, its root,
// wherever it may point by now. Each root gets a struct object in private memory.

const objectWords = 8

func operation(v llvm.Value) llvm.Opcode {
	if v.Kind() == llvm.ConstantExprValue {
		return v.ConstOpcode()
	}
	return v.Opcode()
}

func derives(v llvm.Value) bool {
	op := operation(v)
	return op == llvm.GEP || op == llvm.AddrSpaceCast || op == llvm.Freeze
}

// source returns the root, phi or select that a pointer is computed from.
func source(pointer llvm.Value) llvm.Value {
	for derives(pointer) {
		pointer = pointer.Operand(0)
	}
	return pointer
}

// choices lists the pointers that a phi or select chooses from.
func choices(v llvm.Value) (pointers []llvm.Value) {
	switch v.Opcode() {
	case llvm.Select:
		return []llvm.Value{v.Operand(1), v.Operand(2)}
	case llvm.Phi:
		for i := range v.NumOperands() {
			pointers = append(pointers, v.Operand(i))
		}
	}
	return pointers
}

func (c *checker) rootsOf(pointer llvm.Value) []llvm.Value {
	first := source(pointer)
	if roots, ok := c.roots[first]; ok {
		return roots
	}
	var roots []llvm.Value
	seen := map[llvm.Value]bool{first: true}
	for pending := []llvm.Value{first}; len(pending) > 0; pending = pending[1:] {
		options := choices(pending[0])
		if options == nil {
			roots = append(roots, pending[0])
		}
		for _, option := range options {
			if s := source(option); !seen[s] {
				seen[s] = true
				pending = append(pending, s)
			}
		}
	}
	c.roots[first] = roots
	return roots
}

func (c *checker) argIndex(root llvm.Value) int { return slices.Index(c.function.Params(), root) }

// isKnown reports whether a root has a known size and belongs to the program, not to the library.
func (c *checker) isKnown(root llvm.Value) bool {
	switch root.Kind() {
	case llvm.NullPointerValue:
		return true
	case llvm.ArgumentValue:
		return c.kernel.Args[c.argIndex(root)].Kind <= abi.ArgLocal
	case llvm.GlobalValue:
		return !strings.HasPrefix(root.Name(), "heddle.")
	}
	return root.Opcode() == llvm.Alloca && root.Block() == c.function.EntryBlock() && !strings.HasPrefix(root.Name(), libraryVariable)
}

func (c *checker) allKnown(pointer llvm.Value) bool {
	return !slices.ContainsFunc(c.rootsOf(pointer), func(root llvm.Value) bool { return !c.isKnown(root) })
}

// mayBeBuffer reports whether a pointer of unknown origin could lead into an argument.
func (c *checker) mayBeBuffer(pointer llvm.Value) bool {
	if space := pointer.Type().AddressSpace(); space == llvm.PrivateSpace || space == llvm.LocalSpace {
		return false
	}
	return slices.ContainsFunc(c.rootsOf(pointer), func(root llvm.Value) bool {
		if root.Opcode() == llvm.Load && root.Operand(0).Type().AddressSpace() != llvm.PrivateSpace && c.isLibraryObject(root.Operand(0)) {
			return false
		}
		return !c.isLibraryObject(root) && root.Kind() != llvm.NullPointerValue
	})
}

// isLibraryObject reports whether a pointer leads to what only built-ins see: an image, a pipe, the printf buffer.
func (c *checker) isLibraryObject(pointer llvm.Value) bool {
	return !slices.ContainsFunc(c.rootsOf(pointer), func(root llvm.Value) bool {
		// An image has its format in the top bits of its address.
		for root.Opcode() == llvm.IntToPtr || root.Opcode() == llvm.And || root.Opcode() == llvm.PtrToInt {
			root = root.Operand(0)
		}
		isObject := root.Kind() == llvm.ArgumentValue || root.Kind() == llvm.GlobalValue || root.Opcode() == llvm.Alloca
		return root.Opcode() != llvm.Call && (!isObject || c.isKnown(root))
	})
}

// find looks a pointer's object up as the kernel runs. It moves the builder.
func (c *checker) find(a access) (object, distance llvm.Value) {
	lookUp := func(pointer, before llvm.Value) llvm.Value {
		object := c.newObject()
		c.Before(before)
		c.call("__check_find", c.void, object, c.self, c.address(pointer))
		return object
	}
	roots := c.rootsOf(a.pointer)
	if len(roots) != 1 || roots[0].Opcode() != llvm.Load {
		return lookUp(a.pointer, a.instruction), c.size(0)
	}
	if _, ok := c.objects[roots[0]]; !ok {
		c.objects[roots[0]] = lookUp(roots[0], roots[0].Next())
	}
	return c.objects[roots[0]], c.distanceOf(a.pointer)
}

// objectOf returns the struct object of a pointer whose roots are all known. It moves the builder.
func (c *checker) objectOf(pointer llvm.Value) llvm.Value {
	from := source(pointer)
	if roots := c.rootsOf(from); len(roots) == 1 {
		from = roots[0]
	}
	if object, ok := c.objects[from]; ok {
		return object
	}
	if choices(from) == nil {
		c.objects[from] = c.describe(from)
		return c.objects[from]
	}
	// A choice gets a copy of the chosen object, so that all objects can live in registers.
	object := c.newObject()
	c.objects[from] = object
	for i := range uint64(objectWords) {
		wordOf := func(object llvm.Value) llvm.Value { return c.GEP(c.long, object, c.size(i)) }
		word := c.choose(from, func(llvm.Value) {}, func(option, before llvm.Value) llvm.Value {
			chosen := c.objectOf(option)
			c.Before(before)
			return c.Load(c.long, wordOf(chosen))
		})
		after := from.Next()
		for after.Opcode() == llvm.Phi {
			after = after.Next()
		}
		c.Before(after)
		c.Store(word, wordOf(object))
	}
	return object
}

// choose builds a phi or select of 64-bit words that mirrors one of pointers. WordFor computes the word
// for one option, before a given instruction. Announce gets the new phi first, since in a loop the
// options may lead back to it.
func (c *checker) choose(choice llvm.Value, announce func(llvm.Value), wordFor func(option, before llvm.Value) llvm.Value) llvm.Value {
	if choice.Opcode() == llvm.Select {
		yes, no := wordFor(choice.Operand(1), choice), wordFor(choice.Operand(2), choice)
		c.Before(choice)
		return c.Select(choice.Operand(0), yes, no)
	}
	c.Before(choice)
	phi := c.Phi(c.long)
	announce(phi)
	words := map[llvm.Block]llvm.Value{} // A block may be listed twice, but only with one value.
	for i, option := range choices(choice) {
		block := choice.IncomingBlock(i)
		if words[block].IsNil() {
			words[block] = wordFor(option, block.Terminator())
		}
		phi.AddIncoming(words[block], block)
	}
	return phi
}

// distanceOf returns how far a pointer has moved from its root. Unlike a difference of addresses,
// this leaves private arrays fit for registers, and shows strides. It moves the builder.
func (c *checker) distanceOf(pointer llvm.Value) llvm.Value {
	if distance, ok := c.distances[pointer]; ok {
		return distance
	}
	distance := c.size(0)
	switch {
	case choices(pointer) != nil:
		distance = c.choose(pointer, func(phi llvm.Value) { c.distances[pointer] = phi },
			func(option, _ llvm.Value) llvm.Value { return c.distanceOf(option) })
	case operation(pointer) == llvm.GEP:
		base := c.distanceOf(pointer.Operand(0))
		c.Before(c.start)
		if pointer.Kind() == llvm.InstructionValue {
			c.Before(pointer)
		}
		indices := make([]llvm.Value, pointer.NumOperands()-1)
		for i := range indices {
			indices[i] = pointer.Operand(i + 1)
		}
		distance = c.Binary(llvm.Add, base, c.address(c.GEP(pointer.SourceType(), llvm.Zero(c.self.Type()), indices...)))
	case derives(pointer):
		distance = c.distanceOf(pointer.Operand(0))
	}
	c.distances[pointer] = distance
	return distance
}

func (c *checker) newObject() llvm.Value { return c.variable(llvm.ArrayOf(c.long, objectWords)) }

// fixedSize returns the size of a known root, unless the launch decides it.
func (c *checker) fixedSize(root llvm.Value) (size uint64, fixed bool) {
	switch root.Kind() {
	case llvm.ArgumentValue:
		arg := c.kernel.Args[c.argIndex(root)]
		return uint64(arg.Size), arg.Kind == abi.ArgValue
	case llvm.NullPointerValue:
		return 0, true
	case llvm.GlobalValue:
		return c.m.SizeOf(root.ValueType()), true
	}
	return c.m.SizeOf(root.AllocatedType()), true
}

func (c *checker) describe(root llvm.Value) llvm.Value {
	object := c.newObject()
	isLocal := c.all && root.Type().AddressSpace() == llvm.LocalSpace && root.Kind() != llvm.NullPointerValue
	escaped := c.flag(c.escaped[root])
	written := llvm.Zero(c.m.Context().Pointer(llvm.GenericSpace))
	size, fixed := c.fixedSize(root)
	var name llvm.Value
	c.Before(c.start)
	switch root.Kind() {
	case llvm.ArgumentValue:
		name = c.size(uint64(c.argIndex(root)))
		if fixed {
			break
		}
		if root.Type().AddressSpace() != llvm.LocalSpace {
			c.call("__check_argument", c.void, object, c.self, name)
			return object
		}
		c.call("__check_local_argument", c.void, object, name)
		if isLocal {
			c.needsClear = true
			c.call("__check_local", c.void, object, c.self, c.call("__check_local_shadow", root.Type(), name, root), escaped)
		}
		return object
	case llvm.NullPointerValue:
		name = c.address(c.text("a null pointer"))
	case llvm.GlobalValue:
		name = c.address(c.text(variableName(root)))
	default:
		name = c.address(c.text(privateName(root.Name())))
		if c.all && strings.HasPrefix(root.Name(), ownVariable) && !c.escaped[root] {
			written = c.privateShadow(size)
		}
	}
	c.call("__check_variable", c.void, object, c.size(size), name, written)
	if isLocal {
		c.needsClear = true
		c.call("__check_local", c.void, object, c.self, c.localWords(2*(size/c.granule+1)+size/8+1), escaped)
	}
	return object
}

func (c *checker) privateShadow(size uint64) llvm.Value {
	byteType := c.m.Context().Int(8)
	shadow := c.variable(llvm.ArrayOf(byteType, size))
	c.Before(c.start)
	c.Call(c.m.Intrinsic("llvm.memset", shadow.Type(), c.long), shadow, llvm.Zero(byteType), c.size(size), llvm.Zero(c.bit))
	return c.generic(shadow)
}

func variableName(variable llvm.Value) string {
	name := variable.SourceName()
	switch space := variable.Type().AddressSpace(); {
	case name != "":
		return "variable '" + name + "'"
	case space == llvm.LocalSpace:
		return "a local variable"
	case space == llvm.ConstantSpace:
		return "a constant"
	}
	return "a program-scope variable"
}

// findEscapes notes the roots that may be written through pointers of unknown origin.
// It must precede the checks, which take every root's address.
func (c *checker) findEscapes(instructions []llvm.Value, accesses []access) {
	escape := func(v llvm.Value) {
		if v.Type().Kind() == llvm.PointerKind {
			for _, root := range c.rootsOf(v) {
				c.escaped[root] = true
			}
		}
	}
	for _, i := range instructions {
		switch i.Opcode() {
		case llvm.Store, llvm.PtrToInt:
			escape(i.Operand(0))
		case llvm.InsertValue, llvm.InsertElement, llvm.AtomicRMW:
			escape(i.Operand(1))
		}
	}
	for _, a := range accesses {
		if !c.allKnown(a.pointer) {
			escape(a.pointer)
		}
	}
}
