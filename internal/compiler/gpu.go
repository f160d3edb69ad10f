package compiler

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/library"
	"github.com/heddle-cl/heddle/internal/compiler/ptx"
)

func (j *job) ptxKernel() error {
	r := j.PTXKernel
	m, table, err := j.kernelModule(r.Kernel.Name, library.Target{Overlay: ptx.Overlay, FMA: true})
	if err != nil {
		return err
	}
	library.SpecialiseImages(m, r.Kernel, abi.ImageTraits{}) // the variant has the formats
	j.response.PTX, err = ptx.Compile(m, r.Kernel, r.Target, r.Variant, r.Variables)
	j.response.PTX.Strings = table
	return err
}

func (j *job) ptxVariables() error {
	m, err := j.variablesModule()
	if err == nil {
		j.response.PTX, err = ptx.CompileVariables(m, *j.PTXVariables)
	}
	return err
}
