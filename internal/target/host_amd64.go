package target

import (
	"errors"
	"strconv"
	"strings"
)

// HostTriple names the host's processor family and system to clang, and HostCharIsUnsigned is from its C ABI.
const HostTriple, HostCharIsUnsigned = "x86_64-pc-linux-gnu", false

// Name is what the processor's maker calls it, or "".
func (p Processor) Name() string { return p.Facts["model name"] }

// hostTargets lists the targets that the processor runs, narrowest first.
func hostTargets(p Processor) ([]Target, error) { return x86Targets(readFeatures(), p) }

func x86Targets(has x86Features, p Processor) ([]Target, error) {
	var targets []Target
	for _, level := range x86Levels {
		if !has.include(level.adds) {
			break
		}
		t := level.target()
		t.FastGather = t.Gather != 0 && !hasSlowGather(p)
		t.FastScatter = t.Scatter != 0 && t.FastGather && isIntel(p)
		targets = append(targets, t)
	}
	if targets == nil {
		return nil, errors.New("the processor lacks a part of x86-64-v2: SSE3 to SSE4.2, POPCNT, CMPXCHG16B and LAHF")
	}
	return targets, nil
}

func isIntel(p Processor) bool { return p.Facts["vendor_id"] == "GenuineIntel" }

// hasSlowGather reports whether single loads beat the gather instruction: on AMD's processors
// before Zen 3, and on Intel's with the microcode against gather data sampling.
func hasSlowGather(p Processor) bool {
	const zen3 = 25
	family, _ := strconv.Atoi(p.Facts["cpu family"])
	return !isIntel(p) && family < zen3 || strings.HasPrefix(p.Vulnerability("gather_data_sampling"), "Mitigation")
}

// x86Features holds the words of CPUID in which the levels' features lie, and XCR0, which says
// which registers the operating system saves. x/sys/cpu lacks MOVBE, F16C, LZCNT and LAHF.
type x86Features struct {
	basic      uint32 // leaf 1, ECX
	structured uint32 // leaf 7, EBX
	extended   uint32 // leaf 0x80000001, ECX
	saved      uint32 // XCR0
}

// The bits of x86Features.
const (
	sse3, ssse3, fma, cmpxchg16b, sse41, sse42 = 1 << 0, 1 << 9, 1 << 12, 1 << 13, 1 << 19, 1 << 20
	movbe, popcnt, xsave, osxsave, avx, f16c   = 1 << 22, 1 << 23, 1 << 26, 1 << 27, 1 << 28, 1 << 29

	bmi1, avx2, bmi2                                = 1 << 3, 1 << 5, 1 << 8
	avx512f, avx512dq, avx512cd, avx512bw, avx512vl = 1 << 16, 1 << 17, 1 << 28, 1 << 30, 1 << 31

	lahf, lzcnt = 1 << 0, 1 << 5

	xmmState, ymmState, maskState, zmmState = 1 << 1, 1 << 2, 1 << 5, 3 << 6
)

// x86Levels lists what each level adds to the one before. LLVM may use any of it, and a virtual
// machine may hide any one feature.
var x86Levels = []struct {
	target func() Target
	adds   x86Features
}{
	{SSE4, x86Features{basic: sse3 | ssse3 | sse41 | sse42 | popcnt | cmpxchg16b, extended: lahf}},
	{AVX2, x86Features{basic: avx | fma | f16c | movbe | xsave | osxsave, structured: avx2 | bmi1 | bmi2, extended: lzcnt, saved: xmmState | ymmState}},
	{AVX512, x86Features{structured: avx512f | avx512dq | avx512cd | avx512bw | avx512vl, saved: maskState | zmmState}},
}

func (f x86Features) include(part x86Features) bool {
	return part == x86Features{f.basic & part.basic, f.structured & part.structured, f.extended & part.extended, f.saved & part.saved}
}

func readFeatures() (f x86Features) {
	lastLeaf, _, _ := cpuid(0)
	_, _, f.basic = cpuid(1)
	if lastLeaf >= 7 {
		_, f.structured, _ = cpuid(7)
	}
	_, _, f.extended = cpuid(0x80000001) // Every x86-64 processor has this leaf.
	if f.basic&osxsave != 0 {
		f.saved = xcr0()
	}
	return f
}

func cpuid(leaf uint32) (eax, ebx, ecx uint32)

func xcr0() uint32
