package llvm

// #include <llvm-c/Core.h>
import "C"

import (
	"strconv"
	"unsafe"
)

// Scopes says that an access stays within some of a function's disjoint pieces of memory.
type Scopes struct {
	context Context
	lists   [2]C.LLVMValueRef
}

// Scopes describes the pieces whose numbers are marked true.
func (c Context) Scopes(reached []bool) Scopes {
	node := func(operands ...C.LLVMMetadataRef) C.LLVMMetadataRef {
		return C.LLVMMDNodeInContext2(c.ref, unsafe.SliceData(operands), C.size_t(len(operands)))
	}
	name := func(s string) C.LLVMMetadataRef {
		text, length := counted(s)
		return C.LLVMMDStringInContext2(c.ref, text, length)
	}
	domain := node(name("heddle"))
	var inside, outside []C.LLVMMetadataRef
	for i, within := range reached {
		if scope := node(name("heddle."+strconv.Itoa(i)), domain); within {
			inside = append(inside, scope)
		} else {
			outside = append(outside, scope)
		}
	}
	return Scopes{c, [2]C.LLVMValueRef{C.LLVMMetadataAsValue(c.ref, node(inside...)), C.LLVMMetadataAsValue(c.ref, node(outside...))}}
}

// Confine replaces what a load or store says of its scopes.
func (v Value) Confine(s Scopes) {
	for i, kind := range [...]string{"alias.scope", "noalias"} {
		C.LLVMSetMetadata(v.ref, C.unsigned(s.context.MetadataKind(kind)), s.lists[i])
	}
}
