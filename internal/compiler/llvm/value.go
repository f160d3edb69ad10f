package llvm

// #include <llvm-c/Core.h>
import "C"

// Value is an instruction, argument, constant, global or metadata operand.
// The zero Value is nil.
type Value struct{ ref C.LLVMValueRef }

// ValueKind classifies values.
type ValueKind int

// The kinds of value.
const (
	ArgumentValue     ValueKind = C.LLVMArgumentValueKind
	FunctionValue     ValueKind = C.LLVMFunctionValueKind
	AliasValue        ValueKind = C.LLVMGlobalAliasValueKind
	GlobalValue       ValueKind = C.LLVMGlobalVariableValueKind
	ConstantExprValue ValueKind = C.LLVMConstantExprValueKind
	UndefValue        ValueKind = C.LLVMUndefValueValueKind
	PoisonValue       ValueKind = C.LLVMPoisonValueValueKind
	IntValue          ValueKind = C.LLVMConstantIntValueKind
	FloatValue        ValueKind = C.LLVMConstantFPValueKind
	NullPointerValue  ValueKind = C.LLVMConstantPointerNullValueKind
	VectorValue       ValueKind = C.LLVMConstantVectorValueKind
	ArrayValue        ValueKind = C.LLVMConstantArrayValueKind
	StructValue       ValueKind = C.LLVMConstantStructValueKind
	InlineAsmValue    ValueKind = C.LLVMInlineAsmValueKind
	InstructionValue  ValueKind = C.LLVMInstructionValueKind
)

// IsNil reports whether v is no value.
func (v Value) IsNil() bool { return v.ref == nil }

// Kind classifies the value.
func (v Value) Kind() ValueKind { return ValueKind(C.LLVMGetValueKind(v.ref)) }

// Type is the value's type; that of a global is a pointer.
func (v Value) Type() Type { return Type{C.LLVMTypeOf(v.ref)} }

// Name is empty for an unnamed value.
func (v Value) Name() string {
	var length C.size_t
	text := C.LLVMGetValueName2(v.ref, &length)
	return C.GoStringN(text, C.int(length))
}

// SetName renames the value.
func (v Value) SetName(name string) {
	text, length := counted(name)
	C.LLVMSetValueName2(v.ref, text, length)
}

func (v Value) String() string { return takeMessage(C.LLVMPrintValueToString(v.ref)) }

// ReplaceWith makes every use of v a use of other.
func (v Value) ReplaceWith(other Value) { C.LLVMReplaceAllUsesWith(v.ref, other.ref) }

// Users lists the user of each use.
func (v Value) Users() []Value {
	var users []Value
	for use := C.LLVMGetFirstUse(v.ref); use != nil; use = C.LLVMGetNextUse(use) {
		users = append(users, Value{C.LLVMGetUser(use)})
	}
	return users
}

// NumOperands counts the operands of an instruction, constant or metadata node.
func (v Value) NumOperands() int { return int(C.LLVMGetNumOperands(v.ref)) }

// Operand returns one operand. A call's arguments come first, its callee last.
func (v Value) Operand(i int) Value { return Value{C.LLVMGetOperand(v.ref, C.unsigned(i))} }

// SetOperand replaces one operand.
func (v Value) SetOperand(i int, operand Value) { C.LLVMSetOperand(v.ref, C.unsigned(i), operand.ref) }

// Alignment is that of a global, alloca, load, store or atomic.
func (v Value) Alignment() int { return int(C.LLVMGetAlignment(v.ref)) }

// SetAlignment sets it, and returns v.
func (v Value) SetAlignment(bytes int) Value {
	C.LLVMSetAlignment(v.ref, C.unsigned(bytes))
	return v
}
