package core

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/image"
)

// NewImage makes an image. Options.Size is ignored. Memory at options.Use has the
// layout's pitches, and memory at options.Copy the given ones.
func (c *Context) NewImage(layout *image.Layout, options BufferOptions, copyRowPitch, copySlicePitch uint64) (*Mem, error) {
	options.Size = layout.Bytes
	whole := layout.Whole()
	source, err := whole.InHost(copyRowPitch, copySlicePitch)
	if options.Copy == nil {
		source = whole
	} else if err != nil {
		return nil, err
	}
	m, err := c.newBuffer(options, device.Copy{
		To:     device.Place{RowPitch: whole.RowPitch, SlicePitch: whole.SlicePitch},
		From:   device.Place{RowPitch: source.RowPitch, SlicePitch: source.SlicePitch},
		Extent: whole.Extent,
	})
	if err == nil {
		m.becomeImage(layout)
	}
	return m, err
}

// NewImageView makes an image over the bytes of a buffer or of another image.
func (m *Mem) NewImageView(layout *image.Layout, readOnly bool) (*Mem, error) {
	view, err := m.NewSubBuffer(0, layout.Bytes, readOnly)
	if err == nil {
		view.becomeImage(layout)
	}
	return view, err
}

func (m *Mem) becomeImage(layout *image.Layout) {
	m.kind, m.layout = abi.ArgImage, layout
	m.descriptors = make([]device.Memory, len(m.context.domains))
}

// Layout returns an image's layout, or nil for any other object.
func (m *Mem) Layout() *image.Layout { return m.layout }

// imageArgument returns what kernels of a domain take for the image, whose
// pixels are at an address there.
func (m *Mem) imageArgument(domain int, pixels uint64) (uint64, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.descriptors[domain] == nil {
		descriptor, err := describe(m.context.domains[domain], m.layout, pixels)
		if err != nil {
			return 0, fmt.Errorf("describing an image: %w", err)
		}
		m.descriptors[domain] = descriptor
	}
	return m.layout.Argument(m.descriptors[domain].Address()), nil
}

// describe returns memory of a device that holds an image's descriptor.
func describe(d device.Device, layout *image.Layout, pixels uint64) (device.Memory, error) {
	if card, ok := d.(device.Card); ok {
		return card.Describe(layout, pixels)
	}
	content := layout.Descriptor(pixels)
	memory, err := d.Alloc(uint64(len(content)))
	if err == nil {
		copy(bytesAt(pointerTo(memory.Address()), uint64(len(content))), content)
	}
	return memory, err
}
