package ir

import (
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

const (
	// maxStraightCopy is the most pieces that a copy moves without a loop.
	maxStraightCopy = 64
	// maxAggregateBytes keeps a huge struct from becoming as many values.
	maxAggregateBytes = 1 << 12
)

func (im *importer) memory(v llvm.Value) []*Value {
	model := Value{Op: v.Opcode(), Flags: Ordered}
	switch model.Op {
	case llvm.Alloca:
		count, constant := im.one(v.Operand(0)).Int()
		if !constant {
			return im.unsupported("an array of variable length")
		}
		size := count * int64(im.Module.SizeOf(v.AllocatedType()))
		return []*Value{im.Add(Value{Op: llvm.Alloca, Type: im.pointer, Aux: size, Align: v.Alignment()})}
	case llvm.GEP:
		return im.address(v)
	case llvm.Load:
		loaded := im.access(v, v.Operand(0), v.Type(), nil)
		for i, component := range loaded {
			component.Element = i
		}
		return loaded
	case llvm.Store:
		return im.access(v, v.Operand(1), v.Operand(0).Type(), im.get(v.Operand(0)))
	case llvm.Fence:
		im.Add(Value{Op: llvm.Fence, Ordering: v.Ordering()})
		return nil
	}
	if isLocal(v.Operand(0)) {
		model.Flags |= InLocal
	}
	for _, operand := range operands(v) {
		model.Args = append(model.Args, im.one(operand))
	}
	model.Type, model.Ordering = model.Args[1].Type, v.Ordering()
	if model.Op == llvm.AtomicRMW {
		model.Aux = int64(v.AtomicOp())
		return []*Value{im.Add(model)}
	}
	old := im.Add(model)
	return []*Value{old, im.Compare(llvm.EQ, old, model.Args[1])}
}

func (im *importer) address(v llvm.Value) []*Value {
	if v.Type().Kind() == llvm.VectorKind {
		return im.unsupported(v)
	}
	var flags Flags
	if v.InBounds() {
		flags = InBounds
	}
	address, t := im.one(v.Operand(0)), v.SourceType()
	for i, operand := range operands(v)[1:] {
		index := im.one(operand)
		if i > 0 && t.Kind() == llvm.StructKind {
			n, _ := index.Int()
			address = im.PtrAdd(address, im.Int(im.IntType(64), im.memberOffset(t, int(n))), 1, flags)
			t = t.Field(int(n))
			continue
		}
		if i > 0 {
			t = t.Element()
		}
		address = im.PtrAdd(address, index, int64(im.Module.SizeOf(t)), flags)
	}
	return []*Value{address}
}

// access translates a load, or a store of the given components.
func (im *importer) access(v, address llvm.Value, t llvm.Type, stored []*Value) (loaded []*Value) {
	if im.Module.SizeOf(t) > maxAggregateBytes || t.Kind() == llvm.VectorKind && im.Width(t.Element())%8 != 0 {
		return im.unsupported(v)
	}
	model := Value{Op: v.Opcode(), Ordering: v.Ordering()}
	if v.Volatile() || model.Ordering != llvm.NotAtomic {
		model.Flags = Ordered
	}
	if isLocal(address) {
		model.Flags |= InLocal
	}
	for i, f := range im.fields(t, 0) {
		model.Args, model.Aux, model.Align = []*Value{im.one(address)}, f.offset, AlignedAt(v.Alignment(), f.offset)
		if model.Op == llvm.Store {
			model.Args = append(model.Args, stored[i])
			im.Add(model)
		} else {
			model.Type = f.t
			loaded = append(loaded, im.Add(model))
		}
	}
	return loaded
}

// fill translates memcpy, memmove and memset.
func (im *importer) fill(v llvm.Value, name string) {
	to, from, length := im.one(v.Operand(0)), im.one(v.Operand(1)), im.Resize(im.one(v.Operand(2)), 64, llvm.ZExt)
	bytes, constant := length.Int()
	size := 1
	if constant {
		size = AlignedAt(4, bytes)
	}
	piece := im.IntType(8 * size)
	var pattern *Value
	if name == "llvm.memset" {
		pattern = im.WithInt(llvm.Mul, im.Resize(from, piece.Bits(), llvm.ZExt), 0x01010101>>(32-piece.Bits()))
	}
	read := func(address *Value, offset int64) *Value {
		if pattern != nil {
			return pattern
		}
		align := AlignedAt(min(size, v.CallAlignment(1)), offset)
		return im.Add(Value{Op: llvm.Load, Type: piece, Args: []*Value{address}, Aux: offset, Align: align})
	}
	write := func(address *Value, offset int64, value *Value) {
		align := AlignedAt(min(size, v.CallAlignment(0)), offset)
		im.Add(Value{Op: llvm.Store, Args: []*Value{address, value}, Aux: offset, Align: align})
	}
	if constant && bytes <= int64(maxStraightCopy*size) {
		pieces := make([]*Value, bytes/int64(size))
		for i := range pieces {
			pieces[i] = read(from, int64(i*size))
		}
		for i, value := range pieces {
			write(to, int64(i*size), value)
		}
		return
	}
	if constant {
		length = im.Int(length.Type, bytes/int64(size))
	}
	im.repeat(length, func(i *Value) {
		if name == "llvm.memmove" {
			backward := im.Binary(llvm.Sub, im.WithInt(llvm.Add, length, -1), i)
			i = im.Op(llvm.Select, i.Type, im.Compare(llvm.UGT, to, from), backward, i)
		}
		source := from
		if pattern == nil {
			source = im.PtrAdd(from, i, int64(size), InBounds)
		}
		write(im.PtrAdd(to, i, int64(size), InBounds), 0, read(source, 0))
	})
}

// repeat builds a loop that counts from 0 to below count.
func (im *importer) repeat(count *Value, body func(i *Value)) {
	zero := im.Int(count.Type, 0)
	before, loop, after := im.Block, im.NewBlock(), im.NewBlock()
	before.Cond = im.Compare(llvm.NE, count, zero)
	before.Link(loop)
	before.Link(after)
	im.Block = loop
	i := im.Op(llvm.Phi, count.Type, zero)
	body(i)
	i.Args = append(i.Args, im.WithInt(llvm.Add, i, 1))
	loop.Cond = im.Compare(llvm.NE, i.Args[1], count)
	loop.Link(loop)
	loop.Link(after)
	im.Block = after
}

// isLocal reports whether a pointer is sure to lead to local memory. In C++ even those are generic.
func isLocal(pointer llvm.Value) bool {
	if pointer.Type().AddressSpace() == llvm.GenericSpace {
		pointer = analysis.UnderlyingObject(pointer)
	}
	return !pointer.IsNil() && pointer.Type().AddressSpace() == llvm.LocalSpace
}
