package cpu

import (
	"fmt"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/cpu/loader"
	"github.com/heddle-cl/heddle/internal/device/cpu/pool"
	"github.com/heddle-cl/heddle/internal/variant"
)

// program owns the machine code of its kernels, and its variables.
type program struct {
	device  *Device
	binary  *build.Binary
	kernels []kernel

	mu        sync.Mutex
	variables *loader.Object // nil until a kernel is loaded
	objects   []*loader.Object
	handovers map[*variant.Variant[code]]*handover
	closed    bool
}

// Load makes an instance of a program.
func (d *Device) Load(executable *build.Binary) (device.Program, error) {
	p := &program{device: d, binary: executable, kernels: make([]kernel, len(executable.Program.Kernels))}
	p.handovers = map[*variant.Variant[code]]*handover{}
	for i := range p.kernels {
		k := &p.kernels[i]
		k.program, k.description = p, &executable.Program.Kernels[i]
		if d.request.Checks == abi.CheckAll {
			checked := *k.description
			checked.Uses |= abi.UsesGroups // The search for races tells work-groups apart.
			k.description = &checked
		}
		if d.request.Checks == abi.CheckBounds {
			k.prover = sync.OnceValue(k.newProver)
		}
		k.variants = variant.NewCache(k.description, k, variant.Mode(specialise()), background)
		if d.request.Checks == abi.CheckNothing && !d.request.Schedule.Scalar {
			k.variants.Measure(variant.Tuning{Binary: executable, Processor: d.info.Name + " " + d.request.Target.Name, Deviations: deviationsFor(k.description, &d.info)})
		}
	}
	return p, nil
}

func (p *program) Kernel(index int) device.Kernel { return &p.kernels[index] }

func (p *program) VariableAddress(symbol string) (uint64, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	resolve, err := p.loadVariables()
	if resolve == nil { // Without an error, no variable has any bytes.
		return 0, err
	}
	address, ok := resolve(symbol)
	if !ok {
		return 0, fmt.Errorf("the machine code does not define %s", symbol)
	}
	return uint64(address), nil
}

func (p *program) Close() {
	for i := range p.kernels {
		p.kernels[i].variants.Abandon()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	for _, object := range p.objects {
		object.Close()
	}
	for _, h := range p.handovers {
		h.upgrade.Close()
	}
}

// install maps a kernel's code, and returns its entry. That is 0 for code that
// arrives from the background after the program has been closed.
func (p *program) install(code []byte) (uintptr, error) {
	pool.CatchFaults()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return 0, nil
	}
	resolve, err := p.loadVariables()
	if err != nil {
		return 0, err
	}
	object, err := loader.Load(code, resolve)
	if err != nil {
		return 0, err
	}
	p.objects = append(p.objects, object)
	entry, ok := object.Symbol(abi.CPUEntry)
	if !ok {
		return 0, fmt.Errorf("the machine code does not define %s", abi.CPUEntry)
	}
	return entry, nil
}

// loadVariables needs mu.
func (p *program) loadVariables() (resolve func(string) (uintptr, bool), err error) {
	if p.binary.Program.VariableBytes == 0 {
		return nil, nil
	}
	if p.variables == nil {
		code, err := p.binary.Variables(&p.device.request.Target)
		if err != nil {
			return nil, err
		}
		p.variables, err = loader.Load(code.CPU.Object, nil)
		if err != nil {
			return nil, err
		}
		p.objects = append(p.objects, p.variables)
	}
	return p.variables.Symbol, nil
}
