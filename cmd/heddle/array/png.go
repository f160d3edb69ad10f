package array

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
)

// A picture is an array of rows of grey values, or of RGBA vectors. A ushort runs from 0 to
// 65535, a real from 0 to 1, and any other integer from 0 to 255.

const maxPixels = 1 << 28

func (s Scalar) white() float64 {
	switch {
	case s.kind == 'f':
		return 1
	case s == ushort:
		return math.MaxUint16
	}
	return math.MaxUint8
}

func decodePNG(contents []byte) (image.Image, error) {
	size, err := png.DecodeConfig(bytes.NewReader(contents))
	if err != nil {
		return nil, err
	}
	if size.Width*size.Height > maxPixels {
		return nil, fmt.Errorf("%d by %d exceeds the limit of %d pixels", size.Width, size.Height, maxPixels)
	}
	return png.Decode(bytes.NewReader(contents))
}

func readPNG(path string, t Type) (*Array, error) {
	lanes := t.StoredLanes()
	if lanes != 1 && lanes != 4 {
		return nil, fmt.Errorf("a picture gives grey scalars or RGBA vectors, not vectors of %d", t.Lanes)
	}
	contents, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	picture, err := decodePNG(contents)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	width, height := picture.Bounds().Dx(), picture.Bounds().Dy()
	a, err := zeros(t.Scalar, shapeOf(lanes, height, width))
	if err != nil {
		return nil, err
	}
	a.padded = t.Lanes == 3 // Alpha lands in the padding, which a kernel's stores need not keep.
	for i := range width * height {
		values := channelsOf(picture.At(i%width, i/width), lanes)
		for lane := range lanes {
			value := float64(values[lane]) / math.MaxUint16 * t.white()
			if t.kind != 'f' {
				value = math.Round(value)
			}
			t.store(a.at(i*lanes+lane), value)
		}
	}
	return a, nil
}

// channelsOf returns a pixel's grey value or its RGBA values. Alpha changes neither grey nor colour.
func channelsOf(pixel color.Color, lanes int) [4]uint16 {
	c := color.NRGBA64Model.Convert(pixel).(color.NRGBA64)
	if p, ok := pixel.(color.NRGBA); ok { // The model multiplies these by alpha on the way.
		c = color.NRGBA64{R: uint16(p.R) * 0x101, G: uint16(p.G) * 0x101, B: uint16(p.B) * 0x101, A: uint16(p.A) * 0x101}
	}
	if lanes == 1 {
		c.A = math.MaxUint16
		return [4]uint16{color.Gray16Model.Convert(c).(color.Gray16).Y}
	}
	return [4]uint16{c.R, c.G, c.B, c.A}
}

// level returns the i-th number as a share of white, from 0 to 1.
func (a *Array) level(i int) float64 {
	s := a.Scalar
	if s == char { // A picture's bytes have no sign, and SPIR-V calls every byte a char.
		s = uchar
	}
	level := s.load(a.at(i)) / s.white()
	if math.IsNaN(level) {
		return 0
	}
	return min(max(level, 0), 1)
}

func (a *Array) channels() (int, error) {
	switch {
	case len(a.Shape) == 2:
		return 1, nil
	case len(a.Shape) == 3 && (a.Shape[2] == 1 || a.Shape[2] == 3 || a.Shape[2] == 4):
		return a.Shape[2], nil
	}
	return 0, fmt.Errorf("a picture has the shape HEIGHTxWIDTH, with 1, 3 or 4 channels, not %v", a.Shape)
}

func (a *Array) encodePNG() ([]byte, error) {
	channels, err := a.channels()
	if err != nil {
		return nil, err
	}
	depth := uchar
	if a.Scalar == ushort {
		depth = ushort
	}
	picture, samples := newPicture(image.Rect(0, 0, a.Shape[1], a.Shape[0]), channels == 1, depth)
	stored := len(samples) / depth.Bytes / (a.Shape[0] * a.Shape[1])
	for i := range len(samples) / depth.Bytes {
		level := 1.0 // the alpha of an RGB array
		if i%stored < channels {
			level = a.level(i/stored*channels + i%stored)
		}
		sample := uint16(math.Round(level * depth.white()))
		samples[i*depth.Bytes] = byte(sample >> 8) // big-endian; the next line replaces it at 8 bits
		samples[(i+1)*depth.Bytes-1] = byte(sample)
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, picture)
	return encoded.Bytes(), err
}

func newPicture(bounds image.Rectangle, grey bool, depth Scalar) (picture image.Image, samples []byte) {
	switch {
	case grey && depth == uchar:
		p := image.NewGray(bounds)
		return p, p.Pix
	case grey:
		p := image.NewGray16(bounds)
		return p, p.Pix
	case depth == uchar:
		p := image.NewNRGBA(bounds)
		return p, p.Pix
	}
	p := image.NewNRGBA64(bounds)
	return p, p.Pix
}
