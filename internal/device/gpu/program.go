package gpu

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/device"
)

// program is an executable on one GPU. Each variant of each kernel is a module of its own.
type program struct {
	device     *Device
	executable *build.Binary

	variablesMu sync.Mutex
	variables   []abi.Variable // nil until they are loaded

	mu      sync.Mutex
	kernels map[int]*kernel
	modules []Module
	closed  bool
}

// Load makes an instance of a program.
func (d *Device) Load(executable *build.Binary) (device.Program, error) {
	return &program{device: d, executable: executable, kernels: map[int]*kernel{}}, nil
}

func (p *program) Kernel(index int) device.Kernel {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.kernels[index] == nil {
		p.kernels[index] = newKernel(p, &p.executable.Program.Kernels[index])
	}
	return p.kernels[index]
}

func (p *program) VariableAddress(symbol string) (uint64, error) {
	variables, err := p.loadVariables()
	if variables == nil { // Without an error, no variable has any bytes.
		return 0, err
	}
	i := slices.IndexFunc(variables, func(v abi.Variable) bool { return v.Name == symbol })
	if i < 0 {
		return 0, fmt.Errorf("the GPU's code does not define %s", symbol)
	}
	return variables[i].Address, nil
}

func (p *program) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.unload()
}

// unload needs mu. The driver may wait for unrelated kernels, so a goroutine does the work.
func (p *program) unload() {
	modules := p.modules
	p.modules = nil
	if len(modules) == 0 {
		return
	}
	inBackground(func() {
		p.device.context.UnlessExiting(func() {
			for _, m := range modules {
				_ = p.device.context.Unload(m) // fails only on a lost GPU
			}
		})
	})
}

// loadModule keeps the assembler's output in the disk cache. The driver has a cache too, but loads
// its assembler to look in it.
func (p *program) loadModule(text []byte) (Module, error) {
	d, digest := p.device, sha256.Sum256(text)
	var machineCode []byte
	if p.executable.Recall(d.properties.Assembler, &digest, &machineCode) {
		// Another release of the driver may have written it.
		if m, err := d.context.Load(machineCode); err == nil {
			return m, nil
		}
	}
	machineCode, err := d.context.Assemble(text)
	if err != nil {
		return 0, err
	}
	p.executable.Remember(d.properties.Assembler, &digest, &machineCode)
	m, err := d.context.Load(machineCode)
	if errors.Is(err, device.ErrOutOfMemory) {
		d.memory.trim()
		m, err = d.context.Load(machineCode)
	}
	return m, err
}

// load hands code to the driver, and calls inspect while the module is sure to be there.
func (p *program) load(text []byte, inspect func(Module) error) error {
	d := p.device
	if err := d.open(); err != nil {
		return err
	}
	m, err := p.loadModule(text)
	if err != nil {
		return d.explain(err)
	}
	err = inspect(m)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.modules = append(p.modules, m)
	if p.closed {
		p.unload()
	}
	return d.explain(err)
}

func (p *program) loadVariables() ([]abi.Variable, error) {
	p.variablesMu.Lock()
	defer p.variablesMu.Unlock()
	if p.variables != nil || p.executable.Program.VariableBytes == 0 {
		return p.variables, nil
	}
	code, err := p.executable.Variables(&p.device.target)
	if err != nil {
		return nil, err
	}
	variables := make([]abi.Variable, len(code.GPU.Variables))
	err = p.load(code.GPU.Text, func(m Module) (err error) {
		for i, name := range code.GPU.Variables {
			variables[i].Name = name
			variables[i].Address, err = p.device.context.Variable(m, name)
			if err != nil {
				break
			}
		}
		return err
	})
	if err == nil {
		p.variables = variables
	}
	return p.variables, err
}
