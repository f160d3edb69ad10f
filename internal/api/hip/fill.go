package hip

import (
	"cmp"
	"encoding/binary"

	"github.com/heddle-cl/heddle/internal/core"
)

// A fill repeats a value over a box.
type fill struct {
	to                  end
	extent              core.Extent // in bytes
	value, elementBytes uint64
	target              *allocation
}

func newFill(to end, extent core.Extent, value, elementBytes uint64) (f *fill, err error) {
	f = &fill{to: to, extent: extent, value: value, elementBytes: elementBytes}
	switch {
	case isEmpty(extent):
		return f, nil
	case to.rowPitch < extent[0] && (to.rowPitch != 0 || extent[1] > 1):
		return nil, invalid("the pitch %d is less than the width %d", to.rowPitch, extent[0])
	case uint64(to.address)%elementBytes != 0:
		return nil, invalid("%#x is not aligned to %d bytes", to.address, elementBytes)
	case knownAt(to.address) == nil:
		return nil, invalid("%#x is not in memory that a device can reach", to.address)
	}
	f.target, err = to.locate(extent)
	return f, err
}

func elements(to address, value, count, elementBytes uint64) (*fill, error) {
	return newFill(end{address: to}, core.Linear(product(count, elementBytes)), value, elementBytes)
}

func (f *fill) runsOn(s *stream) *context { return cmp.Or(f.target.gpu(), s.context) }

func (f *fill) submit(s *stream) error { return s.start(f) }

func (f *fill) command(q *core.Queue) (*core.Command, error) {
	if f.target == nil {
		return q.Marker(), nil
	} else if f.target.released.Load() {
		return nil, invalid("the memory to be set has been freed")
	}
	var pattern [8]byte
	binary.LittleEndian.PutUint64(pattern[:], f.value)
	return q.Fill(f.to.place(), f.extent, pattern[:f.elementBytes])
}

func (s *stream) fill(f *fill, err error) error {
	if err != nil || isEmpty(f.extent) {
		return err
	}
	return s.do(f)
}

// fill is for the calls that take no stream. They wait unless the memory is a device's.
func (c *call) fill(f *fill, err error) error {
	s, streamErr := c.defaultStream()
	if err := cmp.Or(streamErr, err); err != nil || isEmpty(f.extent) {
		return err
	}
	if err := s.checkNotCapturing(); err != nil {
		return err
	} else if needNotWait(f.target) {
		return s.start(f)
	}
	return s.finish(f)
}

func hipMemset(c *call, dst address, value int32, size size_t) error {
	return c.fill(elements(dst, uint64(value), size, 1))
}

func hipMemsetAsync(_ *call, dst address, value int32, size size_t, stream *stream) error {
	return stream.fill(elements(dst, uint64(value), size, 1))
}

//api:only cuMemsetD8
func hipMemsetD8(c *call, dst hipDeviceptr_t, value uint8, count size_t) error {
	return c.fill(elements(dst, uint64(value), count, 1))
}

//api:only cuMemsetD8Async
func hipMemsetD8Async(_ *call, dst hipDeviceptr_t, value uint8, count size_t, stream *stream) error {
	return stream.fill(elements(dst, uint64(value), count, 1))
}

//api:only cuMemsetD16
func hipMemsetD16(c *call, dst hipDeviceptr_t, value uint16, count size_t) error {
	return c.fill(elements(dst, uint64(value), count, 2))
}

//api:only cuMemsetD16Async
func hipMemsetD16Async(_ *call, dst hipDeviceptr_t, value uint16, count size_t, stream *stream) error {
	return stream.fill(elements(dst, uint64(value), count, 2))
}

//api:only cuMemsetD32
func hipMemsetD32(c *call, dst hipDeviceptr_t, value int32, count size_t) error {
	return c.fill(elements(dst, uint64(value), count, 4))
}

//api:only cuMemsetD32Async
func hipMemsetD32Async(_ *call, dst hipDeviceptr_t, value int32, count size_t, stream *stream) error {
	return stream.fill(elements(dst, uint64(value), count, 4))
}

func fillBox(dst hipPitchedPtr, value int32, extent hipExtent) (*fill, error) {
	if extent.depth > 1 && extent.height > dst.ysize {
		return nil, invalid("%d rows do not fit a slice of %d", extent.height, dst.ysize)
	}
	return newFill(end{dst.ptr, dst.pitch, product(dst.pitch, dst.ysize)}, core.Extent{extent.width, extent.height, extent.depth}, uint64(value), 1)
}

func hipMemset2D(c *call, dst address, pitch size_t, value int32, width, height size_t) error {
	return c.fill(fillBox(hipPitchedPtr{ptr: dst, pitch: pitch}, value, hipExtent{width, height, 1}))
}

func hipMemset2DAsync(_ *call, dst address, pitch size_t, value int32, width, height size_t, stream *stream) error {
	return stream.fill(fillBox(hipPitchedPtr{ptr: dst, pitch: pitch}, value, hipExtent{width, height, 1}))
}

func hipMemset3D(c *call, dst hipPitchedPtr, value int32, extent hipExtent) error {
	return c.fill(fillBox(dst, value, extent))
}

func hipMemset3DAsync(_ *call, dst hipPitchedPtr, value int32, extent hipExtent, stream *stream) error {
	return stream.fill(fillBox(dst, value, extent))
}

func (p hipMemsetParams) fill() (*fill, error) {
	size := uint64(p.elementSize)
	if size != 1 && size != 2 && size != 4 || p.width == 0 || p.height == 0 {
		return nil, invalid("%d rows of %d elements of %d bytes cannot be set", p.height, p.width, size)
	}
	to := end{address: p.dst, rowPitch: p.pitch}
	if p.height == 1 {
		to.rowPitch = 0
	}
	f, err := newFill(to, core.Extent{product(p.width, size), p.height, 1}, uint64(p.value), size)
	if err == nil {
		f.to.rowPitch = p.pitch // One row does not use it, but the application can ask for it.
	}
	return f, err
}

func (f *fill) params() hipMemsetParams {
	return hipMemsetParams{f.to.address, f.to.rowPitch, uint32(f.value), uint32(f.elementBytes), f.extent[0] / f.elementBytes, f.extent[1]}
}
