package spirv

import (
	"fmt"
	"math/bits"

	"github.com/heddle-cl/heddle/internal/spv"
)

// chainExpressions compute and compare addresses, as constants may too.
var chainExpressions = map[spv.Op]expression{
	spv.OpAccessChain:            (*translator).accessChain,
	spv.OpInBoundsAccessChain:    (*translator).accessChain,
	spv.OpPtrAccessChain:         (*translator).accessChain,
	spv.OpInBoundsPtrAccessChain: (*translator).accessChain,
	spv.OpPtrEqual:               comparison("icmp eq"),
	spv.OpPtrNotEqual:            comparison("icmp ne"),
}

var memoryExpressions = map[spv.Op]expression{
	spv.OpVariable:           (*translator).variable,
	spv.OpUntypedVariableKHR: (*translator).variable,
	spv.OpLoad:               (*translator).load,
	spv.OpPtrDiff: func(t *translator, in instruction) value {
		a, b := t.operand(in, 0), t.operand(in, 1)
		bytes := t.binary("sub", t.cast("ptrtoint", a, int64Type), t.cast("ptrtoint", b, int64Type))
		return t.resize(t.binary("sdiv", bytes, a.typ.pointee().size()), in.result, true)
	},
	spv.OpSizeOf: func(t *translator, in instruction) value {
		return t.resize(t.operand(in, 0).typ.pointee().size(), in.result, false)
	},
	spv.OpGenericPtrMemSemantics: func(t *translator, in instruction) value {
		flags := t.builtIn(int32Type, "get_fence", pure, constData(t.generic(t.operand(in, 0), voidType)))
		return t.binary("shl", flags, int32Literal(fenceShift))
	},
}

var memoryStatements = map[spv.Op]statement{
	spv.OpStore: func(t *translator, in instruction) {
		pointer := t.operand(in, 0)
		access, _ := memoryAccess(in.from(2), pointer)
		t.emitf("store %s%s, %s%s", access.keyword(), t.toStored(t.operand(in, 1)), pointer, alignClause(access.align))
	},
	spv.OpCopyMemory: func(t *translator, in instruction) {
		pointer := t.operand(in, 0).typ
		if pointer.untyped {
			pointer = t.definition(in.word(1)).typ
		}
		t.copyMemory(in, pointer.pointee().size(), in.from(2))
	},
	spv.OpCopyMemorySized: func(t *translator, in instruction) {
		t.copyMemory(in, t.resize(t.operand(in, 2), int64Type, false), in.from(3))
	},
}

func (t *translator) variable(in instruction) value {
	var pointer value
	align := alignClause(t.alignmentOf(in.id, in.result.pointee()))
	t.inPrologue(func() { pointer = t.emit(in.result, "alloca %s%s", in.result.pointee().stored(), align) })
	if len(in.args) > 1 {
		t.emitf("store %s, %s%s", t.toStored(t.operand(in, 1)), pointer, align)
	}
	return pointer
}

// An access is what the memory operands of a load, store or copy say.
type access struct {
	volatile bool
	align    uint64 // 0 for the type's own
}

func (a access) keyword() string {
	if a.volatile {
		return "volatile "
	}
	return ""
}

// memoryAccess reads optional memory operands, and returns what follows them.
func memoryAccess(operands []uint32, pointer value) (access, []uint32) {
	a := access{align: truth(pointer.packed)}
	if len(operands) == 0 {
		return a, nil
	}
	in, mask := instruction{args: operands}, spv.MemoryAccess(operands[0])
	a.volatile = mask&spv.MemoryAccessVolatile != 0
	if mask&spv.MemoryAccessAligned != 0 {
		a.align = uint64(in.word(1))
	}
	// Aliasing is dropped: a launch's arguments tell more.
	const withOperand = spv.MemoryAccessAligned | spv.MemoryAccessAliasScopeINTELMask | spv.MemoryAccessNoAliasINTELMask
	return a, in.from(1 + bits.OnesCount32(uint32(mask&withOperand)))
}

func (t *translator) load(in instruction) value {
	if address := t.definition(in.word(0)).builtIn; address != nil {
		if v, ok := t.loadBuiltIn(address, in.result); ok {
			return v
		}
	}
	pointer := t.source(in.word(0))
	if in.result.kind == kindSampler && len(pointer.parts) == 1 {
		return t.use(pointer.parts[0])
	}
	access, _ := memoryAccess(in.from(1), pointer)
	stored := in.result.stored()
	return t.fromStored(t.emit(stored, "load %s%s, %s%s", access.keyword(), stored, pointer, alignClause(access.align)), in.result)
}

func (t *translator) copyMemory(in instruction, size value, operands []uint32) {
	target, source := t.operand(in, 0), t.source(in.word(1))
	first, rest := memoryAccess(operands, target)
	second, _ := memoryAccess(rest, source)
	name := fmt.Sprintf("llvm.memmove.p%d.p%d.i64", target.typ.addressSpace(), source.typ.addressSpace())
	t.call(voidType, name, intrinsic, target, source, size, literal(boolType, truth(first.volatile || second.volatile)))
}

func isAccessChain(op spv.Op) bool {
	return op == spv.OpAccessChain || op == spv.OpInBoundsAccessChain || op == spv.OpPtrAccessChain || op == spv.OpInBoundsPtrAccessChain
}

// chainIndices returns an access chain's indices. The first steps over whole objects.
func (t *translator) chainIndices(in instruction) []value {
	indices := t.valuesOf(in.from(1))
	if in.op == spv.OpAccessChain || in.op == spv.OpInBoundsAccessChain || len(indices) == 0 {
		return append([]value{int32Literal(0)}, indices...)
	}
	return indices
}

// addressOperands spells an access chain as the flags and operands of a getelementptr.
func (t *translator) addressOperands(in instruction) (flags, operands string, packed bool) {
	if in.op == spv.OpInBoundsAccessChain || in.op == spv.OpInBoundsPtrAccessChain {
		flags = "inbounds "
	}
	base, indices := t.operand(in, 0), t.chainIndices(in)
	ty, packed := in.stepType(base), base.packed
	for i := 1; i < len(indices); i++ {
		packed = packed || ty.packed
		if ty.kind == kindStruct {
			indices[i] = int32Literal(indices[i].known())
			ty = ty.part(indices[i].bits)
		} else {
			ty = ty.part(0)
		}
	}
	stride := in.stepType(base).stored()
	if stride.kind == kindVoid {
		stride = int8Type
	}
	return flags, fmt.Sprintf("%s, %s, %s", stride, base, join(indices, value.String)), packed
}

func (t *translator) accessChain(in instruction) value {
	flags, operands, packed := t.addressOperands(in)
	pointer := t.emit(in.result, "getelementptr %s%s", flags, operands)
	pointer.packed = packed
	return pointer
}

// generic returns a pointer as a generic pointer to the given type.
func (t *translator) generic(pointer value, pointee *typ) value {
	return t.reinterpret(pointer, pointerType(pointee, spv.StorageClassGeneric))
}
