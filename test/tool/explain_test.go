package tool

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
)

// Each remark is expected on the line whose comment starts it, and none on another.
const explained = `kernel void plain(global float *a, float f) {
    a[get_global_id(0)] *= f;
}
kernel void memory(global const int *in, global const int *index, global int *out, int n) {
    int i = get_global_id(0);
    if (i >= n) return; // bounds test
    int x = in[index[i]]; // gather: the addresses
    x += in[2 * i + 9]; // interleaved load
    x += index[i ^ 1]; // permuted load
    x += in[min(i + 1, n - 1)]; // checked load
    out[100 * i] = x; // scatter: neighbouring work-items are far apart
}
kernel void control(global uint *a) {
    uint x = a[get_global_id(0)];
    do x = x * x + 1; while (x & 8); // divergent loop
    if (x & 4) // divergent branch
        a[get_global_id(0)] = x;
}
kernel void groups(global float *a) {
    local float shared[64];
    float x = a[get_global_id(0)];
    shared[get_local_id(0)] = x;
    barrier(CLK_LOCAL_MEM_FENCE); // barrier: values kept for each work-item: 1 (4 bytes)
    a[get_global_id(0)] = x - shared[63 - get_local_id(0)];
}
kernel void idioms(global float *a, global const float *b) {
    volatile int own = get_local_id(0);
    int i = get_group_id(0) * 64 + get_local_id(0);
    a[i] = sin(b[own]);
}
kernel void wide(global ulong *a) {
    size_t i = get_global_id(0);
    a[i] = (unsigned _BitInt(128))a[i] * (a[i] + i) >> 64;
}
`

func TestExplainRemarksOnTheRightLines(t *testing.T) {
	s := newShell(t, "HEDDLE_CPU_WIDTH=sse4")
	s.write("k.cl", explained)
	notes := map[int][]string{}
	for _, e := range decode[[]abi.Explanation](s, "explain", "k.cl", "--local", "64") {
		if e.Lanes != 4 {
			t.Errorf("%s has %d lanes: %s", e.Kernel, e.Lanes, e.Reason)
		}
		for _, note := range e.Notes {
			notes[note.Line] = append(notes[note.Line], note.Text)
		}
	}
	for i, line := range strings.Split(explained, "\n") {
		_, want, remarked := strings.Cut(line, "// ")
		if got := notes[i+1]; remarked != (got != nil) || slices.ContainsFunc(got, func(text string) bool { return !strings.HasPrefix(text, want) }) {
			t.Errorf("%s: got %q", line, got)
		}
	}
	s.expect("k.cl:7  ", "explain", "k.cl", "--kernel", "memory")
	s.refuse("nothing", "explain", "k.cl", "--kernel", "nothing")
}

func TestByteArithmeticHasTwiceTheLanes(t *testing.T) {
	s := newShell(t, "HEDDLE_CPU_WIDTH=sse4")
	s.write("k.cl", `kernel void k(global uchar *out, global const uchar *in) {
		size_t i = get_global_id(0);
		out[i] = (in[i] + 2 * in[i + 1] + in[i + 2] + 2) / 4;
	}`)
	s.expect("k: vectors of 8 work-items", "explain", "k.cl")
}

func TestAnUnusedLocalIDLeavesTheLocalSizeFree(t *testing.T) {
	s := newShell(t, "HEDDLE_CPU_WIDTH=sse4")
	s.write("k.cl", "kernel void k(global int *a) { const int unused = get_local_id(0); a[get_global_id(0)]++; }")
	s.expect("k: vectors of 4 work-items", "explain", "k.cl", "--local", "1")
}

func TestExplainSaysWhyAKernelIsScalar(t *testing.T) {
	s := newShell(t)
	s.write("k.cl", "kernel void k(global int *lock) { while (atomic_cmpxchg(lock, 0, 1)); lock[1]++; atomic_xchg(lock, 0); }")
	s.expect("k: not vectorised: a loop waits", "explain", "k.cl")
}

func TestEveryBenchmarkKernelIsVectorised(t *testing.T) {
	s := newShell(t)
	folder, err := filepath.Abs("../../bench/kernels")
	if err != nil {
		t.Fatal(err)
	}
	sources, _ := filepath.Glob(filepath.Join(folder, "*.cl"))
	if len(sources) < 30 {
		t.Fatalf("only %d kernels in %s", len(sources), folder)
	}
	for _, source := range sources {
		for _, e := range decode[[]abi.Explanation](s, "explain", source) {
			if e.Lanes < 4 {
				t.Errorf("%s: %s", e.Kernel, e.Reason)
			}
		}
	}
}
