package core

import (
	"fmt"
	"unsafe"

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
		descriptor, err := m.context.upload(domain, m.layout.Descriptor(pixels))
		if err != nil {
			return 0, fmt.Errorf("describing an image: %w", err)
		}
		m.descriptors[domain] = descriptor
	}
	return m.layout.Argument(m.descriptors[domain].Address()), nil
}

// upload returns memory of a domain that holds a copy of some bytes.
func (c *Context) upload(domain int, content []byte) (device.Memory, error) {
	size := uint64(len(content))
	memory, err := c.domains[domain].Alloc(size)
	if err != nil {
		return nil, err
	}
	defer pin(content)()
	err = c.copyNow(domain, device.Copy{
		To:     device.Place{Address: memory.Address(), Host: domain == hostDomain},
		From:   device.Place{Address: addressOf(unsafe.Pointer(&content[0])), Host: true},
		Extent: Linear(size),
	})
	if err != nil {
		memory.Free()
		return nil, err
	}
	return memory, nil
}
