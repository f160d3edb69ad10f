package llvm

// #include <llvm-c/Core.h>
import "C"

import (
	"strconv"
	"unsafe"
)

// AliasScopes says that an access stays within some of a function's disjoint pieces of memory.
type AliasScopes struct {
	context         Context
	inside, outside C.LLVMValueRef
}

// AliasScopes describes an access to count pieces from first on, of total in all.
func (c Context) AliasScopes(first, count, total int) AliasScopes {
	node := func(operands ...C.LLVMMetadataRef) C.LLVMMetadataRef {
		return C.LLVMMDNodeInContext2(c.ref, unsafe.SliceData(operands), C.size_t(len(operands)))
	}
	name := func(s string) C.LLVMMetadataRef {
		text, length := counted(s)
		return C.LLVMMDStringInContext2(c.ref, text, length)
	}
	domain := node(name("heddle"))
	var inside, outside []C.LLVMMetadataRef
	for i := range total {
		scope := node(name("heddle."+strconv.Itoa(i)), domain)
		if first <= i && i < first+count {
			inside = append(inside, scope)
		} else {
			outside = append(outside, scope)
		}
	}
	return AliasScopes{c, C.LLVMMetadataAsValue(c.ref, node(inside...)), C.LLVMMetadataAsValue(c.ref, node(outside...))}
}

// SetAliasScopes replaces what a load or store says of its scopes.
func (v Value) SetAliasScopes(s AliasScopes) {
	C.LLVMSetMetadata(v.ref, C.unsigned(s.context.MetadataKind("alias.scope")), s.inside)
	C.LLVMSetMetadata(v.ref, C.unsigned(s.context.MetadataKind("noalias")), s.outside)
}
