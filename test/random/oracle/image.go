package oracle

import "strings"

// Image describes a 2D image of integers whose rows have no gaps.
type Image struct {
	Width, Height int
	// Channels is 1, 2 or 4, for CL_R, CL_RG or CL_RGBA.
	Channels, ChannelBytes int
	Signed                 bool
}

// A sampler's flags, as OpenCL C has them.
const (
	AddressClampToEdge = 2
	AddressClamp       = 4
	FilterNearest      = 0x10
)

func (it *item) imageAt(address word) *Image {
	o, _ := it.locate(address.bits, 0, 1)
	if o.image == nil {
		refuse("%s is no image", o.name)
	}
	return o.image
}

func (m *Image) channel() *ctype { return integer(m.ChannelBytes, m.Signed) }

func (m *Image) holds(x, y int) bool { return x >= 0 && x < m.Width && y >= 0 && y < m.Height }

// addressOf returns where a pixel's channel lies.
func (m *Image) addressOf(start word, x, y, channel int) word {
	if !m.holds(x, y) {
		refuse("the pixel (%d, %d) is outside its image", x, y)
	}
	return known(start.bits + uint64(((y*m.Width+x)*m.Channels+channel)*m.ChannelBytes))
}

func imageFunction(f call) expr {
	image := f.arg(0)
	if image.kind != pointerKind {
		return f.unknown()
	}
	pixel := builtinTypes["int4"]
	if strings.HasSuffix(f.name, "ui") {
		pixel = builtinTypes["uint4"]
	}
	position := func(it *item, e *expr) (x, y int) {
		words := e.parts(it)
		return int(certain(words[0], "a coordinate")), int(certain(words[1], "a coordinate"))
	}
	switch f.name {
	case "get_image_width":
		return expr{ctype: intType, scalar: func(it *item) word { return known(uint64(it.imageAt(image.scalar(it)).Width)) }}
	case "get_image_height":
		return expr{ctype: intType, scalar: func(it *item) word { return known(uint64(it.imageAt(image.scalar(it)).Height)) }}
	case "read_imagei", "read_imageui":
		at, sampler := convert(f.args[len(f.args)-1], builtinTypes["int2"]), constant(uintType, 0)
		if len(f.args) == 3 {
			sampler = convert(f.args[1], uintType)
		}
		return computed(pixel, func(it *item) []word {
			x, y := position(it, &at)
			return it.readPixel(image.scalar(it), sampler.scalar(it).bits, x, y)
		})
	case "write_imagei", "write_imageui":
		at, colour := convert(f.arg(1), builtinTypes["int2"]), convert(f.arg(2), pixel)
		return expr{ctype: voidType, scalar: func(it *item) word {
			start := image.scalar(it)
			m := it.imageAt(start)
			x, y := position(it, &at)
			saturate := conversion(pixel.element, m.channel(), true)
			for i, w := range colour.parts(it)[:m.Channels] {
				it.store(m.addressOf(start, x, y, i), m.channel(), saturate(w, word{}, word{}))
			}
			return word{}
		}}
	}
	return f.unknown()
}

func (it *item) readPixel(start word, sampler uint64, x, y int) []word {
	m := it.imageAt(start)
	pixel := []word{{}, {}, {}, truth(m.Channels < 4)}
	switch sampler &^ FilterNearest {
	case AddressClampToEdge:
		x, y = min(max(x, 0), m.Width-1), min(max(y, 0), m.Height-1)
	case AddressClamp:
		if !m.holds(x, y) {
			return pixel
		}
	}
	channel := m.channel()
	for i := range m.Channels {
		pixel[i] = it.load(m.addressOf(start, x, y, i), channel)
	}
	return pixel
}
