package spv_test

import (
	"bytes"
	"encoding/binary"
	"maps"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/spv"
	"github.com/heddle-cl/heddle/internal/spv/spvtest"
)

func TestBadFramingIsRefused(t *testing.T) {
	il := spvtest.Assemble(t, "1.0", spvtest.Kernel("", "", ""))
	with := func(index int, word uint32) []byte {
		changed := bytes.Clone(il)
		binary.LittleEndian.PutUint32(changed[4*index:], word)
		return changed
	}
	for reason, data := range map[string][]byte{
		"whole words":            il[:len(il)-1],
		"magic number":           with(0, 1),
		"SPIR-V 1.7":             with(1, 0x10700),
		"id bound":               with(3, 1<<22+1),
		"claims 0 words":         with(5, 17),
		"claims 65535 words":     with(5, 0xffff0011),
		"no OpMemoryModel":       il[:20],
		"ends inside a function": il[:len(il)-4],
		"the limit is 268435456": make([]byte, spv.MaxBytes+4),
	} {
		if _, err := spv.Parse(data); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
	}
}

func TestSpecConstantSizes(t *testing.T) {
	m, err := spv.Parse(spvtest.Assemble(t, "1.1", spvtest.Kernel(
		"OpDecorate %a SpecId 3\nOpDecorate %group SpecId 9\n%group = OpDecorationGroup\nOpGroupDecorate %group %b",
		"%a = OpSpecConstantTrue %bool\n%b = OpSpecConstant %double 1\n%c = OpSpecConstant %int 1", "")))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := m.SpecConstants(), map[uint32]int{3: 1, 9: 8}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
