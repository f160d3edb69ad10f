package images

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/image"
	"github.com/heddle-cl/heddle/test/cltest"
)

// model is an image on the host, which is sampled as the specification says.
type model struct {
	kind   image.Kind
	region [3]uint64
	pixels []color
}

// tap is one index along an axis, and its weight.
type tap struct {
	index  int
	weight float32
}

func taps(s image.Sampler, u float32, size int) []tap {
	x := float64(u)
	switch s.Addressing {
	case image.AddressRepeat:
		x -= math.Floor(x)
	case image.AddressMirroredRepeat:
		x = math.Abs(x - 2*math.RoundToEven(x/2))
	}
	if s.Normalized {
		x *= float64(size)
	}
	result := []tap{{int(math.Floor(x)), 1}}
	if low := math.Floor(x - 0.5); s.Linear {
		result = []tap{{int(low), float32(1 - (x - 0.5 - low))}, {int(low) + 1, float32(x - 0.5 - low)}}
	}
	for i := range result {
		if index := &result[i].index; s.Addressing == image.AddressRepeat {
			*index = (*index + size) % size
		} else if s.Addressing != image.AddressClamp {
			*index = min(max(*index, 0), size-1)
		}
	}
	return result
}

func (m model) sample(s image.Sampler, point color) (sum color) {
	var axes [3][]tap
	for d, size := range m.region {
		if axes[d] = []tap{{min(max(int(math.RoundToEven(float64(point[d]))), 0), int(size)-1), 1}}; d < m.kind.Dimensions() {
			axes[d] = taps(s, point[d], int(size))
		}
	}
	for _, z := range axes[2] {
		for _, y := range axes[1] {
			for _, x := range axes[0] {
				for c, value := range m.at(x.index, y.index, z.index) {
					sum[c] += x.weight * y.weight * z.weight * value
				}
			}
		}
	}
	return sum
}

func (m model) at(x, y, z int) color {
	if uint64(x) >= m.region[0] || uint64(y) >= m.region[1] || uint64(z) >= m.region[2] {
		return color{}
	}
	return m.pixels[(z*int(m.region[1])+y)*int(m.region[0])+x]
}

// points lie in and around the image, on a grid on which all arithmetic is exact.
func (m model) points(normalized bool) []color {
	random := rand.New(rand.NewPCG(3, 4))
	points := make([]color, 500)
	for i := range points {
		for d, size := range m.region {
			if points[i][d] = float32(random.IntN(8*int(size+4))-16) / 8; normalized && d < m.kind.Dimensions() {
				points[i][d] = float32(random.IntN(256)-96) / 64
			}
		}
	}
	return points
}

func samplers() []image.Sampler {
	var all []image.Sampler
	for _, linear := range []bool{true, false} {
		for mode := image.AddressClampToEdge; mode <= image.AddressMirroredRepeat; mode++ {
			all = append(all, image.Sampler{Normalized: true, Addressing: mode, Linear: linear})
			if mode < image.AddressRepeat {
				all = append(all, image.Sampler{Addressing: mode, Linear: linear})
			}
		}
	}
	return all
}

const samplingKernels = `
kernel void at_floats(read_only IMAGE image, sampler_t s, global float4 *points) {
	points[get_global_id(0)] = read_imagef(image, s, points[get_global_id(0)].AT);
}
kernel void at_ints(read_only IMAGE image, sampler_t s, global float4 *points) {
	points[get_global_id(0)] = read_imagef(image, s, convert_int4(points[get_global_id(0)]).AT);
}`

// filterTolerance leaves room for a GPU's weights, which have 8 bits.
func filterTolerance(t *testing.T) float64 {
	if onGPU(t) {
		return 2e-2
	}
	return 1e-6
}

func checkSamples(t *testing.T, e *cltest.Env, kernel, img cltest.Handle, m model, s image.Sampler, points []color) {
	t.Helper()
	buffer := cltest.Buffer(e, points)
	e.Run(kernel, []uint64{uint64(len(points))}, nil, img, newSampler(e, s), buffer)
	for i, got := range cltest.Read[color](e, buffer) {
		if want := m.sample(s, points[i]); !near(got, want, filterTolerance(t)) {
			t.Fatalf("%#x with %+v at %v: got %v, want %v", m.kind, s, points[i], got, want)
		}
	}
}

func TestEverySamplerOnEveryKind(t *testing.T) {
	onEachDevice(t, func(t *testing.T, e *cltest.Env) {
		for _, k := range kinds {
			m := model{k.kind, k.region, randomColors(volume(k.region), -1, 1)}
			program, img := e.Build(samplingKernels, k.options()), newImage(e, rgbaFloat, k.description, m.pixels)
			for _, s := range samplers() {
				points := m.points(s.Normalized)
				checkSamples(t, e, e.KernelOf(program, "at_floats"), img, m, s, points)
				if s.Normalized || s.Linear {
					continue
				}
				for i, point := range points {
					points[i] = color{float32(int(point[0])), float32(int(point[1])), float32(int(point[2]))}
				}
				checkSamples(t, e, e.KernelOf(program, "at_ints"), img, m, s, points)
			}
		}
	})
}

// The filter loads small pixels two at a time, which a row of one does not allow.
func TestFilterOnSmallPixelsAndNarrowImages(t *testing.T) {
	onEachDevice(t, func(t *testing.T, e *cltest.Env) {
		k := kinds[len(kinds)-1]
		program := e.Build(samplingKernels, k.options())
		for _, width := range []uint64{9, 2, 1} {
			k.width, k.region[0] = width, width
			bytes, shorts, words := []uint8{}, []uint16{}, []uint32{}
			m := model{kind: k.kind, region: k.region}
			for i := range volume(k.region) {
				gray := uint8(i*89 + 17)
				bytes, shorts, words = append(bytes, gray), append(shorts, uint16(gray)*0x101), append(words, uint32(gray)*0x1010101)
				m.pixels = append(m.pixels, color(slices.Repeat([]float32{float32(gray) / 255}, 4)))
			}
			for _, img := range []cltest.Handle{
				newImage(e, image.Format{Order: image.Intensity, Type: image.Unorm8}, k.description, bytes),
				newImage(e, image.Format{Order: image.Intensity, Type: image.Unorm16}, k.description, shorts),
				newImage(e, rgba8, k.description, words),
			} {
				for _, s := range samplers() {
					if s.Linear {
						checkSamples(t, e, e.KernelOf(program, "at_floats"), img, m, s, m.points(s.Normalized))
					}
				}
			}
		}
	})
}

func TestBorderIsOpaqueWithoutAlpha(t *testing.T) {
	onEachDevice(t, func(t *testing.T, e *cltest.Env) {
		k := e.Kernel(`
			constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
			kernel void k(read_only image2d_t image, global uint4 *out) {
				out[get_global_id(0)] = read_imageui(image, border, (float2)(get_global_id(0) - 0.5f, 0));
			}`, "", "k")
		out := cltest.Zeros[[4]uint32](e, 3)
		e.Run(k, []uint64{3}, nil, newImage(e, redUint, flat(1, 1), []uint32{7}), out)
		if got := cltest.Read[[4]uint32](e, out); !slices.Equal(got, [][4]uint32{{0, 0, 0, 1}, {7, 0, 0, 1}, {0, 0, 0, 1}}) {
			t.Error(got)
		}
	})
}

// The results are undefined, but they may come from nowhere except the image and its border.
func TestWildCoordinatesStayInTheImage(t *testing.T) {
	e := cltest.New(t)
	k := kinds[len(kinds)-1]
	kernel := e.Kernel(samplingKernels, k.options(), "at_floats")
	img := newImage(e, redFloat, k.description, slices.Repeat([]float32{1}, volume(k.region)))
	var points []color
	for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 3e38, -3e38, 1 << 31, -1e-30} {
		points = append(points, color{float32(x), 0.5, 0.5}, color{0.5, float32(x), 0.5}, color{0.5, 0.5, float32(x)})
	}
	for _, s := range append(samplers(), image.Sampler{Addressing: image.AddressNone}) {
		buffer := cltest.Buffer(e, points)
		e.Run(kernel, []uint64{uint64(len(points))}, nil, img, newSampler(e, s), buffer)
		for i, got := range cltest.Read[color](e, buffer) {
			if !near(got, color{1, 0, 0, 1}, 1e-6) && (s.Addressing != image.AddressClamp || !near(got, color{0.5, 0, 0, 1}, 0.5)) {
				t.Fatalf("%+v at %v: got %v", s, points[i], got)
			}
		}
	}
}
