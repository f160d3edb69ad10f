// Package images tests images and samplers through the loader.
package images

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/image"
	"github.com/heddle-cl/heddle/test/cltest"
)

const standard = "-cl-std=CL3.0"

var (
	rgba8     = image.Format{Order: image.RGBA, Type: image.Unorm8}
	rgbaFloat = image.Format{Order: image.RGBA, Type: image.Float}
	redFloat  = image.Format{Order: image.R, Type: image.Float}
	redUint   = image.Format{Order: image.R, Type: image.Uint32}
)

// onEachDevice runs a test on the CPU, and on a GPU if there is one with images.
func onEachDevice(t *testing.T, body func(t *testing.T, e *cltest.Env)) {
	t.Run("cpu", func(t *testing.T) { body(t, cltest.New(t)) })
	t.Run("gpu", func(t *testing.T) {
		e := cltest.NewOn(t, cl.DeviceTypeGPU)
		if cltest.Info[uint32](t, "clGetDeviceInfo", e.Device, cl.DeviceImageSupport) == 0 {
			t.Skip("the GPU has no images")
		}
		body(t, e)
	})
}

func onGPU(t *testing.T) bool { return strings.HasSuffix(t.Name(), "/gpu") }

// description is a cl_image_desc.
type description struct {
	kind                         image.Kind
	width, height, depth, layers uint64
	rowPitch, _                  uint64 // and the slice pitch
	levels, _                    uint32 // and the samples
	parent                       cltest.Handle
}

// kind is a type of image, at a size that fills no vector.
type kind struct {
	name string
	description
	// region is the size as the API takes it.
	region [3]uint64
	// swizzle picks the coordinates from a vector of four, and gradient those that a gradient has.
	swizzle, gradient string
}

var kinds = []kind{
	{"image1d_t", description{kind: image.Kind1D, width: 37}, [3]uint64{37, 1, 1}, "x", "x"},
	{"image1d_array_t", description{kind: image.Kind1DArray, width: 19, layers: 3}, [3]uint64{19, 3, 1}, "xy", "x"},
	{"image2d_t", description{kind: image.Kind2D, width: 19, height: 6}, [3]uint64{19, 6, 1}, "xy", "xy"},
	{"image2d_array_t", description{kind: image.Kind2DArray, width: 9, height: 5, layers: 3}, [3]uint64{9, 5, 3}, "xyzw", "xy"},
	{"image3d_t", description{kind: image.Kind3D, width: 9, height: 5, depth: 6}, [3]uint64{9, 5, 6}, "xyzw", "xyzw"},
}

func (k kind) options() string {
	return fmt.Sprintf("%s -DIMAGE=%s -DAT=%s -DGRADIENT=%s", standard, k.name, k.swizzle, k.gradient)
}

func volume(region [3]uint64) int { return int(region[0] * region[1] * region[2]) }

func flat(width, height uint64) description {
	return description{kind: image.Kind2D, width: width, height: height}
}

// newImage makes an image with a copy of the pixels, if there are any.
func newImage[T any](e *cltest.Env, format image.Format, d description, pixels []T) cltest.Handle {
	e.T.Helper()
	var flags cl.MemBits
	if pixels != nil {
		flags = cl.MemCopyHostPtr
	}
	return e.Own("clReleaseMemObject", cltest.MustCreate(e.T, "clCreateImage", e.Context, flags, &format, &d, pixels))
}

func emptyImage(e *cltest.Env, format image.Format, d description) cltest.Handle {
	e.T.Helper()
	return newImage[byte](e, format, d, nil)
}

// readImage returns a region as n values.
func readImage[T any](e *cltest.Env, img cltest.Handle, origin [4]uint64, region [3]uint64, n int) []T {
	e.T.Helper()
	values := make([]T, n)
	cltest.Must(e.T, "clEnqueueReadImage", e.Queue, img, true, &origin, &region, 0, 0, values, 0, nil, nil)
	return values
}

func newSampler(e *cltest.Env, s image.Sampler) cltest.Handle {
	e.T.Helper()
	choose := func(yes bool, no cl.Enum) uint64 {
		if yes {
			no++
		}
		return uint64(no)
	}
	properties := []uint64{
		uint64(cl.SamplerNormalizedCoords), choose(s.Normalized, 0),
		uint64(cl.SamplerAddressingMode), uint64(s.Addressing),
		uint64(cl.SamplerFilterMode), choose(s.Linear, cl.FilterNearest),
	}
	if s.MaxLevel != 0 {
		properties = append(properties, uint64(cl.SamplerMipFilterMode), choose(s.LinearLevels, cl.FilterNearest),
			uint64(cl.SamplerLodMin), uint64(math.Float32bits(s.MinLevel)), uint64(cl.SamplerLodMax), uint64(math.Float32bits(s.MaxLevel)))
	}
	return e.Own("clReleaseSampler", cltest.MustCreate(e.T, "clCreateSamplerWithProperties", e.Context, append(properties, 0)))
}

type color = [4]float32

func randomColors(n int, low, high float32) []color {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	colors := make([]color, n)
	for i := range colors {
		for c := range colors[i] {
			colors[i][c] = low + (high-low)*random.Float32()
		}
	}
	return colors
}

func near(got, want color, tolerance float64) bool {
	for c := range want {
		if got[c] != want[c] && !(math.Abs(float64(got[c]-want[c])) <= tolerance) {
			return false
		}
	}
	return true
}
