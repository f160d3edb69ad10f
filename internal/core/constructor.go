package core

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/device"
)

// construct runs the constructors of a loaded program's C++ objects, and waits for them.
func (p *Program) construct(d device.Device, loaded *instance) error {
	if !loaded.description.HasConstructor {
		return nil
	}
	last := len(loaded.description.Kernels) - 1
	description := &loaded.description.Kernels[last]
	kernel := &Kernel{program: p, description: description, targets: []kernelTarget{{loaded.Kernel(last), d, loaded, description}}}
	if err := p.context.runOnce(d, kernel); err != nil {
		return fmt.Errorf("%w: constructing the program's objects: %s", ErrBuild, err.Error())
	}
	return nil
}

func (c *Context) runOnce(d device.Device, kernel *Kernel) error {
	q, err := c.NewQueue(d, QueueOptions{})
	if err != nil {
		return err
	}
	defer q.Release()
	return runBlocking(q.Launch(kernel, Range{Dims: 1, Global: [3]uint64{1}}))
}
