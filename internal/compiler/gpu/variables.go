package gpu

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// PlaceVariables puts the addresses of the program-scope variables in place of their names, since
// one module cannot name another's symbols. The code then serves only the instance of the program
// that has those addresses; they are part of the request, and so of the key in the cache.
func (u *Unit) PlaceVariables() {
	for _, variable := range u.Variables {
		global := u.Module.Global(variable.Name)
		if !global.IsNil() {
			global.ReplaceWith(u.Cast(llvm.IntToPtr, llvm.ConstInt(u.I64, variable.Address), global.Type()))
			global.DeleteGlobal()
		}
	}
}
