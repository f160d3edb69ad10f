package gpu

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/image"
)

// textured marks the address of a descriptor that is followed by a texture, which
// the GPU's built-in functions filter with.
const textured = 1 << 63

// textureFormats lacks Snorm8, whose -128 a texture unit filters as less than -1.
var textureFormats = map[image.Type]struct {
	format ChannelFormat
	bytes  uint64
}{
	image.Unorm8: {Unsigned8, 1}, image.Unorm16: {Unsigned16, 2},
	image.Snorm16: {Signed16, 2},
	image.Half:    {Half, 2}, image.Float: {Float, 4},
}

// description is what kernels know of an image.
type description struct {
	block
	device  *Device
	texture Texture // 0 if there is none
}

func (d *description) Address() uint64 {
	if d.texture != 0 {
		return d.address | textured
	}
	return d.address
}

func (d *description) Free() {
	if d.texture != 0 {
		_ = d.device.context.DestroyTexture(d.texture) // fails only on a lost GPU
	}
	d.device.descriptors.Delete(d.address)
	d.block.Free()
}

// Describe gives an image a descriptor, and a texture if the hardware can filter it where it lies.
func (d *Device) Describe(layout *image.Layout, address uint64) (device.Memory, error) {
	const textureBytes = 8
	if pixel := layout.Format.PixelBytes(); address%pixel != 0 { // Only a pointer into shared memory can be so.
		return nil, fmt.Errorf("%w: on a GPU, an image must start at a multiple of its %d bytes for each pixel", device.ErrResources, pixel)
	}
	content := layout.Descriptor(address)
	b, err := d.memory.take(uint64(len(content)) + textureBytes)
	if err != nil {
		return nil, d.explain(err)
	}
	result := &description{block: b, device: d}
	if pixels, ok := d.texturePixels(layout, address); ok {
		result.texture, err = d.context.NewTexture(pixels)
		content = binary.LittleEndian.AppendUint64(content, uint64(result.texture))
	}
	err = errors.Join(err, d.writeNow(b.address, content))
	if err != nil {
		result.Free()
		return nil, d.explain(err)
	}
	start := new(abi.GPUDescriptor)
	copy(start[:], content)
	d.descriptors.Store(b.address, start)
	return result, nil
}

// withDescriptors returns a plan like p for the images among some arguments.
func (k *kernel) withDescriptors(p *plan, args []byte) *plan {
	var all [abi.MaxGPUDescriptors]abi.GPUDescriptor
	descriptors := all[:len(k.described)]
	for i, arg := range k.described {
		address := binary.LittleEndian.Uint64(args[k.Args[arg].Offset:]) & (1<<abi.ImageTagShift - 1)
		if found, ok := k.program.device.descriptors.Load(address); ok {
			descriptors[i] = *found.(*abi.GPUDescriptor)
		}
	}
	if slices.Equal(descriptors, p.descriptors) {
		return p
	}
	next := *p
	next.descriptors = slices.Clone(descriptors)
	return &next
}

func (d *Device) texturePixels(l *image.Layout, address uint64) (Pixels, bool) {
	channel, known := textureFormats[l.Format.Type]
	if !known || l.Kind.Dimensions() < 2 || l.Levels > 1 || slices.Contains([]image.Order{image.SRGBA, image.SBGRA}, l.Format.Order) {
		return Pixels{}, false
	}
	// Slices lie one below the other in a single texture, whose filter must not meet another's NaN.
	rows := l.Height * max(l.Depth, l.Layers, 1)
	if l.Kind.HasSlices() && (l.SlicePitch != l.Height*l.RowPitch || l.Format.Type == image.Half || l.Format.Type == image.Float) {
		return Pixels{}, false
	}
	p := d.properties
	aligned := address%p.TextureAlign == 0 && l.RowPitch%p.TexturePitchAlign == 0
	fits := l.RowPitch <= p.MaxTexturePitch && rows <= p.MaxTextureRows
	return Pixels{
		Address: address, Format: channel.format, Channels: uint32(l.Format.PixelBytes() / channel.bytes),
		Width: l.Width, Height: rows, Pitch: l.RowPitch,
	}, aligned && fits
}

// writeNow copies a few bytes to the GPU, outside any queue, and returns when they are there.
func (d *Device) writeNow(address uint64, content []byte) error {
	size := uint64(len(content))
	through, err := d.pinned.take(size)
	if err != nil {
		return err
	}
	defer through.Free()
	copy(hostBytes(through.address, size), content)
	if err := d.ownStream.Copy(End{Address: address}, End{Address: through.address, Host: true}, size); err != nil {
		return err
	}
	return d.drain(d.ownStream, spinTimeFor(device.Medium))
}
