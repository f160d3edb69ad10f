package tool

import (
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

const kernels = `
typedef float real;
kernel void ids(global int *out) { out[get_global_id(1) * 3 + get_global_id(0)] = 10 * get_global_id(1) + get_global_id(0); }
kernel void reverse(global int *a, local int *held) {
	held[get_local_id(0)] = a[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	a[get_global_id(0)] = held[get_local_size(0) - 1 - get_local_id(0)];
}
kernel void scale(global real *a, float3 by) { a[get_global_id(0)] *= by.z; }
kernel void invert(global uchar4 *p) { p[get_global_id(1) * get_global_size(0) + get_global_id(0)] ^= (uchar4)(255, 255, 255, 0); }
kernel void greet(int n) { printf("hello %d\n", n); }`

func TestRun(t *testing.T) {
	s := newShell(t)
	s.write("k.cl", kernels)
	s.expect("y = [1 3 5 7]\n", "run", saxpy, "y=ones:4", "2", "range:4")
	s.expect("y = [0 -1]\n", "run", saxpy, "--", "-1", "1,2", "1,1")
	s.expect("out = [0 1 2 10 11 12]\n", "run", "k.cl", "-k", "ids", "zeros:2x3")
	s.expect("out = [0 0 0 0 11 12]\n", "run", "k.cl", "-k", "ids", "zeros:6", "-g", "2,1", "--offset", "1,1")
	s.expect("a = [1 0 3 2]\n", "run", "k.cl", "-k", "reverse", "range:4", "2", "--local", "2")
	s.expect("a = [3 6]\n", "run", "k.cl", "-k", "scale", "float:1,2", "1,2,3")
	s.expect("hello 7\n", "run", "k.cl", "-k", "greet", "-g", "1", "7")
	got := decode[struct{ Buffers map[string][]float32 }](s, "run", saxpy, "0.5", "1,2", "0,0")
	if !slices.Equal(got.Buffers["y"], []float32{0.5, 1}) {
		t.Errorf("got %v", got)
	}
}

func TestRunTakesNamesAsTheyAre(t *testing.T) {
	s := newShell(t)
	s.write(`a "b"/near.h`, "#define NEAR 1")
	s.write("c  d/far.h", "#define FAR 20")
	s.write(`a "b"/k.cl`, "\uFEFF#include \"near.h\"\n#include \"far.h\"\nkernel void k(global int *a) { *a = NEAR + FAR + sizeof TEXT; }")
	s.expect("a = [25]", "run", `a "b"/k.cl`, "-I", "c  d", "-D", `TEXT="x y"`, "0")
	s.refuse(`a "b"/k.cl:3:`, "run", `a "b"/k.cl`, "-I", "c  d", "0")
}

func TestRunRefuses(t *testing.T) {
	s := newShell(t)
	s.write("k.cl", kernels)
	s.write("wide.cl", "\xff\xfek\x00")
	for want, args := range map[string][]string{
		"wide.cl is in UTF-16":    {"wide.cl"},
		"--output y: stat absent": {saxpy, "1", "1", "1", "-o", "y=absent/y.npy"},
		"no value for y; the kernel is saxpy(float a, global float* x": {saxpy, "1", "1"},
		`no parameter is left for "4"`:                                 {saxpy, "1", "2", "3", "4"},
		`no parameter is named "z"`:                                    {saxpy, "z=1"},
		"a is given twice":                                             {saxpy, "a=1", "a=2"},
		`argument a: "one" is not a value of type float`:               {saxpy, "one", "1", "1"},
		"exceeds the limit":                                            {saxpy, "1", "1", "zeros:99999999x99999999"},
		"ends in .npy or .png":                                         {saxpy, "1", "1", "1", "-o", "y=y.txt"},
		"null pointer":                                                 {saxpy, "1", "null", "1"},
		"does not divide":                                              {saxpy, "1", "ones:3", "ones:3", "-l", "2"},
		`no device "9999"`:                                             {saxpy, "-d", "9999"},
		"choose a kernel with --kernel: ids, reverse":                  {"k.cl"},
		"real* is not a built-in type":                                 {"k.cl", "-k", "scale", "1", "1"},
		"give --global":                                                {"k.cl", "-k", "greet", "1"},
		"absent.cl: no such file":                                      {"absent.cl"},
		"/dev/zero is over the limit":                                  {"/dev/zero"},
	} {
		s.refuse(want, append([]string{"run"}, args...)...)
	}
}

func TestRunWithNumPy(t *testing.T) {
	s := newShell(t)
	s.run("/usr/bin/python3", "-c", "import numpy as np; np.save('x', np.arange(6, dtype='f4')); np.save('wide', np.ones(6))")
	s.run(tool, "run", saxpy, "3", "x.npy", "ones:2x3", "-g", "6", "-o", "y=y.npy")
	if got := s.run("/usr/bin/python3", "-c", "import numpy as np; print(np.load('y.npy').tolist())"); got != "[[1.0, 4.0, 7.0], [10.0, 13.0, 16.0]]\n" {
		t.Errorf("got %s", got)
	}
	s.refuse("wide.npy holds double, not float", "run", saxpy, "3", "wide.npy", "ones:6")
}

func TestRunWithVectorsOfThreeAndComplexNumbers(t *testing.T) {
	s := newShell(t)
	s.write("k.cl", `kernel void k(global float3 *p, global float2 *z) {
		size_t i = get_global_id(0);
		p[i] = p[i].zyx;
		z[i].y = -z[i].y;
	}`)
	s.run("/usr/bin/python3", "-c", `import numpy as np
np.save('p', np.arange(12, dtype='f4').reshape(4, 3))
np.save('z', np.array([1j, 2, 3 + 4j, 5], 'c8'))`)
	s.expect("p = [2 1 0 5 4 3 8 7 6 11 10 9]\n", "run", "k.cl", "p.npy", "z.npy")
	s.run(tool, "run", "k.cl", "p.npy", "z.npy", "-o", "p=q.npy", "-o", "z=w.npy")
	s.run("/usr/bin/python3", "-c", `import numpy as np
assert np.array_equal(np.load('q.npy'), np.load('p.npy')[:, ::-1])
assert np.array_equal(np.load('w.npy'), np.load('z.npy').conj())`)
}

func TestRunFoldsFourDimensionsIntoThoseOfTheKernel(t *testing.T) {
	s := newShell(t)
	s.write("k.cl", `kernel void one(global int *a) { a[get_global_id(0)] += 1; }
		kernel void two(global int *a) { a[get_global_id(1) * get_global_size(0) + get_global_id(0)] += 1; }
		kernel void three(global int *a) { a[get_global_linear_id()] += 1; }`)
	s.run("clang-22", "--target=spirv64", "-cl-std=CL2.0", "-O2", "-c", "k.cl", "-o", "k.spv")
	for _, file := range []string{"k.cl", "k.spv"} {
		for kernel, want := range map[string][]int{"one": {120}, "two": {5, 24}, "three": {5, 4, 6}} {
			got := decode[struct {
				Global  []int
				Buffers map[string][]int
			}](s, "run", file, "--options", "-cl-std=CL2.0", "-k", kernel, "zeros:2x3x4x5")
			if a := slices.Concat(got.Buffers["a"], got.Buffers["arg0"]); !slices.Equal(got.Global, want) || !slices.Equal(a, slices.Repeat([]int{1}, 120)) {
				t.Errorf("%s of %s: got %v", kernel, file, got)
			}
		}
	}
	if _, stderr, _ := s.try(tool, "run", saxpy, "1", "ones:2x3", "ones:2x3"); !strings.Contains(stderr, "saxpy ignores dimension 1") {
		t.Errorf("rows for a kernel of one dimension: %q", stderr)
	}
}

func TestRunWithImages(t *testing.T) {
	s := newShell(t)
	s.write("shift.cl", `kernel void shift(read_only image2d_t in, sampler_t how, write_only image2d_t out) {
		int2 at = (int2)(get_global_id(0), get_global_id(1));
		write_imagef(out, at, read_imagef(in, how, convert_float2(at) + (float2)(1, 0.5f)));
	}`)
	s.write("sum.cl", "kernel void sum(read_only image2d_t in, global uint4 *out) { *out = read_imageui(in, (int2)(0, 0)) + read_imageui(in, (int2)(1, 0)); }")
	s.expect("out = [0.5 1 2.5 3]\n", "run", "shift.cl", "float:range:2x2", "linear", "float:zeros:2x2")
	s.expect("out = [1 0 3 0]\n", "run", "shift.cl", "float:range:2x2", "nearest,border", "float:zeros:2x2")
	s.run(tool, "run", "shift.cl", "ones:1x2", "border", "zeros:1x2", "-o", "out=half.png")
	s.expect("out = [255 255 255 255]\n", "run", "sum.cl", "uchar4:half.png", "0")
	s.refuse("calls read_imageui: say what the pixels are", "run", "sum.cl", "half.png", "0")
	s.refuse("an image2d_t cannot have the shape [4]", "run", "shift.cl", "ones:4", "edge", "ones:4")
	s.refuse(`"cubic" is none of`, "run", "shift.cl", "ones:1x1", "cubic", "ones:1x1")
}

func TestRunWithPictures(t *testing.T) {
	s := newShell(t)
	s.write("k.cl", kernels)
	s.run(tool, "run", filepath.Join(cltest.Root(), "examples/kernels/julia.cl"), "zeros:20x30", "0,0", "-o", "picture=disc.png")
	s.run(tool, "run", "k.cl", "-k", "invert", "disc.png", "-o", "p=inverted.png")
	file, err := os.Open(filepath.Join(s.folder, "inverted.png"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	picture, err := png.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	// With c = 0, the centre never escapes and the corner does after one step.
	centre, corner := picture.At(15, 10), picture.At(0, 0)
	if picture.Bounds().Dx() != 30 || centre != (color.RGBA{0, 0, 0, 255}) || corner != (color.RGBA{254, 253, 251, 255}) {
		t.Errorf("%v: centre %v, corner %v", picture.Bounds(), centre, corner)
	}
}
