package llvm

/*
#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

static void setOption(const char *option) {
	LLVMParseCommandLineOptions(2, (const char *[]){"heddle-compiler", option}, "");
}
*/
import "C"

import (
	"errors"
	"sync"
)

// Machine generates position-independent code for one processor. It serves one
// goroutine at a time. The zero Machine runs passes with no target in mind.
type Machine struct{ ref C.LLVMTargetMachineRef }

// codeGenerators has a function for each of LLVM's code generators that Heddle uses, which
// registers it. The file of each adds its own.
var codeGenerators []func()

// InitializeTargets registers them.
var InitializeTargets = sync.OnceFunc(func() {
	for _, register := range codeGenerators {
		register()
	}
})

// NewMachine returns a machine for a triple of one of the codeGenerators.
func NewMachine(triple, cpu, features string) (Machine, error) {
	InitializeTargets()
	var target C.LLVMTargetRef
	var message *C.char
	if C.LLVMGetTargetFromTriple(cString(triple), &target, &message) != 0 {
		return Machine{}, errors.New(takeMessage(message))
	}
	return Machine{C.LLVMCreateTargetMachine(target, cString(triple), cString(cpu), cString(features),
		C.LLVMCodeGenLevelDefault, C.LLVMRelocPIC, C.LLVMCodeModelSmall)}, nil
}

// Quick returns a new machine for the same processor. It selects instructions and registers in
// linear time, and optimises nothing.
func (t Machine) Quick() Machine {
	triple, cpu, features := C.LLVMGetTargetMachineTriple(t.ref), C.LLVMGetTargetMachineCPU(t.ref), C.LLVMGetTargetMachineFeatureString(t.ref)
	defer C.LLVMDisposeMessage(triple)
	defer C.LLVMDisposeMessage(cpu)
	defer C.LLVMDisposeMessage(features)
	quick := C.LLVMCreateTargetMachine(C.LLVMGetTargetMachineTarget(t.ref), triple, cpu, features,
		C.LLVMCodeGenLevelNone, C.LLVMRelocPIC, C.LLVMCodeModelSmall)
	// Where GlobalISel is the default, it gives up on pointers into OpenCL's address spaces.
	C.LLVMSetTargetMachineGlobalISel(quick, 0)
	return Machine{quick}
}

// Dispose frees the machine.
func (t Machine) Dispose() { C.LLVMDisposeTargetMachine(t.ref) }

// Adopt gives a module the machine's triple and data layout.
func (t Machine) Adopt(m Module) {
	triple := C.LLVMGetTargetMachineTriple(t.ref)
	defer C.LLVMDisposeMessage(triple)
	C.LLVMSetTarget(m.ref, triple)
	layout := C.LLVMCreateTargetDataLayout(t.ref)
	defer C.LLVMDisposeTargetData(layout)
	C.LLVMSetModuleDataLayout(m.ref, layout)
}

// RunPasses runs a pipeline, written as for opt's -passes.
func (t Machine) RunPasses(m Module, pipeline string) error {
	options := C.LLVMCreatePassBuilderOptions()
	defer C.LLVMDisposePassBuilderOptions(options)
	if err := takeError(C.LLVMRunPasses(m.ref, cString(pipeline), t.ref, options)); err != nil {
		return err
	}
	return m.Context().takeDiagnostic()
}

// SetOption sets one of LLVM's command-line options, for the whole process.
func SetOption(option string) { C.setOption(cString(option)) }

// Object compiles a module to an object file.
func (t Machine) Object(m Module) ([]byte, error) { return t.emit(m, C.LLVMObjectFile) }

// Assembly compiles a module to assembly text.
func (t Machine) Assembly(m Module) ([]byte, error) { return t.emit(m, C.LLVMAssemblyFile) }

func (t Machine) emit(m Module, kind C.LLVMCodeGenFileType) ([]byte, error) {
	var message *C.char
	var buffer C.LLVMMemoryBufferRef
	if C.LLVMTargetMachineEmitToMemoryBuffer(t.ref, m.ref, kind, &message, &buffer) != 0 {
		return nil, errors.New(takeMessage(message))
	}
	return takeBuffer(buffer), m.Context().takeDiagnostic()
}
