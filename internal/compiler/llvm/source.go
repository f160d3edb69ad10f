package llvm

// #include <llvm-c/Core.h>
// #include <llvm-c/DebugInfo.h>
import "C"

import (
	"unsafe"

	"github.com/heddle-cl/heddle/internal/headers"
)

// SourceText is the text of an instruction's or a function's file, if the debug information
// embeds it. It lives as long as the context.
func (v Value) SourceText() string {
	var scope C.LLVMMetadataRef
	if v.Kind() == FunctionValue {
		scope = C.LLVMGetSubprogram(v.ref)
	} else if location := C.LLVMInstructionGetDebugLoc(v.ref); location != nil {
		scope = C.LLVMDILocationGetScope(location)
	}
	if scope == nil || C.LLVMDIScopeGetFile(scope) == nil {
		return ""
	}
	var length C.unsigned
	text := C.LLVMDIFileGetSource(C.LLVMDIScopeGetFile(scope), &length)
	return unsafe.String((*byte)(unsafe.Pointer(text)), length)
}

// VariableNames maps a function's allocas to the names that the debug information gives them.
func (v Value) VariableNames() map[Value]string {
	names := map[Value]string{}
	for _, block := range v.Blocks() {
		for _, i := range block.Instructions() {
			for record := C.LLVMGetFirstDbgRecord(i.ref); record != nil; record = C.LLVMGetNextDbgRecord(record) {
				if C.LLVMDbgRecordGetKind(record) == C.LLVMDbgRecordDeclare {
					variable := C.LLVMMetadataAsValue(v.context(), C.LLVMDbgVariableRecordGetVariable(record))
					names[Value{C.LLVMDbgVariableRecordGetValue(record, 0)}] = variableName(variable)
				}
			}
		}
	}
	return names
}

// SourceName is the name that the debug information gives a global variable, or "".
func (v Value) SourceName() string {
	if description, found := v.Attachment("dbg"); found {
		return variableName(description[0].ref)
	}
	return ""
}

func variableName(variable C.LLVMValueRef) string {
	const nameOperand = 1
	operands := make([]Value, C.LLVMGetMDNodeNumOperands(variable))
	refs, _ := valueRefs(operands)
	C.LLVMGetMDNodeOperands(variable, refs)
	if operands[nameOperand].IsNil() {
		return ""
	}
	return operands[nameOperand].Text()
}

// Position is where an instruction stands in the source. The line is 0 if unknown. Code that was
// inlined from a library's header stands at its call.
func (v Value) Position() (file string, line, column int) {
	for at := C.LLVMInstructionGetDebugLoc(v.ref); at != nil; at = C.LLVMDILocationGetInlinedAt(at) {
		if C.LLVMDILocationGetLine(at) == 0 {
			break
		}
		name := ""
		if described := C.LLVMDIScopeGetFile(C.LLVMDILocationGetScope(at)); described != nil {
			var length C.unsigned
			text := C.LLVMDIFileGetFilename(described, &length)
			name = C.GoStringN(text, C.int(length))
		}
		inLibrary := headers.IsLibrary(name)
		if line == 0 || !inLibrary {
			file, line, column = name, int(C.LLVMDILocationGetLine(at)), int(C.LLVMDILocationGetColumn(at))
		}
		if !inLibrary {
			break
		}
	}
	return file, line, column
}
