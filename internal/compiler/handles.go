package compiler

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Clang gives queue_t, clk_event_t and reserve_id_t types that LLVM can neither compare nor cast,
// and then does both. This file keeps its output valid.

// nullHandles replaces macros on which clang crashes by functions of the built-in library.
const nullHandles = `#ifdef __opencl_c_device_enqueue
queue_t __null_queue(void);
clk_event_t __null_event(void);
#undef CLK_NULL_QUEUE
#define CLK_NULL_QUEUE (__null_queue())
#undef CLK_NULL_EVENT
#define CLK_NULL_EVENT (__null_event())
#endif
#ifdef __opencl_c_pipes
reserve_id_t __null_reserve_id(void);
#undef CLK_NULL_RESERVE_ID
#define CLK_NULL_RESERVE_ID (__null_reserve_id())
#endif
`

var handleTypes = []string{"spirv.Queue", "spirv.DeviceEvent", "spirv.ReserveId"}

func isHandle(t llvm.Type) bool {
	return t.Kind() == llvm.TargetExtKind && slices.Contains(handleTypes, t.TargetName())
}

// passesHandles reports whether a function takes or returns a handle. Every handle comes from one
// that does, so a module without any need not be searched.
func passesHandles(f llvm.Value) bool {
	return isHandle(f.ValueType().Result()) || slices.ContainsFunc(f.ValueType().Params(), isHandle)
}

// repairHandles makes comparisons and casts of handles go through memory, as 64-bit words.
// That is their size once the opaque types are lowered.
func repairHandles(m llvm.Module) {
	functions := m.Functions()
	if !slices.ContainsFunc(functions, passesHandles) {
		return
	}
	builder := m.Context().NewBuilder()
	defer builder.Dispose()
	for _, f := range functions {
		for _, block := range f.Blocks() {
			for _, i := range block.Instructions() {
				repairHandleUse(builder, m.Context().Int(64), i)
			}
		}
	}
}

func repairHandleUse(builder llvm.Builder, word llvm.Type, i llvm.Value) {
	reinterpret := func(v llvm.Value, to llvm.Type) llvm.Value {
		builder.Before(i.Block().Function().EntryBlock().First())
		slot := builder.Alloca(word)
		builder.Before(i)
		builder.Store(v, slot)
		return builder.Load(to, slot)
	}
	switch {
	case i.Opcode() == llvm.ICmp && isHandle(i.Operand(0).Type()):
		i.SetOperand(0, reinterpret(i.Operand(0), word))
		i.SetOperand(1, reinterpret(i.Operand(1), word))
	case i.Opcode() == llvm.BitCast && (isHandle(i.Type()) || isHandle(i.Operand(0).Type())):
		i.ReplaceWith(reinterpret(i.Operand(0), i.Type()))
		i.Erase()
	}
}
