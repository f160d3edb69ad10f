package nvptx

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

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
