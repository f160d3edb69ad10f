package image

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"testing"
)

var rgba8 = Format{RGBA, Unorm8}

func layout(t *testing.T, s Shape) *Layout {
	t.Helper()
	l, err := NewLayout(s)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestPack(t *testing.T) {
	nan := float32(math.NaN())
	for _, c := range []struct {
		format Format
		color  any
		want   string
	}{
		{rgba8, [4]float32{0.5, -1, 2, nan}, "8000ff00"},
		{Format{BGRA, Snorm8}, [4]float32{1, -1, -2, nan}, "80817f00"},
		{Format{ARGB, Uint8}, [4]uint32{1, 2, 300, 4}, "040102ff"},
		{Format{RA, Int16}, [4]int32{-40000, 1, 2, 40000}, "0080ff7f"},
		{Format{RG, Int32}, [4]int32{math.MinInt32, -2}, "00000080feffffff"},
		{Format{A, Uint32}, [4]uint32{3: math.MaxUint32}, "ffffffff"},
		{Format{RGBA, Half}, [4]float32{1, -2, 1e9, 0x1p-24}, "003c00c0007c0100"},
		{Format{RGB, Unorm565}, [4]float32{1, 0, 1, 1}, "1ff8"},
		{Format{RGB, Unorm555}, [4]float32{0, 1, 0, 1}, "e003"},
		{Format{RGB, Unorm101010}, [4]float32{1, 0, 0, 1}, "0000f03f"},
		{Format{RGBA, Unorm101010x2}, [4]float32{1, 0, 0, 1}, "0300c0ff"},
		{Format{SBGRA, Unorm8}, [4]float32{0.5, 0.001, 1, 0.5}, "ff03bc80"},
		{Format{Depth, Float}, float32(1), "0000803f"},
	} {
		color, err := binary.Append(nil, binary.LittleEndian, c.color)
		if err != nil || len(color) != c.format.ColorBytes() {
			t.Fatal(len(color), err)
		}
		if got := hex.EncodeToString(c.format.Pack(color)); got != c.want {
			t.Errorf("%v of %v: got %s, want %s", c.format, c.color, got, c.want)
		}
	}
}

func TestBadShapes(t *testing.T) {
	for name, c := range map[string]struct {
		shape Shape
		want  error
	}{
		"a buffer":            {Shape{Kind: Kind2D - 1, Format: rgba8, Width: 1}, ErrShape},
		"floats in BGRA":      {Shape{Kind: Kind1D, Format: Format{BGRA, Float}, Width: 1}, ErrFormat},
		"Rx":                  {Shape{Kind: Kind1D, Format: Format{Rx, Float}, Width: 1}, ErrUnsupported},
		"depth in 1D":         {Shape{Kind: Kind1D, Format: Format{Depth, Float}, Width: 1}, ErrUnsupported},
		"no height":           {Shape{Kind: Kind2D, Format: rgba8, Width: 1}, ErrShape},
		"too deep":            {Shape{Kind: Kind3D, Format: rgba8, Width: 1, Height: 1, Depth: MaxSize3D + 1}, ErrTooLarge},
		"short rows":          {Shape{Kind: Kind2D, Format: rgba8, Width: 4, Height: 1, RowPitch: 12}, ErrShape},
		"a part of a pixel":   {Shape{Kind: Kind2D, Format: rgba8, Width: 4, Height: 1, RowPitch: 18}, ErrShape},
		"an overflowing size": {Shape{Kind: Kind2D, Format: rgba8, Width: 4, Height: 4, RowPitch: 1 << 62}, ErrShape},
		"short slices":        {Shape{Kind: Kind3D, Format: rgba8, Width: 1, Height: 2, Depth: 2, SlicePitch: 4}, ErrShape},
		"too many levels":     {Shape{Kind: Kind1DArray, Format: rgba8, Width: 7, Layers: 64, Levels: 4}, ErrShape},
	} {
		if _, err := NewLayout(c.shape); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestLevelsFollowEachOtherAndKeepTheirLayers(t *testing.T) {
	l := layout(t, Shape{Kind: Kind2DArray, Format: rgba8, Width: 5, Height: 2, Depth: 9, Layers: 3, Levels: 3})
	if l.Bytes != 4*3*(10+2+1) || l.Depth != 0 || l.OriginLen() != 4 {
		t.Fatalf("got %+v", l)
	}
	box, err := l.Box([]uint64{1, 0, 2, 1}, [3]uint64{1, 1, 1})
	if err != nil || box.Offset != 120+2*8+4 || box.SlicePitch != 8 {
		t.Errorf("got %+v, %v", box, err)
	}
	if _, err := l.Box([]uint64{0, 0, 0, 3}, [3]uint64{1, 1, 1}); !errors.Is(err, ErrLevel) {
		t.Errorf("level 3: %v", err)
	}
}

func TestBadRegions(t *testing.T) {
	l := layout(t, Shape{Kind: Kind1DArray, Format: rgba8, Width: 8, Layers: 3})
	for _, c := range [][2][3]uint64{
		{{0, 0, 0}, {0, 1, 1}},
		{{1, 0, 0}, {8, 1, 1}},
		{{0, 2, 0}, {8, 2, 1}},
		{{0, 0, 1}, {1, 1, 1}},
		{{0, 0, 0}, {1, 1, 2}},
		{{math.MaxUint64, 0, 0}, {2, 1, 1}},
	} {
		if _, err := l.Box(c[0][:], c[1]); !errors.Is(err, ErrRegion) {
			t.Errorf("%v: got %v", c, err)
		}
	}
	if _, err := l.Whole().InHost(31, 0); !errors.Is(err, ErrRegion) {
		t.Errorf("a short row pitch: got %v", err)
	}
}

func TestOverlapIsByPixelAndLevel(t *testing.T) {
	l := layout(t, Shape{Kind: Kind2D, Format: rgba8, Width: 16, Height: 16, Levels: 2})
	box := func(origin ...uint64) Box {
		b, err := l.Box(origin, [3]uint64{4, 4, 1})
		if err != nil {
			t.Fatal(err)
		}
		return b
	}
	var got []bool
	for _, other := range []Box{box(3, 3, 0), box(4, 0, 0), box(0, 4, 0), box(0, 0, 1)} {
		got = append(got, box(0, 0, 0).Overlaps(other))
	}
	if !slices.Equal(got, []bool{true, false, false, false}) {
		t.Error(got)
	}
}

func TestLayersMatchRows(t *testing.T) {
	array := layout(t, Shape{Kind: Kind1DArray, Format: rgba8, Width: 2, Layers: 3, SlicePitch: 32})
	flat := layout(t, Shape{Kind: Kind2D, Format: rgba8, Width: 2, Height: 3})
	if a, b := Match(array.Whole(), flat.Whole()); a.Extent != b.Extent || a.RowPitch != 32 || b.RowPitch != 8 {
		t.Errorf("got %+v and %+v", a, b)
	}
}
