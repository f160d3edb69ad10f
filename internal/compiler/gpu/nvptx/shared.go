package nvptx

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/round"
)

// OpenCL's local memory is PTX's shared memory. Its addresses are small offsets that can start at
// zero, so the null pointer and pointers just before an array need care.

const (
	// maxStaticShared is the most shared memory that a module may declare.
	maxStaticShared = 48 << 10
	// localArguments names the start of the local memory whose size the arguments give.
	localArguments = "heddle.local.arguments"
)

func (c *compilation) localVariables() []llvm.Value {
	return slices.DeleteFunc(c.module.Globals(), func(global llvm.Value) bool {
		return global.Type().AddressSpace() != sharedSpace || global.IsDeclaration()
	})
}

// alignLocals lets the widest loads read local arrays.
func (c *compilation) alignLocals() error {
	for _, global := range c.localVariables() {
		global.SetInitializer(llvm.Undef(global.ValueType()))
		if c.module.SizeOf(global.ValueType()) >= abi.PTXBufferAlign {
			global.SetAlignment(max(global.Alignment(), abi.PTXBufferAlign))
		}
	}
	return nil
}

// externalShared declares shared memory of no fixed size.
func (c *compilation) externalShared(name string) llvm.Value {
	if global := c.module.Global(name); !global.IsNil() {
		return global
	}
	return c.module.AddGlobal(name, llvm.ArrayOf(c.module.Context().Int(8), 0), sharedSpace).SetAlignment(abi.ArgBlockAlign)
}

// fixLocalPointers gives pointers to local memory the meaning that they have in C.
//
// A null pointer stays null on its way into and out of the shared space, where the hardware only
// adds an offset. Comparisons become signed, so that a pointer before the start of shared memory is
// still the lesser; that changes nothing else, since no address has its top bit set.
//
// The pass first removes the casts that it can, as the code generator would.
func (c *compilation) fixLocalPointers() error {
	if len(c.localVariables()) == 0 && c.module.Global(localArguments).IsNil() {
		return nil
	}
	if err := c.machine.RunPasses(c.module, "function(infer-address-spaces)"); err != nil {
		return err
	}
	signed := map[llvm.IntPredicate]llvm.IntPredicate{llvm.ULT: llvm.SLT, llvm.ULE: llvm.SLE, llvm.UGT: llvm.SGT, llvm.UGE: llvm.SGE}
	for _, instruction := range instructions(c.module.Functions()...) {
		for i := range instruction.NumOperands() {
			if operand := instruction.Operand(i); isCastNull(operand) {
				instruction.SetOperand(i, llvm.Zero(operand.Type()))
			}
		}
		switch op := instruction.Opcode(); {
		case op == llvm.AddrSpaceCast && (isShared(instruction) || isShared(instruction.Operand(0))):
			c.keepNull(instruction)
		case op == llvm.ICmp && isShared(instruction.Operand(0)) && signed[instruction.IntPredicate()] != 0:
			c.Before(instruction)
			replace(instruction, c.ICmp(signed[instruction.IntPredicate()], instruction.Operand(0), instruction.Operand(1)))
		}
	}
	return nil
}

func (c *compilation) keepNull(cast llvm.Value) {
	from, to := cast.Operand(0), cast.Type()
	c.Before(cast)
	isNull := c.ICmp(llvm.EQ, from, llvm.Zero(from.Type()))
	// The freeze keeps the code generator from moving the cast back outside the choice.
	replace(cast, c.Select(isNull, c.Freeze(llvm.Zero(to)), c.Cast(llvm.AddrSpaceCast, from, to)))
}

func isShared(v llvm.Value) bool {
	return v.Type().Kind() == llvm.PointerKind && v.Type().AddressSpace() == sharedSpace
}

func isCastNull(v llvm.Value) bool {
	return v.Kind() == llvm.ConstantExprValue && v.ConstOpcode() == llvm.AddrSpaceCast &&
		(v.Operand(0).Kind() == llvm.NullPointerValue || isCastNull(v.Operand(0)))
}

// placeLocals lays out dynamic shared memory, which ends with the arguments' local memory. The
// variables move there too if they are too large to declare, or if the kernel looks at local
// addresses. In that case the first bytes stay unused, so that no object has the null address.
func (c *compilation) placeLocals() error {
	var reserved uint64
	if slices.ContainsFunc(instructions(c.module.Functions()...), inspectsLocalAddress) {
		reserved = abi.ArgBlockAlign
	}
	variables, end, alignment := c.localVariables(), reserved, abi.ArgBlockAlign
	var offsets []uint64
	for _, global := range variables {
		wanted := max(global.Alignment(), c.module.AlignOf(global.ValueType()))
		offset := round.Up(end, uint64(wanted))
		offsets, end, alignment = append(offsets, offset), offset+c.module.SizeOf(global.ValueType()), max(alignment, wanted)
	}
	// The assembler may choose an order with more padding.
	if reserved == 0 && end+uint64(len(variables))*abi.ArgBlockAlign <= maxStaticShared {
		variables, offsets, end, alignment = nil, nil, 0, abi.ArgBlockAlign
	}
	c.code.SharedBytes = uint32(round.Up(end, abi.ArgBlockAlign))
	if arguments := c.module.Global(localArguments); !arguments.IsNil() {
		variables, offsets = append(variables, arguments), append(offsets, uint64(c.code.SharedBytes))
	}
	for i, global := range variables {
		start := c.externalShared("__heddle_shared").SetAlignment(alignment)
		global.ReplaceWith(c.GEP(c.module.Context().Int(8), start, llvm.ConstInt(c.i64, offsets[i])))
		global.DeleteGlobal()
	}
	return nil
}

// inspectsLocalAddress reports whether an instruction could tell the address zero from another.
func inspectsLocalAddress(instruction llvm.Value) bool {
	switch instruction.Opcode() {
	case llvm.PtrToInt:
		return isShared(instruction.Operand(0))
	case llvm.ICmp:
		if isShared(instruction.Operand(0)) {
			return true
		}
	}
	for i := range instruction.NumOperands() {
		operand := instruction.Operand(i)
		if operand.Kind() == llvm.ConstantExprValue && operand.ConstOpcode() == llvm.PtrToInt && isShared(operand.Operand(0)) {
			return true
		}
	}
	return false
}
