package compiler

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/compiler/cpu"
	"github.com/heddle-cl/heddle/internal/compiler/library"
)

// listing takes cpuKernel's steps as far as the stage asked for.
func (j *job) listing() error {
	k := j.Listing
	m, _, err := j.kernelModule(k.Kernel.Name, library.Target{FMA: k.Target.ISA >= abi.AVX2})
	if err == nil && k.Stage > protocol.ScalarIR {
		_, err = cpu.Lower(m, k.Kernel, k.Target, k.Variant)
	}
	if err != nil {
		return err
	}
	if k.Stage == protocol.Assembly {
		j.response.Listing, err = cpu.Assembly(m, k.Target)
		return err
	}
	j.response.Listing = []byte(m.String())
	return nil
}
