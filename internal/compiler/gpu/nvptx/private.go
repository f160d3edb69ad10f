package nvptx

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// keepTestedVariables keeps a private variable private if the kernel may ask where it is, as to_private
// does. LLVM would read a parameter or a constant in place of a copy that never changes, unless the
// copy's address is captured. So the test must count as capturing its pointer.
func (u *Unit) keepTestedVariables() {
	test := u.Module.Function("llvm.nvvm.isspacep.local")
	if !test.IsNil() {
		test.RemoveAttribute(llvm.OnParam(0), "captures")
	}
}
