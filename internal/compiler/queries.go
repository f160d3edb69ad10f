package compiler

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/debugger"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

var groupQueries = []string{"_Z12get_local_idj", "_Z14get_local_sizej", "_Z12get_group_idj", "_Z14get_num_groupsj"}

// dropIgnoredQueries removes calls such as get_local_id whose results go unused. Many kernels start
// with a few, and each would make the kernel seem to depend on its work-group size. It is sound
// because these functions have no effect, and only a debugger could read the variables.
func dropIgnoredQueries(m llvm.Module) {
	for _, name := range groupQueries {
		query := m.Function(name)
		if query.IsNil() || !query.IsDeclaration() {
			continue
		}
		for _, call := range query.Users() {
			if call.Opcode() == llvm.Call && call.Callee() == query && isIgnored(call) && !debugger.IsDescribed(call.Block().Function().Handle()) {
				call.ReplaceWith(llvm.Zero(call.Type()))
				call.Erase()
			}
		}
	}
}

// isIgnored reports whether a value goes only into variables that are never read.
func isIgnored(v llvm.Value) bool {
	return !slices.ContainsFunc(v.Users(), func(user llvm.Value) bool {
		switch user.Opcode() {
		case llvm.Trunc:
			return !isIgnored(user)
		case llvm.Store:
			return !isWriteOnly(user.Operand(1))
		}
		return true
	})
}

// isWriteOnly reports whether a private variable is never loaded, and its address goes nowhere.
func isWriteOnly(variable llvm.Value) bool {
	return variable.Opcode() == llvm.Alloca && !slices.ContainsFunc(variable.Users(), func(user llvm.Value) bool {
		return !user.IsLifetimeMarker() && (user.Opcode() != llvm.Store || user.Operand(0) == variable)
	})
}
