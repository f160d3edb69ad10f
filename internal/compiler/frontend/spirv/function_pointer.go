package spirv

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/spv"
)

// The instructions of SPV_INTEL_function_pointers become LLVM's own function addresses and
// indirect calls. The link turns those into numbers and direct calls.
var functionPointerExpressions = map[spv.Op]expression{
	spv.OpFunctionPointerCallINTEL: func(t *translator, in instruction) value {
		callee := t.reinterpret(t.operand(in, 0), codePointerType)
		return t.emit(in.result, "call spir_func %s %s(%s)", in.result, callee.text, join(t.valuesOf(in.from(1)), value.String))
	},
}

var codePointerType = pointerType(int8Type, spv.StorageClassCodeSectionINTEL)

// functionPointer translates OpConstantFunctionPointerINTEL, which precedes the function that it names.
func (t *translator) functionPointer(in instruction) value {
	if in.result.kind != kindPointer {
		panic(fail("%s is not a pointer", in.result))
	}
	t.noteReference(in.word(0))
	address := value{typ: codePointerType, text: t.linkageOf(in.word(0)).symbol}
	if in.result.llvm != address.typ.llvm {
		address.text = fmt.Sprintf("addrspacecast (%s to %s)", address, in.result)
	}
	address.typ = in.result
	return address
}
