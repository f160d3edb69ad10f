package llvm

// #include <llvm-c/Core.h>
import "C"

// ConstInt returns an integer constant; excess high bits are dropped.
func ConstInt(t Type, value uint64) Value {
	if bits := t.Bits(); bits < 64 {
		value &= 1<<bits - 1
	}
	return Value{C.LLVMConstInt(t.ref, C.ulonglong(value), 0)}
}

// ConstFloat returns a floating-point constant.
func ConstFloat(t Type, value float64) Value { return Value{C.LLVMConstReal(t.ref, C.double(value))} }

// Zero returns the constant of type t whose bits are all clear.
func Zero(t Type) Value { return Value{C.LLVMConstNull(t.ref)} }

// AllOnes returns the constant of type t whose bits are all set.
func AllOnes(t Type) Value { return Value{C.LLVMConstAllOnes(t.ref)} }

// Poison returns the poison value of type t.
func Poison(t Type) Value { return Value{C.LLVMGetPoison(t.ref)} }

// Undef returns the undefined value of type t.
func Undef(t Type) Value { return Value{C.LLVMGetUndef(t.ref)} }

// ConstVector returns a vector of constants.
func ConstVector(elements []Value) Value { return Value{C.LLVMConstVector(valueRefs(elements))} }

// IsConstant reports whether v is a constant; globals are.
func (v Value) IsConstant() bool { return C.LLVMIsConstant(v.ref) != 0 }

// Uint is the value of an integer constant of at most 64 bits, zero-extended.
func (v Value) Uint() uint64 { return uint64(C.LLVMConstIntGetZExtValue(v.ref)) }

// Int is the value of an integer constant of at most 64 bits, sign-extended.
func (v Value) Int() int64 { return int64(C.LLVMConstIntGetSExtValue(v.ref)) }

// Float is the value of a floating-point constant.
func (v Value) Float() float64 {
	var inexact C.LLVMBool
	return float64(C.LLVMConstRealGetDouble(v.ref, &inexact))
}

// Element returns one element of a constant vector, array or struct.
func (v Value) Element(i int) Value { return Value{C.LLVMGetAggregateElement(v.ref, C.unsigned(i))} }

// ConstOpcode is the operation of a constant expression.
func (v Value) ConstOpcode() Opcode { return Opcode(C.LLVMGetConstOpcode(v.ref)) }

// ConstText returns an array that holds a text and a terminating zero.
func (c Context) ConstText(text string) Value {
	start, length := counted(text)
	return Value{C.LLVMConstStringInContext2(c.ref, start, length, 0)}
}

// WithElement returns a constant array or struct with one element replaced.
func (v Value) WithElement(i int, element Value) Value {
	elements := make([]Value, v.NumOperands())
	for j := range elements {
		elements[j] = v.Operand(j)
	}
	elements[i] = element
	refs, count := valueRefs(elements)
	if C.LLVMIsAConstantArray(v.ref) != nil {
		return Value{C.LLVMConstArray2(element.Type().ref, refs, C.uint64_t(count))}
	}
	return Value{C.LLVMConstNamedStruct(v.Type().ref, refs, count)}
}
