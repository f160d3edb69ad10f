package opencl

import (
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/image"
)

// boxIn resolves an image and a region of it. An origin has a fourth value for some mipmaps.
func (q *queue) boxIn(id memID, origin, region *triple) (m *memory, box image.Box, err error) {
	m, err = q.context.memory(id)
	if err != nil {
		return nil, box, err
	}
	if err := m.mustBeImage(); err != nil {
		return nil, box, err
	}
	if !q.device.hasImages() {
		return nil, box, fail(cl.InvalidOperation, "the device does not support images")
	}
	if origin == nil || region == nil {
		return nil, box, isNull("an origin or the region")
	}
	box, err = m.layout.Box(view(&origin[0], m.layout.OriginLen()), *region)
	return m, box, err
}

func placeOf(m *core.Mem, box image.Box) core.Place {
	return core.Place{Mem: m, Offset: box.Offset, RowPitch: box.RowPitch, SlicePitch: box.SlicePitch}
}

func (q *queue) transferImage(id memID, way direction, origin, region *triple, rowPitch, slicePitch uint64, ptr address) (*core.Command, error) {
	m, box, err := q.boxIn(id, origin, region)
	if err != nil {
		return nil, err
	}
	inHost, err := box.InHost(rowPitch, slicePitch)
	if err != nil {
		return nil, err
	}
	outside := placeOf(nil, inHost)
	outside.Host = ptr.pointer()
	return q.transfer(m, way, placeOf(m.core, box), outside, box.Extent)
}

func clEnqueueReadImage(commandQueue queueID, image memID, blockingRead boolean, origin, region *triple,
	rowPitch, slicePitch uint64, ptr address, events ordering) error {
	return commandQueue.enqueue(cl.CommandReadImage, blockingRead, events, func(q *queue) (*core.Command, error) {
		return q.transferImage(image, toHost, origin, region, rowPitch, slicePitch, ptr)
	})
}

func clEnqueueWriteImage(commandQueue queueID, image memID, blockingWrite boolean, origin, region *triple,
	inputRowPitch, inputSlicePitch uint64, ptr address, events ordering) error {
	return commandQueue.enqueue(cl.CommandWriteImage, blockingWrite, events, func(q *queue) (*core.Command, error) {
		return q.transferImage(image, fromHost, origin, region, inputRowPitch, inputSlicePitch, ptr)
	})
}

func (q *queue) copyImage(src, dst memID, srcOrigin, dstOrigin, region *triple) (*core.Command, error) {
	from, fromBox, err := q.boxIn(src, srcOrigin, region)
	if err != nil {
		return nil, err
	}
	to, toBox, err := q.boxIn(dst, dstOrigin, region)
	if err == nil {
		err = to.checkWrites()
	}
	if err != nil {
		return nil, err
	}
	if from.layout.Format != to.layout.Format {
		return nil, fail(cl.ImageFormatMismatch, "the formats are %v and %v", from.layout.Format, to.layout.Format)
	}
	fromBox, toBox = image.Match(fromBox, toBox)
	return q.core.Copy(placeOf(to.core, toBox), placeOf(from.core, fromBox), toBox.Extent)
}

func clEnqueueCopyImage(commandQueue queueID, srcImage, dstImage memID, srcOrigin, dstOrigin, region *triple, events ordering) error {
	return commandQueue.enqueue(cl.CommandCopyImage, nonBlocking, events, func(q *queue) (*core.Command, error) {
		return q.copyImage(srcImage, dstImage, srcOrigin, dstOrigin, region)
	})
}

// copyPixels copies between an image and a buffer. For the direction, the buffer counts as the host.
func (q *queue) copyPixels(picture, buffer memID, way direction, origin, region *triple, offset uint64) (*core.Command, error) {
	packed, err := q.context.buffer(buffer)
	if err != nil {
		return nil, err
	}
	m, box, err := q.boxIn(picture, origin, region)
	if err != nil {
		return nil, err
	}
	if m.parent == packed && m.kind == cl.MemObjectImage1DBuffer {
		return nil, fail(cl.InvalidMemObject, "the image was created from that buffer")
	}
	target, to, from := m, placeOf(m.core, box), core.Place{Mem: packed.core, Offset: offset}
	if way == toHost {
		target, to, from = packed, from, to
	}
	if err := target.checkWrites(); err != nil {
		return nil, err
	}
	return q.core.Copy(to, from, box.Extent)
}

func clEnqueueCopyImageToBuffer(commandQueue queueID, srcImage, dstBuffer memID, srcOrigin, region *triple, dstOffset uint64, events ordering) error {
	return commandQueue.enqueue(cl.CommandCopyImageToBuffer, nonBlocking, events, func(q *queue) (*core.Command, error) {
		return q.copyPixels(srcImage, dstBuffer, toHost, srcOrigin, region, dstOffset)
	})
}

func clEnqueueCopyBufferToImage(commandQueue queueID, srcBuffer, dstImage memID, srcOffset uint64, dstOrigin, region *triple, events ordering) error {
	return commandQueue.enqueue(cl.CommandCopyBufferToImage, nonBlocking, events, func(q *queue) (*core.Command, error) {
		return q.copyPixels(dstImage, srcBuffer, fromHost, dstOrigin, region, srcOffset)
	})
}

func (q *queue) fillImage(id memID, color address, origin, region *triple) (*core.Command, error) {
	m, box, err := q.boxIn(id, origin, region)
	if err == nil {
		err = m.checkWrites()
	}
	if err != nil {
		return nil, err
	}
	if color == 0 {
		return nil, isNull("fill_color")
	}
	format := m.layout.Format
	return q.core.Fill(placeOf(m.core, box), box.Extent, format.Pack(bytesAt(color, uint64(format.ColorBytes()))))
}

func clEnqueueFillImage(commandQueue queueID, image memID, fillColor address, origin, region *triple, events ordering) error {
	return commandQueue.enqueue(cl.CommandFillImage, nonBlocking, events, func(q *queue) (*core.Command, error) {
		return q.fillImage(image, fillColor, origin, region)
	})
}

func clEnqueueMapImage(commandQueue queueID, image memID, blockingMap boolean, mapFlags cl.MapBits, origin, region *triple,
	imageRowPitch, imageSlicePitch *uint64, events ordering) (address, error) {
	var mapped address
	err := commandQueue.enqueue(cl.CommandMapImage, blockingMap, events, func(q *queue) (*core.Command, error) {
		m, box, err := q.boxIn(image, origin, region)
		if err != nil {
			return nil, err
		}
		if err := m.checkMapping(mapFlags); err != nil {
			return nil, err
		}
		hasSlices := m.layout.Kind.HasSlices()
		if imageRowPitch == nil || hasSlices && imageSlicePitch == nil {
			return nil, isNull("the place for a pitch")
		}
		*imageRowPitch = box.RowPitch
		store(imageSlicePitch, when(hasSlices, box.SlicePitch))
		if mapFlags == cl.MapWriteInvalidateRegion && box.Span() != box.Extent[0]*box.Extent[1]*box.Extent[2] {
			mapFlags = cl.MapWrite // the pixels between the rows keep their content
		}
		return q.mapRange(m, mapFlags, box.Offset, box.Span(), &mapped)
	})
	return when(err == nil, mapped), err
}
