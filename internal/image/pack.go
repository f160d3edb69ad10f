package image

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"
)

// ColorBytes is the size of a fill colour: four 32-bit components, or one for a
// depth image.
func (f Format) ColorBytes() int {
	if f.Order == Depth {
		return 4
	}
	return 16
}

// field is a channel's place in a packed pixel.
type field struct{ shift, bits uint64 }

var packedFields = map[Type][]field{
	Unorm565:      {{11, 5}, {5, 6}, {0, 5}},
	Unorm555:      {{10, 5}, {5, 5}, {0, 5}},
	Unorm101010:   {{20, 10}, {10, 10}, {0, 10}},
	Unorm101010x2: {{22, 10}, {12, 10}, {2, 10}, {0, 2}},
}

// Pack returns the pixel of a colour of ColorBytes bytes. Its components are
// red, green, blue and alpha: integers for a format of integers, else floats.
func (f Format) Pack(color []byte) []byte {
	var words [4]uint32
	for channel, component := range f.Order.row().components {
		value := binary.LittleEndian.Uint32(color[4*component:])
		if (f.Order == SRGBA || f.Order == SBGRA) && component != 3 {
			value = math.Float32bits(toSRGB(math.Float32frombits(value)))
		}
		place := field{uint64(channel) * f.Type.bits(), f.Type.bits()}
		if fields := packedFields[f.Type]; fields != nil {
			place = fields[channel]
		}
		words[place.shift/32] |= f.Type.encode(value, place.bits) & (1<<place.bits - 1) << (place.shift % 32)
	}
	var pixel []byte
	for _, word := range words {
		pixel = binary.LittleEndian.AppendUint32(pixel, word)
	}
	return pixel[:f.PixelBytes()]
}

// encode converts one component to a channel of some bits.
func (t Type) encode(value uint32, bits uint64) uint32 {
	signedMax, unsignedMax := int32(1<<(bits-1)-1), uint32(1<<bits-1)
	switch t {
	case Float:
		return value
	case Half:
		return uint32(float16.Fromfloat32(math.Float32frombits(value)))
	case Int8, Int16, Int32:
		return uint32(min(max(int32(value), -signedMax-1), signedMax))
	case Uint8, Uint16, Uint32:
		return min(value, unsignedMax)
	case Snorm8, Snorm16:
		return roundWithin(math.Float32frombits(value)*float32(signedMax), float32(-signedMax-1), float32(signedMax))
	}
	return roundWithin(math.Float32frombits(value)*float32(unsignedMax), 0, float32(unsignedMax))
}

func roundWithin(x, low, high float32) uint32 {
	if math.IsNaN(float64(x)) {
		return 0
	}
	return uint32(int32(math.RoundToEven(float64(min(max(x, low), high)))))
}

func toSRGB(linear float32) float32 {
	if linear < 0.0031308 {
		return 12.92 * linear
	}
	return float32(1.055*math.Pow(float64(linear), 1/2.4) - 0.055)
}
