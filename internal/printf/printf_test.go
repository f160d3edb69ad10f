package printf

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
)

// bufferOf holds one call of the table's first string, and has room for so many words.
func bufferOf(room int, arguments ...uint64) []byte {
	words := append([]uint64{uint64(len(arguments) + 2), StringReference(0)}, arguments...)
	buffer := make([]byte, HeaderBytes+room*wordBytes)
	Reset(buffer, len(buffer))
	binary.LittleEndian.PutUint64(buffer, uint64(len(words)))
	if len(words) <= room {
		for i, w := range words {
			binary.LittleEndian.PutUint64(buffer[HeaderBytes+i*wordBytes:], w)
		}
	}
	return buffer
}

func TestConversions(t *testing.T) {
	integer := func(n int32) []uint64 { return []uint64{Descriptor(Integer, 32, 1), uint64(uint32(n))} }
	float := func(x float64) []uint64 { return []uint64{Descriptor(Float, 64, 1), math.Float64bits(x)} }
	for _, c := range []struct {
		format    string
		arguments []uint64
		want      string
	}{
		{"%+06d", integer(-42), "-00042"},
		{"%08.3d", integer(7), "     007"},
		{"[%.0d]", integer(0), "[]"},
		{"%#x", integer(0), "0"},
		{"%hhu", integer(-1), "255"},
		{"%ld", integer(-1), "-1"},
		{"[%*d]", slices.Concat(integer(-3), integer(7)), "[7  ]"},
		{"%*.*Lf", slices.Concat(integer(5), integer(1), float(2)), "  2.0"},
		{"%.*lf", slices.Concat(integer(-1), float(2)), "2.000000"},
		{"%*d", nil, "%*d"},
		{"%#.0f", float(3), "3."},
		{"%g", float(999999.5), "1e+06"},
		{"%#g", float(0.0001), "0.000100000"},
		{"%.1a", float(1.999), "0x2.0p+0"},
		{"%A", float(5e-324), "0X0.0000000000001P-1022"},
		{"%010f", float(math.Inf(-1)), "      -inf"},
		{"%s", integer(1), "(null)"},
		{"%99999999999999999999d", integer(1), "%99999999999999999999d"},
		{"%d and 100%", nil, "%d and 100%"},
	} {
		var text strings.Builder
		if err := Write(&text, bufferOf(8, c.arguments...), []string{c.format}); err != nil || text.String() != c.want {
			t.Errorf("%s gives %q, %v; want %q", c.format, &text, err, c.want)
		}
	}
}

func TestFullBuffer(t *testing.T) {
	var text strings.Builder
	if err := Write(&text, bufferOf(3, Descriptor(Integer, 32, 1), 1), []string{"%d"}); !errors.Is(err, ErrOverflow) || text.Len() != 0 {
		t.Errorf("got %q, %v", &text, err)
	}
}

func TestDamagedRecord(t *testing.T) {
	buffer := bufferOf(4)
	buffer[HeaderBytes] = 200
	if err := Write(&strings.Builder{}, buffer, []string{""}); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}
