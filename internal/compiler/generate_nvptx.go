package compiler

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/gpu/nvptx"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/target"
)

func init() {
	simtBackEnds["nvptx"] = backEnd{
		kernel: func(j *job, m llvm.Module) (code abi.Code, err error) {
			code.GPU, err = nvptx.Compile(m, j.Generate, j.driver)
			return code, err
		},
		variables: func(m llvm.Module, t *target.Target) (code abi.Code, err error) {
			code.GPU, err = nvptx.CompileVariables(m, t)
			return code, err
		},
	}
}
