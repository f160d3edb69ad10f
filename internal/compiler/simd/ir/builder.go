package ir

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// Builder appends values to a block.
type Builder struct {
	*Func
	Block *Block
	At    Position
}

// Rewrite rebuilds every block. For each value, change may build others before
// it, and returns what stands for it: the value itself, another, or nil for nothing.
func (f *Func) Rewrite(change func(b *Builder, v *Value) *Value) {
	s := Substitution{}
	for _, block := range f.Blocks {
		b, old := &Builder{Func: f, Block: block}, block.Values
		block.Values = nil
		for _, v := range old {
			for i, arg := range v.Args {
				v.Args[i] = s.Of(arg)
			}
			b.At = v.At
			if result := change(b, v); result == v {
				block.Append(v)
			} else if result != nil {
				s[v] = result
			}
		}
	}
	f.Substitute(s)
}

// Add appends a value.
func (b *Builder) Add(v Value) *Value {
	v.At = b.At
	return b.Block.Append(b.New(v))
}

// Op appends an operation that needs nothing but its arguments.
func (b *Builder) Op(op Op, t llvm.Type, args ...*Value) *Value {
	return b.Add(Value{Op: op, Type: t, Args: args})
}

// Binary appends an operation whose result has the type of its arguments.
func (b *Builder) Binary(op Op, x, y *Value) *Value { return b.Op(op, x.Type, x, y) }

// WithInt appends an integer operation whose second argument is a constant.
func (b *Builder) WithInt(op Op, x *Value, n int64) *Value {
	known, constant := x.Int()
	switch {
	case n == 0 && (op == llvm.Add || op == llvm.Shl || op == llvm.LShr), n == 1 && op == llvm.Mul:
		return x
	case constant && op == llvm.Add:
		return b.Int(x.Type, known+n)
	case constant && op == llvm.Mul:
		return b.Int(x.Type, known*n)
	}
	return b.Binary(op, x, b.Int(x.Type, n))
}

// Compare appends an integer comparison.
func (b *Builder) Compare(predicate llvm.IntPredicate, x, y *Value) *Value {
	return b.Add(Value{Op: llvm.ICmp, Type: b.IntType(1), Args: []*Value{x, y}, Aux: int64(predicate)})
}

// Resize truncates an integer, or extends it with SExt or ZExt.
func (b *Builder) Resize(x *Value, bits int, extend Op) *Value {
	known, constant := x.Int()
	switch {
	case x.Bits() == bits:
		return x
	case constant && bits <= 64 && (extend == llvm.SExt || known >= 0):
		return b.Int(b.IntType(bits), known)
	case x.Bits() < bits:
		return b.Op(extend, b.IntType(bits), x)
	case (x.Op == llvm.SExt || x.Op == llvm.ZExt) && x.Args[0].Bits() <= bits:
		return b.Resize(x.Args[0], bits, x.Op)
	}
	return b.Op(llvm.Trunc, b.IntType(bits), x)
}

// Reinterpret gives a value's bits another type of the same size.
func (b *Builder) Reinterpret(x *Value, t llvm.Type) *Value {
	switch word := b.IntType(64); {
	case x.Type == t:
		return x
	case x.Type.Kind() == llvm.PointerKind:
		return b.Reinterpret(b.Op(llvm.PtrToInt, word, x), t)
	case t.Kind() == llvm.PointerKind:
		return b.Op(llvm.IntToPtr, t, b.Reinterpret(x, word))
	}
	return b.Op(llvm.BitCast, t, x)
}

// Width returns the number of bits in a scalar type.
func (f *Func) Width(t llvm.Type) int {
	if t.Kind() == llvm.IntegerKind {
		return t.Bits()
	}
	return 8 * int(f.Size(t))
}

// Repack reads the bits of some values, lowest first, as values of another type.
func (b *Builder) Repack(from []*Value, t llvm.Type) []*Value {
	fromBits, toBits := b.Width(from[0].Type), b.Width(t)
	to := make([]*Value, len(from)*fromBits/toBits)
	for i := range to {
		if fromBits == toBits {
			to[i] = b.Reinterpret(from[i], t)
			continue
		}
		start := i * toBits
		for j := start / fromBits; j*fromBits < start+toBits; j++ {
			piece := b.Reinterpret(from[j], b.IntType(fromBits))
			piece = b.Resize(b.WithInt(llvm.LShr, piece, int64(max(start-j*fromBits, 0))), toBits, llvm.ZExt)
			piece = b.WithInt(llvm.Shl, piece, int64(max(j*fromBits-start, 0)))
			if to[i] != nil {
				piece = b.Binary(llvm.Or, to[i], piece)
			}
			to[i] = piece
		}
		to[i] = b.Reinterpret(to[i], t)
	}
	return to
}

// PtrAdd appends base + index*scale.
func (b *Builder) PtrAdd(base, index *Value, scale int64, flags Flags) *Value {
	if n, constant := index.Int(); constant {
		if n*scale == 0 {
			return base
		}
		index, scale = b.Int(b.IntType(64), n*scale), 1
	}
	return b.Add(Value{Op: PtrAdd, Type: base.Type, Args: []*Value{base, index}, Aux: scale, Flags: flags})
}
