package oracle

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/random/syntax"
)

// run has eight work-items, in sub-groups of four, run a body. It returns o, with ? for an unspecified element.
func run(t *testing.T, body string) (string, error) {
	unit, err := syntax.Parse("kernel void k(global int *o) { int i = get_global_id(0); local int cell[8];" + body + "}")
	if err != nil {
		t.Fatal(err)
	}
	launch := Launch{Global: []uint64{8}, Local: []uint64{8}, Args: []Arg{{}}}
	after, err := Run(unit, []Memory{{Name: "o", Data: make([]byte, 32)}}, launch, Options{SubGroupSize: 4, FindRaces: true})
	if err != nil {
		return "", err
	}
	elements := make([]string, 8)
	for i := range elements {
		elements[i] = fmt.Sprint(int32(binary.LittleEndian.Uint32(after[0].Data[4*i:])))
		if binary.LittleEndian.Uint32(after[0].Unknown[4*i:]) != 0 {
			elements[i] = "?"
		}
	}
	return strings.Join(elements, " "), nil
}

func TestResults(t *testing.T) {
	for body, want := range map[string]string{
		"o[i] = (char)(i * 50) >> 33;":                                             "0 25 50 -53 -28 -3 22 47",
		"o[i] = i - 2 < 3u;":                                                       "0 0 1 1 1 0 0 0",
		"o[i] = 12 / (i - 2);":                                                     "-6 -12 ? 12 6 4 3 2",
		"o[i] = (int)(i * 500000000.0f) & (i == 7 ? 0 : 1);":                       "0 0 0 0 0 ? ? 0",
		"if (1 / i) o[i] = 1; else o[i] = 2;":                                      "? 1 2 2 2 2 2 2",
		"int n = 0; if (i & 1) goto in; while (n < i) { n++; in: n++; } o[i] = n;": "0 1 2 3 4 5 6 7",
		"cell[i] = i; barrier(CLK_LOCAL_MEM_FENCE); o[i] = cell[7 - i];":           "7 6 5 4 3 2 1 0",
		"o[i] = sub_group_shuffle_down(i, 1);":                                     "1 2 3 ? 5 6 7 ?",
		"for (int j = 0; j < i % 4; j++) o[i] += sub_group_ballot(1).x;":           "0 14 26 34 0 14 26 34",
		"if (get_sub_group_id() + i == 0) { while (atomic_or(o + 1, 0) == 0) {} o[0] = 3; } if (i == 7) atomic_inc(o + 1);": "3 1 0 0 0 0 0 0",
	} {
		if got, err := run(t, body); err != nil || got != want {
			t.Errorf("%s gives %s (%v), want %s", body, got, err, want)
		}
	}
}

func TestUndefinedBehaviourIsRefused(t *testing.T) {
	for body, want := range map[string]string{
		"o[i] = INT_MAX - 3 + i;":                    "overflows",
		"o[i + 1] = 0;":                              "outside",
		"*(global int *)((global char *)o + 1) = 0;": "misaligned",
		"o[1 / i] = 0;":                              "unspecified",
		"int n; while (n) n--;":                      "unspecified",
		"o[0] += i;":                                 "race",
		"cell[i] = i; o[i] = cell[7 - i];":           "race",
		"if (i > 0) barrier(CLK_LOCAL_MEM_FENCE);":   "7 of 8",
		"if (get_sub_group_id() + i == 0) while (atomic_or(o, 0) == 0) {} if (i == 1) atomic_inc(o);": "does not end",
	} {
		if _, err := run(t, body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want an error with %q", body, err, want)
		}
	}
}
