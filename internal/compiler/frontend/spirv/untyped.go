package spirv

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/spv"
)

// A pointer of SPV_KHR_untyped_pointers counts as one to bytes. The instructions that need to know
// more name a type themselves.

var typedChains = map[spv.Op]spv.Op{
	spv.OpUntypedAccessChainKHR:            spv.OpAccessChain,
	spv.OpUntypedInBoundsAccessChainKHR:    spv.OpInBoundsAccessChain,
	spv.OpUntypedPtrAccessChainKHR:         spv.OpPtrAccessChain,
	spv.OpUntypedInBoundsPtrAccessChainKHR: spv.OpInBoundsPtrAccessChain,
}

// typed turns an untyped variable or access chain into the ordinary instruction.
func (t *translator) typed(in instruction) instruction {
	if op, ok := typedChains[in.op]; ok {
		in.op, in.baseType, in.args = op, t.typeOf(in.word(0)), in.from(1)
	}
	if in.op == spv.OpUntypedVariableKHR {
		in.op, in.result = spv.OpVariable, pointerType(t.typeOf(in.word(1)), spv.StorageClass(in.word(0)))
		in.args = slices.Concat(in.args[:1], in.from(2))
	}
	return in
}

// stepType is what an access chain's first index steps over.
func (in instruction) stepType(base value) *typ {
	if in.baseType != nil {
		return in.baseType
	}
	return base.typ.pointee()
}

// pointingTo gives a pointer another pointee, whatever the module declares.
func pointingTo(pointer value, pointee *typ) value {
	if pointer.typ.kind != kindPointer {
		panic(fail("%s is not a pointer", pointer.typ))
	}
	pointer.typ = pointerType(pointee, pointer.typ.storage)
	return pointer
}

func (t *translator) untypedAsyncCopy(in instruction) value {
	var element *typ
	switch size := t.operand(in, 3).known(); size {
	case 1, 2, 4, 8:
		element = intType(8 * int(size))
	case 16, 32, 64, 128:
		element = vectorType(int64Type, size/8)
	default:
		panic(fail("no type of %d bytes can be copied", size))
	}
	return t.copyAsync(pointingTo(t.operand(in, 1), element), pointingTo(t.operand(in, 2), element), instruction{args: in.from(4)})
}
