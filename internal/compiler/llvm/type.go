package llvm

// #include <llvm-c/Core.h>
import "C"

// Type is an IR type. Equal types compare equal.
type Type struct{ ref C.LLVMTypeRef }

// TypeKind classifies types.
type TypeKind int

// The kinds of type that OpenCL code has.
const (
	VoidKind      TypeKind = C.LLVMVoidTypeKind
	HalfKind      TypeKind = C.LLVMHalfTypeKind
	FloatKind     TypeKind = C.LLVMFloatTypeKind
	DoubleKind    TypeKind = C.LLVMDoubleTypeKind
	IntegerKind   TypeKind = C.LLVMIntegerTypeKind
	StructKind    TypeKind = C.LLVMStructTypeKind
	ArrayKind     TypeKind = C.LLVMArrayTypeKind
	PointerKind   TypeKind = C.LLVMPointerTypeKind
	VectorKind    TypeKind = C.LLVMVectorTypeKind
	MetadataKind  TypeKind = C.LLVMMetadataTypeKind
	TargetExtKind TypeKind = C.LLVMTargetExtTypeKind
)

// Void returns the type of no value.
func (c Context) Void() Type { return Type{C.LLVMVoidTypeInContext(c.ref)} }

// Int returns the integer type of that width.
func (c Context) Int(bits int) Type { return Type{C.LLVMIntTypeInContext(c.ref, C.unsigned(bits))} }

// Half returns the 16-bit floating-point type.
func (c Context) Half() Type { return Type{C.LLVMHalfTypeInContext(c.ref)} }

// Float returns the 32-bit floating-point type.
func (c Context) Float() Type { return Type{C.LLVMFloatTypeInContext(c.ref)} }

// Double returns the 64-bit floating-point type.
func (c Context) Double() Type { return Type{C.LLVMDoubleTypeInContext(c.ref)} }

// Pointer returns the pointer type of an address space.
func (c Context) Pointer(addressSpace int) Type {
	return Type{C.LLVMPointerTypeInContext(c.ref, C.unsigned(addressSpace))}
}

// Struct returns an unnamed, unpacked struct type.
func (c Context) Struct(fields ...Type) Type {
	types, count := typeRefs(fields)
	return Type{C.LLVMStructTypeInContext(c.ref, types, count, 0)}
}

// FunctionType returns the type of a function with fixed parameters.
func FunctionType(result Type, params ...Type) Type {
	types, count := typeRefs(params)
	return Type{C.LLVMFunctionType(result.ref, types, count, 0)}
}

// VectorOf returns the type of a vector of n elements.
func VectorOf(element Type, n int) Type { return Type{C.LLVMVectorType(element.ref, C.unsigned(n))} }

// ScalableVectorOf returns the type of a vector of n elements for each unit of a register's length.
func ScalableVectorOf(element Type, n int) Type {
	return Type{C.LLVMScalableVectorType(element.ref, C.unsigned(n))}
}

// ArrayOf returns the type of an array of n elements.
func ArrayOf(element Type, n uint64) Type { return Type{C.LLVMArrayType2(element.ref, C.uint64_t(n))} }

// IsNil reports whether t is no type.
func (t Type) IsNil() bool { return t.ref == nil }

// Kind classifies the type.
func (t Type) Kind() TypeKind { return TypeKind(C.LLVMGetTypeKind(t.ref)) }

func (t Type) String() string { return takeMessage(C.LLVMPrintTypeToString(t.ref)) }

// Bits is the width of an integer type.
func (t Type) Bits() int { return int(C.LLVMGetIntTypeWidth(t.ref)) }

// AddressSpace is that of a pointer type.
func (t Type) AddressSpace() int { return int(C.LLVMGetPointerAddressSpace(t.ref)) }

// Element is the element type of a vector or array.
func (t Type) Element() Type { return Type{C.LLVMGetElementType(t.ref)} }

// Len counts the elements of a vector or array, or the fields of a struct.
func (t Type) Len() int {
	switch t.Kind() {
	case VectorKind, C.LLVMScalableVectorTypeKind:
		return int(C.LLVMGetVectorSize(t.ref))
	case StructKind:
		return int(C.LLVMCountStructElementTypes(t.ref))
	default:
		return int(C.LLVMGetArrayLength2(t.ref))
	}
}

// Field is the type of a struct's field.
func (t Type) Field(i int) Type { return Type{C.LLVMStructGetTypeAtIndex(t.ref, C.unsigned(i))} }

// Result is the return type of a function type.
func (t Type) Result() Type { return Type{C.LLVMGetReturnType(t.ref)} }

// Params lists the parameter types of a function type.
func (t Type) Params() []Type {
	params := make([]Type, C.LLVMCountParamTypes(t.ref))
	types, _ := typeRefs(params)
	C.LLVMGetParamTypes(t.ref, types)
	return params
}

// TargetName is the name of a target extension type.
func (t Type) TargetName() string { return C.GoString(C.LLVMGetTargetExtTypeName(t.ref)) }
