package compiler

import (
	"os"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	instrument "github.com/heddle-cl/heddle/internal/compiler/check"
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
	module  llvm.Module
	request *abi.Generate
	library *library.Library
	// strings holds those that printf's records refer to.
	strings []string
	// indexing is known once a kernel has got checks of its bounds.
	indexing abi.Indexing
}

var normalisation = pass.Register(pass.Pipeline[*normalising]{
	Name: "normalise",
	Passes: []pass.Pass[*normalising]{
		{Name: "assumptions", Run: func(n *normalising) error { return specialise.DropUnsoundAssumptions(n.module, n.request) }},
		{Name: "blocks", Run: func(n *normalising) error { return lowerBlocks(n.module) }, After: []string{"assumptions"}},
		{Name: "opaque-types", Run: onModule(lowerOpaqueTypes), After: []string{"assumptions"}},
		{Name: "functions", Run: onModule(normaliseFunctions), After: []string{"blocks"}},
		{Name: "samplers", Run: onModule(lowerSamplerLiterals), After: []string{"opaque-types"}},
		{Name: "link", Run: (*normalising).link, After: []string{"functions", "samplers"}},
		// These follow the link, whose checks must see unset variables. The library's code is
		// optimised already: its variables, undefs and indices are harmless, but not its arithmetic.
		{Name: "undef", Run: onOwnFunctions(unspecified.ReplaceUndef), After: []string{"link"}},
		{Name: "variables", Run: onOwnFunctions(unspecified.InitialiseVariables), After: []string{"link"}},
		{Name: "local-memory", Run: onModule(unspecified.HideLocalContents), After: []string{"link"}},
		{Name: "indices", Run: onOwnFunctions(unspecified.ClampVectorIndices), After: []string{"undef"}},
		{Name: "pointers", Run: onModule(allowPointersBeforeArrays), After: []string{"link"}},
		{Name: "divisions", Run: onFunctions(unspecified.GuardDivisions), After: []string{"undef"}},
		{Name: "conversions", Run: onFunctions(unspecified.FreezeResults), After: []string{"link"}},
		{Name: "promises", Run: onFunctions(unspecified.DropPromises), After: []string{"link"}},
		{Name: "contraction", Run: onOwnFunctions(contractMultiplyAdds), After: []string{"link"}, Optional: true},
		{Name: "images", Run: pass.Infallible((*normalising).specialiseImages), After: []string{"link"}, Optional: true},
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

func onOwnFunctions(run func(f llvm.Value)) func(*normalising) error {
	return onModule(func(m llvm.Module) {
		for _, f := range ownFunctions(m) {
			run(f)
		}
	})
}

// ownFunctions leaves out the library's.
func ownFunctions(m llvm.Module) []llvm.Value {
	return slices.DeleteFunc(m.Functions(), func(f llvm.Value) bool {
		return !strings.HasSuffix(f.Name(), kernelSuffix) && !strings.Contains(f.Name(), ownSuffix)
	})
}

func allowPointersBeforeArrays(m llvm.Module) { unspecified.AllowPointersBeforeArrays(ownFunctions(m)) }

func (n *normalising) kernel() llvm.Value {
	return n.module.Function(n.request.Kernel.Name + kernelSuffix)
}

// link adds the built-in functions, and the checks if the request asks for them.
func (n *normalising) link() (err error) {
	r := n.request
	link := func() error {
		printed, err := n.library.Link(n.module, &r.Target)
		n.strings = append(n.strings, printed...) // Only the first call finds any.
		return err
	}
	if r.Checks == abi.CheckNothing {
		return link()
	}
	r.Kernel.Debug = false // The checks use up the debug information.
	n.indexing, err = instrument.Instrument(n.module, n.kernel(), r, sourceFolder, link)
	return err
}

func (n *normalising) specialiseImages() { specialise.Images(n.request, n.kernel()) }

// kernelModule returns what every back end starts from: the kernel of j.Generate with all that it
// calls, built-ins included, and printf's strings.
//
// The module is spir64 with C calling conventions and no opaque types. The kernel is its only
// external definition, and the program's variables are declarations. Debug information stays.
func (j *job) kernelModule() (m llvm.Module, printfStrings []string, err error) {
	name := j.Generate.Kernel.Name
	j.driver, err = pass.NewDriver(name, j.Passes, os.Stderr)
	if err != nil {
		return m, nil, err
	}
	m, err = j.extractKernel(name)
	if err != nil {
		return m, nil, err
	}
	m.Function(name).SetName(name + kernelSuffix)
	n := &normalising{module: m, request: j.Generate, library: j.library}
	if err := normalisation.Run(j.driver, n); err != nil {
		return m, nil, err
	}
	if other := m.Function(name); !other.IsNil() {
		other.SetName(name + ".library")
	}
	n.kernel().SetName(name)
	j.indexing = n.indexing
	return m, n.strings, nil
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

// lowerOpaqueTypes makes a sampler an integer, and an image, pipe, queue or event a pointer.
func lowerOpaqueTypes(m llvm.Module) { clang.LowerOpaqueTypes(m.Handle()) }

// normaliseFunctions makes every call direct, inlinable and of the C convention, and marks the
// program's functions as its own. Callers and callees change together, since a call whose
// convention differs from its callee's is undefined.
func normaliseFunctions(m llvm.Module) {
	resolveAliases(m)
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
