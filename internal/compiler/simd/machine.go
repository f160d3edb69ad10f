package simd

import (
	"strings"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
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
	machine, err := llvm.NewMachine(t.Triple, t.CPU, t.Features)
	if err == nil {
		machines.Store(key, machine)
	}
	return machine, err
}

// quickMachines has the quick twin of each of the machines.
var quickMachines sync.Map

func quickTwin(machine llvm.Machine) llvm.Machine {
	twin, ok := quickMachines.Load(machine)
	if !ok {
		twin = machine.Quick()
		quickMachines.Store(machine, twin)
	}
	return twin.(llvm.Machine)
}

// instructionsByArch is filled by each processor family's own file. Its key starts a target's triple.
var instructionsByArch = map[string]func(*target.Target) frame.Instructions{}

// newJob gives a module to the code generator of the request's target.
func newJob(m llvm.Module, item llvm.Value, request *abi.Generate) (*frame.Job, error) {
	machine, err := machineFor(&request.Target)
	if err != nil {
		return nil, err
	}
	if request.Schedule.Quick && !request.Target.NoFastSelection {
		machine = quickTwin(machine)
	}
	machine.Adopt(m)
	arch, _, _ := strings.Cut(request.Target.Triple, "-")
	return &frame.Job{
		Generate: deviated(*request), Machine: machine, Instructions: instructionsByArch[arch](&request.Target),
		Module: m, Item: item, Params: item.ValueType().Params(),
	}, nil
}

// deviated applies the deviations that other parts of a request can express.
func deviated(r abi.Generate) abi.Generate {
	if r.Schedule.Deviations.Has(abi.OtherGathers) && r.Target.Gather != 0 {
		r.Target.FastGather = !r.Target.FastGather
	}
	r.Schedule.Scalar = r.Schedule.Scalar || r.Schedule.Deviations.Has(abi.OneLane)
	return r
}
