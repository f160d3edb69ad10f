package compiler

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/cpu"
	"github.com/heddle-cl/heddle/internal/compiler/library"
)

func (j *job) cpuKernel() error {
	k := j.CPUKernel
	m, table, err := j.kernelModule(k.Kernel.Name, library.Target{FMA: k.Target.ISA >= abi.AVX2})
	if err != nil {
		return err
	}
	j.response.CPU, err = cpu.Compile(m, k.Kernel, k.Target, k.Variant)
	j.response.CPU.Strings = table
	return err
}

func (j *job) cpuVariables() error {
	m, err := j.variablesModule()
	if err == nil {
		j.response.CPU.Object, err = cpu.CompileVariables(m)
	}
	return err
}
