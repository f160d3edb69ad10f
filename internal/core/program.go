package core

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/device"
)

// Origin says what a program was made from.
type Origin uint8

// The origins.
const (
	FromSource Origin = iota
	FromIL
	FromBinary
	FromLink
	FromBuiltIns
)

// Program is code for some of a context's devices, built for each on its own.
type Program struct {
	Owner any

	context *Context
	devices []device.Device
	origin  Origin
	refs    atomic.Int64
	// constants holds the IL's specialisation constants, with their defaults.
	constants []build.SpecConstant

	mu       sync.Mutex
	input    build.Input // only its SpecConstants change, and never in place
	builds   []deviceBuild
	kernels  int // kernel objects that exist
	building bool
}

// BuildStatus says how a program's last build, compilation or link went.
type BuildStatus uint8

// The statuses.
const (
	BuildNone BuildStatus = iota
	BuildInProgress
	BuildFailed
	BuildSucceeded
)

// BuildInfo is the state of a program on one device.
type BuildInfo struct {
	Status  BuildStatus
	Options string
	Log     string
	// Binary is nil while there is none.
	Binary *build.Binary
}

type deviceBuild struct {
	BuildInfo
	loaded *instance // nil without an executable
	// own says that a build has named the device. Until then a sub-device follows its parent.
	own bool
}

// instance is an executable on a device. Launches hold it, because the program
// may be released or built anew while they run.
type instance struct {
	device.Program
	description *abi.Program
	refs        atomic.Int64
}

func (i *instance) release() {
	if i.refs.Add(-1) == 0 {
		i.Close()
	}
}

func (c *Context) newProgram(origin Origin, devices []device.Device, input build.Input) *Program {
	c.Retain()
	p := &Program{context: c, devices: devices, origin: origin, input: input, builds: make([]deviceBuild, len(devices))}
	p.refs.Store(1)
	return p
}

// NewProgram makes a program from OpenCL C source.
func (c *Context) NewProgram(source string) *Program {
	return c.newProgram(FromSource, c.devices, build.Input{Source: source})
}

// NewProgramFromIL makes a program from a SPIR-V module, which is copied.
func (c *Context) NewProgramFromIL(il []byte) (*Program, error) {
	constants, err := build.InspectIL(il)
	if errors.Is(err, ErrBuild) {
		return nil, fmt.Errorf("%w: %s", ErrValue, err.Error())
	} else if err != nil {
		return nil, err
	}
	p := c.newProgram(FromIL, c.devices, build.Input{IL: bytes.Clone(il)})
	p.constants = constants
	return p, nil
}

// NewProgramFromBinaries makes a program from one binary for each device.
// build.Decode reads the form that applications store.
func (c *Context) NewProgramFromBinaries(devices []device.Device, binaries []*build.Binary) (*Program, error) {
	if err := checkSubset(devices, c.devices); err != nil {
		return nil, err
	}
	p := c.newProgram(FromBinary, slices.Clone(devices), build.Input{})
	for i, binary := range binaries {
		p.builds[i].Binary = binary
	}
	return p, nil
}

func checkSubset(devices, all []device.Device) error {
	for _, d := range devices {
		if !slices.Contains(all, d) {
			return fmt.Errorf("%w: %s is not among the object's devices", ErrDevice, d.Info().Name)
		}
	}
	return nil
}

// Context returns the program's context.
func (p *Program) Context() *Context { return p.context }

// Devices lists the program's devices. The caller must not change it.
func (p *Program) Devices() []device.Device { return p.devices }

// Origin says what the program was made from.
func (p *Program) Origin() Origin { return p.origin }

// Source returns the program's source, or "".
func (p *Program) Source() string { return p.input.Source }

// IL returns the program's SPIR-V module, or nil. The caller must not change it.
func (p *Program) IL() []byte { return p.input.IL }

// Retain adds a reference.
func (p *Program) Retain() { p.refs.Add(1) }

// Release drops a reference.
func (p *Program) Release() {
	if p.refs.Add(-1) != 0 {
		return
	}
	for _, b := range p.builds {
		if b.loaded != nil {
			b.loaded.release()
		}
	}
	p.context.Release()
}

// SetSpecConstant sets a specialisation constant for later builds.
func (p *Program) SetSpecConstant(id uint32, value []byte) error {
	hasID := func(c build.SpecConstant) bool { return c.ID == id }
	i := slices.IndexFunc(p.constants, hasID)
	if i < 0 {
		return fmt.Errorf("%w: %d", ErrSpecID, id)
	}
	if want := len(p.constants[i].Value); len(value) != want {
		return fmt.Errorf("%w: specialisation constant %d takes %d bytes, not %d", ErrValue, id, want, len(value))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(p.input.SpecConstants), hasID)
	others = append(others, build.SpecConstant{ID: id, Value: bytes.Clone(value)})
	p.input.SpecConstants = others
	return nil
}

// BuildInfo returns the state of the program on a device.
func (p *Program) BuildInfo(d device.Device) (BuildInfo, error) {
	if err := checkSubset([]device.Device{d}, p.devices); err != nil {
		return BuildInfo{}, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.builds[slices.Index(p.devices, d)].BuildInfo, nil
}

// KernelNames lists the kernels of the program's executable.
func (p *Program) KernelNames() ([]string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range p.builds {
		if b.loaded == nil {
			continue
		}
		names := make([]string, b.loaded.description.FirstBlock())
		for i := range names {
			names[i] = b.loaded.description.Kernels[i].Name
		}
		return names, nil
	}
	return nil, ErrNotBuilt
}
