package target

import (
	"slices"
	"testing"
)

func TestSizes(t *testing.T) {
	sizes := Sizes(4 | 16)
	for size := range uint64(70) {
		if sizes.Has(size) != (size == 4 || size == 16) {
			t.Errorf("Has(%d) is %v", size, sizes.Has(size))
		}
	}
	if got := sizes.List(); !slices.Equal(got, []uint32{4, 16}) {
		t.Errorf("the list is %d", got)
	}
}

func TestNewestNVIDIA(t *testing.T) {
	for _, c := range []struct {
		capability uint32
		driver     int
		want       Target
	}{
		{70, 12000, NVIDIA(70, 80)},
		{87, 12000, NVIDIA(86, 80)},
		{120, 12070, NVIDIA(90, 80)},
		{90, 12080, NVIDIA(90, 87)},
		{130, 13000, NVIDIA(120, 87)},
	} {
		if got := NewestNVIDIA(c.capability, c.driver); got != c.want {
			t.Errorf("%d with driver %d: got %s %s", c.capability, c.driver, got.CPU, got.Features)
		}
	}
}
