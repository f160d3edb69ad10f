package images

import (
	"math"
	"testing"

	"github.com/heddle-cl/heddle/internal/image"
	"github.com/heddle-cl/heddle/test/cltest"
)

const mipmapKernels = `
kernel void put(write_only IMAGE image, int level, global float4 *in) {
	int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
	write_imagef(image, at.AT, level, in[get_global_linear_id()]);
}
// The fourth value of a point is its level of detail.
kernel void by_level(read_only IMAGE image, sampler_t s, global float4 *points) {
	float4 p = points[get_global_id(0)];
	points[get_global_id(0)] = read_imagef(image, s, p.AT, p.w);
}
kernel void by_gradient(read_only IMAGE image, sampler_t s, global float4 *points) {
	float4 p = points[get_global_id(0)], step = (float4)(exp2(p.w) / get_image_width(image), 0, 0, 0);
	points[get_global_id(0)] = read_imagef(image, s, p.AT, (step / 2).GRADIENT, step.GRADIENT);
}`

const levels = 4

// writeLevels fills each level with a kernel, and checks it from the host.
func writeLevels(t *testing.T, e *cltest.Env, k kind, put, img cltest.Handle) []model {
	var models []model
	region := k.region
	for level := range levels {
		m := model{k.kind, region, randomColors(volume(region), 0, 1)}
		e.Run(put, region[:], nil, img, int32(level), cltest.Buffer(e, m.pixels))
		var origin [4]uint64
		origin[min(len(k.swizzle), 3)] = uint64(level)
		for i, got := range readImage[color](e, img, origin, region, len(m.pixels)) {
			if got != m.pixels[i] {
				t.Fatalf("%s, level %d, pixel %d: got %v, want %v", k.name, level, i, got, m.pixels[i])
			}
		}
		models = append(models, m)
		for d := range k.kind.Dimensions() {
			region[d] = max(region[d]/2, 1)
		}
	}
	return models
}

func sampleLevels(models []model, s image.Sampler, point color) color {
	detail := float64(min(max(point[3], s.MinLevel), s.MaxLevel, levels-1))
	if !s.LinearLevels {
		return models[int(math.Round(detail))].sample(s, point)
	}
	low, weight := math.Modf(detail)
	result, next := models[int(low)].sample(s, point), models[min(int(low)+1, levels-1)].sample(s, point)
	for c := range result {
		result[c] += float32(weight) * (next[c] - result[c])
	}
	return result
}

func TestMipmaps(t *testing.T) {
	onEachDevice(t, func(t *testing.T, e *cltest.Env) {
		if onGPU(t) && !e.Supports("cl_khr_mipmap_image_writes") {
			t.Skip("the GPU has no mipmaps")
		}
		for _, k := range kinds {
			k.levels = levels
			program, img := e.Build(mipmapKernels, k.options()), emptyImage(e, rgbaFloat, k.description)
			models := writeLevels(t, e, k, e.KernelOf(program, "put"), img)
			points := models[0].points(true)
			for i := range points {
				points[i][3] = float32(i%24)/4 - 1.125
			}
			for name, s := range map[string]image.Sampler{
				"by_level":    {Normalized: true, Addressing: image.AddressRepeat, Linear: true, LinearLevels: true, MinLevel: 0.25, MaxLevel: 2.5},
				"by_gradient": {Normalized: true, Addressing: image.AddressClamp, MaxLevel: math.MaxFloat32},
			} {
				buffer := cltest.Buffer(e, points)
				e.Run(e.KernelOf(program, name), []uint64{uint64(len(points))}, nil, img, newSampler(e, s), buffer)
				for i, got := range cltest.Read[color](e, buffer) {
					if want := sampleLevels(models, s, points[i]); !near(got, want, filterTolerance(t)) {
						t.Fatalf("%s %s at %v: got %v, want %v", k.name, name, points[i], got, want)
					}
				}
			}
		}
	})
}

func TestDepthImagesHaveMipmaps(t *testing.T) {
	e := cltest.New(t)
	program := e.Build(`
		kernel void put(write_only image2d_depth_t image) { write_imagef(image, (int2)(1, 0), 1, 0.25f); }
		constant sampler_t s = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
		kernel void get(read_only image2d_depth_t image, global float *out) {
			*out = read_imagef(image, s, (float2)(0.75f, 0.25f), 1.0f);
		}`, standard)
	shape := flat(4, 4)
	shape.levels = 3
	img, out := emptyImage(e, image.Format{Order: image.Depth, Type: image.Float}, shape), cltest.Zeros[float32](e, 1)
	e.Run(e.KernelOf(program, "put"), []uint64{1}, nil, img)
	e.Run(e.KernelOf(program, "get"), []uint64{1}, nil, img, out)
	if got := cltest.Read[float32](e, out)[0]; got != 0.25 {
		t.Error(got)
	}
}
