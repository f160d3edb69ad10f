// Package ir is the vectoriser's form of a kernel: SSA over scalars, with one
// kind of pointer and two-way branches. LLVM's C API cannot copy, split or
// analyse control flow, which is most of what the vectoriser does.
package ir

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// Op is one of LLVM's opcodes, or one of the negative ones below.
type Op = llvm.Opcode

// The operations that LLVM does not have.
const (
	// Const is the constant Value.LLVM. It is in no block.
	Const Op = -iota - 1
	// Param is the kernel's parameter number Aux. It is in no block.
	Param
	// Query is the primitive Name, which is the same for a whole group. It is in no block.
	Query
	// LocalID is the position in the group along dimension Aux. It is in no block.
	LocalID
	// PtrAdd is Args[0] plus Aux times Args[1], which is sign-extended.
	PtrAdd
	// Intrinsic calls LLVM's intrinsic Name.
	Intrinsic
	// Sleef calls SLEEF's function Name.
	Sleef
	// Helper is result number Aux of the helper Name.
	Helper
	// Collective is the sub-group primitive Name.
	Collective
	// Barrier waits for the group.
	Barrier
	// Yield lets other sub-groups run.
	Yield
	// Private is the address of the work-item's own memory at offset Aux.
	Private
	// LoadPrivate reads at Args[0] bytes into the private array at offset Aux, which holds each
	// element of all lanes as one vector.
	LoadPrivate
	// StorePrivate writes Args[1] where LoadPrivate reads.
	StorePrivate
	// Spill keeps Args[0] in slot Aux for a later region.
	Spill
	// Reload is what slot Aux held when the region started.
	Reload
	// Next says that region Aux follows.
	Next
	// Assume leaves for the masked version of the region unless Args[0] equals Aux in every lane.
	Assume
	// Limit says that a work-item does nothing in the rest of its region unless its local id along
	// dimension Align compares with Args[0] as the predicate Aux says.
	Limit
	// Expect is the primitive frame.Expect.
	Expect
	// LiveOut is the last value that each work-item gave Args[0], for use after Aux loops end.
	LiveOut
)

// Flags are facts about an operation. As in LLVM, a result that breaks one is poison, which a
// work-item that never uses the result may well have.
type Flags uint16

// The flags.
const (
	NoSignedWrap Flags = 1 << iota
	NoUnsignedWrap
	// Bounded marks a PtrAdd that moves by less than abi.SmallLimit.
	Bounded
	// InBounds marks a PtrAdd that stays inside an object.
	InBounds
	// NonNegative marks a ZExt that could be a SExt.
	NonNegative
	// Ordered marks an access that is volatile or atomic.
	Ordered
	// InLocal marks an access to local memory, which only one thread uses.
	InLocal
	// Rare marks an operation behind a branch that the built-in library expects not to take.
	Rare
	// Owned marks an access to private memory that is there for idle lanes too.
	Owned
	// Streaming marks a store whose data had better bypass the caches.
	Streaming
)

// Value is an operation and its result. Loads, stores and atomics have their
// address first.
type Value struct {
	ID    int
	Op    Op
	Type  llvm.Type // nil without a result
	Args  []*Value
	Block *Block
	// Aux is a predicate, an atomic operation, or as the Op says. For a load or
	// store it is a constant to add to the address.
	Aux   int64
	Name  string
	LLVM  llvm.Value
	Flags Flags
	// Align is an access's alignment, or the bytes that a lane has of each vector of a private array.
	Align    int
	Ordering llvm.Ordering
	// Element is the component of a vector type that the operation computes.
	Element int
	At      Position
}

// Position is a place in the source, if the program was built with lines.
type Position struct {
	File string
	Line int
}

// Block is a basic block. With a Cond it goes to Succs[0] or Succs[1]; with no
// Succs it ends the function. A phi's Args match Preds.
type Block struct {
	ID           int // the position in Func.Blocks
	Phis, Values []*Value
	Cond         *Value
	Succs, Preds []*Block
	Idom         *Block
	Loop         *Loop // the innermost, or nil
}

// Func is a function. After Analyse its blocks are in reverse postorder.
type Func struct {
	Module llvm.Module
	Blocks []*Block
	Loops  []*Loop // outer loops first

	values int
	leaves map[leaf]*Value
}

type leaf struct {
	op   Op
	aux  int64
	name string
	llvm llvm.Value
}

// NewFunc returns a function with no blocks.
func NewFunc(m llvm.Module) *Func { return &Func{Module: m, leaves: map[leaf]*Value{}} }

// NumValues bounds the ids of the values.
func (f *Func) NumValues() int { return f.values }

// NewBlock adds an empty block.
func (f *Func) NewBlock() *Block {
	f.Blocks = append(f.Blocks, &Block{ID: len(f.Blocks)})
	return f.Blocks[len(f.Blocks)-1]
}

// New makes a value that is in no block yet. Equal leaves are one value.
func (f *Func) New(v Value) *Value {
	key := leaf{v.Op, v.Aux, v.Name, v.LLVM}
	if v.IsLeaf() {
		if known := f.leaves[key]; known != nil {
			return known
		}
		f.leaves[key] = &v
	}
	v.ID, v.Block, v.Args = f.values, nil, slices.Clone(v.Args)
	f.values++
	return &v
}

// Const returns the value of an LLVM constant.
func (f *Func) Const(c llvm.Value) *Value { return f.New(Value{Op: Const, Type: c.Type(), LLVM: c}) }

// Int returns an integer constant.
func (f *Func) Int(t llvm.Type, n int64) *Value { return f.Const(llvm.ConstInt(t, uint64(n))) }

// IntType returns the integer type of so many bits.
func (f *Func) IntType(bits int) llvm.Type { return f.Module.Context().Int(bits) }

// Size returns the bytes that a type takes in memory, without padding.
func (f *Func) Size(t llvm.Type) int64 {
	if t.Kind() == llvm.IntegerKind {
		return int64(t.Bits()+7) / 8
	}
	return int64(f.Module.SizeOf(t))
}

// Each visits every phi and value that is in a block.
func (f *Func) Each(visit func(*Value)) {
	for _, b := range f.Blocks {
		for _, v := range b.Phis {
			visit(v)
		}
		for _, v := range b.Values {
			visit(v)
		}
	}
}

// Has reports whether any value has that operation.
func (f *Func) Has(op Op) (found bool) {
	f.Each(func(v *Value) { found = found || v.Op == op })
	return found
}

// Append puts a value at the end of the block.
func (b *Block) Append(v *Value) *Value {
	v.Block = b
	if v.Op == llvm.Phi {
		b.Phis = append(b.Phis, v)
	} else {
		b.Values = append(b.Values, v)
	}
	return v
}

// IsRare reports whether the block seldom runs.
func (b *Block) IsRare() bool {
	return len(b.Preds) == 1 && len(b.Succs) == 1 && b.Preds[0].Cond != nil && slices.ContainsFunc(b.Values, func(v *Value) bool { return v.Is(Rare) })
}

// All returns the block's phis and then its other values, in a new list.
func (b *Block) All() []*Value { return slices.Concat(b.Phis, b.Values) }

// Link adds an edge.
func (b *Block) Link(to *Block) {
	b.Succs = append(b.Succs, to)
	to.Preds = append(to.Preds, b)
}

// Jump makes the block go only to its successor number i.
func (b *Block) Jump(i int) {
	b.Succs[1-i].dropPred(b)
	b.Cond, b.Succs = nil, []*Block{b.Succs[i]}
}

func (b *Block) dropPred(pred *Block) {
	i := slices.Index(b.Preds, pred)
	b.Preds = slices.Delete(b.Preds, i, i+1)
	for _, phi := range b.Phis {
		phi.Args = slices.Delete(phi.Args, i, i+1)
	}
}

// IsLeaf reports whether the value is in no block, because it is the same everywhere.
func (v *Value) IsLeaf() bool { return v.Op <= Const && v.Op >= LocalID }

// Is reports whether the value has all of some flags.
func (v *Value) Is(flags Flags) bool { return v.Flags&flags == flags }

// Int returns the value of an integer constant, sign-extended.
func (v *Value) Int() (int64, bool) {
	if v.Op != Const || v.LLVM.Kind() != llvm.IntValue || v.Type.Bits() > 64 {
		return 0, false
	}
	return v.LLVM.Int(), true
}

// Bits returns the width of an integer or pointer, and 0 for other types.
func (v *Value) Bits() int {
	switch {
	case v.Type.IsNil():
		return 0
	case v.Type.Kind() == llvm.PointerKind:
		return 64
	case v.Type.Kind() == llvm.IntegerKind:
		return v.Type.Bits()
	}
	return 0
}

// HasEffect reports whether the value must be computed even if nothing uses it.
func (v *Value) HasEffect() bool { return v.Type.IsNil() || v.Is(Ordered) }

// IsPure reports whether the result depends on the arguments alone.
func (v *Value) IsPure() bool {
	switch v.Op {
	case llvm.Phi, llvm.Load, llvm.Alloca, LoadPrivate, Collective, Reload, LiveOut:
		return false
	}
	return !v.HasEffect()
}

// IsUndef reports whether the value is a constant of which any value will do.
func (v *Value) IsUndef() bool { return v.Op == Const && v.LLVM.Kind() == llvm.UndefValue }

// IsBarrier reports whether the value is a work-group barrier.
func (v *Value) IsBarrier() bool { return v.Op == Barrier }

// IsSlow reports whether the operation takes many cycles on any processor.
func (v *Value) IsSlow() bool {
	return frame.Divides(v.Op) || v.Op == llvm.FDiv || v.Op == llvm.FRem || v.Op == Sleef || v.Op == Helper || v.Name == "llvm.sqrt"
}

// IsGlobalID reports whether the value is a work-item's global id, as Import writes it.
func (v *Value) IsGlobalID() bool {
	return v.Op == llvm.Add && v.Args[0].Op == Query && strings.HasPrefix(v.Args[0].Name, "global_base") && v.Args[1].Op == LocalID
}

// Abs returns the absolute value.
func Abs(n int64) int64 { return max(n, -n) }

// IsPowerOfTwo reports whether n has one bit set.
func IsPowerOfTwo(n int64) bool { return bits.OnesCount64(uint64(n)) == 1 }
