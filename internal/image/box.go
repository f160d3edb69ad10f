package image

import (
	"cmp"
	"fmt"
)

// Box is a region of one level, as bytes. The layers of a 1D array are slices
// of one row each.
type Box struct {
	// Offset is from the start of the image's memory.
	Offset, RowPitch, SlicePitch uint64
	// Extent is bytes in a row, rows in a slice, and slices.
	Extent [3]uint64

	level  uint64
	origin [3]uint64
}

// OriginLen is the number of values in an origin: 4 where the level comes after
// three coordinates, else 3.
func (l *Layout) OriginLen() int {
	if l.Levels > 1 && l.Kind.coordinates() == 3 {
		return 4
	}
	return 3
}

// Whole returns the box of the first level.
func (l *Layout) Whole() Box { return l.box(0, [3]uint64{}, l.levels[0].size) }

// Box locates a region. The origin has OriginLen values: the coordinates, the
// layer of an array, the level of an image with mipmaps, and then zeros.
func (l *Layout) Box(origin []uint64, region [3]uint64) (Box, error) {
	var start [4]uint64
	copy(start[:], origin)
	var index uint64
	if l.Levels > 1 {
		index, start[l.Kind.coordinates()] = start[l.Kind.coordinates()], 0
	}
	if index >= uint64(len(l.levels)) {
		return Box{}, fmt.Errorf("%w: level %d of %d", ErrLevel, index, len(l.levels))
	}
	at, size := l.swapLayers([3]uint64(start[:3])), l.swapLayers(region)
	for d, limit := range l.levels[index].size {
		if size[d] == 0 || size[d] > limit || at[d] > limit-size[d] {
			return Box{}, fmt.Errorf("%w: %v from %v is empty or outside %v", ErrRegion, region, origin, l.swapLayers(l.levels[index].size))
		}
	}
	return l.box(index, at, size), nil
}

// swapLayers converts between the API's coordinates and pixels, rows and slices.
func (l *Layout) swapLayers(v [3]uint64) [3]uint64 {
	if l.Kind == Kind1DArray {
		v[1], v[2] = v[2], v[1]
	}
	return v
}

func (l *Layout) box(index uint64, at, size [3]uint64) Box {
	level, pixel := l.levels[index], l.Format.PixelBytes()
	at[0] *= pixel
	return Box{
		Offset:   level.offset + at[0] + at[1]*level.rowPitch + at[2]*level.slicePitch,
		RowPitch: level.rowPitch, SlicePitch: level.slicePitch,
		Extent: [3]uint64{size[0] * pixel, size[1], size[2]},
		level:  index, origin: at,
	}
}

// InHost returns the same extent in host memory with the given pitches, of
// which 0 leaves no gaps. A buffer that an image is copied to or from has both 0.
func (b Box) InHost(rowPitch, slicePitch uint64) (Box, error) {
	rowPitch = cmp.Or(rowPitch, b.Extent[0])
	slicePitch = cmp.Or(slicePitch, rowPitch*b.Extent[1])
	if rowPitch < b.Extent[0] || slicePitch < rowPitch*b.Extent[1] || max(rowPitch, slicePitch) > maxPitch {
		return Box{}, fmt.Errorf("%w: pitches of %d and %d do not suit %d rows of %d bytes",
			ErrRegion, rowPitch, slicePitch, b.Extent[1], b.Extent[0])
	}
	return Box{RowPitch: rowPitch, SlicePitch: slicePitch, Extent: b.Extent}, nil
}

// Span is the number of bytes from the box's first to its last.
func (b Box) Span() uint64 {
	return b.Extent[0] + (b.Extent[1]-1)*b.RowPitch + (b.Extent[2]-1)*b.SlicePitch
}

// Overlaps reports whether two boxes of one image share a pixel.
func (b Box) Overlaps(other Box) bool {
	for d := range b.Extent {
		if b.origin[d] >= other.origin[d]+other.Extent[d] || other.origin[d] >= b.origin[d]+b.Extent[d] {
			return false
		}
	}
	return b.level == other.level
}

// Match gives the two ends of a copy the same extent. They differ when one is a
// 1D array and the other is not: its layers then stand for the other's rows.
func Match(a, b Box) (Box, Box) {
	if a.Extent == b.Extent {
		return a, b
	}
	asRows := func(box Box) Box {
		if box.Extent[2] > 1 {
			box.RowPitch, box.SlicePitch = box.SlicePitch, box.SlicePitch*box.Extent[2]
			box.Extent[1], box.Extent[2] = box.Extent[2], 1
		}
		return box
	}
	return asRows(a), asRows(b)
}
