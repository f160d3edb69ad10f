package heddle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

// Program is a set of kernels, built for a queue's device.
type Program struct {
	queue   *Queue
	program *core.Program
	info    core.BuildInfo
	kernels []*Kernel
}

// Build compiles OpenCL C. Options are those of clBuildProgram, such as "-D N=4".
// The error for a wrong program is a [*BuildError].
func (q *Queue) Build(ctx context.Context, source string, options ...string) (*Program, error) {
	return q.build(ctx, options, func(c *core.Context) (*core.Program, error) { return c.NewProgram(source), nil })
}

// Load builds a SPIR-V module, or a binary from [Program.Binary] or `heddle build`.
func (q *Queue) Load(ctx context.Context, data []byte, options ...string) (*Program, error) {
	data = slices.Clone(data) // A cancelled build may still read it.
	return q.build(ctx, options, func(c *core.Context) (*core.Program, error) {
		if build.IsIL(data) {
			return c.NewProgramFromIL(data)
		}
		binary, err := build.Decode(data)
		if err != nil {
			return nil, err
		}
		return c.NewProgramFromBinaries([]device.Device{q.device.device}, []*build.Binary{binary})
	})
}

func (q *Queue) build(ctx context.Context, options []string, create func(*core.Context) (*core.Program, error)) (*Program, error) {
	p := &Program{queue: q}
	err := await(ctx, func() (err error) {
		p.program, err = adopt(q, func() (*core.Program, error) { return create(q.queue.Context()) })
		if err != nil {
			return err
		}
		err = p.build(strings.Join(options, " "))
		if err != nil || ctx.Err() != nil {
			p.Close()
		}
		return errors.Join(err, ctx.Err())
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Program) build(options string) error {
	// A reference of its own spares the queue a lock for the length of the build.
	if _, err := adopt(p.queue, p.retain); err != nil {
		return err
	}
	defer p.program.Release()
	err := p.program.Build([]device.Device{p.queue.device.device}, options)
	p.info, _ = p.program.BuildInfo(p.queue.device.device)
	if errors.Is(err, core.ErrBuild) {
		return &BuildError{Log: p.info.Log}
	} else if err != nil {
		return err
	}
	program := &p.info.Binary.Program
	for _, description := range program.Kernels[:program.FirstBlock()] {
		kernel, err := adopt(p.queue, func() (*core.Kernel, error) { return p.program.NewKernel(description.Name) })
		if err != nil {
			return err
		}
		p.kernels = append(p.kernels, &Kernel{queue: p.queue, kernel: kernel})
	}
	return nil
}

func (p *Program) retain() (*core.Program, error) {
	p.program.Retain()
	return p.program, nil
}

// Log returns the compiler's warnings.
func (p *Program) Log() string { return p.info.Log }

// Binary returns a form of the program that [Queue.Load] and clCreateProgramWithBinary read, on
// any device and in every later release.
func (p *Program) Binary() []byte { return p.info.Binary.Encode() }

// Kernels lists the program's kernels.
func (p *Program) Kernels() []*Kernel { return slices.Clone(p.kernels) }

// Kernel finds a kernel by its name.
func (p *Program) Kernel(name string) (*Kernel, error) {
	var names []string
	for _, k := range p.kernels {
		if k.Name() == name {
			return k, nil
		}
		names = append(names, k.Name())
	}
	return nil, fmt.Errorf("the program has no kernel %q, only %v", name, names)
}

// Close frees the program and its kernels, once their launches have ended.
func (p *Program) Close() {
	for _, k := range p.kernels {
		p.queue.release(k.kernel)
	}
	p.queue.release(p.program)
}
