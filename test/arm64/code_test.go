// Package arm64_test checks arm64's code on any machine, and with -emulate runs programs under qemu. See docs/arm64.md.
package arm64_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/bench/job"
	"github.com/heddle-cl/heddle/bench/workload"
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/target"
	"github.com/heddle-cl/heddle/test/cltest"
)

var (
	cortexA53  = target.NEON(target.ARM64Core{})
	neoverseN1 = target.NEON(target.ARM64Core{Tune: "neoverse-n1", LSE: true, RCpc: true, Half: true, Dot: true})
	neoverseV1 = target.SVE(32, target.ARM64Core{Tune: "neoverse-v1", LSE: true, RCpc: true, Half: true, Dot: true})
	neoverseV2 = target.SVE(16, target.ARM64Core{Tune: "neoverse-v2", LSE: true, RCpc: true, Half: true, Dot: true, SVE2: true})
)

func TestMain(m *testing.M) {
	build.SetHome(cltest.InBuild("lib/heddle"))
	_ = os.Setenv("HEDDLE_CACHE_DIR", cltest.InBuild("test-cache/heddle")) // the name is valid
	os.Exit(m.Run())
}

func compile(t *testing.T, source, flags string) *build.Binary {
	t.Helper()
	options, err := build.ParseOptions(flags)
	if err != nil {
		t.Fatal(err)
	}
	binary, log, err := build.Build(build.Input{Source: source}, options, *device.NewLanguage(nil, neoverseN1.SubGroupSizes.List()...))
	if err != nil {
		t.Fatal(log)
	}
	return binary
}

// request has the assumptions that most launches allow.
func request(k *abi.Kernel, processor target.Target) *abi.Generate {
	return &abi.Generate{
		Kernel: *k, Target: processor,
		Assumptions: abi.Assumptions{SmallIDs: true, SmallBuffers: true, Disjoint: true},
		Schedule:    abi.Schedule{TypicalSize: [3]uint32{256, 1, 1}},
	}
}

func listing(t *testing.T, b *build.Binary, r *abi.Generate, stage protocol.Stage) string {
	t.Helper()
	text, err := b.Listing(r, stage)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestInstructionsFollowTheProcessor(t *testing.T) {
	const (
		dot     = "w[i] = dot_4x8packed_ss_int(w[i], n)"
		halves  = "h[i] = fma(h[i], h[i], h[i] * h[i])"
		sleef   = "f[i] = lgamma(f[i])"
		gather  = "f[i] = g[w[i]]"
		scatter = "f[w[i]] = g[i]"
		masked  = "if (w[i] > n) f[i] = 1"
		shuffle = "w[i] = sub_group_shuffle(w[i], (int)g[i])"
	)
	for _, c := range []struct {
		processor           target.Target
		statement, want, no string
	}{
		{neoverseN1, dot, `sdot\s+v\d+\.4s`, ""},
		{neoverseV1, dot, `sdot\s+z\d+\.s`, ""},
		{cortexA53, dot, `\.4s`, "sdot"},
		{neoverseN1, halves, `fmla\s+v\d+\.[48]h`, "fcvt"},
		{cortexA53, halves, "fcvtl", `fmla\s+v\d+\.[48]h|\tbl\s`},
		{neoverseN1, sleef, "Sleef_finz_lgammaf4_u10advsimd", ""},
		{neoverseV1, sleef, "Sleef_finz_lgammafx_u10sve", ""},
		{neoverseV1, gather, `ld1w\s+\{ z\d+\.s \}, p\d/z, \[x\d+, z\d+\.s, sxtw #2\]`, ""},
		{neoverseV2, gather, `ld1w\s+\{ z\d+\.s \}, p\d/z, \[x\d+, z\d+\.s, sxtw #2\]`, ""},
		{neoverseV2, scatter, `st1w\s+\{ z\d+\.s \}, p\d, \[x\d+, z\d+\.s, sxtw #2\]`, ""},
		{neoverseV1, masked, `st1w\s+\{ z\d+\.s \}, p\d`, "rbit"},
		{neoverseV2, masked, `st1w\s+\{ z\d+\.s \}, p\d`, "rbit"},
		{neoverseN1, shuffle, `tbl\s+v`, ""},
		{neoverseV1, shuffle, `tbl\s+z`, ""},
		{neoverseN1, "((global long *)w)[i] *= 3", `add\s+v\d+\.2d`, `mov\s+v\d+\.d\[1\]`},
		{neoverseN1, "while (f[i] < g[i] && w[i] < n) f[i] *= 2", `umaxv\s+s`, "xtn"},
		{neoverseV1, "while (f[i] < g[i] && w[i] < n) f[i] *= 2", `p\d+\.b`, "uzp1|unpk"},
		{neoverseN1, "f[i] = f[i] > 1 ? f[i] : 1", "fcmgt", "fmaxnm"},
		{neoverseN1, "if (w[i]) __builtin_trap()", "udf", "brk"},
		{neoverseN1, "w[i] = ((global char *)f)[i]", "sshll|ldrsb", ""},
	} {
		b := compile(t, `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
			kernel void k(global int *w, global float *f, global float *g, global half *h, int n) {
				size_t i = get_global_id(0);`+c.statement+";}", "-cl-std=CL3.0")
		code := listing(t, b, request(&b.Program.Kernels[0], c.processor), protocol.Assembly)
		if !regexp.MustCompile(c.want).MatchString(code) || c.no != "" && regexp.MustCompile(c.no).MatchString(code) {
			t.Errorf("%s with %s: want %q and no %q in:\n%s", c.statement, c.processor.Features, c.want, c.no, code)
		}
	}
}

func TestStridedLoadsNarrowOnWideSVE(t *testing.T) {
	for _, types := range [][2]string{{"int", "uchar"}, {"int", "short"}, {"long", "short"}, {"long", "int"}, {"short", "char"}} {
		for _, stride := range []int{2, 3, 5} {
			b := compile(t, fmt.Sprintf(`kernel void k(global const %[1]s *in, global int *out, int n) {
				int i = get_global_id(0);
				out[i] ^= add_sat((%[2]s)in[%[3]d * i], (%[2]s)n) + (%[2]s)(in[%[3]d * i + 70] + n);
			}`, types[0], types[1], stride), "")
			for _, bytes := range []int{32, 64} {
				r := request(&b.Program.Kernels[0], target.SVE(bytes, target.ARM64Core{}))
				if _, err := b.Listing(r, protocol.Assembly); err != nil {
					t.Errorf("%s at stride %d in %d bytes: %.100s", types, stride, bytes, err)
				}
			}
		}
	}
}

func TestGatheredBytesWidenOnWideSVE(t *testing.T) {
	source, err := os.ReadFile("testdata/widen.cl")
	if err != nil {
		t.Fatal(err)
	}
	b := compile(t, string(source), "-cl-std=CL3.0 -w")
	r := request(&b.Program.Kernels[0], neoverseV1)
	r.Assumptions.Padded, r.Assumptions.LocalSize = true, [3]uint32{128, 1, 1}
	if _, err := b.Listing(r, protocol.Assembly); err != nil {
		t.Errorf("%.200s", err)
	}
}

// laneLoops returns the places at which the code that usually runs takes one work-item at a time.
func laneLoops(t *testing.T, b *build.Binary, step job.Step, processor target.Target) (lines []int) {
	t.Helper()
	k := &b.Program.Kernels[slices.IndexFunc(b.Program.Kernels, func(k abi.Kernel) bool { return k.Name == step.Kernel })]
	r := request(k, processor)
	for i, n := range step.Local {
		if i == 0 {
			r.Schedule.TypicalSize = abi.SingleItem
		}
		r.Schedule.TypicalSize[i] = uint32(n)
	}
	if step.Local != nil && k.Uses.Has(abi.UsesGroups) {
		r.Assumptions.LocalSize = r.Schedule.TypicalSize
	}
	var e abi.Explanation
	if err := json.Unmarshal([]byte(listing(t, b, r, protocol.Explanation)), &e); err != nil {
		t.Fatal(err)
	}
	if int(e.Lanes) < neoverseN1.Lanes() {
		t.Errorf("%s is not vectorised for %s: %s", k.Name, processor.Name, e.Reason)
	}
	for _, note := range e.Notes {
		if strings.Contains(note.Text, "one work-item at a time") {
			lines = append(lines, note.Line)
		}
	}
	return lines
}

func TestBenchmarkKernelsAreVectorisedAsOnX86(t *testing.T) {
	arena, err := job.NewArena()
	if err != nil {
		t.Fatal(err)
	}
	kernels, err := workload.Select(workload.All(), []string{"kernels"})
	if err != nil || len(kernels) == 0 {
		t.Fatal("no kernels: ", err)
	}
	withLoops := 0
	for _, w := range kernels {
		c, err := w.Setup(arena, 1.0/1024)
		if err != nil {
			t.Fatal(err)
		}
		b, step := compile(t, c.Job.Source, c.Job.Options), c.Job.Steps[0]
		lines := laneLoops(t, b, step, neoverseN1)
		if lines == nil {
			continue
		}
		withLoops++
		if usual := laneLoops(t, b, step, target.AVX2()); slices.ContainsFunc(lines, func(line int) bool { return !slices.Contains(usual, line) }) {
			t.Errorf("%s loops over lanes at lines %d, and with AVX2 only at %d", w.Name, lines, usual)
		}
	}
	t.Logf("%d kernels, of which %d have a loop over lanes", len(kernels), withLoops)
}
