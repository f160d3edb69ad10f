package image

import (
	"encoding/binary"
	"math"

	"github.com/heddle-cl/heddle/internal/abi"
)

// Descriptor returns what kernels read to find the pixels, which start at a
// device address. It belongs in device memory, aligned to 8 bytes, and is one
// struct image_level of builtins/image.h for each level.
func (l *Layout) Descriptor(pixels uint64) []byte {
	var out []byte
	for _, level := range l.levels {
		for _, word := range []uint64{pixels + level.offset, level.rowPitch, level.slicePitch} {
			out = binary.LittleEndian.AppendUint64(out, word)
		}
		for _, word := range []uint64{level.size[0], level.size[1], level.size[2], uint64(l.Levels)} {
			out = binary.LittleEndian.AppendUint32(out, uint32(word))
		}
	}
	return out
}

// Argument returns the 8 bytes of an image argument, given the device address of
// its descriptor. The format rides in the top bits, so that a compiler which
// takes those for constant is left with the code for that format alone.
func (l *Layout) Argument(descriptor uint64) uint64 {
	const large, neverZero, narrow = 1 << 10, 1 << 11, 1 << 12
	tag := uint64(l.Format.Order-R) | uint64(l.Format.Type-Snorm8)<<5 | neverZero
	if l.Bytes > math.MaxInt32 {
		tag |= large // offsets need 64 bits
	}
	if l.levels[len(l.levels)-1].size[0] == 1 {
		tag |= narrow // a pixel has no neighbour to be loaded with
	}
	return tag<<abi.ImageTagShift | descriptor
}

// Addressing says what lies outside an image. The values are those of
// cl_addressing_mode.
type Addressing uint32

// The addressing modes.
const (
	AddressNone Addressing = 0x1130 + iota
	AddressClampToEdge
	AddressClamp
	AddressRepeat
	AddressMirroredRepeat
)

// Sampler says how kernels read an image.
type Sampler struct {
	Normalized bool
	Addressing Addressing
	// Linear blends neighbouring pixels, and LinearLevels neighbouring levels.
	Linear, LinearLevels bool
	// MinLevel and MaxLevel bound the level of detail. The usual ones are 0 and
	// math.MaxFloat32.
	MinLevel, MaxLevel float32
}

// The bits of a sampler argument, besides those of its addressing.
const normalized, nearest, linear, linearLevels = 0x1, 0x10, 0x20, 0x40

// SamplerOf undoes Argument, for an image without mipmaps.
func SamplerOf(argument uint64) Sampler {
	return Sampler{Normalized: argument&normalized != 0, Addressing: AddressNone + Addressing(argument>>1&7), Linear: argument&linear != 0}
}

// Argument returns the 8 bytes of a sampler argument: the bits of the sampler_t
// literal and, above them, what a literal cannot say, with 0 for its defaults.
func (s Sampler) Argument() uint64 {
	bits := uint64(s.Addressing-AddressNone)<<1 | nearest
	if s.Normalized {
		bits |= normalized
	}
	if s.Linear {
		bits ^= nearest | linear
	}
	if s.LinearLevels {
		bits |= linearLevels
	}
	// The bounds are fixed-point numbers below 16, the upper one inverted.
	fixed := func(level float32) uint64 { return uint64(roundWithin(level*4096, 0, math.MaxUint16)) }
	return bits | fixed(s.MinLevel)<<32 | (math.MaxUint16-fixed(s.MaxLevel))<<48
}
