package compiler

import (
	"github.com/heddle-cl/heddle/internal/abi"
	instrument "github.com/heddle-cl/heddle/internal/compiler/check"
	"github.com/heddle-cl/heddle/internal/compiler/cpu"
	"github.com/heddle-cl/heddle/internal/compiler/library"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

func libraryTarget(isa abi.ISA) library.Target {
	return library.Target{FMA: isa >= abi.AVX2, AVX512: isa >= abi.AVX512}
}

func (j *job) cpuKernel() error {
	k := j.CPUKernel
	m, table, err := j.kernelModule(k.Kernel.Name, libraryTarget(k.Target.ISA))
	if err != nil {
		return err
	}
	library.SpecialiseImages(m, k.Kernel, k.Variant.Images)
	j.response.CPU, err = cpu.Compile(m, k.Kernel, k.Target, k.Variant, j.memo, j.driver)
	j.response.CPU.Strings = table
	return err
}

// linkWithChecks is the library's Link for a kernel that looks for its own mistakes.
func (j *job) linkWithChecks(m llvm.Module, target library.Target) ([]string, error) {
	k := j.CPUKernel
	k.Kernel.Debug = false // The checks use up the debug information.
	function := m.Function(k.Kernel.Name + kernelSuffix)
	var table []string
	err := instrument.Instrument(m, function, &k.Kernel, k.Target.Checks, sourceFolder, func() error {
		strings, err := j.library.Link(m, target)
		if table == nil {
			table = strings
		}
		return err
	})
	return table, err
}

func (j *job) cpuVariables() error {
	m, err := j.variablesModule()
	if err == nil {
		j.response.CPU.Object, err = cpu.CompileVariables(m)
	}
	return err
}
