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
	a, err := zeros(t.Scalar, shapeOf(t, height, width))
	if err != nil {
		return nil, err
	}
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

func channelsOf(pixel color.Color, lanes int) [4]uint16 {
	if lanes == 1 {
		return [4]uint16{color.Gray16Model.Convert(pixel).(color.Gray16).Y}
	}
	// The colour models pass through premultiplied alpha, which loses faint pixels' colour.
	if c, ok := pixel.(color.NRGBA); ok {
		return [4]uint16{uint16(c.R) * 0x101, uint16(c.G) * 0x101, uint16(c.B) * 0x101, uint16(c.A) * 0x101}
	}
	c := color.NRGBA64Model.Convert(pixel).(color.NRGBA64)
	return [4]uint16{c.R, c.G, c.B, c.A}
}

func (a *Array) channels() (int, error) {
	switch {
	case len(a.Shape) == 2:
		return 1, nil
	case len(a.Shape) == 3 && (a.Shape[2] == 3 || a.Shape[2] == 4):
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
			level = a.Scalar.load(a.at(i/stored*channels+i%stored)) / a.Scalar.white()
		}
		sample := uint16(math.Round(min(max(level, 0), 1) * depth.white()))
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
