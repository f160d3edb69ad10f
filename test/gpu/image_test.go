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
	kind                         image.Kind
	width, height, depth, layers uint64
	_                            [4]uint64
}

// Rows of 64 pixels suit the texture units, and rows of 37 do not.
func TestSamplingAgreesWithTheCPU(t *testing.T) {
	envs := together(t, devices(t, cl.DeviceTypeCPU)[0], onGPU(t).Device)
	source, err := os.ReadFile("testdata/sample.cl")
	if err != nil {
		t.Fatal(err)
	}
	cpu := envs[0]
	formats := []image.Format{{Order: image.BGRA, Type: image.Unorm8}, {Order: image.RG, Type: image.Snorm16}, {Order: image.R, Type: image.Half}}
	for name, shape := range map[string]imageDescription{
		"sample":        {kind: image.Kind2D, height: 16},
		"sample_volume": {kind: image.Kind3D, height: 16, depth: 4},
		"sample_layers": {kind: image.Kind2DArray, height: 16, layers: 4},
	} {
		kernel := cpu.Kernel(string(source), "", name)
		for _, format := range formats {
			for _, shape.width = range []uint64{64, 37} {
				pixels := noise(int(shape.width * shape.height * max(shape.depth, shape.layers, 1) * format.PixelBytes()))
				for i := 1; format.Type == image.Half && i < len(pixels); i += 2 {
					pixels[i] = 0x38 | pixels[i]&3 // between 0.5 and 1
				}
				picture := cpu.Own("clReleaseMemObject", cltest.MustCreate(t, "clCreateImage", cpu.Context, cl.MemCopyHostPtr, &format, &shape, pixels))
				compareSamplers(t, fmt.Sprint(name, format, shape.width), envs, kernel, picture)
			}
		}
	}
}

func compareSamplers(t *testing.T, what string, envs []*cltest.Env, kernel, picture cltest.Handle) {
	t.Helper()
	const points = 96
	for addressing := image.AddressClampToEdge; addressing <= image.AddressMirroredRepeat; addressing++ {
		for _, filter := range []cl.Enum{cl.FilterNearest, cl.FilterLinear} {
			sampler := envs[0].Own("clReleaseSampler", cltest.MustCreate(t, "clCreateSampler", envs[0].Context, true, addressing, filter))
			var colors [2][]float32
			for i, e := range envs {
				out := cltest.Zeros[float32](e, 4*points*points)
				e.Run(kernel, []uint64{points, points}, nil, picture, sampler, out)
				colors[i] = cltest.Read[float32](e, out)
			}
			near(t, fmt.Sprint(what, addressing, filter), colors[1], colors[0])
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

// The texture units read these, and must be as near as OpenCL asks of a conversion: 1.5 ulp, and exact at the ends.
func TestNearestPixelsAreNotFiltered(t *testing.T) {
	e := onGPU(t)
	const side = 64
	pixels := noise(4 * side * side)
	format, shape := image.Format{Order: image.RGBA, Type: image.Unorm8}, imageDescription{kind: image.Kind2D, width: side, height: side}
	picture := e.Own("clReleaseMemObject", cltest.MustCreate(t, "clCreateImage", e.Context, cl.MemCopyHostPtr, &format, &shape, pixels))
	kernel := e.Kernel(`kernel void k(read_only image2d_t in, global float4 *out, float within) {
		const sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
		int x = get_global_id(0), y = get_global_id(1);
		out[y * get_global_size(0) + x] = read_imagef(in, nearest, (float2)(x, y) + within);
	}`, "", "k")
	for _, within := range []float32{0, 0.5, 0.9999} {
		out := cltest.Zeros[float32](e, len(pixels))
		e.Run(kernel, []uint64{side, side}, nil, picture, out, within)
		for i, got := range cltest.Read[float32](e, out) {
			want := float64(pixels[i]) / 255
			_, exponent := math.Frexp(want)
			if off := math.Abs(float64(got) - want); off > math.Ldexp(1.5, exponent-24) || pixels[i]%255 == 0 && off != 0 {
				t.Fatalf("%v into its pixel, the byte %d reads as %v", within, pixels[i], got)
			}
		}
	}
}

func TestAnImageThatSplitsPixelsIsRefused(t *testing.T) {
	onEither(t, func(e *cltest.Env) {
		shared := cltest.Raw("clSVMAlloc", e.Context, cl.MemReadWrite, 4096, 0)
		defer cltest.Raw("clSVMFree", e.Context, shared)
		kernel := e.Kernel("kernel void k(write_only image2d_t out) { write_imagef(out, (int2)0, 1); }", "", "k")
		format, shape := image.Format{Order: image.RGBA, Type: image.Float}, imageDescription{kind: image.Kind2D, width: 4, height: 4}
		for offset, want := range map[uintptr]cl.Code{16: cl.Success, 4: cl.OutOfResources} {
			picture := cltest.MustCreate(e.T, "clCreateImage", e.Context, cl.MemUseHostPtr, &format, &shape, shared+offset)
			e.SetArgs(kernel, picture)
			if got := cltest.Call("clEnqueueNDRangeKernel", e.Queue, kernel, 1, nil, []uint64{1}, nil, 0, nil, nil); got != want {
				e.T.Errorf("at offset %d the launch gave %v, want %v", offset, got, want)
			}
			cltest.Must(e.T, "clFinish", e.Queue)
			cltest.Must(e.T, "clReleaseMemObject", picture)
		}
	})
}
