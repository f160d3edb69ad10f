package simd

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/target"
)

// SpillBytes adds up the stores that register allocation gives a module that Lower has changed.
func SpillBytes(m llvm.Module, t *target.Target) (uint64, error) {
	machine, err := machineFor(t)
	if err != nil {
		return 0, err
	}
	return machine.SpillBytes(m)
}
