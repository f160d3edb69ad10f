package llvm

// #include <llvm-c/Core.h>
// #include <llvm-c/DebugInfo.h>
import "C"

// SetCallingConvention gives a function the convention that has a number in LLVM.
func (v Value) SetCallingConvention(number uint32) {
	C.LLVMSetFunctionCallConv(v.ref, C.unsigned(number))
}

// PassByValue makes a pointer parameter stand for a copy of a t.
func (v Value) PassByValue(place Place, t Type) {
	attribute := C.LLVMCreateTypeAttribute(v.context(), attributeKind("byval"), t.ref)
	C.LLVMAddAttributeAtIndex(v.ref, C.LLVMAttributeIndex(place), attribute)
}

// SetRange says that a call's integer result is less than limit.
func (v Value) SetRange(limit uint64) {
	low, high := C.uint64_t(0), C.uint64_t(limit)
	attribute := C.LLVMCreateConstantRangeAttribute(v.context(), attributeKind("range"), C.unsigned(v.Type().Bits()), &low, &high)
	C.LLVMAddCallSiteAttribute(v.ref, C.LLVMAttributeIndex(OnResult), attribute)
}

// MayBeInexact reports whether an instruction need not round correctly.
func (v Value) MayBeInexact() bool {
	name, length := counted("fpmath")
	return C.LLVMGetMetadata(v.ref, C.LLVMGetMDKindIDInContext(v.context(), name, C.unsigned(length))) != nil
}

// AllowError lets a floating-point operation be wrong by so many units in the last place.
func (v Value) AllowError(ulps float64) {
	v.attach("fpmath", C.LLVMConstReal(C.LLVMFloatTypeInContext(v.context()), C.double(ulps)))
}

// IsSingle reports whether the type is float or a vector of floats.
func (t Type) IsSingle() bool {
	return t.Kind() == FloatKind || t.Kind() == VectorKind && t.Element().Kind() == FloatKind
}

// Scope is a set of threads that an atomic operation or a fence concerns.
type Scope uint

// Scope returns the scope of that name; the whole system's is "".
func (c Context) Scope(name string) Scope {
	text, length := counted(name)
	return Scope(C.LLVMGetSyncScopeID(c.ref, text, length))
}

// IsAtomic reports whether an instruction has an ordering and a scope.
func (v Value) IsAtomic() bool { return C.LLVMIsAtomic(v.ref) != 0 }

// Scope is that of an atomic instruction.
func (v Value) Scope() Scope { return Scope(C.LLVMGetAtomicSyncScopeID(v.ref)) }

// SetScope sets it.
func (v Value) SetScope(scope Scope) { C.LLVMSetAtomicSyncScopeID(v.ref, C.unsigned(scope)) }

// FailureOrdering is that of a cmpxchg that finds another value.
func (v Value) FailureOrdering() Ordering { return Ordering(C.LLVMGetCmpXchgFailureOrdering(v.ref)) }

// Relax leaves an atomic access with no order beyond its own address.
func (v Value) Relax() {
	if v.Opcode() == CmpXchg {
		C.LLVMSetCmpXchgFailureOrdering(v.ref, C.LLVMAtomicOrderingMonotonic)
		C.LLVMSetCmpXchgSuccessOrdering(v.ref, C.LLVMAtomicOrderingMonotonic)
	} else {
		C.LLVMSetOrdering(v.ref, C.LLVMAtomicOrderingMonotonic)
	}
}

// RemoveOption takes a string attribute from a function.
func (v Value) RemoveOption(key string) {
	text, length := counted(key)
	C.LLVMRemoveStringAttributeAtIndex(v.ref, C.LLVMAttributeIndex(OnFunction), text, C.unsigned(length))
}

func (v Value) loopKind() C.unsigned {
	name, length := counted("llvm.loop")
	return C.LLVMGetMDKindIDInContext(v.context(), name, C.unsigned(length))
}

// LoopHints lists the names of the hints on the branch that closes a loop.
func (v Value) LoopHints() []string {
	hints, _ := v.Attachment("llvm.loop")
	var names []string
	for _, hint := range hints[min(1, len(hints)):] {
		if hint.NumOperands() > 0 {
			names = append(names, hint.Operand(0).Text())
		}
	}
	return names
}

// LoopHint is one of those hints, with its number unless that is 0.
type LoopHint struct {
	Name  string
	Count uint32
}

// SetLoopHints replaces those hints.
func (v Value) SetLoopHints(hints ...LoopHint) {
	context := v.context()
	self := C.LLVMTemporaryMDNode(context, nil, 0)
	operands := []C.LLVMMetadataRef{self}
	for _, hint := range hints {
		text, length := counted(hint.Name)
		parts := []C.LLVMMetadataRef{C.LLVMMDStringInContext2(context, text, length)}
		if hint.Count != 0 {
			parts = append(parts, C.LLVMValueAsMetadata(C.LLVMConstInt(C.LLVMInt32TypeInContext(context), C.ulonglong(hint.Count), 0)))
		}
		operands = append(operands, C.LLVMMDNodeInContext2(context, &parts[0], C.size_t(len(parts))))
	}
	loop := C.LLVMMDNodeInContext2(context, &operands[0], C.size_t(len(operands)))
	C.LLVMMetadataReplaceAllUsesWith(self, loop)
	C.LLVMSetMetadata(v.ref, v.loopKind(), C.LLVMMetadataAsValue(context, loop))
}

// Assembly calls inline assembly that has no effect but its result.
func (b Builder) Assembly(result Type, text, constraints string, args ...Value) Value {
	call := b.assembly(0, result, text, constraints, args)
	for _, name := range []string{"memory", "nounwind", "willreturn"} {
		C.LLVMAddCallSiteAttribute(call.ref, C.LLVMAttributeIndex(OnFunction), C.LLVMCreateEnumAttribute(call.context(), attributeKind(name), 0))
	}
	return call
}

// AssemblyWithEffects calls inline assembly that may read and write memory.
func (b Builder) AssemblyWithEffects(result Type, text, constraints string, args ...Value) Value {
	return b.assembly(1, result, text, constraints+",~{memory}", args)
}

func (b Builder) assembly(effects C.LLVMBool, result Type, text, constraints string, args []Value) Value {
	params := make([]Type, len(args))
	for i, arg := range args {
		params[i] = arg.Type()
	}
	t := FunctionType(result, params...)
	code, codeLength := counted(text)
	operands, operandsLength := counted(constraints)
	callee := C.LLVMGetInlineAsm(t.ref, code, codeLength, operands, operandsLength, effects, 0, C.LLVMInlineAsmDialectATT, 0)
	values, count := valueRefs(args)
	return Value{C.LLVMBuildCall2(b.ref, t.ref, callee, values, count, noName)}
}

// SetSuccessor changes one of a terminator's targets. It leaves phis as they are.
func (v Value) SetSuccessor(i int, to Block) { C.LLVMSetSuccessor(v.ref, C.unsigned(i), to.ref) }
