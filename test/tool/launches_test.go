package tool

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/spv/spvtest"
)

// With the stride that it gets, walk has no gather, which only the variant for that value shows.
const twoKernels = prologue + `program = cl.Program(context, """kernel void unused(global int *p) {}
kernel void brief(global int *p, local int *l, global int *none) { p[0] = get_local_id(0); }
#line 100 "made.py"
kernel void walk(global uint *p, int stride, float2 scale) {
    uint x = p[stride * get_global_id(0)];
    do\tx = x * 5 + 1; while (x & 1023);
    p[get_global_id(0)] = x * scale.y;
}""").build()
program.brief(queue, (1,), (1,), out, cl.LocalMemory(12), None)
big = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.arange(1 << 18, dtype=np.uint32))
for _ in range(2):
    program.walk(queue, (1 << 18,), (64,), big, np.int32(1), np.float32([0.5, 2])).wait()
print("done")
sys.exit(3)
`

type launched struct {
	Kernel      string
	Nanoseconds int
	Notes       []struct{ Source, Text string }
}

func TestExplainFollowsAProgramsLaunches(t *testing.T) {
	s := newShell(t, "HEDDLE_CPU_SPECIALISE=eager")
	program := []string{"--", "/usr/bin/python3", "-c", twoKernels}
	stdout, report, status := s.try(tool, append([]string{"explain"}, program...)...)
	expectLines(t, report, `^walk: .* in 2 launches\n  range 262144, work-group 64\n  p = 1048576 bytes\n  stride = 1, compiled in\n  scale = \[0.5, 2\]\n`+
		`  vectors of \d+ work-items.*\n  made.py:102: do x = x \* 5 \+ 1; while \(x & 1023\);\n +divergent loop.*\n(\n|\z)`,
		`^brief: .* in 1 launch\n  range 1, work-group 1\n  p = 16 bytes\n  l = 12 bytes of local memory\n  none = null\n  not vectorised: a work-group has one`)
	if stdout != "done\n" || status != 3 || strings.Contains(report, "unused") {
		t.Errorf("status %d:\n%s%s", status, stdout, report)
	}

	s.settings = []string{"HEDDLE_CPU_SPECIALISE=off"}
	_, report, _ = s.try(tool, append([]string{"explain", "--json"}, program...)...)
	var got struct {
		Kernels []launched
	}
	if err := json.Unmarshal([]byte(report), &got); err != nil || len(got.Kernels) != 2 || got.Kernels[0].Nanoseconds < got.Kernels[1].Nanoseconds {
		t.Fatalf("%v:\n%s", err, report)
	}
	walk := got.Kernels[slices.IndexFunc(got.Kernels, func(k launched) bool { return k.Kernel == "walk" })]
	if note := walk.Notes[0]; note.Source != "uint x = p[stride * get_global_id(0)];" || !strings.Contains(note.Text, "gather") {
		t.Errorf("got %+v", note)
	}
}

func TestExplainQuotesModulesAndLinkedSources(t *testing.T) {
	s := newShell(t)
	s.write("k.spv", string(spvtest.Assemble(t, "1.2", specialised)))
	_, report, _ := s.try(tool, "explain", "--", "/usr/bin/python3", "-c", linked)
	expectLines(t, report, `^  made.c:2: out\[i \* i\] = chosen;\n +scatter`, `^  program2.cl:2: int at\(.*\n +gather`)
	_, report, _ = s.try(tool, "explain", "--top", "1", "--", "/usr/bin/python3", "-c", linked)
	if strings.Count(report, "of the kernels' time") != 1 || !strings.Contains(report, "--top 2 also shows the rest") {
		t.Error(report)
	}
}

func TestExplainOfAProgramRefusesBadFlags(t *testing.T) {
	s := newShell(t)
	s.refuse("--local is for a file", "explain", "--local", "4", "--", "true")
	s.refuse("--top: expected a number from 1", "explain", "--top", "0", "--", "true")
	s.refuse("give one file, or -- and a program", "explain", "python3", "softmax.py")
	s.refuse("executable file not found", "explain", "--", "no-such-program")
	_, report, _ := s.try(tool, "explain", "--", "true")
	expectLines(t, report, "launched no such kernel")
}
