package compiler

import (
	"errors"
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/frontend/clang"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// extractKernel returns a module of one kernel and the functions and constants that it uses.
func (j *job) extractKernel(name string) (llvm.Module, error) {
	program, variables, err := j.openExecutable()
	if err != nil {
		return llvm.Module{}, err
	}
	kernel := program.Function(name)
	if kernel.IsNil() || kernel.IsDeclaration() {
		return llvm.Module{}, fmt.Errorf("the program has no kernel '%s'", name)
	}
	kernel.Export()
	for _, variable := range variables {
		clang.ImportVariable(variable.Handle())
	}
	return extract(program)
}

// openExecutable reads the job's executable but for its function bodies. It makes the program's
// variables the only external definitions, under names that clash with nothing.
func (j *job) openExecutable() (program llvm.Module, variables []llvm.Value, err error) {
	if len(j.Modules) != 1 {
		return llvm.Module{}, nil, errors.New("code generation needs one executable")
	}
	program, err = j.context.OpenBitcode(j.Modules[0])
	if err != nil {
		return llvm.Module{}, nil, err
	}
	for _, symbol := range slices.Concat(program.Functions(), program.Globals()) {
		if symbol.IsDeclaration() {
			continue
		}
		symbol.Detach()
		if symbol.Kind() == llvm.GlobalValue && isProgramVariable(symbol) {
			symbol.SetName(variableSymbol(len(variables)))
			symbol.Export()
			variables = append(variables, symbol)
		} else {
			symbol.SetLinkage(llvm.Internal)
		}
	}
	for _, alias := range program.Aliases() {
		alias.SetLinkage(llvm.Internal)
	}
	return program, variables, nil
}

// extract moves the external definitions, and what they need, to a new module. The linker reads
// no other function's body, so one kernel costs the same in a program of any size.
func extract(program llvm.Module) (llvm.Module, error) {
	m := llvm.NewModuleLike(program)
	return m, m.Link(program)
}
