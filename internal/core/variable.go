package core

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

// VariableRange is some bytes of a program-scope variable.
type VariableRange struct {
	Program      *Program
	Name         string
	Offset, Size uint64
}

// ReadVariable makes a command that copies from the instance of a variable on the queue's device.
func (q *Queue) ReadVariable(from VariableRange, to unsafe.Pointer) (*Command, error) {
	c := q.newCommand(device.OpCopy)
	return c.discardIf(buildVariableCopy(c, from, to, reads))
}

// WriteVariable makes a command that copies to the instance of a variable on the queue's device.
func (q *Queue) WriteVariable(to VariableRange, from unsafe.Pointer) (*Command, error) {
	c := q.newCommand(device.OpCopy)
	return c.discardIf(buildVariableCopy(c, to, from, writes))
}

func buildVariableCopy(c *Command, r VariableRange, pointer unsafe.Pointer, how access) (err error) {
	q, work := c.queue, &c.work.Copy
	if r.Program.context != q.context {
		return fmt.Errorf("%w: the program and the queue", ErrContext)
	}
	c.program, err = r.Program.holdInstance(q.device)
	if err != nil {
		return err
	}
	address, err := c.program.locate(r, how)
	if err != nil {
		return err
	}
	variable, other, otherAccess := &work.From, &work.To, writes
	if how == writes {
		variable, other, otherAccess = &work.To, &work.From, reads
	}
	work.Extent = Linear(r.Size)
	*variable = device.Place{Address: address, Host: q.device.Info().HostMemory, RowPitch: r.Size, SlicePitch: r.Size}
	place := q.context.PlaceOf(pointer)
	*other, err = useBox(c, &place, work.Extent, otherAccess)
	if r.Size == 0 {
		c.work.Op = device.OpMarker
	}
	return err
}

// locate returns the device's address of a range, if the host may use it in that way.
func (i *instance) locate(r VariableRange, how access) (uint64, error) {
	index := slices.IndexFunc(i.description.Variables, func(v abi.NamedVariable) bool { return v.Name == r.Name })
	if index < 0 {
		return 0, fmt.Errorf("%w: %q", ErrVariableName, r.Name)
	}
	v := &i.description.Variables[index]
	switch {
	case r.Offset > v.Size || r.Size > v.Size-r.Offset:
		return 0, fmt.Errorf("%w: %d bytes at offset %d reach past the %d of %q", ErrValue, r.Size, r.Offset, v.Size, r.Name)
	case how == reads && !v.Readable, how == writes && !v.Writable:
		return 0, fmt.Errorf("%w: %q", ErrHostAccess, r.Name)
	}
	address, err := i.VariableAddress(v.Symbol)
	return address + r.Offset, err
}

// holdInstance returns the program's executable on a device, with a reference for the caller.
func (p *Program) holdInstance(d device.Device) (*instance, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	index := slices.Index(p.devices, d)
	if index < 0 || p.building || p.builds[index].loaded == nil {
		return nil, ErrNotBuilt
	}
	p.builds[index].loaded.refs.Add(1)
	return p.builds[index].loaded, nil
}
