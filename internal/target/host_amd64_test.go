package target

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// cpuidBits gives each feature that the psABI lists for a level, by its name in /proc/cpuinfo, and
// each state component that the level's registers need.
var cpuidBits = []map[string]x86Features{
	{
		"pni": {basic: 1 << 0}, "ssse3": {basic: 1 << 9}, "cx16": {basic: 1 << 13}, "sse4_1": {basic: 1 << 19},
		"sse4_2": {basic: 1 << 20}, "popcnt": {basic: 1 << 23}, "lahf_lm": {extended: 1 << 0},
	}, {
		"fma": {basic: 1 << 12}, "movbe": {basic: 1 << 22}, "xsave": {basic: 1 << 26}, "OSXSAVE": {basic: 1 << 27},
		"avx": {basic: 1 << 28}, "f16c": {basic: 1 << 29}, "bmi1": {structured: 1 << 3}, "avx2": {structured: 1 << 5},
		"bmi2": {structured: 1 << 8}, "abm": {extended: 1 << 5}, "XMM": {saved: 1 << 1}, "YMM": {saved: 1 << 2},
	}, {
		"avx512f": {structured: 1 << 16}, "avx512dq": {structured: 1 << 17}, "avx512cd": {structured: 1 << 28},
		"avx512bw": {structured: 1 << 30}, "avx512vl": {structured: 1 << 31},
		"OPMASK": {saved: 1 << 5}, "ZMM_HI256": {saved: 1 << 6}, "HI16_ZMM": {saved: 1 << 7},
	},
}

func allBut(f x86Features) x86Features {
	return x86Features{^f.basic, ^f.structured, ^f.extended, ^f.saved}
}

func processor(vendor, family, gatherSampling string) Processor {
	return Processor{map[string]string{"vendor_id": vendor, "cpu family": family}, func(string) string { return gatherSampling }}
}

func TestALevelNeedsEachOfItsFeatures(t *testing.T) {
	for level, features := range cpuidBits {
		for name, bit := range features {
			targets, err := x86Targets(allBut(bit), processor("", "", ""))
			if len(targets) != level || (err != nil) != (level == 0) {
				t.Errorf("without %s: %d levels and error %v, want %d levels", name, len(targets), err, level)
			}
		}
	}
}

func TestFeaturesAgreeWithTheKernel(t *testing.T) {
	text, _ := os.ReadFile("/proc/cpuinfo")
	flags := strings.Fields(string(text))
	if !slices.Contains(flags, "sse2") {
		t.Skip("/proc/cpuinfo lists no features")
	}
	has := readFeatures()
	for _, features := range cpuidBits {
		for name, bit := range features {
			// The kernel may hide a feature that the processor has.
			if slices.Contains(flags, name) && !has.include(bit) {
				t.Errorf("%s is not found", name)
			}
		}
	}
}

func TestGatherAndScatterByProcessor(t *testing.T) {
	for name, c := range map[string]struct {
		processor       Processor
		gather, scatter bool
	}{
		"Intel":           {processor("GenuineIntel", "6", "Not affected"), true, true},
		"Intel mitigated": {processor("GenuineIntel", "6", "Mitigation: Microcode"), false, false},
		"Zen 2":           {processor("AuthenticAMD", "23", ""), false, false},
		"Zen 4":           {processor("AuthenticAMD", "25", ""), true, false},
	} {
		targets, _ := x86Targets(allBut(x86Features{}), c.processor)
		if got := targets[len(targets)-1]; got.FastGather != c.gather || got.FastScatter != c.scatter {
			t.Errorf("%s: fast gather %v and scatter %v", name, got.FastGather, got.FastScatter)
		}
	}
}

func TestASettingOnlyNarrowsTheHost(t *testing.T) {
	p := processor("", "", "")
	widest, _ := Host(p, "auto")
	for _, asked := range []Target{SSE4(), AVX2(), AVX512()} {
		if got, err := Host(p, asked.Name); err != nil || got.VectorBytes != min(asked.VectorBytes, widest.VectorBytes) {
			t.Errorf("asked for %s on %s, got %s and %v", asked.Name, widest.Name, got.Name, err)
		}
	}
}
