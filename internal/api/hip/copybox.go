package hip

import (
	"cmp"

	"github.com/heddle-cl/heddle/internal/core"
)

// A side is one end of a copy of rows or slices, as the application describes it. All widths are in bytes.
type side struct {
	array *array // or else the rest
	start address
	// rows is the height of a slice.
	pitch, rows uint64
	at          hipPos
}

// end checks that the box lies within the side's rows and slices. A row that is too short gives the code.
func (s side) end(extent core.Extent, short hipError_t) (end, error) {
	size := core.Extent{s.pitch, cmp.Or(s.rows, min(s.at.y, mostPitch)+extent[1]), 1 << 62}
	switch {
	case s.array != nil:
		s.start, size = s.array.memory.address, s.array.box()
	case isEmpty(extent):
		return end{}, nil
	case s.start == 0:
		return end{}, isNull("a pointer")
	case s.pitch < extent[0]:
		return end{}, fail(short, "the pitch %d is less than the width %d", s.pitch, extent[0])
	case s.pitch > mostPitch:
		return end{}, invalid("the pitch %d is too large", s.pitch)
	case extent[2] == 1 && s.at.z == 0:
		size[1] = 1 << 32 // The height of a slice does not matter.
	}
	for i, at := range [...]uint64{s.at.x, s.at.y, s.at.z} {
		if at > size[i] || extent[i] > size[i]-at {
			return end{}, invalid("%d from %d do not fit %d in dimension %d", extent[i], at, size[i], i)
		}
	}
	slicePitch := product(size[0], size[1])
	offset := s.at.x + s.at.y*size[0] + min(product(s.at.z, slicePitch), 1<<56)
	if a := allocationAt(s.start); a != nil && !isEmpty(extent) && !a.holds(s.start.plus(offset), 1) {
		return end{}, invalid("the position is outside the allocation")
	}
	if extent[2] == 1 {
		slicePitch = 0
	}
	return end{s.start.plus(offset), size[0], slicePitch}, nil
}

func newBoxTransfer(to, from side, extent core.Extent, kind hipMemcpyKind, short hipError_t) (*transfer, error) {
	target, targetErr := to.end(extent, short)
	source, sourceErr := from.end(extent, short)
	if err := cmp.Or(targetErr, sourceErr); err != nil {
		return nil, err
	}
	return newTransfer(target, source, extent, kind)
}

func rows(to, from side, width, height uint64, kind hipMemcpyKind) (*transfer, error) {
	return newBoxTransfer(to, from, core.Extent{width, height, 1}, kind, hipErrorInvalidPitchValue)
}

func pitched(start address, pitch uint64) side { return side{start: start, pitch: pitch} }

func (a *array) from(x, y uint64) side { return side{array: a, at: hipPos{x, y, 0}} }

func hipMemcpy2D(c *call, dst address, dstPitch size_t, src constAddress, srcPitch, width, height size_t, kind hipMemcpyKind) error {
	return c.copy(rows(pitched(dst, dstPitch), pitched(src, srcPitch), width, height, kind))
}

func hipMemcpy2DAsync(_ *call, dst address, dstPitch size_t, src constAddress, srcPitch, width, height size_t, kind hipMemcpyKind, stream *stream) error {
	return stream.copy(rows(pitched(dst, dstPitch), pitched(src, srcPitch), width, height, kind))
}

func hipMemcpy2DToArray(c *call, dst *array, x, y size_t, src constAddress, srcPitch, width, height size_t, kind hipMemcpyKind) error {
	return c.copy(rows(dst.from(x, y), pitched(src, srcPitch), width, height, kind))
}

func hipMemcpy2DToArrayAsync(_ *call, dst *array, x, y size_t, src constAddress, srcPitch, width, height size_t, kind hipMemcpyKind, stream *stream) error {
	return stream.copy(rows(dst.from(x, y), pitched(src, srcPitch), width, height, kind))
}

func hipMemcpy2DFromArray(c *call, dst address, dstPitch size_t, src constArray, x, y, width, height size_t, kind hipMemcpyKind) error {
	return c.copy(rows(pitched(dst, dstPitch), src.from(x, y), width, height, kind))
}

func hipMemcpy2DFromArrayAsync(_ *call, dst address, dstPitch size_t, src constArray, x, y, width, height size_t, kind hipMemcpyKind, stream *stream) error {
	return stream.copy(rows(pitched(dst, dstPitch), src.from(x, y), width, height, kind))
}

//api:defaults hipMemcpyDeviceToDevice
func hipMemcpy2DArrayToArray(c *call, dst *array, dstX, dstY size_t, src constArray, srcX, srcY, width, height size_t, kind hipMemcpyKind) error {
	return c.copy(rows(dst.from(dstX, dstY), src.from(srcX, srcY), width, height, kind))
}

// run returns the address of bytes that start in a row of an array, and may go on in the next ones.
func (a *array) run(x, y, size uint64) (address, error) {
	box := a.box()
	if start := a.memory.address.plus(y*box[0] + x); x <= box[0] && y < box[1] && a.memory.holds(start, size) {
		return start, nil
	}
	return 0, invalid("%d bytes from (%d, %d) do not fit the array", size, x, y)
}

func toArray(dst *array, x, y uint64, src address, size uint64, kind hipMemcpyKind) (*transfer, error) {
	to, err := dst.run(x, y, size)
	if err != nil {
		return nil, err
	}
	return linear(to, src, size, kind)
}

func fromArray(dst address, src *array, x, y, size uint64, kind hipMemcpyKind) (*transfer, error) {
	from, err := src.run(x, y, size)
	if err != nil {
		return nil, err
	}
	return linear(dst, from, size, kind)
}

func hipMemcpyToArray(c *call, dst *array, x, y size_t, src constAddress, size size_t, kind hipMemcpyKind) error {
	return c.copy(toArray(dst, x, y, src, size, kind))
}

func cudaMemcpyToArrayAsync(_ *call, dst *array, x, y size_t, src constAddress, size size_t, kind hipMemcpyKind, stream *stream) error {
	return stream.copy(toArray(dst, x, y, src, size, kind))
}

func hipMemcpyFromArray(c *call, dst address, src constArray, x, y, size size_t, kind hipMemcpyKind) error {
	return c.copy(fromArray(dst, src.array, x, y, size, kind))
}

func cudaMemcpyFromArrayAsync(_ *call, dst address, src constArray, x, y, size size_t, kind hipMemcpyKind, stream *stream) error {
	return stream.copy(fromArray(dst, src.array, x, y, size, kind))
}

// A line is one end of the driver's copies with arrays of one dimension.
type line struct {
	array  hipArray_t
	offset uint64
}

func (l line) side() (side, error) {
	a, err := arrays.find(l.array, hipErrorInvalidValue)
	return side{array: a, at: hipPos{x: l.offset}}, err
}

func toLine(dst line, src address, size uint64) (*transfer, error) {
	to, err := dst.side()
	if err != nil {
		return nil, err
	}
	return rows(to, pitched(src, size), size, 1, hipMemcpyDefault)
}

func fromLine(dst address, src line, size uint64) (*transfer, error) {
	from, err := src.side()
	if err != nil {
		return nil, err
	}
	return rows(pitched(dst, size), from, size, 1, hipMemcpyDefault)
}

//api:only cuMemcpyHtoA
func hipMemcpyHtoA(c *call, dst hipArray_t, offset size_t, src constAddress, size size_t) error {
	return c.copy(toLine(line{dst, offset}, src, size))
}

//api:only cuMemcpyHtoAAsync
func hipMemcpyHtoAAsync(_ *call, dst hipArray_t, offset size_t, src constAddress, size size_t, stream *stream) error {
	return stream.copy(toLine(line{dst, offset}, src, size))
}

//api:only cuMemcpyDtoA
func hipMemcpyDtoA(c *call, dst hipArray_t, offset size_t, src hipDeviceptr_t, size size_t) error {
	return c.copy(toLine(line{dst, offset}, src, size))
}

//api:only cuMemcpyAtoH
func hipMemcpyAtoH(c *call, dst address, src hipArray_t, offset, size size_t) error {
	return c.copy(fromLine(dst, line{src, offset}, size))
}

//api:only cuMemcpyAtoHAsync
func hipMemcpyAtoHAsync(_ *call, dst address, src hipArray_t, offset, size size_t, stream *stream) error {
	return stream.copy(fromLine(dst, line{src, offset}, size))
}

//api:only cuMemcpyAtoD
func hipMemcpyAtoD(c *call, dst hipDeviceptr_t, src hipArray_t, offset, size size_t) error {
	return c.copy(fromLine(dst, line{src, offset}, size))
}

//api:only cuMemcpyAtoA
func hipMemcpyAtoA(c *call, dst *array, dstOffset size_t, src *array, srcOffset, size size_t) error {
	return c.copy(rows(dst.from(dstOffset, 0), src.from(srcOffset, 0), size, 1, hipMemcpyDefault))
}

// sideOf also returns the bytes that a unit of width has on that side; 0 if it is no array.
func sideOf(h hipArray_t, p hipPitchedPtr, at hipPos) (s side, elementBytes uint64, err error) {
	if (h == 0) == (p.ptr == 0) {
		return s, 0, invalid("each end of a copy must be either an array or a pointer")
	} else if h == 0 {
		return side{start: p.ptr, pitch: p.pitch, rows: p.ysize, at: at}, 0, nil
	}
	a, err := arrays.find(h, hipErrorInvalidValue)
	if err != nil {
		return s, 0, err
	}
	at.x = product(at.x, a.format.bytes())
	return side{array: a, at: at}, a.format.bytes(), nil
}

func (p hipMemcpy3DParms) transfer() (*transfer, error) {
	to, toBytes, toErr := sideOf(p.dstArray, p.dstPtr, p.dstPos)
	from, fromBytes, fromErr := sideOf(p.srcArray, p.srcPtr, p.srcPos)
	if err := cmp.Or(toErr, fromErr); err != nil {
		return nil, err
	} else if toBytes != 0 && fromBytes != 0 && toBytes != fromBytes {
		return nil, invalid("the arrays' elements differ in size")
	}
	extent := core.Extent{product(p.extent.width, max(toBytes, fromBytes, 1)), p.extent.height, p.extent.depth}
	t, err := newBoxTransfer(to, from, extent, p.kind, hipErrorInvalidPitchValue)
	if err == nil {
		t.params = p
	}
	return t, err
}

func hipMemcpy3D(c *call, params in[hipMemcpy3DParms]) error { return c.copy(params.get().transfer()) }

func hipMemcpy3DAsync(_ *call, params in[hipMemcpy3DParms], stream *stream) error {
	return stream.copy(params.get().transfer())
}

func (p hipMemcpy3DPeerParms) transfer(c *call) (*transfer, error) {
	_, srcErr := deviceOrdinal(p.srcDevice).resolve(c)
	if _, err := deviceOrdinal(p.dstDevice).resolve(c); err != nil || srcErr != nil {
		return nil, cmp.Or(err, srcErr)
	}
	return hipMemcpy3DParms{p.srcArray, p.srcPos, p.srcPtr, p.dstArray, p.dstPos, p.dstPtr, p.extent, hipMemcpyDeviceToDevice}.transfer()
}

func hipMemcpy3DPeer(c *call, params in[hipMemcpy3DPeerParms]) error {
	return c.copy(params.get().transfer(c))
}

func hipMemcpy3DPeerAsync(c *call, params in[hipMemcpy3DPeerParms], stream *stream) error {
	return stream.copy(params.get().transfer(c))
}

// in completes a side that the driver API describes.
func (s side) in(memory hipMemoryType, host, device address, h hipArray_t, width uint64) (_ side, err error) {
	s.pitch = cmp.Or(s.pitch, s.at.x+width)
	switch memory {
	case hipMemoryTypeHost:
		s.start = host
	case hipMemoryTypeDevice, hipMemoryTypeUnified:
		s.start = device
	case hipMemoryTypeArray:
		s.array, err = arrays.find(h, hipErrorInvalidValue)
	default:
		err = invalid("there is no type of memory %d", memory)
	}
	return s, err
}

func (p HIP_MEMCPY3D) transfer() (*transfer, error) {
	to, toErr := side{pitch: p.dstPitch, rows: p.dstHeight, at: hipPos{p.dstXInBytes, p.dstY, p.dstZ}}.
		in(p.dstMemoryType, p.dstHost, p.dstDevice, p.dstArray, p.WidthInBytes)
	from, fromErr := side{pitch: p.srcPitch, rows: p.srcHeight, at: hipPos{p.srcXInBytes, p.srcY, p.srcZ}}.
		in(p.srcMemoryType, p.srcHost, p.srcDevice, p.srcArray, p.WidthInBytes)
	if err := cmp.Or(toErr, fromErr); err != nil {
		return nil, err
	}
	return newBoxTransfer(to, from, core.Extent{p.WidthInBytes, p.Height, p.Depth}, hipMemcpyDefault, hipErrorInvalidValue)
}

func (p hip_Memcpy2D) transfer() (*transfer, error) {
	return HIP_MEMCPY3D{
		p.srcXInBytes, p.srcY, 0, 0, p.srcMemoryType, p.srcHost, p.srcDevice, p.srcArray, p.srcPitch, 0,
		p.dstXInBytes, p.dstY, 0, 0, p.dstMemoryType, p.dstHost, p.dstDevice, p.dstArray, p.dstPitch, 0,
		p.WidthInBytes, p.Height, 1,
	}.transfer()
}

//api:only cuMemcpy3D
func hipDrvMemcpy3D(c *call, params in[HIP_MEMCPY3D]) error { return c.copy(params.get().transfer()) }

//api:only cuMemcpy3DAsync
func hipDrvMemcpy3DAsync(_ *call, params in[HIP_MEMCPY3D], stream *stream) error {
	return stream.copy(params.get().transfer())
}

//api:only hipDrvMemcpy2DUnaligned cuMemcpy2D cuMemcpy2DUnaligned
func hipMemcpyParam2D(c *call, params in[hip_Memcpy2D]) error { return c.copy(params.get().transfer()) }

//api:only cuMemcpy2DAsync
func hipMemcpyParam2DAsync(_ *call, params in[hip_Memcpy2D], stream *stream) error {
	return stream.copy(params.get().transfer())
}
