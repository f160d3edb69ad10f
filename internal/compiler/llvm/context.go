package llvm

/*
#include <stdlib.h>
#include <llvm-c/Core.h>

// Without a handler LLVM prints diagnostics, and ends the process on an error.
static void keepFirstError(LLVMDiagnosticInfoRef info, void *slot) {
	char **first = slot;
	if (LLVMGetDiagInfoSeverity(info) == LLVMDSError && !*first)
		*first = LLVMGetDiagInfoDescription(info);
}

static LLVMContextRef newContext(void) {
	LLVMContextRef context = LLVMContextCreate();
	LLVMContextSetDiagnosticHandler(context, keepFirstError, calloc(1, sizeof(char *)));
	return context;
}
*/
import "C"

import "errors"

// Context owns types, constants and modules.
type Context struct{ ref C.LLVMContextRef }

// NewContext returns a context whose errors are kept for the call that failed.
func NewContext() Context { return Context{C.newContext()} }

// Dispose frees the context and every module that is still in it.
func (c Context) Dispose() {
	slot := C.LLVMContextGetDiagnosticContext(c.ref)
	C.LLVMContextDispose(c.ref)
	C.LLVMDisposeMessage(*(**C.char)(slot))
	C.free(slot)
}

// takeDiagnostic returns the first error that LLVM reported since the last call.
func (c Context) takeDiagnostic() error {
	slot := (**C.char)(C.LLVMContextGetDiagnosticContext(c.ref))
	message := *slot
	if message == nil {
		return nil
	}
	*slot = nil
	return errors.New(takeMessage(message))
}

// failure explains a call that failed.
func (c Context) failure(what string) error {
	if err := c.takeDiagnostic(); err != nil {
		return err
	}
	return errors.New(what)
}
