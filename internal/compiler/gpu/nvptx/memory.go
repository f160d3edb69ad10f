package nvptx

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/round"
)

// maxStaticShared is the most shared memory that a module may declare.
const maxStaticShared = 48 << 10

// placeVariables gives the program-scope variables their addresses: one module cannot name
// another's symbols.
func (c *compilation) placeVariables() error {
	for _, variable := range c.variables {
		if global := c.module.Global(variable.Name); !global.IsNil() {
			global.ReplaceWith(c.Cast(llvm.IntToPtr, llvm.ConstInt(c.i64, variable.Address), global.Type()))
			global.DeleteGlobal()
		}
	}
	return nil
}

// placeLocals moves local variables that are too large to declare into dynamic shared memory.
func (c *compilation) placeLocals() error {
	var locals []llvm.Value
	var offsets []uint64
	var size uint64
	for _, global := range c.module.Globals() {
		if global.Type().AddressSpace() != sharedSpace {
			continue
		}
		global.SetInitializer(llvm.Undef(global.ValueType()))
		if c.module.SizeOf(global.ValueType()) >= abi.PTXBufferAlign {
			global.SetAlignment(max(global.Alignment(), abi.PTXBufferAlign))
		}
		size = round.Up(size, uint64(max(global.Alignment(), c.module.AlignOf(global.ValueType()))))
		locals, offsets = append(locals, global), append(offsets, size)
		size += c.module.SizeOf(global.ValueType())
	}
	// The assembler may choose an order with more padding.
	if size+uint64(len(locals))*abi.ArgBlockAlign <= maxStaticShared {
		return nil
	}
	for i, global := range locals {
		global.ReplaceWith(c.dynamicShared(llvm.ConstInt(c.i64, offsets[i])))
		global.DeleteGlobal()
	}
	c.code.SharedBytes = uint32(round.Up(size, abi.ArgBlockAlign))
	return nil
}

// dynamicShared returns an address in the shared memory whose size the launch gives.
func (c *compilation) dynamicShared(offset llvm.Value) llvm.Value {
	const name = "__heddle_shared"
	bytes := c.module.Context().Int(8)
	global := c.module.Global(name)
	if global.IsNil() {
		global = c.module.AddGlobal(name, llvm.ArrayOf(bytes, 0), sharedSpace).SetAlignment(abi.ArgBlockAlign)
	}
	return c.GEP(bytes, global, offset)
}
