package gpu

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/round"
)

// localArguments names the start of the local memory whose size the arguments give.
const localArguments = "heddle.local.arguments"

func (u *Unit) localVariables() []llvm.Value {
	return slices.DeleteFunc(u.Module.Globals(), func(global llvm.Value) bool {
		return !u.IsLocal(global) || global.IsDeclaration()
	})
}

// DeclareLocals leaves local variables without a first value, as OpenCL does, and aligns them for
// the widest loads.
func (u *Unit) DeclareLocals() {
	for _, global := range u.localVariables() {
		global.SetInitializer(llvm.Undef(global.ValueType()))
		if u.Module.SizeOf(global.ValueType()) >= uint64(u.Target.VectorBytes) {
			global.SetAlignment(max(global.Alignment(), u.Target.VectorBytes))
		}
	}
}

// unsizedLocal declares local memory of no fixed size.
func (u *Unit) unsizedLocal(name string) llvm.Value {
	global := u.Module.Global(name)
	if !global.IsNil() {
		return global
	}
	return u.Module.AddGlobal(name, llvm.ArrayOf(u.Module.Context().Int(8), 0), u.Target.Spaces.Local).SetAlignment(abi.ArgBlockAlign)
}

// PlaceLocals lays out the local memory whose size the launch gives; the arguments' part is last. The
// variables move there too if they are too large to declare, or if the kernel looks at local
// addresses. In that case the first bytes stay unused, so that no object has the null address.
func (u *Unit) PlaceLocals() {
	var reserved uint64
	if slices.ContainsFunc(u.Instructions(), u.inspectsLocalAddress) {
		reserved = abi.ArgBlockAlign
	}
	variables, end, alignment := u.localVariables(), reserved, abi.ArgBlockAlign
	var offsets []uint64
	for _, global := range variables {
		wanted := max(global.Alignment(), u.Module.AlignOf(global.ValueType()))
		offset := round.Up(end, uint64(wanted))
		offsets, end, alignment = append(offsets, offset), offset+u.Module.SizeOf(global.ValueType()), max(alignment, wanted)
	}
	// The assembler may choose an order with more padding.
	if reserved == 0 && end+uint64(len(variables))*abi.ArgBlockAlign <= u.Target.SIMTLimits.MaxStaticLocalBytes {
		variables, offsets, end, alignment = nil, nil, 0, abi.ArgBlockAlign
	}
	u.Code.SharedBytes = uint32(round.Up(end, abi.ArgBlockAlign))
	arguments := u.Module.Global(localArguments)
	if !arguments.IsNil() {
		variables, offsets = append(variables, arguments), append(offsets, uint64(u.Code.SharedBytes))
	}
	for i, global := range variables {
		start := u.unsizedLocal("__heddle_shared").SetAlignment(alignment)
		global.ReplaceWith(u.GEP(u.Module.Context().Int(8), start, llvm.ConstInt(u.I64, offsets[i])))
		global.DeleteGlobal()
	}
}

// inspectsLocalAddress reports whether an instruction or expression could tell the address zero from another.
func (u *Unit) inspectsLocalAddress(instruction llvm.Value) bool {
	op := instruction.Opcode()
	if instruction.Kind() == llvm.ConstantExprValue {
		op = instruction.ConstOpcode()
	}
	if (op == llvm.PtrToInt || op == llvm.ICmp) && u.IsLocal(instruction.Operand(0)) {
		return true
	}
	for i := range instruction.NumOperands() {
		operand := instruction.Operand(i)
		if operand.Kind() == llvm.ConstantExprValue && u.inspectsLocalAddress(operand) {
			return true
		}
	}
	return false
}
