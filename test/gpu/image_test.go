package gpu

import (
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/image"
	"github.com/heddle-cl/heddle/test/cltest"
)

// imageDescription is a cl_image_desc.
type imageDescription struct {
	kind          image.Kind
	width, height uint64
	_             [6]uint64
}

// Rows of 64 pixels suit the texture units, and rows of 37 do not.
func TestSamplingAgreesWithTheCPU(t *testing.T) {
	envs := together(t, devices(t, cl.DeviceTypeCPU)[0], onGPU(t).Device)
	source, err := os.ReadFile("testdata/sample.cl")
	if err != nil {
		t.Fatal(err)
	}
	cpu := envs[0]
	kernel := cpu.Kernel(string(source), "", "sample")
	const height, points = 16, 96
	for _, format := range []image.Format{{Order: image.BGRA, Type: image.Unorm8}, {Order: image.RG, Type: image.Snorm16}, {Order: image.R, Type: image.Half}} {
		for _, width := range []uint64{64, 37} {
			pixels := noise(int(width * height * format.PixelBytes()))
			for i := 1; format.Type == image.Half && i < len(pixels); i += 2 {
				pixels[i] = 0x38 | pixels[i]&3 // between 0.5 and 1
			}
			picture := cpu.Own("clReleaseMemObject", cltest.MustCreate(t, "clCreateImage", cpu.Context, cl.MemCopyHostPtr,
				&format, &imageDescription{kind: image.Kind2D, width: width, height: height}, pixels))
			for addressing := image.AddressClampToEdge; addressing <= image.AddressMirroredRepeat; addressing++ {
				for _, filter := range []cl.Enum{cl.FilterNearest, cl.FilterLinear} {
					sampler := cpu.Own("clReleaseSampler", cltest.MustCreate(t, "clCreateSampler", cpu.Context, true, addressing, filter))
					var colors [2][]float32
					for i, e := range envs {
						out := cltest.Zeros[float32](e, 4*points*points)
						e.Run(kernel, []uint64{points, points}, nil, picture, sampler, out)
						colors[i] = cltest.Read[float32](e, out)
					}
					near(t, fmt.Sprint(format, width, addressing, filter), colors[1], colors[0])
				}
			}
		}
	}
}

// near allows for the eight bits of a texture unit's weights.
func near(t *testing.T, what string, got, want []float32) {
	t.Helper()
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= 1.0/64) {
			t.Errorf("%s: value %d is %v, want %v", what, i, got[i], want[i])
			return
		}
	}
}
