package compiler

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd"
	"github.com/heddle-cl/heddle/internal/target"
)

// backEnd generates code for a family of targets.
type backEnd struct {
	// kernel takes the module that variantModule returns.
	kernel func(j *job, m llvm.Module) (abi.Code, error)
	// variables takes the module that variablesModule returns.
	variables func(m llvm.Module, t *target.Target) (abi.Code, error)
}

// simdBackEnd serves every SIMD target.
var simdBackEnd = backEnd{
	kernel: func(j *job, m llvm.Module) (code abi.Code, err error) {
		code.CPU, err = simd.Compile(m, j.Generate, j.memo, j.driver)
		return code, err
	},
	variables: func(m llvm.Module, t *target.Target) (code abi.Code, err error) {
		code.CPU.Object, err = simd.CompileVariables(m, t)
		return code, err
	},
}

// simtBackEnds has the name of a target's overlay as its key. A file for each adds its row.
var simtBackEnds = map[string]backEnd{}

func backEndOf(t *target.Target) backEnd {
	if t.Model == target.SIMD {
		return simdBackEnd
	}
	return simtBackEnds[t.Overlay]
}

// generate compiles one variant of a kernel.
func (j *job) generate() error {
	m, strings, err := j.kernelModule()
	if err != nil {
		return err
	}
	j.response.Code, err = backEndOf(&j.Generate.Target).kernel(j, m)
	j.response.Code.Strings = strings
	return err
}

// generateVariables compiles the definitions of the program-scope variables.
func (j *job) generateVariables() error {
	m, err := j.variablesModule()
	if err != nil {
		return err
	}
	j.response.Code, err = backEndOf(j.Variables).variables(m, j.Variables)
	return err
}
