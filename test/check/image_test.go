package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/image"
	"github.com/heddle-cl/heddle/test/cltest"
)

// These samples run on 8 x 4 work-items in one group. Each image has 8 x 4 pixels; in and out are the
// same one if the name says "in place".
const (
	imageSignature = `kernel void k(read_only image2d_t in, write_only image2d_t out, read_write image2d_t both, sampler_t none,
		read_write image2d_array_t layers, write_only image3d_t volume, write_only image2d_t mipmap) {
		int x = get_global_id(0), y = get_global_id(1); int2 at = (int2)(x, y); float2 centre = convert_float2(at) + 0.5f;
		const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST, border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
		const sampler_t smooth = CLK_ADDRESS_NONE | CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_LINEAR;` + "\n"
	imageBarrier = "work_group_barrier(CLK_IMAGE_MEM_FENCE);"
)

var outsideImages = []sample{
	{"write", `write_imagef(out, at + (int2)(1, 0), 1); // !`,
		`out-of-bounds write.*work-item \(7, 0\).*write of pixel \(8, 0\) of argument 'out', which has 8 x 4 pixels`},
	{"read without a sampler", `write_imagef(out, at, read_imagef(in, (int2)(x, y - 1))); // !`, `out-of-bounds read.*pixel \(0, -1\) of argument 'in'`},
	{"no addressing", `write_imagef(out, at, read_imagef(in, none, (int2)(x, y + 1))); // !`, `out-of-bounds read.*pixel \(0, 4\)`},
	{"no addressing, floats", `write_imagef(out, at, read_imagef(in, none, centre - (float2)(0.75f, 0))); // !`, `out-of-bounds read.*pixel \(-1, 0\)`},
	{"normalised", `write_imagef(out, at, read_imagef(in, smooth, centre / (float2)(7, 4))); // !`, `out-of-bounds read.*pixel \(8, 0\)`},
	{"layer", `write_imagef(layers, (int4)(at, 2, 0), 1); // !`, `out-of-bounds write.*pixel \(0, 0\) in layer 2 .*8 x 4 pixels in each of 2 layers`},
	{"slice", `write_imagef(volume, (int4)(at, y, 0), 1); // !`, `out-of-bounds write.*pixel \(0, 2, 2\) .*8 x 4 x 2 pixels`},
	{"smaller level", `write_imagef(mipmap, at, 1, 1); // !`, `out-of-bounds write.*pixel \(4, 0\) at level 1`},
	{"missing level", `write_imagef(mipmap, (int2)0, 2, 1); // !`, `out-of-bounds write.*at level 2 .*the first of 2 levels`},
}

var imageRaces = []sample{
	{"two writes", `write_imagef(out, (int2)(x / 2, y), x + 1); // !`, `data race.*write of pixel \(0, 0\) of argument 'out' races with a write by work-item \(0, 0\)`},
	{"blur in place", `write_imagef(out, at, read_imagef(in, edge, at - (int2)(1, 0)) + 1); // !`, `data race.*read of pixel \(0, 0\) of argument 'in'`},
	{"wrong fence", `write_imagef(both, at, x + 1); work_group_barrier(CLK_LOCAL_MEM_FENCE);
		write_imagef(out, at, read_imagef(both, (int2)(7 - x, y))); // !`, `data race.*argument 'both'`},
}

var soundImages = []sample{
	{"samplers that clamp", `write_imagef(out, at, read_imagef(in, edge, at - 9) + read_imagef(in, border, centre * 9));`, ""},
	{"up to the edges", `write_imagef(out, at, read_imagef(in, none, centre) + read_imagef(in, smooth, convert_float2(at) / (float2)(7, 3)));`, ""},
	{"guarded", `if (x < 7) write_imagef(out, at, read_imagef(in, at + (int2)(1, 0)));`, ""},
	{"every kind", `write_imagef(layers, (int4)(at, 1, 9), 1); write_imagef(volume, (int4)(at, 1, 9), 1);
		write_imagef(mipmap, at, 0, x); if (x < 4 && y < 2) write_imagef(mipmap, at, 1, x + 9);`, ""},
	{"own pixel in place", `write_imagef(out, at, read_imagef(in, none, centre) + 1);`, ""},
	{"one colour", `write_imagef(out, (int2)0, 1);`, ""},
	{"fenced", `write_imagef(both, at, x + 1);` + imageBarrier + `write_imagef(out, at, read_imagef(both, (int2)(7 - x, y)));`, ""},
}

func (f *fixture) image(kind image.Kind, levels uint64) cltest.Handle {
	description := []uint64{uint64(kind), 8, 4, 2, 2, 0, 0, levels, 0}
	format := []uint32{uint32(image.RGBA), uint32(image.Float)}
	return f.Own("clReleaseMemObject", cltest.MustCreate(f.T, "clCreateImage", f.Context, cl.MemReadWrite, format, description, nil))
}

func (f *fixture) runOnImages(samples []sample) {
	none := f.Own("clReleaseSampler", cltest.MustCreate(f.T, "clCreateSampler", f.Context, false, uint32(image.AddressNone), cl.FilterNearest))
	for _, s := range samples {
		in, out := f.image(image.Kind2D, 0), f.image(image.Kind2D, 0)
		if strings.Contains(s.name, "in place") {
			in = out
		}
		f.Run(f.Kernel(imageSignature+s.source+"\n}", "-w -cl-std=CL3.0", "k"), []uint64{8, 4}, []uint64{8, 4},
			in, out, f.image(image.Kind2D, 0), none, f.image(image.Kind2DArray, 0), f.image(image.Kind3D, 0), f.image(image.Kind2D, 2))
		if head, _, _ := strings.Cut(imageSignature+s.source, "// !"); s.report != "" {
			s.report = fmt.Sprintf(`^program.cl:%d:\d+: %s`, 1+strings.Count(head, "\n"), s.report)
		}
		f.expect(s.name, s.report)
	}
}

func TestImages(t *testing.T) {
	checked(t, "all", func(f *fixture) { f.runOnImages(slices.Concat(outsideImages, imageRaces, soundImages)) })
}

func TestImageBoundsAlone(t *testing.T) {
	checked(t, "bounds", func(f *fixture) { f.runOnImages(slices.Concat(outsideImages, soundImages)) })
}
