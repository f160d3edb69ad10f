package images

import (
	"runtime"
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/image"
	"github.com/heddle-cl/heddle/test/cltest"
)

func counting(n int, from uint32) []uint32 {
	values := make([]uint32, n)
	for i := range values {
		values[i] = from + uint32(i)
	}
	return values
}

// The range reaches past every edge, as it does when programs round their sizes up.
const increment = `kernel void k(read_write IMAGE image, global int *answers) {
	int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 1) - 1;
	write_imageui(image, at.AT, read_imageui(image, at.AT) + 1);
	if (get_global_linear_id() == 0) {
		answers[0] = get_image_width(image);
		answers[1] = get_image_channel_order(image);
		answers[2] = get_image_channel_data_type(image);
	}
}`

func checkIncrement(t *testing.T, e *cltest.Env, k kind, img cltest.Handle) {
	t.Helper()
	global := slices.Clone(k.region[:min(len(k.swizzle), 3)])
	for d := range global {
		global[d] += 2
	}
	answers := cltest.Zeros[uint32](e, 3)
	e.Run(e.Kernel(increment, k.options(), "k"), global, nil, img, answers)
	if got := readImage[uint32](e, img, [4]uint64{}, k.region, volume(k.region)); !slices.Equal(got, counting(len(got), 1)) {
		t.Errorf("%s: got %v", k.name, got)
	}
	if got := cltest.Read[uint32](e, answers); !slices.Equal(got, []uint32{uint32(k.width), uint32(image.R), uint32(image.Uint32)}) {
		t.Errorf("%s: the queries gave %x", k.name, got)
	}
}

func TestReadWriteImagesDropWritesOutside(t *testing.T) {
	onEachDevice(t, func(t *testing.T, e *cltest.Env) {
		for _, k := range kinds {
			checkIncrement(t, e, k, newImage(e, redUint, k.description, counting(volume(k.region), 0)))
		}
	})
}

func TestImagesShareTheirBuffer(t *testing.T) {
	onEachDevice(t, func(t *testing.T, e *cltest.Env) {
		for _, k := range []kind{
			{"image1d_buffer_t", description{kind: image.Kind1DBuffer, width: 256}, [3]uint64{256, 1, 1}, "x", ""},
			{"image2d_t", flat(128, 2), [3]uint64{128, 2, 1}, "xy", ""},
		} {
			k.parent = cltest.Buffer(e, counting(260, 0))
			checkIncrement(t, e, k, emptyImage(e, redUint, k.description))
			if got := cltest.Read[uint32](e, k.parent); !slices.Equal(got, append(counting(256, 1), counting(4, 256)...)) {
				t.Errorf("%s: the buffer holds %v", k.name, got)
			}
		}
	})
}

func TestHostMemoryKeepsItsPadding(t *testing.T) {
	e := cltest.New(t)
	const width, rowPixels, rows = 3, 4, 2
	// The pixels are aligned to 4 bytes only.
	memory := slices.Repeat([]float32{9}, 1+4*rowPixels*rows)
	var pin runtime.Pinner
	pin.Pin(&memory[0])
	t.Cleanup(pin.Unpin)
	d := flat(width, rows)
	d.rowPitch = 16 * rowPixels
	img := e.Own("clReleaseMemObject", cltest.MustCreate(t, "clCreateImage", e.Context, cl.MemUseHostPtr, &rgbaFloat, &d, memory[1:]))
	e.Run(e.Kernel(`kernel void k(read_write image2d_t image) {
		int2 at = (int2)(get_global_id(0), get_global_id(1));
		write_imagef(image, at, -read_imagef(image, at));
	}`, standard, "k"), []uint64{32, 4}, nil, img)
	var pitch uint64
	mapped := cltest.MustCreate(t, "clEnqueueMapImage", e.Queue, img, true, cl.MapRead, &[3]uint64{1, 1}, &[3]uint64{1, 1, 1}, &pitch, nil, 0, nil, nil)
	if &cltest.View[float32](mapped, 1)[0] != &memory[1+4*(rowPixels+1)] || pitch != d.rowPitch {
		t.Errorf("mapped at %#x with pitch %d", mapped, pitch)
	}
	row := append(slices.Repeat([]float32{-9}, 4*width), 9, 9, 9, 9)
	if !slices.Equal(memory, slices.Concat([]float32{9}, row, row)) {
		t.Error(memory)
	}
	cltest.Must(t, "clEnqueueUnmapMemObject", e.Queue, img, mapped, 0, nil, nil)
	cltest.Must(t, "clFinish", e.Queue)
}

func TestSizeQueries(t *testing.T) {
	onEachDevice(t, func(t *testing.T, e *cltest.Env) {
		k := e.Kernel(`kernel void k(read_only image1d_array_t a, write_only image2d_array_t b, read_only image3d_t c, global int4 *out) {
			out[0] = (int4)(get_image_array_size(a), get_image_array_size(b), get_image_dim(b));
			out[1] = get_image_dim(c);
			out[2] = (int4)(get_image_height(b), get_image_height(c), get_image_depth(c), get_image_width(a));
		}`, "", "k")
		out := cltest.Zeros[int32](e, 12)
		e.Run(k, []uint64{1}, nil, emptyImage(e, rgba8, description{kind: image.Kind1DArray, width: 2, layers: 3}),
			emptyImage(e, rgba8, description{kind: image.Kind2DArray, width: 4, height: 5, layers: 6}),
			emptyImage(e, rgba8, description{kind: image.Kind3D, width: 7, height: 8, depth: 9}), out)
		if got := cltest.Read[int32](e, out); !slices.Equal(got, []int32{3, 6, 4, 5, 7, 8, 9, 0, 5, 8, 9, 2}) {
			t.Error(got)
		}
	})
}

func TestCopiesBetweenKindsAndBuffers(t *testing.T) {
	onEachDevice(t, func(t *testing.T, e *cltest.Env) {
		array := emptyImage(e, redUint, description{kind: image.Kind1DArray, width: 5, layers: 4})
		volume := newImage(e, redUint, description{kind: image.Kind3D, width: 3, height: 3, depth: 2}, make([]uint32, 18))
		region, out := &[3]uint64{2, 2, 1}, cltest.Zeros[uint32](e, 10)
		cltest.Must(t, "clEnqueueCopyBufferToImage", e.Queue, cltest.Buffer(e, counting(5, 0)), array, 4, &[3]uint64{3, 2}, region, 0, nil, nil)
		cltest.Must(t, "clEnqueueCopyImage", e.Queue, array, volume, &[3]uint64{3, 2}, &[3]uint64{1, 0, 1}, region, 0, nil, nil)
		cltest.Must(t, "clEnqueueCopyImageToBuffer", e.Queue, volume, out, &[3]uint64{0, 0, 1}, &[3]uint64{3, 3, 1}, 4, 0, nil, nil)
		if got := cltest.Read[uint32](e, out); !slices.Equal(got, []uint32{0, 0, 1, 2, 0, 3, 4, 0, 0, 0}) {
			t.Error(got)
		}
	})
}

func TestPixelsPastTwoGibibytes(t *testing.T) {
	e := cltest.New(t)
	const width, height = 1 << 15, 1<<12 + 2
	if cltest.Info[uint64](t, "clGetDeviceInfo", e.Device, cl.DeviceMaxMemAllocSize) < 16*width*height {
		t.Skip("too little memory")
	}
	img, corner := emptyImage(e, rgbaFloat, flat(width, height)), [4]uint64{width - 2, height - 1}
	cltest.Must(t, "clEnqueueFillImage", e.Queue, img, &color{1, 2, 3, 4}, &corner, &[3]uint64{1, 1, 1}, 0, nil, nil)
	e.Run(e.Kernel(`kernel void k(read_write image2d_t image) {
		int2 last = get_image_dim(image) - 1;
		write_imagef(image, last, read_imagef(image, last - (int2)(1, 0)).wzyx);
	}`, standard, "k"), []uint64{1}, nil, img)
	if got := readImage[color](e, img, corner, [3]uint64{2, 1, 1}, 2); !slices.Equal(got, []color{{1, 2, 3, 4}, {4, 3, 2, 1}}) {
		t.Error(got)
	}
}
