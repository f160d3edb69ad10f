package image

import (
	"cmp"
	"fmt"
	"math/bits"
)

// The limits on images, on every device.
const (
	MaxSize2D       = 1 << 15 // also the width of a 1D image
	MaxSize3D       = 1 << 12
	MaxLayers       = 1 << 12
	MaxBufferPixels = 1 << 28
	maxPitch        = 1 << 47 // keeps a pitch times a size from overflowing
)

// Kind is a type of image. The values are those of cl_mem_object_type.
type Kind uint32

// The kinds.
const (
	Kind2D Kind = 0x10F1 + iota
	Kind3D
	Kind2DArray
	Kind1D
	Kind1DArray
	Kind1DBuffer
)

// Valid reports whether k is a kind of image.
func (k Kind) Valid() bool { return k >= Kind2D && k <= Kind1DBuffer }

// Dimensions is the number of coordinates that a mipmap level halves.
func (k Kind) Dimensions() int {
	switch k {
	case Kind3D:
		return 3
	case Kind2D, Kind2DArray:
		return 2
	}
	return 1
}

// IsArray reports whether the images have layers.
func (k Kind) IsArray() bool { return k == Kind1DArray || k == Kind2DArray }

// coordinates counts the layer too.
func (k Kind) coordinates() int {
	if k.IsArray() {
		return k.Dimensions() + 1
	}
	return k.Dimensions()
}

// HasSlices reports whether the images have a slice pitch.
func (k Kind) HasSlices() bool { return k.IsArray() || k == Kind3D }

// Shape is what an application asks for. Fields that the kind lacks are ignored.
type Shape struct {
	Kind                         Kind
	Format                       Format
	Width, Height, Depth, Layers uint64
	// A pitch of 0 leaves no gaps.
	RowPitch, SlicePitch uint64
	// Levels is above 1 for an image with mipmaps.
	Levels uint32
}

// Layout is the place of every pixel of an image. It never changes.
type Layout struct {
	// Shape has its pitches filled in, and 0 in the fields that the kind lacks.
	Shape
	// Bytes is the size of all levels together.
	Bytes  uint64
	levels []level
}

// level is one mipmap level. The layers of both kinds of array are its slices.
type level struct {
	offset, rowPitch, slicePitch uint64
	size                         [3]uint64
}

// NewLayout checks a shape, and lays its levels out one after the other.
func NewLayout(s Shape) (*Layout, error) {
	if !s.Kind.Valid() {
		return nil, fmt.Errorf("%w: %#x is no type of image", ErrShape, uint32(s.Kind))
	}
	if err := s.Format.Check(s.Kind); err != nil {
		return nil, err
	}
	size, err := s.settleSize()
	if err != nil {
		return nil, err
	}
	if err := s.checkLevels(); err != nil {
		return nil, err
	}
	if err := s.settlePitches(size[1]); err != nil {
		return nil, err
	}
	l := &Layout{Shape: s}
	next := level{rowPitch: s.RowPitch, slicePitch: cmp.Or(s.SlicePitch, s.RowPitch*size[1]), size: size}
	for range max(s.Levels, 1) {
		l.levels = append(l.levels, next)
		l.Bytes += next.slicePitch * next.size[2]
		for d := range s.Kind.Dimensions() {
			next.size[d] = max(next.size[d]/2, 1)
		}
		next.offset, next.rowPitch = l.Bytes, next.size[0]*s.Format.PixelBytes()
		next.slicePitch = next.rowPitch * next.size[1]
	}
	return l, nil
}

// settleSize clears the sizes that the kind lacks, and returns pixels, rows and slices.
func (s *Shape) settleSize() ([3]uint64, error) {
	limit := uint64(MaxSize2D)
	switch s.Kind {
	case Kind3D:
		limit = MaxSize3D
	case Kind1DBuffer:
		limit = MaxBufferPixels
	}
	for _, size := range []struct {
		name  string
		value *uint64
		used  bool
		limit uint64
	}{
		{"width", &s.Width, true, limit},
		{"height", &s.Height, s.Kind.Dimensions() > 1, limit},
		{"depth", &s.Depth, s.Kind == Kind3D, limit},
		{"array size", &s.Layers, s.Kind.IsArray(), MaxLayers},
	} {
		switch {
		case !size.used:
			*size.value = 0
		case *size.value == 0:
			return [3]uint64{}, fmt.Errorf("%w: the %s is 0", ErrShape, size.name)
		case *size.value > size.limit:
			return [3]uint64{}, fmt.Errorf("%w: the %s is %d, and at most %d is possible", ErrTooLarge, size.name, *size.value, size.limit)
		}
	}
	return [3]uint64{s.Width, max(s.Height, 1), max(s.Depth, s.Layers, 1)}, nil
}

func (s *Shape) checkLevels() error {
	switch most := bits.Len64(max(s.Width, s.Height, s.Depth)); {
	case s.Levels <= 1:
	case s.Kind == Kind1DBuffer:
		return fmt.Errorf("%w: buffer images have no mipmaps", ErrShape)
	case int(s.Levels) > most:
		return fmt.Errorf("%w: %d mipmap levels, where this size allows %d", ErrShape, s.Levels, most)
	}
	return nil
}

func (s *Shape) settlePitches(rows uint64) error {
	pixel := s.Format.PixelBytes()
	s.RowPitch = cmp.Or(s.RowPitch, s.Width*pixel)
	if s.RowPitch < s.Width*pixel || s.RowPitch%pixel != 0 || s.RowPitch > maxPitch {
		return fmt.Errorf("%w: a row pitch of %d does not suit %d pixels of %d bytes", ErrShape, s.RowPitch, s.Width, pixel)
	}
	if !s.Kind.HasSlices() {
		s.SlicePitch = 0
		return nil
	}
	s.SlicePitch = cmp.Or(s.SlicePitch, s.RowPitch*rows)
	if s.SlicePitch < s.RowPitch*rows || s.SlicePitch%s.RowPitch != 0 || s.SlicePitch > maxPitch {
		return fmt.Errorf("%w: a slice pitch of %d does not suit %d rows of %d bytes", ErrShape, s.SlicePitch, rows, s.RowPitch)
	}
	return nil
}
