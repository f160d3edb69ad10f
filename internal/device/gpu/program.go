package gpu

import (
	"errors"
	"fmt"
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

// wish is what tells a kernel's variants apart.
type wish struct {
	abi.Assumptions
	abi.Schedule
}

// variant is one compilation of a kernel, ready to launch.
type variant struct {
	function         Function
	offsets          []uint32  // of the arguments in their block
	repeat           [3]uint32 // how many blocks of the range one stands for
	sharedBytes      uint32
	early, canSignal bool
	// sharedRoom is the most dynamic shared memory that a launch may ask for.
	sharedRoom uint64
	// sharedAllowed is what the driver lets it ask for so far. It is guarded by kernel.mu.
	sharedAllowed uint64
	strings       []string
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

func (p *program) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.unload()
}

// unload needs mu. The driver may wait for unrelated kernels, so a goroutine does the work.
func (p *program) unload() {
	modules := p.modules
	if p.modules = nil; len(modules) == 0 {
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

// load assembles PTX, and calls inspect while the module is sure to be there.
func (p *program) load(text []byte, inspect func(Module) error) error {
	d := p.device
	if err := d.open(); err != nil {
		return err
	}
	m, err := d.context.Load(text)
	if errors.Is(err, device.ErrOutOfMemory) {
		d.memory.trim()
		m, err = d.context.Load(text)
	}
	if err != nil {
		return d.explain(err)
	}
	err = inspect(m)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.modules = append(p.modules, m); p.closed {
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
			if variables[i].Address, err = p.device.context.Variable(m, name); err != nil {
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

func (p *program) generate(k *abi.Kernel, wanted wish) (abi.GPUCode, error) {
	variables, err := p.loadVariables()
	if err != nil {
		return abi.GPUCode{}, err
	}
	code, err := p.executable.Generate(&abi.Generate{Kernel: *k, Target: p.device.target, Assumptions: wanted.Assumptions, Schedule: wanted.Schedule, Variables: variables})
	return code.GPU, err
}

func (p *program) assemble(k *abi.Kernel, shape wish, code abi.GPUCode) (*variant, error) {
	v := &variant{repeat: [3]uint32{code.Repeat, code.Rows, 1}, sharedBytes: code.SharedBytes, early: shape.DependentLaunch, canSignal: code.Signals, strings: code.Strings}
	v.offsets = code.ArgOffsets
	err := p.load(code.Text, func(m Module) (err error) {
		context := p.device.context
		if v.function, err = context.Function(m, abi.GPUEntry); err != nil {
			return err
		}
		static, err := context.StaticSharedBytes(v.function)
		v.sharedRoom, v.sharedAllowed = p.device.properties.SharedBytes-static, p.device.properties.DefaultSharedBytes-static
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("loading kernel %s: %w", k.Name, err)
	}
	return v, nil
}
