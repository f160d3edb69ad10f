// Package cpu compiles one kernel to x86-64 machine code that runs whole
// work-groups. docs/vectoriser.md describes how.
package cpu

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/debugger"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Compile generates one variant of a kernel from a normalised module whose
// built-in functions are linked in. It changes the module.
func Compile(m llvm.Module, kernel abi.Kernel, target abi.CPUTarget, variant abi.Variant) (abi.CPUCode, error) {
	machine, err := machineFor(target)
	if err != nil {
		return abi.CPUCode{}, err
	}
	code, err := Lower(m, kernel, target, variant)
	if err != nil {
		return abi.CPUCode{}, err
	}
	nameCode(m, kernel.Name)
	code.Object, err = machine.Object(m)
	return code, err
}

// Lower is Compile without the last step: it leaves the variant's IR in the module.
func Lower(m llvm.Module, kernel abi.Kernel, target abi.CPUTarget, variant abi.Variant) (abi.CPUCode, error) {
	machine, err := machineFor(target)
	if err != nil {
		return abi.CPUCode{}, err
	}
	job, err := prepare(machine, m, kernel, target, variant)
	if err != nil {
		return abi.CPUCode{}, fmt.Errorf("kernel %s: %w", kernel.Name, err)
	}
	code, err := lowerScalar(machine, job)
	if err != nil {
		return abi.CPUCode{}, fmt.Errorf("kernel %s: %w", kernel.Name, err)
	}
	code.ScratchBytes += job.LocalBytes
	return code, m.Verify()
}

// Assembly returns the machine code, as text, of a module that Lower has left.
func Assembly(m llvm.Module, target abi.CPUTarget) ([]byte, error) {
	machine, err := machineFor(target)
	if err != nil {
		return nil, err
	}
	return machine.Assembly(m)
}

// CompileVariables returns an object that defines a module's program-scope
// variables, for every variant to share. It changes the module.
func CompileVariables(m llvm.Module) ([]byte, error) {
	machine, err := machineFor(abi.CPUTarget{})
	if err != nil {
		return nil, err
	}
	machine.Adopt(m)
	debugger.DescribeForHost(m.Handle())
	for _, function := range m.Functions() {
		if !function.IsDeclaration() {
			function.SetLinkage(llvm.Internal)
		}
	}
	if err := machine.RunPasses(m, "globaldce"); err != nil {
		return nil, err
	}
	return machine.Object(m)
}
