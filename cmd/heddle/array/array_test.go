package array

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, text, typeName string) (*Array, error) {
	t.Helper()
	element, ok := ParseType(typeName)
	if !ok {
		t.Fatalf("no type %s", typeName)
	}
	return Parse(text, element)
}

func mustParse(t *testing.T, text, typeName string) *Array {
	t.Helper()
	a, err := parse(t, text, typeName)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestParse(t *testing.T) {
	for _, c := range [][3]string{
		{"-128, 0x7f", "char", "[-128 127]"},
		{"010,+09", "int", "[10 9]"},
		{"18446744073709551615", "ulong", "[18446744073709551615]"},
		{"0.1,inf,nan", "float", "[0.1 +Inf NaN]"},
		{"1.5", "half2", "[1.5 1.5]"},
		{"1,2,3,4,5,6", "int3", "[1 2 3 4 5 6]"},
		{"range:2", "int3", "[0 1 2 3 4 5]"},
		{"ones:2x2", "double", "[1 1 1 1]"},
		{"range:100", "short", "[0 1 2 3 4 5 6 7 ... 84 more ... 92 93 94 95 96 97 98 99]"},
	} {
		if got := mustParse(t, c[0], c[1]).String(); got != c[2] {
			t.Errorf("%s as %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"256", "uchar", `"256" is not a value of type uchar`},
		{"70000", "half", "not a value of type half"},
		{"1.5", "int", "not a value of type int"},
		{"1,2,3", "int2", "do not make vectors of 2"},
		{"twos:4", "int", "unknown generator"},
		{"zeros:4y4", "int", "not a shape"},
		{"zeros:0", "int", "empty"},
		{"zeros:4294967296x4294967296", "int", "exceeds the limit"},
		{"absent.npy", "int", "no such file"},
	} {
		if _, err := parse(t, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s as %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func TestPicturesSurviveSaving(t *testing.T) {
	path := filepath.Join(t.TempDir(), "picture.png")
	for _, typeName := range []string{"char", "char4", "uchar", "uchar4", "ushort", "ushort4", "int4"} {
		want := mustParse(t, "range:5x11", typeName)
		if err := want.Save(path); err != nil {
			t.Fatal(err)
		}
		if got := mustParse(t, path, typeName); !slices.Equal(got.Shape, want.Shape) || !bytes.Equal(got.Data, want.Data) {
			t.Errorf("%s: got %v %v, want %v %v", typeName, got.Shape, got, want.Shape, want)
		}
	}
}

func TestNumPyAgrees(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.npy")
	if err := mustParse(t, "range:3", "half2").Save(path); err != nil {
		t.Fatal(err)
	}
	const transpose = "import numpy, sys; numpy.save(sys.argv[1], numpy.load(sys.argv[1]).T.copy())"
	if output, err := exec.CommandContext(t.Context(), "/usr/bin/python3", "-c", transpose, path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if a := mustParse(t, path, "half"); a.String() != "[0 2 4 1 3 5]" || !slices.Equal(a.Shape, []int{2, 3}) {
		t.Errorf("got %v of shape %v", a, a.Shape)
	}
	if _, err := parse(t, path, "float"); err == nil || !strings.Contains(err.Error(), "holds half, not float") {
		t.Errorf("got %v for the wrong type", err)
	}
}

func TestNumPyLayouts(t *testing.T) {
	folder := t.TempDir()
	const save = `import numpy as np
a = np.arange(12, dtype="i4").reshape(2, 3, 2)
np.save("transposed", a.T)
np.save("swapped", a.astype(">i4"))
np.save("mask", a > 9)
np.save("complex", (a[0] + 1j * a[1]).T.astype(">c8", order="F"))
for name, header in [
    ("python2", "{u'descr': u'<i4', u'fortran_order': False, u'shape': (2L, 6L), }"),
    ("quoted", '{"descr" : "i4", "fortran_order" : True, "shape" : (6, 2)}'),
]:
    open(name + ".npy", "wb").write(b"\x93NUMPY\1\0" + bytes([len(header), 0]) + header.encode() + a.tobytes())`
	python := exec.CommandContext(t.Context(), "/usr/bin/python3", "-c", save)
	python.Dir = folder
	if output, err := python.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, c := range [][3]string{
		{"transposed.npy", "int", "[0 6 2 8 4 10 1 7 3 9 5 11]"},
		{"swapped.npy", "int", "[0 1 2 3 4 5 6 7 8 9 10 11]"},
		{"complex.npy", "float2", "[0 6 2 8 4 10 1 7 3 9 5 11]"},
		{"python2.npy", "int", "[0 1 2 3 4 5 6 7 8 9 10 11]"},
		{"quoted.npy", "int", "[0 6 1 7 2 8 3 9 4 10 5 11]"},
		{"mask.npy", "uchar", "[0 0 0 0 0 0 0 0 0 0 1 1]"},
	} {
		if got := mustParse(t, filepath.Join(folder, c[0]), c[1]).String(); got != c[2] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[2])
		}
	}
	for _, c := range [][3]string{
		{"complex.npy", "float", "holds complex numbers, which are float2, not float"},
		{"complex.npy", "double2", "which are float2, not double2"},
		{"python2.npy", "int3", "the last dimension must be 3"},
		{"python2.npy", "int4", "rows do not make vectors of 4"},
	} {
		if _, err := parse(t, filepath.Join(folder, c[0]), c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s as %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func TestAlphaLeavesGreyAndColourAlone(t *testing.T) {
	bounds, faint := image.Rect(0, 0, 1, 1), color.NRGBA{200, 200, 200, 3}
	narrow, wide := image.NewNRGBA(bounds), image.NewNRGBA64(bounds)
	narrow.SetNRGBA(0, 0, faint)
	wide.SetNRGBA64(0, 0, color.NRGBA64{0xc8c8, 0xc8c8, 0xc8c8, 0x0303})
	path := filepath.Join(t.TempDir(), "faint.png")
	for _, picture := range []image.Image{narrow, wide, image.NewPaletted(bounds, color.Palette{faint})} {
		var encoded bytes.Buffer
		if err := errors.Join(png.Encode(&encoded, picture), os.WriteFile(path, encoded.Bytes(), 0o600)); err != nil {
			t.Fatal(err)
		}
		if grey, colour := mustParse(t, path, "uchar").String(), mustParse(t, path, "uchar4").String(); grey != "[200]" || colour != "[200 200 200 3]" {
			t.Errorf("%T: got %s and %s", picture, grey, colour)
		}
	}
}

func TestPaddingIsNotSavedAsAlpha(t *testing.T) {
	path := filepath.Join(t.TempDir(), "picture.png")
	if err := mustParse(t, "range:1x2", "uchar3").Save(path); err != nil {
		t.Fatal(err)
	}
	if got := mustParse(t, path, "uchar4").String(); got != "[0 1 2 255 3 4 5 255]" {
		t.Errorf("got %s", got)
	}
}

func FuzzNumPy(f *testing.F) {
	whole := (&Array{Scalar: ushort, Shape: []int{2, 1}, Data: []byte{1, 2, 3, 4}}).encodeNumPy()
	f.Add(whole)
	f.Add(whole[:20])
	f.Add(whole[:len(whole)-1])
	f.Fuzz(func(t *testing.T, contents []byte) {
		a, err := decodeNumPy(contents)
		if err != nil {
			return
		}
		if again, err := decodeNumPy(a.encodeNumPy()); len(a.Shape) < 1000 && (err != nil || !bytes.Equal(again.Data, a.Data)) {
			t.Errorf("the array does not survive saving: %v", err)
		}
	})
}
