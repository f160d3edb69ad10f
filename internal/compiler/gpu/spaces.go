package gpu

import (
	"github.com/heddle-cl/heddle/internal/compiler/gpu/addrspace"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/target"
)

// RenumberSpaces moves a spir64 module to a target's address spaces. Two of OpenCL's spaces may
// become one, which only forgets that their pointers differ. Pointers must keep their size.
func RenumberSpaces(m llvm.Module, spaces target.AddressSpaces) {
	addrspace.Renumber(m.Handle(), []uint32{
		llvm.PrivateSpace:  uint32(spaces.Private),
		llvm.GlobalSpace:   uint32(spaces.Global),
		llvm.ConstantSpace: uint32(spaces.Constant),
		llvm.LocalSpace:    uint32(spaces.Local),
		llvm.GenericSpace:  uint32(spaces.Generic),
	})
}

// InferSpaces turns generic pointers into global and local ones where their origin shows.
//
// It hides the private variables meanwhile. LLVM would cast them to the hardware's space for private
// memory, and a later pass may put the source of a variable's only copy in its place, such as a
// kernel parameter, which is not in that space. The code generator infers it once that is over.
func (u *Unit) InferSpaces() error {
	var covers []llvm.Value
	for _, variable := range u.Instructions() {
		if variable.Opcode() != llvm.Alloca {
			continue
		}
		u.After(variable)
		cover := u.Freeze(llvm.Poison(variable.Type()))
		variable.ReplaceWith(cover)
		cover.SetOperand(0, variable)
		covers = append(covers, cover)
	}
	err := u.RunPasses("function(infer-address-spaces)")
	for _, cover := range covers {
		Replace(cover, cover.Operand(0))
	}
	return err
}

// IsLocal reports whether a value is a pointer to local memory.
func (u *Unit) IsLocal(v llvm.Value) bool {
	return v.Type().Kind() == llvm.PointerKind && v.Type().AddressSpace() == u.Target.Spaces.Local
}
