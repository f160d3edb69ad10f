package llvm

// #include <llvm-c/Core.h>
import "C"

import "unsafe"

// Handle is the context's C handle.
func (c Context) Handle() unsafe.Pointer { return unsafe.Pointer(c.ref) }

// Handle is the module's C handle.
func (m Module) Handle() unsafe.Pointer { return unsafe.Pointer(m.ref) }

// Handle is the value's C handle.
func (v Value) Handle() unsafe.Pointer { return unsafe.Pointer(v.ref) }

// ModuleOf is the module behind a C handle.
func ModuleOf(handle unsafe.Pointer) Module { return Module{C.LLVMModuleRef(handle)} }
