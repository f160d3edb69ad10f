package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle"
	"github.com/heddle-cl/heddle/cmd/heddle/array"
)

var channels = map[string]heddle.Channel{
	"half": heddle.Float16, "float": heddle.Float32, "char": heddle.Int8, "short": heddle.Int16, "int": heddle.Int32,
	"uchar": heddle.Uint8, "ushort": heddle.Uint16, "uint": heddle.Uint32,
}

// defaultPixel returns the type of pixels that a program's images have unless the command line
// gives one. A program that reads or writes integer pixels has no default: a wrong guess would go unnoticed.
func defaultPixel(program *heddle.Program) (array.Type, error) {
	for _, function := range []string{"read_imagei", "read_imageui", "write_imagei", "write_imageui"} {
		if bytes.Contains(program.Binary(), []byte(function)) {
			return array.Type{}, fmt.Errorf("the program calls %s: say what the pixels are, as in uchar4:in.png", function)
		}
	}
	pixel, _ := array.ParseType("float4")
	return pixel, nil
}

// viewAsImage makes an image of the argument's buffer.
func (a *argument) viewAsImage() (err error) {
	dimensions := slices.Index([]string{"image1d_t", "image2d_t", "image3d_t"}, a.Type) + 1
	size := slices.Clone(a.contents.Elements(a.element))
	channel, known := channels[a.element.Name]
	switch {
	case dimensions == 0:
		return errors.New("run makes only image1d_t, image2d_t and image3d_t")
	case !known:
		return fmt.Errorf("an image cannot hold %s", a.element.Name)
	case len(size) != dimensions:
		return fmt.Errorf("an %s cannot have the shape %v", a.Type, size)
	}
	slices.Reverse(size)
	a.value, err = a.buffer.Image(channel, size...)
	return err
}

func parseSampler(text string) (s heddle.Sampler, err error) {
	edges := map[string]heddle.Outside{"edge": heddle.Edge, "border": heddle.Border, "repeat": heddle.Repeat, "mirror": heddle.Mirror}
	for word := range strings.SplitSeq(text, ",") {
		switch outside, isEdge := edges[word]; {
		case isEdge:
			s.Outside = outside
		case word == "normalized":
			s.Normalized = true
		case word == "linear" || word == "nearest":
			s.Linear = word == "linear"
		default:
			return s, fmt.Errorf("%q is none of nearest, linear, normalized, edge, border, repeat and mirror", word)
		}
	}
	return s, nil
}
