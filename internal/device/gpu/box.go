package gpu

import (
	"runtime/debug"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/round"
)

// flatten returns the same copy with as few and as long rows as possible.
func flatten(c device.Copy) device.Copy {
	if c.Extent[1] == 1 {
		c.Extent[1], c.Extent[2] = c.Extent[2], 1
		c.To.RowPitch, c.From.RowPitch = c.To.SlicePitch, c.From.SlicePitch
	}
	if rows := c.Extent[1]; c.To.SlicePitch == rows*c.To.RowPitch && c.From.SlicePitch == rows*c.From.RowPitch {
		c.Extent[1], c.Extent[2] = rows*c.Extent[2], 1
	}
	if width := c.Extent[0]; c.Extent[1] > 1 && c.To.RowPitch == width && c.From.RowPitch == width {
		c.Extent[0], c.Extent[1] = width*c.Extent[1], 1
		return flatten(c)
	}
	return c
}

// span is the distance from a box's first byte to its end.
func span(p device.Place, extent device.Extent) uint64 {
	return (extent[2]-1)*p.SlicePitch + (extent[1]-1)*p.RowPitch + extent[0]
}

func volume(extent [3]uint64) uint64 { return extent[0] * extent[1] * extent[2] }

// packed lays a box out without gaps in host memory.
func packed(address uint64, extent device.Extent) device.Place {
	return device.Place{Address: address, Host: true, RowPitch: extent[0], SlicePitch: extent[0] * extent[1]}
}

func moved(p device.Place, by [3]uint64) device.Place {
	p.Address += by[0] + by[1]*p.RowPitch + by[2]*p.SlicePitch
	return p
}

// pieces cuts a copy into boxes of at most a given size.
type pieces struct {
	whole       device.Copy
	size, count [3]uint64
}

func cut(c device.Copy, limit uint64) pieces {
	p := pieces{whole: c}
	for dim, length := range c.Extent {
		p.size[dim] = min(length, limit)
		p.count[dim] = round.DivideUp(length, p.size[dim])
		limit /= p.size[dim]
	}
	return p
}

func (p *pieces) at(index uint64) device.Copy {
	var origin [3]uint64
	var extent device.Extent
	for dim, count := range p.count {
		origin[dim], index = index%count*p.size[dim], index/count
		extent[dim] = min(p.size[dim], p.whole.Extent[dim]-origin[dim])
	}
	return device.Copy{To: moved(p.whole.To, origin), From: moved(p.whole.From, origin), Extent: extent}
}

// copyOnHost returns an error if the application's pointer leads to memory that it cannot use.
func copyOnHost(c device.Copy) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = &device.FaultError{Cause: "invalid memory access", Address: uint64(cause.Addr()), HasAddress: true}
		default: // Go reports an address in the first page as a nil dereference
			err = &device.FaultError{Cause: "invalid memory access"}
		}
	}()
	for slice := range c.Extent[2] {
		for row := range c.Extent[1] {
			at := [3]uint64{0, row, slice}
			copy(hostBytes(moved(c.To, at).Address, c.Extent[0]), hostBytes(moved(c.From, at).Address, c.Extent[0]))
		}
	}
	return nil
}

// copyOnGPU queues a copy whose host end, if any, is pinned.
func (e *executor) copyOnGPU(c device.Copy) error {
	c = flatten(c)
	width, rows := c.Extent[0], c.Extent[1]
	end := func(p device.Place, row, slice uint64) End {
		return End{Address: moved(p, [3]uint64{0, row, slice}).Address, Pitch: p.RowPitch, Host: p.Host}
	}
	for slice := range c.Extent[2] {
		if rows > 1 && max(c.To.RowPitch, c.From.RowPitch) <= e.device.properties.MaxPitch {
			if err := e.work.CopyRows(end(c.To, 0, slice), end(c.From, 0, slice), width, rows); err != nil {
				return err
			}
			continue
		}
		for row := range rows {
			if err := e.work.Copy(end(c.To, row, slice), end(c.From, row, slice), width); err != nil {
				return err
			}
		}
	}
	return nil
}
