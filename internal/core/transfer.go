package core

import (
	"fmt"
	"math/bits"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device"
)

// Extent is the size of a box: bytes in a row, rows in a slice, and slices.
type Extent = device.Extent

// Place is the first byte of a box, in a memory object or in host memory.
type Place struct {
	Mem *Mem
	// Host is used when Mem is nil. It must stay valid until the command ends.
	Host unsafe.Pointer
	// Offset is in bytes, from the start of Mem or from Host.
	Offset uint64
	// A pitch of zero means that rows or slices follow each other without a gap.
	RowPitch, SlicePitch uint64
}

// Linear is the extent of a run of bytes.
func Linear(size uint64) Extent { return Extent{size, 1, 1} }

// measure fills in the default pitches, and returns the distance from the box's
// first byte to its end.
func (p *Place) measure(extent Extent) (uint64, error) {
	if p.RowPitch == 0 {
		p.RowPitch = extent[0]
	}
	if p.SlicePitch == 0 {
		p.SlicePitch = p.RowPitch * extent[1]
	}
	if isEmpty(extent) {
		return 0, nil
	}
	rowsOver, rows := bits.Mul64(extent[1]-1, p.RowPitch)
	slicesOver, slices := bits.Mul64(extent[2]-1, p.SlicePitch)
	length, carry := bits.Add64(rows, slices, 0)
	length, lastCarry := bits.Add64(length, extent[0], 0)
	if rowsOver|slicesOver|carry|lastCarry != 0 {
		return 0, fmt.Errorf("%w: the region is larger than the address space", ErrValue)
	}
	return length, nil
}

func isEmpty(extent Extent) bool { return extent[0] == 0 || extent[1] == 0 || extent[2] == 0 }

// useBox adds a box to what a command uses, and returns where its device finds it.
func useBox(c *Command, p *Place, extent Extent, how access) (device.Place, error) {
	length, err := p.measure(extent)
	if err != nil {
		return device.Place{}, err
	}
	located := device.Place{RowPitch: p.RowPitch, SlicePitch: p.SlicePitch}
	if p.Mem == nil {
		if p.Host == nil {
			return located, fmt.Errorf("%w: the host pointer is null", ErrValue)
		}
		located.Address, located.Host = addressOf(p.Host)+p.Offset, true
		return located, nil
	}
	if err := p.Mem.checkRange(p.Offset, length); err != nil {
		return located, err
	}
	if length != extent[0]*extent[1]*extent[2] {
		how |= reads // the gaps keep their content
	}
	domain := c.queue.domain
	address, err := c.use(use{mem: p.Mem, offset: p.Offset, size: length, domain: domain, argument: -1, access: how})
	s := p.Mem.storage
	located.Address, located.Host = address+p.Offset, !s.onDevice && (s.domainFor(domain) == hostDomain || !s.tracked)
	return located, err
}

// Copy makes a read, write or copy of a box. An empty box is copied trivially.
func (q *Queue) Copy(to, from Place, extent Extent) (*Command, error) {
	c := q.newCommand(device.OpCopy)
	return c.discardIf(buildCopy(c, to, from, extent))
}

func buildCopy(c *Command, to, from Place, extent Extent) (err error) {
	work := &c.work.Copy
	work.Extent = extent
	work.From, err = useBox(c, &from, extent, reads)
	if err != nil {
		return err
	}
	work.To, err = useBox(c, &to, extent, writes)
	if err != nil {
		return err
	}
	if isEmpty(extent) {
		c.work.Op = device.OpMarker
	} else if to.Mem != nil && from.Mem != nil && to.Mem.storage == from.Mem.storage && !to.Mem.storage.fixed && overlap(work.To, work.From, extent) {
		return ErrOverlap
	}
	return nil
}

// overlap reports whether two boxes share a byte. It walks their rows in step,
// in the order of their addresses.
func overlap(a, b device.Place, extent Extent) bool {
	rows := extent[1] * extent[2]
	row := func(p device.Place, i uint64) uint64 {
		return p.Address + i/extent[1]*p.SlicePitch + i%extent[1]*p.RowPitch
	}
	if row(a, rows-1)+extent[0] <= b.Address || row(b, rows-1)+extent[0] <= a.Address {
		return false
	}
	for i, j := uint64(0), uint64(0); i < rows && j < rows; {
		switch x, y := row(a, i), row(b, j); {
		case x+extent[0] <= y:
			i++
		case y+extent[0] <= x:
			j++
		default:
			return true
		}
	}
	return false
}

// Fill makes a command that repeats a pattern over a box. The pattern is copied.
func (q *Queue) Fill(to Place, extent Extent, pattern []byte) (*Command, error) {
	if n := uint64(len(pattern)); n == 0 || n > device.MaxPattern || extent[0]%n != 0 {
		return nil, fmt.Errorf("%w: a pattern of %d bytes cannot fill %d", ErrValue, n, extent[0])
	}
	c := q.newCommand(device.OpFill)
	c.bytes = append(c.bytes, pattern...)
	place, err := useBox(c, &to, extent, writes)
	c.work.Fill = device.Fill{To: place, Extent: extent, Pattern: c.bytes}
	if isEmpty(extent) {
		c.work.Op = device.OpMarker
	}
	return c.discardIf(err)
}

// MapMode says what the host will do with a mapping.
type MapMode uint8

// The modes.
const (
	MapRead MapMode = iota
	MapReadWrite
	// MapOverwrite does not fetch the present content.
	MapOverwrite
)

// Map makes a command that makes a range current in host memory, and returns
// its address there. The mapping counts from now.
func (q *Queue) Map(m *Mem, offset, size uint64, mode MapMode) (*Command, unsafe.Pointer, error) {
	if err := m.checkRange(offset, size); err != nil {
		return nil, nil, err
	}
	how := reads
	if mode == MapOverwrite {
		how = writes
	}
	c := q.newCommand(device.OpMarker)
	address, err := c.use(use{mem: m, offset: offset, size: size, domain: hostDomain, argument: -1, access: how})
	if err != nil {
		c.Discard()
		return nil, nil, err
	}
	address += offset
	m.addMapping(mapping{address: address, offset: offset, size: size, written: mode != MapRead})
	return c, pointerTo(address), nil
}

// Unmap makes a command that ends a mapping, which stops counting now.
func (q *Queue) Unmap(m *Mem, pointer unsafe.Pointer) (*Command, error) {
	if m.context != q.context {
		return nil, fmt.Errorf("%w: the memory object and the queue", ErrContext)
	}
	ended, ok := m.takeMapping(addressOf(pointer))
	if !ok {
		return nil, fmt.Errorf("%w: %p", ErrNotMapped, pointer)
	}
	c := q.newCommand(device.OpMarker)
	u := use{mem: m, offset: ended.offset, size: ended.size, domain: hostDomain, argument: -1}
	if ended.written {
		u.access = writes
	}
	_, err := c.use(u)
	return c.discardIf(err)
}

// Migrate makes a command that makes objects current on the queue's device, or
// on the host. With discard, their content need not come along.
func (q *Queue) Migrate(objects []*Mem, toHost, discard bool) (*Command, error) {
	u := use{domain: q.domain, argument: -1, access: reads}
	if toHost {
		u.domain = hostDomain
	}
	if discard {
		u.access = writes
	}
	c := q.newCommand(device.OpMarker)
	for _, m := range objects {
		u.mem, u.size = m, m.size
		if _, err := c.use(u); err != nil {
			return c.discardIf(err)
		}
	}
	return c, nil
}
