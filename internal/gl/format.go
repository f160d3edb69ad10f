package gl

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/image"
)

// formats maps GL's internal formats to ours.
var formats = map[uintptr]image.Format{
	0x1908: {Order: image.RGBA, Type: image.Unorm8}, // GL_RGBA
	0x80E1: {Order: image.BGRA, Type: image.Unorm8}, // GL_BGRA
	0x93A1: {Order: image.BGRA, Type: image.Unorm8}, // GL_BGRA8_EXT
	0x8C43: {Order: image.SRGBA, Type: image.Unorm8},

	0x8229: {Order: image.R, Type: image.Unorm8},
	0x822A: {Order: image.R, Type: image.Unorm16},
	0x8F94: {Order: image.R, Type: image.Snorm8},
	0x8F98: {Order: image.R, Type: image.Snorm16},
	0x822D: {Order: image.R, Type: image.Half},
	0x822E: {Order: image.R, Type: image.Float},
	0x8231: {Order: image.R, Type: image.Int8},
	0x8233: {Order: image.R, Type: image.Int16},
	0x8235: {Order: image.R, Type: image.Int32},
	0x8232: {Order: image.R, Type: image.Uint8},
	0x8234: {Order: image.R, Type: image.Uint16},
	0x8236: {Order: image.R, Type: image.Uint32},

	0x822B: {Order: image.RG, Type: image.Unorm8},
	0x822C: {Order: image.RG, Type: image.Unorm16},
	0x8F95: {Order: image.RG, Type: image.Snorm8},
	0x8F99: {Order: image.RG, Type: image.Snorm16},
	0x822F: {Order: image.RG, Type: image.Half},
	0x8230: {Order: image.RG, Type: image.Float},
	0x8237: {Order: image.RG, Type: image.Int8},
	0x8239: {Order: image.RG, Type: image.Int16},
	0x823B: {Order: image.RG, Type: image.Int32},
	0x8238: {Order: image.RG, Type: image.Uint8},
	0x823A: {Order: image.RG, Type: image.Uint16},
	0x823C: {Order: image.RG, Type: image.Uint32},

	0x8058: {Order: image.RGBA, Type: image.Unorm8},
	0x805B: {Order: image.RGBA, Type: image.Unorm16},
	0x8F97: {Order: image.RGBA, Type: image.Snorm8},
	0x8F9B: {Order: image.RGBA, Type: image.Snorm16},
	0x881A: {Order: image.RGBA, Type: image.Half},
	0x8814: {Order: image.RGBA, Type: image.Float},
	0x8D8E: {Order: image.RGBA, Type: image.Int8},
	0x8D88: {Order: image.RGBA, Type: image.Int16},
	0x8D82: {Order: image.RGBA, Type: image.Int32},
	0x8D7C: {Order: image.RGBA, Type: image.Uint8},
	0x8D76: {Order: image.RGBA, Type: image.Uint16},
	0x8D70: {Order: image.RGBA, Type: image.Uint32},
}

func formatOf(internal uintptr) (image.Format, error) {
	format, ok := formats[internal]
	if !ok {
		return format, fmt.Errorf("%w: OpenCL has no counterpart of GL's internal format %#x", image.ErrFormat, internal)
	}
	return format, nil
}

// transferOrders holds GL's name for an order of channels, and its name for unnormalised integers in that order.
var transferOrders = map[image.Order][2]uintptr{
	image.R: {0x1903, 0x8D94}, image.RG: {0x8227, 0x8228}, image.RGBA: {0x1908, 0x8D99},
	image.SRGBA: {0x1908}, image.BGRA: {0x80E1},
}

var transferTypes = map[image.Type]uintptr{
	image.Snorm8: 0x1400, image.Int8: 0x1400, image.Unorm8: 0x1401, image.Uint8: 0x1401,
	image.Snorm16: 0x1402, image.Int16: 0x1402, image.Unorm16: 0x1403, image.Uint16: 0x1403,
	image.Int32: 0x1404, image.Uint32: 0x1405, image.Float: 0x1406, image.Half: 0x140B,
}

// transferFormat returns the format and type with which GL moves pixels unchanged.
func transferFormat(f image.Format) (order, kind uintptr) {
	if f.Type >= image.Int8 && f.Type <= image.Uint32 {
		return transferOrders[f.Order][1], transferTypes[f.Type]
	}
	return transferOrders[f.Order][0], transferTypes[f.Type]
}
