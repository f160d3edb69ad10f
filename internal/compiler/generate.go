package compiler

import (
	"github.com/heddle-cl/heddle/internal/abi"
	instrument "github.com/heddle-cl/heddle/internal/compiler/check"
	"github.com/heddle-cl/heddle/internal/compiler/gpu/nvptx"
	"github.com/heddle-cl/heddle/internal/compiler/library"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd"
	"github.com/heddle-cl/heddle/internal/compiler/specialise"
	"github.com/heddle-cl/heddle/internal/target"
)

// backEnd generates code for the targets of one model.
type backEnd struct {
	// kernel takes the module that kernelModule returns, and printf's strings.
	kernel func(j *job, m llvm.Module, strings []string) (abi.Code, error)
	// variables takes the module that variablesModule returns.
	variables func(m llvm.Module, t *target.Target) (abi.Code, error)
}

var backEnds = map[target.Model]backEnd{
	target.SIMD: {
		kernel: func(j *job, m llvm.Module, strings []string) (code abi.Code, err error) {
			code.CPU, err = simd.Compile(m, j.Generate, j.memo, j.driver)
			code.CPU.Strings = strings
			return code, err
		},
		variables: func(m llvm.Module, t *target.Target) (code abi.Code, err error) {
			code.CPU.Object, err = simd.CompileVariables(m, t)
			return code, err
		},
	},
	target.SIMT: {
		kernel: func(j *job, m llvm.Module, strings []string) (code abi.Code, err error) {
			code.GPU, err = nvptx.Compile(m, j.Generate)
			code.GPU.Strings = strings
			return code, err
		},
		variables: func(m llvm.Module, t *target.Target) (code abi.Code, err error) {
			code.GPU, err = nvptx.CompileVariables(m, t)
			return code, err
		},
	},
}

// generate compiles one variant of a kernel.
func (j *job) generate() error {
	m, strings, err := j.variantModule()
	if err != nil {
		return err
	}
	j.response.Code, err = backEnds[j.Generate.Target.Model].kernel(j, m, strings)
	return err
}

// variantModule returns the kernel of j.Generate as a back end takes it, and printf's strings.
func (j *job) variantModule() (llvm.Module, []string, error) {
	r := j.Generate
	builtins := library.Target{Overlay: r.Target.Overlay, FMA: r.Target.FMA, AVX512: r.Target.MathPrimitives}
	m, strings, err := j.kernelModule(r.Kernel.Name, builtins)
	if err == nil {
		specialise.Images(m, r)
	}
	return m, strings, err
}

// linkWithChecks is the library's Link for a kernel that looks for its own mistakes.
func (j *job) linkWithChecks(m llvm.Module, builtins library.Target) ([]string, error) {
	k := j.Generate
	k.Kernel.Debug = false // The checks use up the debug information.
	function := m.Function(k.Kernel.Name + kernelSuffix)
	var table []string
	err := instrument.Instrument(m, function, &k.Kernel, k.Checks, sourceFolder, func() error {
		strings, err := j.library.Link(m, builtins)
		if table == nil {
			table = strings
		}
		return err
	})
	return table, err
}

// generateVariables compiles the definitions of the program-scope variables.
func (j *job) generateVariables() error {
	m, err := j.variablesModule()
	if err != nil {
		return err
	}
	j.response.Code, err = backEnds[j.Variables.Model].variables(m, j.Variables)
	return err
}
