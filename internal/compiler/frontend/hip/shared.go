package hip

import (
	"github.com/heddle-cl/heddle/internal/compiler/frontend/clang"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// IsDynamicShared reports whether a symbol is an extern __shared__ array. All of those start at one address.
func IsDynamicShared(symbol llvm.Value) bool {
	return symbol.Kind() == llvm.GlobalValue && symbol.IsDeclaration() && symbol.Type().AddressSpace() == llvm.LocalSpace
}

// gatherDynamicShared inlines every function that uses dynamic shared memory, so that a kernel's
// argument can stand for it. It returns the instructions that do, by kernel.
func gatherDynamicShared(m llvm.Module) (map[llvm.Value][]llvm.Value, error) {
	inlined := map[llvm.Value]bool{}
	var inlineUsers func(symbol llvm.Value)
	inlineUsers = func(symbol llvm.Value) {
		for _, user := range symbol.Users() {
			if user.Kind() != llvm.InstructionValue {
				continue
			}
			if user.Opcode() == llvm.Call {
				user.RemoveCallAttribute(llvm.OnFunction, "noinline")
			}
			if f := user.Block().Function(); !f.IsKernel() && !inlined[f] {
				inlined[f] = true
				f.RemoveAttribute(llvm.OnFunction, "optnone")
				f.RemoveAttribute(llvm.OnFunction, "noinline")
				f.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
				inlineUsers(f)
			}
		}
	}
	for _, variable := range m.Globals() {
		if IsDynamicShared(variable) {
			clang.ExpandConstantUsers(variable.Handle())
			inlineUsers(variable)
		}
	}
	if len(inlined) > 0 {
		if err := (llvm.Machine{}).RunPasses(m, "always-inline"); err != nil {
			return nil, err
		}
	}
	users := map[llvm.Value][]llvm.Value{}
	for _, variable := range m.Globals() {
		if !IsDynamicShared(variable) {
			continue
		}
		clang.ExpandConstantUsers(variable.Handle()) // Inlining has folded some again.
		for _, user := range variable.Users() {
			if user.Kind() == llvm.InstructionValue {
				users[user.Block().Function()] = append(users[user.Block().Function()], user)
			}
		}
	}
	return users, nil
}

func replaceDynamicShared(users []llvm.Value, memory llvm.Value) {
	for _, user := range users {
		for i := range user.NumOperands() {
			if IsDynamicShared(user.Operand(i)) {
				user.SetOperand(i, memory)
			}
		}
	}
}
