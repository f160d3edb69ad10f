package heddle

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/image"
)

// Channel is the type of a pixel's channels.
type Channel uint32

// Kernels use read_imagef for the first four, which include integers that stand for 0 to 1, and
// read_imagei or read_imageui for the others.
const (
	Unorm8  = Channel(image.Unorm8)
	Unorm16 = Channel(image.Unorm16)
	Float16 = Channel(image.Half)
	Float32 = Channel(image.Float)
	Int8    = Channel(image.Int8)
	Int16   = Channel(image.Int16)
	Int32   = Channel(image.Int32)
	Uint8   = Channel(image.Uint8)
	Uint16  = Channel(image.Uint16)
	Uint32  = Channel(image.Uint32)
)

// Image is a buffer as kernels see it through an image1d_t, image2d_t or image3d_t.
type Image struct{ memory }

// Image returns a view of the buffer with a width and, if given, a height and a depth. The
// buffer must hold 1, 2 or 4 channels for each pixel: red, green, blue and alpha, in that order.
func (b *Buffer[T]) Image(channel Channel, size ...int) (*Image, error) {
	layout, err := layoutOf(b.mem.Size(), channel, size)
	if err != nil {
		return nil, err
	}
	i := &Image{memory{queue: b.queue, history: b.history}}
	i.mem, err = adopt(b.queue, func() (*core.Mem, error) {
		if !b.queue.owns(b.mem) {
			return nil, ErrClosed
		}
		return b.mem.NewImageView(layout, false)
	})
	if err != nil {
		return nil, err
	}
	return i, nil
}

func layoutOf(bytes uint64, channel Channel, size []int) (*image.Layout, error) {
	if len(size) < 1 || len(size) > 3 || slices.Min(size) < 1 {
		return nil, fmt.Errorf("%v is not the size of an image", size)
	}
	shape := image.Shape{Kind: []image.Kind{image.Kind1D, image.Kind2D, image.Kind3D}[len(size)-1]}
	for i, n := range size {
		*[]*uint64{&shape.Width, &shape.Height, &shape.Depth}[i] = uint64(n)
	}
	for _, order := range []image.Order{image.R, image.RG, image.RGBA} {
		shape.Format = image.Format{Order: order, Type: image.Type(channel)}
		if layout, err := image.NewLayout(shape); err != nil || layout.Bytes == bytes {
			return layout, err
		}
	}
	return nil, fmt.Errorf("%d bytes do not make %v pixels of 1, 2 or 4 channels", bytes, size)
}

// Close ends the view. The buffer's memory is freed once it and its views are closed.
func (i *Image) Close() { i.queue.release(i.mem) }

// Sampler is the argument for a sampler_t. The zero value takes the nearest pixel to
// coordinates that count pixels.
type Sampler struct {
	// Normalized has coordinates run from 0 to 1.
	Normalized bool
	// Linear blends the neighbouring pixels.
	Linear  bool
	Outside Outside
}

// Outside says what a sampler finds past an image's edge.
type Outside uint8

// Repeat and Mirror need normalized coordinates.
const (
	Edge   Outside = iota // the nearest pixel
	Border                // zeros
	Repeat
	Mirror
)

func (s Sampler) argument() (uint64, error) {
	switch {
	case s.Outside > Mirror:
		return 0, fmt.Errorf("%d is not a value of Outside", s.Outside)
	case s.Outside >= Repeat && !s.Normalized:
		return 0, errors.New("only a sampler with normalized coordinates can repeat or mirror")
	}
	return image.Sampler{
		Normalized: s.Normalized, Linear: s.Linear, MaxLevel: math.MaxFloat32,
		Addressing: image.AddressClampToEdge + image.Addressing(s.Outside),
	}.Argument(), nil
}
