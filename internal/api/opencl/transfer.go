package opencl

import (
	"math/bits"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
)

// triple is an origin or a region.
type triple [3]uint64

// direction says which way a transfer between a memory object and the host goes.
type direction bool

const (
	toHost   direction = true
	fromHost direction = false
)

// transfer makes a read or a write. inside is a place in m.
func (q *queue) transfer(m *memory, way direction, inside, outside core.Place, extent core.Extent) (*core.Command, error) {
	if outside.Host == nil {
		return nil, isNull("ptr")
	}
	// A buffer may be read into its own host_ptr, which is no overlap even in shared memory.
	if shared, offset := q.context.core.FindShared(outside.Host); shared != nil {
		if own, _ := q.context.core.FindShared(m.hostPtr.pointer()); own != shared {
			outside.Mem, outside.Offset = shared, outside.Offset+offset
		}
	}
	to, from, check := inside, outside, m.checkHostWrites
	if way == toHost {
		to, from, check = outside, inside, m.checkHostReads
	}
	if err := check(); err != nil {
		return nil, err
	}
	return q.core.Copy(to, from, extent)
}

func (q *queue) transferBuffer(buffer memID, way direction, offset, size uint64, ptr address) (*core.Command, error) {
	m, err := q.context.buffer(buffer)
	if err != nil {
		return nil, err
	}
	return q.transfer(m, way, core.Place{Mem: m.core, Offset: offset}, core.Place{Host: ptr.pointer()}, core.Linear(size))
}

func clEnqueueReadBuffer(commandQueue queueID, buffer memID, blockingRead boolean, offset, size uint64, ptr address, events ordering) error {
	return commandQueue.enqueue(cl.CommandReadBuffer, blockingRead, events, func(q *queue) (*core.Command, error) {
		return q.transferBuffer(buffer, toHost, offset, size, ptr)
	})
}

func clEnqueueWriteBuffer(commandQueue queueID, buffer memID, blockingWrite boolean, offset, size uint64, ptr address, events ordering) error {
	return commandQueue.enqueue(cl.CommandWriteBuffer, blockingWrite, events, func(q *queue) (*core.Command, error) {
		return q.transferBuffer(buffer, fromHost, offset, size, ptr)
	})
}

// A rect is one end of a rectangular transfer, as the application gives it.
type rect struct {
	origin               *triple
	rowPitch, slicePitch uint64
}

// place fills in the default pitches and finds the first byte.
func (r rect) place(region *triple) (p core.Place, err error) {
	if r.origin == nil || region == nil {
		return p, isNull("an origin or the region")
	}
	if min(region[0], region[1], region[2]) == 0 {
		return p, fail(cl.InvalidValue, "the region %v has a size of 0", *region)
	}
	p.RowPitch = orDefault(r.rowPitch, region[0])
	over, tight := bits.Mul64(p.RowPitch, region[1])
	p.SlicePitch = orDefault(r.slicePitch, tight)
	if over != 0 || p.RowPitch < region[0] || p.SlicePitch < tight || p.SlicePitch%p.RowPitch != 0 {
		return p, fail(cl.InvalidValue, "a row pitch of %d and a slice pitch of %d do not suit the region %v", r.rowPitch, r.slicePitch, *region)
	}
	for i, step := range [...]uint64{1, p.RowPitch, p.SlicePitch} {
		over, distance := bits.Mul64(r.origin[i], step)
		p.Offset += distance
		if over != 0 || p.Offset < distance {
			return p, fail(cl.InvalidValue, "the origin %v lies outside the address space", *r.origin)
		}
	}
	return p, nil
}

func orDefault(given, fallback uint64) uint64 {
	if given == 0 {
		return fallback
	}
	return given
}

func (c *context) placeInBuffer(buffer memID, r rect, region *triple) (*memory, core.Place, error) {
	m, err := c.buffer(buffer)
	if err != nil {
		return nil, core.Place{}, err
	}
	p, err := r.place(region)
	p.Mem = m.core
	return m, p, err
}

func (q *queue) transferRect(buffer memID, way direction, inBuffer, inHost rect, region *triple, ptr address) (*core.Command, error) {
	m, inside, err := q.context.placeInBuffer(buffer, inBuffer, region)
	if err != nil {
		return nil, err
	}
	outside, err := inHost.place(region)
	if err != nil {
		return nil, err
	}
	outside.Host = ptr.pointer()
	return q.transfer(m, way, inside, outside, core.Extent(*region))
}

func clEnqueueReadBufferRect(commandQueue queueID, buffer memID, blockingRead boolean, bufferOrigin, hostOrigin, region *triple,
	bufferRowPitch, bufferSlicePitch, hostRowPitch, hostSlicePitch uint64, ptr address, events ordering) error {
	return commandQueue.enqueue(cl.CommandReadBufferRect, blockingRead, events, func(q *queue) (*core.Command, error) {
		return q.transferRect(buffer, toHost, rect{bufferOrigin, bufferRowPitch, bufferSlicePitch},
			rect{hostOrigin, hostRowPitch, hostSlicePitch}, region, ptr)
	})
}

func clEnqueueWriteBufferRect(commandQueue queueID, buffer memID, blockingWrite boolean, bufferOrigin, hostOrigin, region *triple,
	bufferRowPitch, bufferSlicePitch, hostRowPitch, hostSlicePitch uint64, ptr address, events ordering) error {
	return commandQueue.enqueue(cl.CommandWriteBufferRect, blockingWrite, events, func(q *queue) (*core.Command, error) {
		return q.transferRect(buffer, fromHost, rect{bufferOrigin, bufferRowPitch, bufferSlicePitch},
			rect{hostOrigin, hostRowPitch, hostSlicePitch}, region, ptr)
	})
}

func (q *queue) copyBuffer(src, dst memID, srcOffset, dstOffset, size uint64) (*core.Command, error) {
	from, err := q.context.buffer(src)
	if err != nil {
		return nil, err
	}
	to, err := q.context.writableBuffer(dst)
	if err != nil {
		return nil, err
	}
	return q.core.Copy(core.Place{Mem: to.core, Offset: dstOffset}, core.Place{Mem: from.core, Offset: srcOffset}, core.Linear(size))
}

func clEnqueueCopyBuffer(commandQueue queueID, srcBuffer, dstBuffer memID, srcOffset, dstOffset, size uint64, events ordering) error {
	return commandQueue.enqueue(cl.CommandCopyBuffer, nonBlocking, events, func(q *queue) (*core.Command, error) {
		return q.copyBuffer(srcBuffer, dstBuffer, srcOffset, dstOffset, size)
	})
}

func (q *queue) copyRect(src, dst memID, inSrc, inDst rect, region *triple) (*core.Command, error) {
	_, from, err := q.context.placeInBuffer(src, inSrc, region)
	if err != nil {
		return nil, err
	}
	target, to, err := q.context.placeInBuffer(dst, inDst, region)
	if err == nil {
		err = target.checkWrites()
	}
	if err != nil {
		return nil, err
	}
	if src == dst && (from.RowPitch != to.RowPitch || from.SlicePitch != to.SlicePitch) {
		return nil, fail(cl.InvalidValue, "a copy within one buffer needs the same pitches at both ends")
	}
	return q.core.Copy(to, from, core.Extent(*region))
}

func clEnqueueCopyBufferRect(commandQueue queueID, srcBuffer, dstBuffer memID, srcOrigin, dstOrigin, region *triple,
	srcRowPitch, srcSlicePitch, dstRowPitch, dstSlicePitch uint64, events ordering) error {
	return commandQueue.enqueue(cl.CommandCopyBufferRect, nonBlocking, events, func(q *queue) (*core.Command, error) {
		return q.copyRect(srcBuffer, dstBuffer, rect{srcOrigin, srcRowPitch, srcSlicePitch}, rect{dstOrigin, dstRowPitch, dstSlicePitch}, region)
	})
}

// fillPattern checks a pattern against the offset or address that it is to be aligned with.
func fillPattern(pattern address, patternSize, start uint64) ([]byte, error) {
	switch {
	case pattern == 0:
		return nil, isNull("pattern")
	case bits.OnesCount64(patternSize) != 1 || patternSize > device.MaxPattern:
		return nil, fail(cl.InvalidValue, "pattern_size is %d; it must be a power of two up to %d", patternSize, device.MaxPattern)
	case start%patternSize != 0:
		return nil, fail(cl.InvalidValue, "the fill does not start at a multiple of pattern_size")
	}
	return bytesAt(pattern, patternSize), nil
}

func (q *queue) fillBuffer(buffer memID, pattern address, patternSize, offset, size uint64) (*core.Command, error) {
	m, err := q.context.writableBuffer(buffer)
	if err != nil {
		return nil, err
	}
	bytes, err := fillPattern(pattern, patternSize, offset)
	if err != nil {
		return nil, err
	}
	return q.core.Fill(core.Place{Mem: m.core, Offset: offset}, core.Linear(size), bytes)
}

func clEnqueueFillBuffer(commandQueue queueID, buffer memID, pattern address, patternSize, offset, size uint64, events ordering) error {
	return commandQueue.enqueue(cl.CommandFillBuffer, nonBlocking, events, func(q *queue) (*core.Command, error) {
		return q.fillBuffer(buffer, pattern, patternSize, offset, size)
	})
}
