package gpu

import (
	"fmt"
	"io/fs"
	"testing"

	"github.com/heddle-cl/heddle/bench/kernels"
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/image"
	"github.com/heddle-cl/heddle/test/cltest"
)

// rowCases are bodies that compute sum, and whether a thread gains by doing so for several rows.
var rowCases = []struct {
	body   string
	shares bool
}{
	{"for (int j = -2; j <= 2; j++) for (int i = -1; i <= 1; i++) sum = 3 * sum + AT(x + i, y + j);", true},
	{"for (int j = -2; j <= 2; j++) sum = 3 * sum + AT(x, y + j); if (sum & 16) return;", true},
	{"for (int i = -3; i <= 3; i++) sum = 3 * sum + AT(x + i, y);", false},
	{"for (int j = 0; j < x % 5; j++) sum += AT(x, y + j) * AT(x, y + j + 1) * AT(x, y + j + 2) * AT(x, y + j + 3);", false},
	{"for (int j = -2; j <= 2; j++) sum = 3 * sum + AT(x, y + j); atomic_or(out + y * w + x, 0);", false},
}

func rowKernel(body string) string {
	return `#define AT(x, y) in[clamp(y, 0, h - 1) * w + clamp(x, 0, w - 1)]
	kernel void k(global uint *out, global const uint *in, int w, int h) {
		int x = get_global_id(0), y = get_global_id(1);
		uint sum = 0;` + body + "out[y * w + x] += sum; }"
}

func TestWhichKernelsShareRows(t *testing.T) {
	for _, c := range rowCases {
		b := compile(t, rowKernel(c.body))
		k := &b.Program.Kernels[0]
		code := generate(t, b, k, hopper, tunedVariant(k))
		if code.Coarsening[1] > 1 != c.shares {
			t.Errorf("%s: %d rows to a thread\n%s", c.body, code.Coarsening[1], code.Text)
		}
		assemble(t, "rows", hopper, code.Text)
	}
}

// The loop unrolls only if the radius is known, and the loads merge only if the formats are.
func TestImageBlurSharesRows(t *testing.T) {
	source, err := fs.ReadFile(kernels.Files, "image_blur.cl")
	if err != nil {
		t.Fatal(err)
	}
	b := compile(t, string(source))
	k := &b.Program.Kernels[0]
	const tag = 1<<11 | uint16(image.RGBA-image.R) | uint16(image.Unorm8-image.Snorm8)<<5 // as image.Layout.Argument has it
	request := tunedVariant(k)
	request.Assumptions.Images = abi.ImageTraits{tag, tag}
	request.Assumptions.Known = abi.Know([]abi.KnownValue{{Arg: 3, Bits: 2}})
	if code := generate(t, b, k, hopper, request); code.Coarsening[1] != 4 {
		t.Errorf("%d rows to a thread\n%s", code.Coarsening[1], code.Text)
	}
}

// The heights allow four rows to a thread, two and one, and none fills its last block.
var rowRanges = [][]uint64{{1000, 1028}, {1001, 1030}, {1024, 1021}}

func TestSharedRowsAgreeWithTheCPU(t *testing.T) {
	cltest.InProcess(t, []string{"HEDDLE_GPU_SPECIALISE=eager"}, func(t *testing.T) {
		envs := together(t, devices(t, cl.DeviceTypeCPU)[0], onGPU(t).Device)
		for _, c := range rowCases {
			kernel := envs[0].Kernel(rowKernel(c.body), "", "k")
			for _, size := range rowRanges {
				pixels := int(size[0] * size[1])
				in := cltest.Buffer(envs[0], noise(4*pixels))
				var got [2][]uint32
				for i, e := range envs {
					out := cltest.Zeros[uint32](e, pixels)
					e.Run(kernel, size, nil, out, in, int32(size[0]), int32(size[1]))
					got[i] = cltest.Read[uint32](e, out)
				}
				same(t, fmt.Sprint(c.body, size), got[1], got[0])
			}
		}
	})
}

// The image is smaller than the range, so the last of a thread's rows can lie outside it.
func TestSharedRowsOfImagesAgreeWithTheCPU(t *testing.T) {
	const source = `kernel void k(read_only image2d_t in, write_only image2d_t out) {
		const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
		int2 at = (int2)(get_global_id(0), get_global_id(1));
		uint4 sum = 0;
		for (int j = -1; j <= 1; j++)
			for (int i = -1; i <= 1; i++) sum = 3 * sum + read_imageui(in, edge, at + (int2)(i, j));
		write_imageui(out, at, sum & 255);
	}`
	cltest.InProcess(t, []string{"HEDDLE_GPU_SPECIALISE=eager"}, func(t *testing.T) {
		envs := together(t, devices(t, cl.DeviceTypeCPU)[0], onGPU(t).Device)
		kernel := envs[0].Kernel(source, "", "k")
		format := image.Format{Order: image.RGBA, Type: image.Uint8}
		for _, size := range rowRanges {
			shape := imageDescription{kind: image.Kind2D, width: size[0] - 3, height: size[1] - 2}
			pixels := noise(int(4 * shape.width * shape.height))
			newImage := func() cltest.Handle {
				return envs[0].Own("clReleaseMemObject", cltest.MustCreate(t, "clCreateImage", envs[0].Context, cl.MemCopyHostPtr, &format, &shape, pixels))
			}
			var got [2][]byte
			for i, e := range envs {
				out := newImage()
				e.Run(kernel, size, nil, newImage(), out)
				got[i] = make([]byte, len(pixels))
				cltest.Must(t, "clEnqueueReadImage", e.Queue, out, true, []uint64{0, 0, 0}, []uint64{shape.width, shape.height, 1}, 0, 0, got[i], 0, nil, nil)
			}
			same(t, fmt.Sprint(size), got[1], got[0])
		}
	})
}
