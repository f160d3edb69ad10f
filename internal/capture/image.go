package capture

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/image"
)

// Image makes a buffer an image, whose rows have no gaps.
type Image struct {
	Kind string `json:"kind"`
	// Order and Type are the API's names, such as CL_RGBA and CL_UNORM_INT8.
	Order string `json:"order"`
	Type  string `json:"type"`
	// Size has a number for each dimension, and then that of an array's layers.
	Size []uint64 `json:"size"`
}

// Sampler has the arguments of clCreateSampler, by the API's names.
type Sampler struct {
	Normalized bool   `json:"normalized"`
	Addressing string `json:"addressing"`
	Filter     string `json:"filter"`
}

var imageKinds = map[string]image.Kind{
	"1d": image.Kind1D, "1d_array": image.Kind1DArray, "1d_buffer": image.Kind1DBuffer,
	"2d": image.Kind2D, "2d_array": image.Kind2DArray, "3d": image.Kind3D,
}

// sizesOf returns those fields of a shape that its kind has.
func sizesOf(s *image.Shape) []*uint64 {
	sizes := []*uint64{&s.Width, &s.Height, &s.Depth}[:s.Kind.Dimensions()]
	if s.Kind.IsArray() {
		return append(sizes, &s.Layers)
	}
	return sizes
}

// ImageOf describes the first level of an image.
func ImageOf(shape image.Shape) *Image {
	described := &Image{Order: cl.Enum(shape.Format.Order).String(), Type: cl.Enum(shape.Format.Type).String()}
	for name, kind := range imageKinds {
		if kind == shape.Kind {
			described.Kind = name
		}
	}
	for _, size := range sizesOf(&shape) {
		described.Size = append(described.Size, *size)
	}
	return described
}

// named finds a constant by its name, in a range of values.
func named[T ~uint32](name string, first, last T) (T, error) {
	for value := first; value <= last; value++ {
		if cl.Enum(value).String() == name {
			return value, nil
		}
	}
	return 0, fmt.Errorf("%q is not a name such as %v", name, cl.Enum(first))
}

// Layout checks the description.
func (i *Image) Layout() (layout *image.Layout, err error) {
	shape := image.Shape{Kind: imageKinds[i.Kind]}
	if shape.Kind == 0 {
		return nil, fmt.Errorf("unknown kind of image %q: expected one of %s", i.Kind, strings.Join(slices.Sorted(maps.Keys(imageKinds)), ", "))
	}
	if shape.Format.Order, err = named(i.Order, image.R, image.ABGR); err != nil {
		return nil, err
	}
	if shape.Format.Type, err = named(i.Type, image.Snorm8, image.Unorm101010x2); err != nil {
		return nil, err
	}
	sizes := sizesOf(&shape)
	if len(i.Size) != len(sizes) {
		return nil, fmt.Errorf("the size of a %s image has %d numbers, not %d", i.Kind, len(sizes), len(i.Size))
	}
	for d, size := range sizes {
		*size = i.Size[d]
	}
	return image.NewLayout(shape)
}

// comparedAs lets a channel that is rounded differ in its last place.
func (i *Image) comparedAs() Buffer {
	channel, _ := named(i.Type, image.Snorm8, image.Unorm101010x2) // ImageOf made it.
	switch channel {
	case image.Float:
		return Buffer{Type: "float", Tolerance: nearFloat}
	case image.Snorm8:
		return Buffer{Type: "char", Tolerance: lastPlace}
	case image.Unorm8:
		return Buffer{Type: "uchar", Tolerance: lastPlace}
	case image.Snorm16:
		return Buffer{Type: "short", Tolerance: lastPlace}
	case image.Unorm16, image.Half:
		return Buffer{Type: "ushort", Tolerance: lastPlace}
	case image.Int16, image.Uint16:
		return Buffer{Type: "short"}
	case image.Int32, image.Uint32:
		return Buffer{Type: "int"}
	}
	return Buffer{Type: "uchar"}
}

// SamplerOf describes a sampler, but for what it says of mipmaps.
func SamplerOf(s image.Sampler) *Sampler {
	filter := cl.FilterNearest
	if s.Linear {
		filter = cl.FilterLinear
	}
	return &Sampler{s.Normalized, cl.Enum(s.Addressing).String(), filter.String()}
}

// Modes checks the description.
func (s *Sampler) Modes() (addressing, filter cl.Enum, err error) {
	if addressing, err = named(s.Addressing, cl.AddressNone, cl.AddressMirroredRepeat); err == nil {
		filter, err = named(s.Filter, cl.FilterNearest, cl.FilterLinear)
	}
	return addressing, filter, err
}
