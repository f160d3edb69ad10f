package simd

import (
	"sync"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/target"
)

// machines keeps each target's code generator, which is slow to make. A
// compiler process serves one request at a time, so they are never shared.
var machines sync.Map

func machineFor(t *target.Target) (llvm.Machine, error) {
	key := [...]string{t.Triple, t.CPU, t.Features}
	if machine, ok := machines.Load(key); ok {
		return machine.(llvm.Machine), nil
	}
	machine, err := llvm.NewMachine(t.Triple, t.CPU, t.Features, llvm.DefaultEffort)
	if err == nil {
		machines.Store(key, machine)
	}
	return machine, err
}
