package compiler

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/clang"
	"github.com/heddle-cl/heddle/internal/compiler/library"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
)

// kernelSuffix ends a kernel's name while the library is linked.
const kernelSuffix = ".kernel"

// kernelModule returns what every back end starts from: one kernel of the job's executable with
// all that it calls, built-ins included, and printf's strings.
//
// The module is spir64 with C calling conventions and no opaque types. The kernel is its only
// external definition, and the program's variables are declarations. Debug information stays.
func (j *job) kernelModule(name string, target library.Target) (llvm.Module, []string, error) {
	program, variables, err := j.openExecutable()
	if err != nil {
		return llvm.Module{}, nil, err
	}
	if j.driver, err = pass.NewDriver(name, j.Passes, os.Stderr); err != nil {
		return llvm.Module{}, nil, err
	}
	kernel := program.Function(name)
	if kernel.IsNil() || kernel.IsDeclaration() {
		return llvm.Module{}, nil, fmt.Errorf("the program has no kernel '%s'", name)
	}
	kernel.Export()
	for _, variable := range variables {
		clang.ImportVariable(variable.Handle())
	}
	m, err := extract(program)
	if err != nil {
		return llvm.Module{}, nil, err
	}
	if err := dropUnsoundAssumptions(m, j.Generate); err != nil {
		return llvm.Module{}, nil, err
	}
	if err := lowerBlocks(m); err != nil {
		return llvm.Module{}, nil, err
	}
	normalise(m)
	// The library must not take a kernel that is named like a built-in for that built-in.
	kernel = m.Function(name)
	kernel.SetName(name + kernelSuffix)
	link := j.library.Link
	if j.Generate != nil && j.Generate.Checks != abi.CheckNothing {
		link = j.linkWithChecks
	}
	table, err := link(m, target)
	if err != nil {
		return llvm.Module{}, nil, err
	}
	if other := m.Function(name); !other.IsNil() {
		other.SetName(name + ".library")
	}
	kernel.SetName(name)
	return m, table, nil
}

// variablesModule returns a module that defines the program's variables, and no function.
func (j *job) variablesModule() (llvm.Module, error) {
	program, _, err := j.openExecutable()
	if err != nil {
		return llvm.Module{}, err
	}
	m, err := extract(program)
	if err == nil {
		normalise(m)
	}
	return m, err
}

// openExecutable reads the job's executable but for its function bodies. It makes the program's
// variables the only external definitions, under names that clash with nothing.
func (j *job) openExecutable() (program llvm.Module, variables []llvm.Value, err error) {
	if len(j.Modules) != 1 {
		return llvm.Module{}, nil, errors.New("code generation needs one executable")
	}
	if program, err = j.context.OpenBitcode(j.Modules[0]); err != nil {
		return llvm.Module{}, nil, err
	}
	for _, symbol := range slices.Concat(program.Functions(), program.Globals()) {
		if symbol.IsDeclaration() {
			continue
		}
		symbol.Detach()
		if symbol.Kind() == llvm.GlobalValue && isProgramVariable(symbol) {
			symbol.SetName(fmt.Sprintf("%svariable_%d", primitivePrefix, len(variables)))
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

func normalise(m llvm.Module) {
	clang.LowerOpaqueTypes(m.Handle())
	for _, alias := range m.Aliases() {
		alias.ReplaceWith(alias.Operand(0))
	}
	for _, f := range m.Functions() {
		if f.IntrinsicName() != "" {
			continue
		}
		f.UseCConvention()
		for _, user := range f.Users() {
			if user.Opcode() == llvm.Call {
				user.UseCConvention()
				user.RemoveCallAttribute(llvm.OnFunction, "noinline")
			}
		}
		if f.IsDeclaration() {
			continue
		}
		f.RemoveAttribute(llvm.OnFunction, "optnone")
		f.RemoveAttribute(llvm.OnFunction, "noinline")
		// LLVM and the library know functions such as sinf and memset by their names alone.
		if f.Linkage() != llvm.External {
			f.SetName(f.Name() + ".own")
		}
	}
	lowerSamplerLiterals(m)
}

// lowerSamplerLiterals replaces each literal by its bits, which is what a sampler is.
func lowerSamplerLiterals(m llvm.Module) {
	f := m.Function(samplerLiteral)
	if f.IsNil() || !f.IsDeclaration() {
		return
	}
	builder := m.Context().NewBuilder()
	defer builder.Dispose()
	for _, call := range f.Users() {
		builder.Before(call)
		call.ReplaceWith(builder.IntCast(call.Operand(0), call.Type(), false))
		call.Erase()
	}
	f.DeleteFunction()
}

const samplerLiteral = "__translate_sampler_initializer"
