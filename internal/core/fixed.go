package core

import (
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

// Fixed memory has one address and one copy, so nothing keeps it coherent: the application says
// where it lives, and copies it. It is found, and freed, as shared memory is.

// fixedAlignment is what HIP and CUDA promise.
const fixedAlignment = 256

// FixedOptions describes fixed memory.
type FixedOptions struct {
	Size   uint64
	Device device.Device
	// OnHost asks for host memory that the device can reach, in place of the device's own.
	OnHost bool
	// Owner becomes the Owner of the memory object.
	Owner any
}

// NewFixed allocates fixed memory.
func (c *Context) NewFixed(options FixedOptions) (*Mem, error) {
	info, allocate := options.Device.Info(), options.Device.Alloc
	if options.OnHost {
		allocate = options.Device.AllocHost
	} else if options.Size > info.GlobalBytes {
		return nil, fmt.Errorf("%w: %s has %d bytes", ErrOutOfMemory, info.Name, info.GlobalBytes)
	}
	// The padding also keeps a pointer to the end from standing for another object's start.
	memory, err := allocate(min(options.Size, 1<<62) + fixedAlignment - abi.ArgBlockAlign + 1)
	if err != nil {
		return nil, err
	}
	return c.newFixed((memory.Address()+fixedAlignment-1)&^(fixedAlignment-1), memory, options), nil
}

// Adopt makes fixed memory of bytes that belong to somebody else, such as a program's variable.
// Kernels may have other ways to them than their arguments.
func (c *Context) Adopt(address uint64, options FixedOptions) *Mem {
	return c.newFixed(address, nil, options)
}

func (c *Context) newFixed(address uint64, memory device.Memory, options FixedOptions) *Mem {
	s := &storage{
		context: c, size: options.Size, copies: make([]storageCopy, len(c.domains)),
		fixed: true, onDevice: !options.OnHost && !options.Device.Info().HostMemory,
	}
	s.copies[hostDomain].memory = memory
	for i := range s.copies {
		s.copies[i].address.Store(address)
	}
	m := &Mem{
		Owner: options.Owner, context: c, kind: abi.ArgGlobal, storage: s, size: options.Size,
		shared: true, coherent: options.OnHost, adopted: memory == nil,
	}
	m.refs.Store(1)
	c.directory.add(address, m)
	return m
}

// OverlapsShared reports whether any byte of a range is shared or fixed memory.
func (c *Context) OverlapsShared(address, size uint64) (overlaps bool) {
	c.directory.mu.RLock()
	defer c.directory.mu.RUnlock()
	c.directory.objects.Descend(address+size-1, func(start uint64, m *Mem) bool {
		overlaps = start+m.size > address
		return false
	})
	return overlaps
}

// Write is Copy from host memory, which it reads now. It is for small boxes.
func (q *Queue) Write(to, from Place, extent Extent) (*Command, error) {
	c := q.newCommand(device.OpCopy)
	length, err := from.measure(extent)
	if err != nil {
		return c.discardIf(err)
	}
	source := bytesAt(from.Host, from.Offset+length)[from.Offset:]
	for row := range extent[1] * extent[2] {
		c.bytes = append(c.bytes, source[row/extent[1]*from.SlicePitch+row%extent[1]*from.RowPitch:][:extent[0]]...)
	}
	return c.discardIf(buildCopy(c, to, Place{Host: startOf(c.bytes)}, extent))
}

// Variable is a program-scope variable on one device.
type Variable struct {
	Name          string
	Address, Size uint64
}

// Variables lists those of the program's executable on a device.
func (p *Program) Variables(d device.Device) ([]Variable, error) {
	loaded, err := p.holdInstance(d)
	if err != nil {
		return nil, err
	}
	defer loaded.release()
	variables := slices.Grow([]Variable(nil), len(loaded.description.Variables))
	for _, v := range loaded.description.Variables {
		address, err := loaded.VariableAddress(v.Symbol)
		if err != nil {
			return nil, err
		}
		variables = append(variables, Variable{v.Name, address, v.Size})
	}
	return variables, nil
}
