package cuda

import (
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device/gpu"
)

// arrayFormats holds the CUarray_format of each type of channel.
var arrayFormats = [...]uint32{gpu.Unsigned8: 0x01, gpu.Unsigned16: 0x02, gpu.Signed16: 0x09, gpu.Half: 0x10, gpu.Float: 0x20}

func (c *context) NewTexture(p gpu.Pixels) (gpu.Texture, error) {
	const pitch2D, border = 3, 3
	resource := struct { // a CUDA_RESOURCE_DESC
		kind, address        uint64
		format, channels     uint32
		width, height, pitch uint64
		_                    [96]byte
	}{
		kind: pitch2D, address: p.Address, format: arrayFormats[p.Format], channels: p.Channels,
		width: p.Width, height: p.Height, pitch: p.Pitch,
	}
	sampling := struct { // a CUDA_TEXTURE_DESC
		addressing [3]uint32
		linear     bool
		_          [91]byte
	}{addressing: [3]uint32{border, border, border}, linear: true}
	var t gpu.Texture
	err := c.call(cuTexObjectCreate, uintptr(unsafe.Pointer(&t)), uintptr(unsafe.Pointer(&resource)), uintptr(unsafe.Pointer(&sampling)), 0)
	return t, err
}

func (c *context) DestroyTexture(t gpu.Texture) error { return c.call(cuTexObjectDestroy, uintptr(t)) }
