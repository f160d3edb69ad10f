package ir

import (
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// UnsupportedError names something that this form cannot express.
type UnsupportedError struct{ What string }

func (e *UnsupportedError) Error() string { return "no vector form of " + e.What }

// importer translates LLVM's values, each into the list of its scalar components.
type importer struct {
	Builder
	pointer     llvm.Type
	components  map[llvm.Value][]*Value
	first, last map[llvm.Block]*Block
	err         error
}

// Import translates a function that has no switches or irreducible loops, and calls only intrinsics,
// primitives and helpers. Vectors and aggregates become their scalar components.
func Import(m llvm.Module, function llvm.Value) (*Func, error) {
	im := newImporter(m, function)
	blocks := reachable(function.EntryBlock())
	for _, block := range blocks {
		im.first[block] = im.NewBlock()
	}
	im.Block = im.Blocks[0]
	var phis []llvm.Value
	for _, block := range blocks {
		im.Block = im.first[block]
		for _, instruction := range block.Instructions() {
			if instruction.Opcode() == llvm.Phi {
				phis = append(phis, instruction)
			}
			if file, line, _ := instruction.Position(); line != 0 {
				im.At = Position{file, line}
			}
			im.components[instruction] = im.instruction(instruction)
			if im.err != nil {
				return nil, im.err
			}
		}
		im.last[block] = im.Block
	}
	for _, block := range blocks {
		im.markRare(block.Terminator())
	}
	for _, phi := range phis {
		im.completePhi(phi)
	}
	if im.err != nil {
		return nil, im.err
	}
	im.Simplify()
	return im.Func, nil
}

func newImporter(m llvm.Module, function llvm.Value) *importer {
	im := &importer{
		Builder: Builder{Func: NewFunc(m)}, pointer: m.Context().Pointer(0),
		components: map[llvm.Value][]*Value{}, first: map[llvm.Block]*Block{}, last: map[llvm.Block]*Block{},
	}
	for i, param := range function.Params() {
		whole := im.New(Value{Op: Param, Type: im.scalar(param.Type()), Aux: int64(i)})
		im.components[param] = []*Value{whole}
	}
	im.splitParams(function)
	return im
}

// reachable lists blocks so that definitions come before their uses.
func reachable(entry llvm.Block) (order []llvm.Block) {
	seen := map[llvm.Block]bool{}
	var visit func(llvm.Block)
	visit = func(b llvm.Block) {
		seen[b] = true
		for _, succ := range b.Terminator().Successors() {
			if !seen[succ] {
				visit(succ)
			}
		}
		order = append(order, b)
	}
	visit(entry)
	slices.Reverse(order)
	return order
}

func (im *importer) unsupported(what any) []*Value {
	im.err = &UnsupportedError{fmt.Sprint(what)}
	return nil
}

// splitParams makes a leaf of each element of a vector parameter, named by its index.
func (im *importer) splitParams(function llvm.Value) {
	for i, param := range function.Params() {
		if t := param.Type(); t.Kind() == llvm.VectorKind {
			im.components[param] = nil
			for e := range t.Len() {
				element := im.New(Value{Op: Param, Type: t.Element(), Aux: int64(i), Name: fmt.Sprint(e), Align: e})
				im.components[param] = append(im.components[param], element)
			}
		}
	}
}

// scalar drops a pointer's address space, which means nothing on the CPU.
func (im *importer) scalar(t llvm.Type) llvm.Type {
	if t.Kind() == llvm.PointerKind {
		return im.pointer
	}
	return t
}

// field is one scalar of a type, and where it lies in memory.
type field struct {
	t      llvm.Type
	offset int64
}

func isComposite(t llvm.Type) bool {
	return t.Kind() == llvm.VectorKind || t.Kind() == llvm.ArrayKind || t.Kind() == llvm.StructKind
}

func member(t llvm.Type, i int) llvm.Type {
	if t.Kind() == llvm.StructKind {
		return t.Field(i)
	}
	return t.Element()
}

func (im *importer) fields(t llvm.Type, offset int64) (list []field) {
	if t.Kind() == llvm.VoidKind {
		return nil
	}
	if !isComposite(t) {
		return []field{{im.scalar(t), offset}}
	}
	for i := range t.Len() {
		list = append(list, im.fields(member(t, i), offset+im.memberOffset(t, i))...)
	}
	return list
}

func (im *importer) memberOffset(t llvm.Type, i int) int64 {
	if t.Kind() == llvm.StructKind {
		return int64(im.Module.OffsetOf(t, i))
	}
	return int64(i) * int64(im.Module.SizeOf(t.Element()))
}

func (im *importer) get(v llvm.Value) []*Value {
	if known, ok := im.components[v]; ok {
		return known
	}
	var list []*Value
	switch t := v.Type(); {
	case v.Kind() == llvm.PoisonValue || v.Kind() == llvm.UndefValue:
		for _, f := range im.fields(t, 0) {
			list = append(list, im.Const(llvm.Undef(f.t)))
		}
	case !isComposite(t):
		list = []*Value{im.New(Value{Op: Const, Type: im.scalar(t), LLVM: v})}
	case v.Kind() == llvm.ConstantExprValue:
		im.unsupported(v)
		return im.get(llvm.Undef(t))
	default:
		for i := range t.Len() {
			list = append(list, im.get(v.Element(i))...)
		}
	}
	im.components[v] = list
	return list
}

func (im *importer) one(v llvm.Value) *Value { return im.get(v)[0] }

// elementwise applies an operation to each component; a scalar operand serves all.
func (im *importer) elementwise(model Value, t llvm.Type, operands []llvm.Value) (list []*Value) {
	for i, f := range im.fields(t, 0) {
		model.Type, model.Args, model.Element = f.t, nil, i
		for _, operand := range operands {
			components := im.get(operand)
			model.Args = append(model.Args, components[min(i, len(components)-1)])
		}
		list = append(list, im.Add(model))
	}
	return list
}

func operands(v llvm.Value) []llvm.Value {
	list := make([]llvm.Value, v.NumOperands())
	for i := range list {
		list[i] = v.Operand(i)
	}
	return list
}

func (im *importer) instruction(v llvm.Value) []*Value {
	switch op := v.Opcode(); op {
	case llvm.Ret, llvm.Unreachable:
	case llvm.Br:
		im.branch(v)
	case llvm.Phi:
		return im.elementwise(Value{Op: op}, v.Type(), nil)
	case llvm.AddrSpaceCast:
		return im.get(v.Operand(0))
	case llvm.BitCast:
		return im.Repack(im.get(v.Operand(0)), im.fields(v.Type(), 0)[0].t)
	case llvm.ExtractElement, llvm.InsertElement, llvm.ShuffleVector, llvm.ExtractValue, llvm.InsertValue:
		return im.rearrange(v)
	case llvm.Alloca, llvm.GEP, llvm.Load, llvm.Store, llvm.Fence, llvm.AtomicRMW, llvm.CmpXchg:
		return im.memory(v)
	case llvm.Call:
		return im.call(v)
	case llvm.PtrToAddr:
		return im.elementwise(Value{Op: llvm.PtrToInt}, v.Type(), operands(v))
	default:
		if opNames[op] == "" {
			return im.unsupported(v)
		}
		return im.elementwise(arithmetic(v), v.Type(), operands(v))
	}
	return nil
}

func arithmetic(v llvm.Value) Value {
	model := Value{Op: v.Opcode()}
	switch model.Op {
	case llvm.ICmp:
		model.Aux = int64(v.IntPredicate())
	case llvm.FCmp:
		model.Aux = int64(v.FloatPredicate())
	case llvm.Add, llvm.Sub, llvm.Mul, llvm.Shl, llvm.Trunc:
		if v.NoSignedWrap() {
			model.Flags |= NoSignedWrap
		}
		if v.NoUnsignedWrap() {
			model.Flags |= NoUnsignedWrap
		}
	case llvm.Or:
		// Where the operands do share a bit, both forms are poison.
		if v.Disjoint() {
			model.Op, model.Flags = llvm.Add, NoSignedWrap|NoUnsignedWrap
		}
	case llvm.ZExt:
		if v.NonNegative() {
			model.Flags = NonNegative
		}
	}
	return model
}

func (im *importer) branch(v llvm.Value) {
	successors := slices.Compact(v.Successors())
	if len(successors) == 2 {
		im.Block.Cond = im.one(v.Operand(0))
	}
	for _, succ := range successors {
		im.Block.Link(im.first[succ])
	}
}

func (im *importer) markRare(branch llvm.Value) {
	const rarity = 100
	weights, _ := branch.Attachment("prof")
	if len(weights) < 3 || len(branch.Successors()) != 2 {
		return
	}
	weights = weights[len(weights)-2:]
	for side, to := range branch.Successors() {
		if b := im.first[to]; len(b.Preds) == 1 && rarity*weights[side].Uint() < weights[1-side].Uint() {
			for _, v := range b.Values {
				v.Flags |= Rare
			}
		}
	}
}

func (im *importer) completePhi(phi llvm.Value) {
	incoming := map[*Block][]*Value{}
	for i := range phi.NumOperands() {
		if pred := im.last[phi.IncomingBlock(i)]; pred != nil {
			incoming[pred] = im.get(phi.Operand(i))
		}
	}
	for c, component := range im.components[phi] {
		for _, pred := range component.Block.Preds {
			component.Args = append(component.Args, incoming[pred][c])
		}
	}
}

// rearrange translates the operations that only pick components.
func (im *importer) rearrange(v llvm.Value) []*Value {
	list := slices.Clone(im.get(v.Operand(0)))
	choose := func(index *Value, i int, match, otherwise *Value) *Value {
		if index.Bits() < 8 && i>>index.Bits() != 0 {
			return otherwise
		}
		if n, constant := index.Int(); !constant {
			return im.Op(llvm.Select, match.Type, im.Compare(llvm.EQ, index, im.Int(index.Type, int64(i))), match, otherwise)
		} else if n == int64(i) {
			return match
		}
		return otherwise
	}
	switch v.Opcode() {
	case llvm.ExtractElement:
		for i := 1; i < len(list); i++ {
			list[0] = choose(im.one(v.Operand(1)), i, list[i], list[0])
		}
		return list[:1]
	case llvm.InsertElement:
		for i := range list {
			list[i] = choose(im.one(v.Operand(2)), i, im.one(v.Operand(1)), list[i])
		}
		return list
	case llvm.ShuffleVector:
		sources := slices.Concat([]*Value{im.Const(llvm.Undef(list[0].Type))}, list, im.get(v.Operand(1)))
		list = nil
		for _, choice := range v.ShuffleMask() {
			list = append(list, sources[choice+1])
		}
		return list
	}
	t, start := v.Operand(0).Type(), 0
	for _, index := range v.Indices() {
		for i := range int(index) {
			start += len(im.fields(member(t, i), 0))
		}
		t = member(t, int(index))
	}
	if v.Opcode() == llvm.ExtractValue {
		return list[start : start+len(im.fields(t, 0))]
	}
	copy(list[start:], im.get(v.Operand(1)))
	return list
}
