package images

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/x448/float16"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/image"
	"github.com/heddle-cl/heddle/test/cltest"
)

const formatKernels = `
#define BOTH(suffix, T) \
	kernel void read_##suffix(read_only image2d_t image, global T *out) { \
		out[get_global_id(0)] = read_image##suffix(image, (int2)(get_global_id(0), 0)); \
	} \
	kernel void write_##suffix(write_only image2d_t image, global T *in) { \
		write_image##suffix(image, (int2)(get_global_id(0), 0), in[get_global_id(0)]); \
	}
BOTH(f, float4) BOTH(i, int4) BOTH(ui, uint4)`

func suffixOf(f image.Format) string {
	switch f.Type {
	case image.Int8, image.Int16, image.Int32:
		return "i"
	case image.Uint8, image.Uint16, image.Uint32:
		return "ui"
	}
	return "f"
}

func isSRGB(f image.Format) bool { return f.Order == image.SRGBA || f.Order == image.SBGRA }

// sources says where red, green, blue and alpha come from: a channel by its
// letter, or a constant.
var sources = map[image.Order]string{
	image.R: "a001", image.A: "000a", image.RG: "ab01", image.RA: "a00b", image.RGB: "abc1",
	image.RGBA: "abcd", image.SRGBA: "abcd", image.BGRA: "cbad", image.SBGRA: "cbad", image.ARGB: "bcda", image.ABGR: "dcba",
	image.Intensity: "aaaa", image.Luminance: "aaa1",
}

// channelValue decodes one channel as the specification does.
func channelValue(f image.Format, pixel []byte, channel int) float64 {
	pixel = append(slices.Clone(pixel), 0, 0, 0)
	word := func(size int) uint32 { return binary.LittleEndian.Uint32(pixel[size*channel:]) }
	packed := func(top int, bits ...int) float64 {
		for _, width := range bits[:channel+1] {
			top -= width
		}
		most := uint32(1)<<bits[channel] - 1
		return float64(word(0)>>top&most) / float64(most)
	}
	return map[image.Type]func() float64{
		image.Unorm8:        func() float64 { return float64(uint8(word(1))) / 255 },
		image.Unorm16:       func() float64 { return float64(uint16(word(2))) / 65535 },
		image.Snorm8:        func() float64 { return max(float64(int8(word(1)))/127, -1) },
		image.Snorm16:       func() float64 { return max(float64(int16(word(2)))/32767, -1) },
		image.Int8:          func() float64 { return float64(int8(word(1))) },
		image.Int16:         func() float64 { return float64(int16(word(2))) },
		image.Int32:         func() float64 { return float64(int32(word(4))) },
		image.Uint8:         func() float64 { return float64(uint8(word(1))) },
		image.Uint16:        func() float64 { return float64(uint16(word(2))) },
		image.Uint32:        func() float64 { return float64(word(4)) },
		image.Half:          func() float64 { return float64(float16.Frombits(uint16(word(2))).Float32()) },
		image.Float:         func() float64 { return float64(math.Float32frombits(word(4))) },
		image.Unorm565:      func() float64 { return packed(16, 5, 6, 5) },
		image.Unorm555:      func() float64 { return packed(15, 5, 5, 5) },
		image.Unorm101010:   func() float64 { return packed(30, 10, 10, 10) },
		image.Unorm101010x2: func() float64 { return packed(32, 10, 10, 10, 2) },
	}[f.Type]()
}

// component returns what a read must give, and the relative error that it may have.
func component(f image.Format, pixel []byte, index int) (want, tolerance float64) {
	source := sources[f.Order][index]
	if source < 'a' {
		return float64(source - '0'), 0
	}
	switch want = channelValue(f, pixel, int(source-'a')); {
	case want == 1 || want == -1 || suffixOf(f) != "f" || f.Type == image.Half || f.Type == image.Float:
		return want, 0
	case !isSRGB(f) || index == 3:
		return want, 1.5 * 0x1p-23
	case want <= 0.04045:
		return want / 12.92, 4e-6
	}
	return math.Pow((want+0.055)/1.055, 2.4), 4e-6
}

const formatPixels = 301

func checkRead(t *testing.T, e *cltest.Env, program cltest.Handle, f image.Format) {
	size := int(f.PixelBytes())
	pixels := make([]byte, formatPixels*size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(pixels)
	for i := range 256 { // every byte in every channel
		copy(pixels[i*size:], bytes.Repeat([]byte{byte(i)}, size))
	}
	out := cltest.Zeros[[4]uint32](e, formatPixels)
	e.Run(e.KernelOf(program, "read_"+suffixOf(f)), []uint64{formatPixels}, nil, newImage(e, f, flat(formatPixels, 1), pixels), out)
	for i, read := range cltest.Read[[4]uint32](e, out) {
		for c, bits := range read {
			got := map[string]float64{"f": float64(math.Float32frombits(bits)), "i": float64(int32(bits)), "ui": float64(bits)}[suffixOf(f)]
			want, tolerance := component(f, pixels[i*size:][:size], c)
			if got != want && !(math.Abs(got-want) <= tolerance*math.Abs(want)) && (!math.IsNaN(got) || !math.IsNaN(want)) {
				t.Fatalf("%v: component %d of %x is %v, want %v", f, c, pixels[i*size:][:size], got, want)
			}
		}
	}
}

// colorsFor returns colours inside and outside a format's range.
func colorsFor(f image.Format) [][4]uint32 {
	specials := []float32{0, 1, -1, 0.5, 1e9, -1e9, 1e-3, 1e-7, float32(math.Inf(1)), float32(math.Inf(-1)), float32(math.NaN())}
	if f.Type == image.Half { // the bits of a NaN are free
		specials = specials[:len(specials)-1]
	}
	random := rand.New(rand.NewPCG(1, 2))
	colors := make([][4]uint32, formatPixels)
	for i := range colors {
		for c := range colors[i] {
			switch {
			case suffixOf(f) != "f":
				colors[i][c] = uint32(int32(random.Uint32()) >> random.IntN(32))
			case i < len(specials):
				colors[i][c] = math.Float32bits(specials[(i+c)%len(specials)])
			default:
				colors[i][c] = math.Float32bits(2.5*random.Float32() - 1.25)
			}
		}
	}
	return colors
}

// checkWrite compares a kernel's pixels with those of a fill, which the host packs.
func checkWrite(t *testing.T, e *cltest.Env, program cltest.Handle, f image.Format) {
	colors, size := colorsFor(f), int(f.PixelBytes())
	written, filled := emptyImage(e, f, flat(formatPixels, 1)), emptyImage(e, f, flat(formatPixels, 1))
	e.Run(e.KernelOf(program, "write_"+suffixOf(f)), []uint64{formatPixels}, nil, written, cltest.Buffer(e, colors))
	for x := range colors {
		cltest.Must(t, "clEnqueueFillImage", e.Queue, filled, &colors[x], &[3]uint64{uint64(x)}, &[3]uint64{1, 1, 1}, 0, nil, nil)
	}
	region := [3]uint64{formatPixels, 1, 1}
	got := readImage[byte](e, written, [4]uint64{}, region, formatPixels*size)
	want := readImage[byte](e, filled, [4]uint64{}, region, formatPixels*size)
	roundedApart := 0
	for i := range want {
		if difference := int(got[i]) - int(want[i]); isSRGB(f) && difference*difference == 1 && roundedApart < len(want)/100 {
			roundedApart++
		} else if difference != 0 {
			t.Fatalf("%v: %x became %x, want %x", f, colors[i/size], got[i/size*size:][:size], want[i/size*size:][:size])
		}
	}
}

func supportedFormats(e *cltest.Env, flags cl.MemBits, kind image.Kind) []image.Format {
	var count uint32
	formats := make([]image.Format, 256)
	cltest.Must(e.T, "clGetSupportedImageFormats", e.Context, flags, kind, len(formats), formats, &count)
	return formats[:count]
}

// One kernel that meets many formats soon runs the code that serves them all.
func TestEveryFormatInOneKernel(t *testing.T) {
	onEachDevice(t, func(t *testing.T, e *cltest.Env) {
		program := e.Build(formatKernels, "-cl-std=CL1.2")
		for _, f := range supportedFormats(e, cl.MemReadWrite, image.Kind2D) {
			if f.Order != image.Depth {
				checkRead(t, e, program, f)
				checkWrite(t, e, program, f)
			}
		}
	})
}

func TestCodeForOneFormat(t *testing.T) {
	onEachDevice(t, func(t *testing.T, e *cltest.Env) {
		for _, f := range []image.Format{
			{Order: image.BGRA, Type: image.Unorm8}, {Order: image.SRGBA, Type: image.Unorm8}, {Order: image.R, Type: image.Snorm8},
			{Order: image.RGBA, Type: image.Half}, {Order: image.RG, Type: image.Int8}, {Order: image.RGB, Type: image.Unorm565},
		} {
			program := e.Build(formatKernels, "")
			checkRead(t, e, program, f)
			checkWrite(t, e, program, f)
		}
	})
}

func TestRequiredFormatsAreListed(t *testing.T) {
	listed := supportedFormats(cltest.New(t), cl.MemKernelReadAndWrite, image.Kind2D)
	required := []image.Format{
		{Order: image.BGRA, Type: image.Unorm8}, {Order: image.SRGBA, Type: image.Unorm8},
		{Order: image.Depth, Type: image.Unorm16}, {Order: image.Depth, Type: image.Float},
	}
	for _, order := range []image.Order{image.R, image.RG, image.RGBA} {
		for channel := image.Snorm8; channel <= image.Float; channel++ {
			if channel < image.Unorm565 || channel > image.Unorm101010 {
				required = append(required, image.Format{Order: order, Type: channel})
			}
		}
	}
	for _, f := range required {
		if !slices.Contains(listed, f) {
			t.Errorf("%v is missing", f)
		}
	}
}

func TestDepthImages(t *testing.T) {
	onEachDevice(t, func(t *testing.T, e *cltest.Env) {
		k := e.Kernel(`kernel void k(read_only image2d_depth_t in, write_only image2d_array_depth_t out) {
			const sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
			int x = get_global_id(0);
			write_imagef(out, (int4)(x, 0, 1, 0), read_imagef(in, border, (float2)(x, 0.5f)));
		}`, standard, "k")
		in := newImage(e, image.Format{Order: image.Depth, Type: image.Float}, flat(2, 1), []float32{0.5, 1})
		out := newImage(e, image.Format{Order: image.Depth, Type: image.Unorm16},
			description{kind: image.Kind2DArray, width: 3, height: 1, layers: 2}, make([]uint16, 6))
		e.Run(k, []uint64{3}, nil, in, out)
		if got := readImage[uint16](e, out, [4]uint64{}, [3]uint64{3, 1, 2}, 6); !slices.Equal(got, []uint16{0, 0, 0, 16384, 49151, 32768}) {
			t.Error(got)
		}
	})
}

func TestHalfColors(t *testing.T) {
	onEachDevice(t, func(t *testing.T, e *cltest.Env) {
		k := e.Kernel(`#pragma OPENCL EXTENSION cl_khr_fp16 : enable
			kernel void k(read_only image2d_t in, write_only image2d_t out) {
				write_imageh(out, (int2)0, read_imageh(in, (int2)0).wzyx);
			}`, "", "k")
		out := emptyImage(e, rgbaFloat, flat(1, 1))
		e.Run(k, []uint64{1}, nil, newImage(e, rgba8, flat(1, 1), []byte{0, 255, 51, 255}), out)
		if got := readImage[color](e, out, [4]uint64{}, [3]uint64{1, 1, 1}, 1)[0]; got != (color{1, float16.Fromfloat32(0.2).Float32(), 1, 0}) {
			t.Error(got)
		}
	})
}
