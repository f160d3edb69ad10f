package compiler

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/clang"
	"github.com/heddle-cl/heddle/internal/compiler/library"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/compiler/specialise"
	"github.com/heddle-cl/heddle/internal/compiler/unspecified"
)

// Suffixes keep the program's functions apart from the library's and from those, such as sinf and
// memset, that LLVM knows by their names alone.
const (
	// kernelSuffix ends the kernel's name while it is normalised.
	kernelSuffix = ".kernel"
	ownSuffix    = ".own"
)

// normalising is a kernel's module on its way from a front end's form to the back ends'.
type normalising struct {
	module llvm.Module
	// link adds the built-in functions, and returns printf's strings.
	link    func() ([]string, error)
	strings []string
}

var normalisation = pass.Register(pass.Pipeline[*normalising]{
	Name: "normalise",
	Passes: []pass.Pass[*normalising]{
		{Name: "blocks", Run: func(n *normalising) error { return lowerBlocks(n.module) }},
		{Name: "opaque-types", Run: onModule(lowerOpaqueTypes)},
		{Name: "functions", Run: onModule(normaliseFunctions), After: []string{"blocks"}},
		{Name: "samplers", Run: onModule(lowerSamplerLiterals), After: []string{"opaque-types"}},
		{Name: "link", Run: linkBuiltIns, After: []string{"functions", "samplers"}},
		// These follow the link, whose checks must see unset variables. The library's code is
		// optimised already: its variables, undefs and indices are harmless, but not its arithmetic.
		{Name: "undef", Run: onOwnFunctions(unspecified.ReplaceUndef), After: []string{"link"}},
		{Name: "variables", Run: onOwnFunctions(unspecified.InitialiseVariables), After: []string{"link"}},
		{Name: "local-memory", Run: onModule(unspecified.HideLocalContents), After: []string{"link"}},
		{Name: "indices", Run: onOwnFunctions(unspecified.ClampVectorIndices), After: []string{"undef"}},
		{Name: "divisions", Run: onFunctions(unspecified.GuardDivisions), After: []string{"undef"}},
		{Name: "conversions", Run: onFunctions(unspecified.FreezeResults), After: []string{"link"}},
		{Name: "promises", Run: onFunctions(unspecified.DropPromises), After: []string{"link"}},
	},
	Verify: func(n *normalising) error { return n.module.Verify() },
	Text:   func(n *normalising) string { return n.module.String() },
})

func onModule(run func(llvm.Module)) func(*normalising) error {
	return pass.Infallible(func(n *normalising) { run(n.module) })
}

func onFunctions(run func(f llvm.Value)) func(*normalising) error {
	return onModule(func(m llvm.Module) {
		for _, f := range m.Functions() {
			run(f)
		}
	})
}

// onOwnFunctions leaves out the library's.
func onOwnFunctions(run func(f llvm.Value)) func(*normalising) error {
	return onFunctions(func(f llvm.Value) {
		if strings.HasSuffix(f.Name(), kernelSuffix) || strings.Contains(f.Name(), ownSuffix) {
			run(f)
		}
	})
}

func linkBuiltIns(n *normalising) (err error) {
	n.strings, err = n.link()
	return err
}

// kernelModule returns what every back end starts from: one kernel of the job's executable with
// all that it calls, built-ins included, and printf's strings.
//
// The module is spir64 with C calling conventions and no opaque types. The kernel is its only
// external definition, and the program's variables are declarations. Debug information stays.
func (j *job) kernelModule(name string, target library.Target) (m llvm.Module, printfStrings []string, err error) {
	if j.driver, err = pass.NewDriver(name, j.Passes, os.Stderr); err != nil {
		return m, nil, err
	}
	if m, err = j.extractKernel(name); err != nil {
		return m, nil, err
	}
	if err := specialise.DropUnsoundAssumptions(m, j.Generate); err != nil {
		return m, nil, err
	}
	link := j.library.Link
	if j.Generate != nil && j.Generate.Checks != abi.CheckNothing {
		link = j.linkWithChecks
	}
	m.Function(name).SetName(name + kernelSuffix)
	n := &normalising{module: m, link: func() ([]string, error) { return link(m, target) }}
	if err := normalisation.Run(j.driver, n); err != nil {
		return m, nil, err
	}
	if other := m.Function(name); !other.IsNil() {
		other.SetName(name + ".library")
	}
	m.Function(name + kernelSuffix).SetName(name)
	return m, n.strings, nil
}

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

// variablesModule returns a module that defines the program's variables, and no function.
func (j *job) variablesModule() (llvm.Module, error) {
	program, _, err := j.openExecutable()
	if err != nil {
		return llvm.Module{}, err
	}
	m, err := extract(program)
	if err == nil {
		lowerOpaqueTypes(m)
		normaliseFunctions(m)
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

// lowerOpaqueTypes makes a sampler an integer, and an image, pipe, queue or event a pointer.
func lowerOpaqueTypes(m llvm.Module) { clang.LowerOpaqueTypes(m.Handle()) }

// normaliseFunctions makes every call direct, inlinable and of the C convention, and marks the
// program's functions as its own. Callers and callees change together, since a call whose
// convention differs from its callee's is undefined.
func normaliseFunctions(m llvm.Module) {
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
		if f.Linkage() != llvm.External {
			f.SetName(f.Name() + ownSuffix)
		}
	}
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
