package cuda

import "unsafe"

// Texture lets kernels read memory through the texture units.
type Texture uint64

// ChannelFormat is a CUarray_format. Integer channels read as normalised values.
type ChannelFormat uint32

// The formats.
const (
	Unsigned8  ChannelFormat = 0x01
	Unsigned16 ChannelFormat = 0x02
	Signed16   ChannelFormat = 0x09
	Half       ChannelFormat = 0x10
	Float      ChannelFormat = 0x20
)

// Pixels describes rows of pixels in a GPU's memory.
type Pixels struct {
	Address              uint64
	Format               ChannelFormat
	Channels             uint32
	Width, Height, Pitch uint64
}

// NewTexture returns a texture that filters. Its coordinates count pixels, and zeros lie all around it.
func (c Context) NewTexture(pixels Pixels) (Texture, error) {
	const pitch2D, border = 3, 3
	resource := struct { // a CUDA_RESOURCE_DESC
		kind   uint64
		pixels Pixels
		_      [96]byte
	}{kind: pitch2D, pixels: pixels}
	sampling := struct { // a CUDA_TEXTURE_DESC
		addressing [3]uint32
		linear     bool
		_          [91]byte
	}{addressing: [3]uint32{border, border, border}, linear: true}
	var t Texture
	err := c.call(&cuTexObjectCreate, uintptr(unsafe.Pointer(&t)), uintptr(unsafe.Pointer(&resource)), uintptr(unsafe.Pointer(&sampling)), 0)
	return t, err
}

// DestroyTexture releases a texture.
func (c Context) DestroyTexture(t Texture) error { return c.call(&cuTexObjectDestroy, uintptr(t)) }
