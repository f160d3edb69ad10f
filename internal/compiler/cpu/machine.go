package cpu

import (
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// machines keeps each target's code generator, which is slow to make. A
// compiler process serves one request at a time, so they are never shared.
var machines sync.Map

func machineFor(target abi.CPUTarget) (llvm.Machine, error) {
	if machine, ok := machines.Load(target); ok {
		return machine.(llvm.Machine), nil
	}
	level := [...]string{"x86-64-v2", "x86-64-v3", "x86-64-v4"}[target.ISA]
	// The vectoriser decides where a gather pays, so LLVM must keep those it sees.
	machine, err := llvm.NewMachine("x86_64-unknown-linux-gnu", level, "+fast-gather", llvm.DefaultEffort)
	if err == nil {
		machines.Store(target, machine)
	}
	return machine, err
}
