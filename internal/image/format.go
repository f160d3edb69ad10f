// Package image says how images lie in memory, and how kernels find them: pixel
// formats, layouts with mipmaps, descriptors and samplers. It holds no memory
// and knows no device. The kernels' half is builtins/image.h.
package image

import (
	"errors"
	"fmt"
	"slices"
)

// The kinds of error, which callers tell apart with errors.Is.
var (
	// ErrFormat is a channel order and type that OpenCL does not define together.
	ErrFormat = errors.New("invalid image format")
	// ErrUnsupported is a valid format that is not in Formats.
	ErrUnsupported = errors.New("unsupported image format")
	// ErrShape is an impossible size, pitch or number of levels.
	ErrShape = errors.New("invalid image description")
	// ErrTooLarge is a size past a limit.
	ErrTooLarge = errors.New("image too large")
	// ErrLevel is a mipmap level that the image lacks.
	ErrLevel = errors.New("invalid mipmap level")
	// ErrRegion is a region outside the image, or host pitches too small for it.
	ErrRegion = errors.New("invalid image region")
)

// Order lists a pixel's channels. The values are those that kernels see.
type Order uint32

// The channel orders.
const (
	R Order = 0x10B0 + iota
	A
	RG
	RA
	RGB
	RGBA
	BGRA
	ARGB
	Intensity
	Luminance
	Rx
	RGx
	RGBx
	Depth
	_
	SRGB
	SRGBx
	SRGBA
	SBGRA
	ABGR
)

// Type is the representation of a channel. The values are those that kernels see.
type Type uint32

// The channel types.
const (
	Snorm8 Type = 0x10D0 + iota
	Snorm16
	Unorm8
	Unorm16
	Unorm565
	Unorm555
	Unorm101010
	Int8
	Int16
	Int32
	Uint8
	Uint16
	Uint32
	Half
	Float
	_
	Unorm101010x2
)

// Format is the layout of a pixel. In memory it is a cl_image_format.
type Format struct {
	Order Order
	Type  Type
}

func (f Format) String() string {
	return fmt.Sprintf("order %#x, type %#x", uint32(f.Order), uint32(f.Type))
}

var (
	plainTypes = []Type{Unorm8, Unorm16, Snorm8, Snorm16, Int8, Int16, Int32, Uint8, Uint16, Uint32, Half, Float}
	byteTypes  = []Type{Unorm8, Snorm8, Int8, Uint8}
	realTypes  = []Type{Unorm8, Unorm16, Snorm8, Snorm16, Half, Float}
	rgbTypes   = []Type{Unorm565, Unorm555, Unorm101010}
)

// orderRow is what is known of one channel order.
type orderRow struct {
	order Order
	// components gives, for each channel in memory, its index in an RGBA colour.
	// It is nil for an order that is valid but not supported.
	components []int
	types      []Type
}

var orders = []orderRow{
	{RGBA, []int{0, 1, 2, 3}, append(slices.Clone(plainTypes), Unorm101010x2)},
	{R, []int{0}, plainTypes},
	{RG, []int{0, 1}, plainTypes},
	{A, []int{3}, plainTypes},
	{RA, []int{0, 3}, plainTypes},
	{BGRA, []int{2, 1, 0, 3}, byteTypes},
	{ARGB, []int{3, 0, 1, 2}, byteTypes},
	{ABGR, []int{3, 2, 1, 0}, byteTypes},
	{Intensity, []int{0}, realTypes},
	{Luminance, []int{0}, realTypes},
	{Depth, []int{0}, []Type{Unorm16, Float}},
	{SRGBA, []int{0, 1, 2, 3}, []Type{Unorm8}},
	{SBGRA, []int{2, 1, 0, 3}, []Type{Unorm8}},
	{RGB, []int{0, 1, 2}, rgbTypes},
	{Rx, nil, plainTypes},
	{RGx, nil, plainTypes},
	{RGBx, nil, rgbTypes},
	{SRGB, nil, []Type{Unorm8}},
	{SRGBx, nil, []Type{Unorm8}},
}

func (o Order) row() orderRow {
	if i := slices.IndexFunc(orders, func(row orderRow) bool { return row.order == o }); i >= 0 {
		return orders[i]
	}
	return orderRow{}
}

func (row orderRow) suits(kind Kind) bool {
	return row.components != nil && (row.order != Depth || kind == Kind2D || kind == Kind2DArray)
}

// Formats returns the formats that a kind of image can have. Kernels can read
// and write every one, also through the same argument.
func Formats(kind Kind) []Format {
	var formats []Format
	for _, row := range orders {
		if row.suits(kind) {
			for _, t := range row.types {
				formats = append(formats, Format{row.order, t})
			}
		}
	}
	return formats
}

// Check returns ErrFormat or ErrUnsupported unless f is among Formats(kind).
func (f Format) Check(kind Kind) error {
	switch row := f.Order.row(); {
	case !slices.Contains(row.types, f.Type):
		return fmt.Errorf("%w: %v", ErrFormat, f)
	case !row.suits(kind):
		return fmt.Errorf("%w: %v", ErrUnsupported, f)
	}
	return nil
}

// PixelBytes is the size of a pixel of a supported format: 1, 2, 4, 8 or 16.
func (f Format) PixelBytes() uint64 {
	switch f.Type {
	case Unorm565, Unorm555:
		return 2
	case Unorm101010, Unorm101010x2:
		return 4
	}
	return uint64(len(f.Order.row().components)) * f.Type.bits() / 8
}

// bits is the size of a channel of a type that is not packed.
func (t Type) bits() uint64 {
	switch t {
	case Snorm8, Unorm8, Int8, Uint8:
		return 8
	case Snorm16, Unorm16, Int16, Uint16, Half:
		return 16
	}
	return 32
}

// CanView reports whether an image of format f may be made over the pixels of
// an image of the other format.
func (f Format) CanView(other Format) bool {
	plain := func(o Order) Order {
		switch o {
		case SRGBA:
			return RGBA
		case SBGRA:
			return BGRA
		case Depth:
			return R
		}
		return o
	}
	return f.Type == other.Type && plain(f.Order) == plain(other.Order)
}
