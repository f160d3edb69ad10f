// These tests run faulty and sound kernels under HEDDLE_CHECK.
package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// fixture is an Env in a process that writes its reports to a file.
type fixture struct {
	*cltest.Env
	file string
	read int
}

// checkSettings are those of a process that checks at a level. One thread makes the order of work-groups certain.
func checkSettings(t *testing.T, level string) []string {
	return []string{"HEDDLE_CHECK=" + level, "HEDDLE_CHECK_FILE=" + filepath.Join(t.TempDir(), "reports"), "HEDDLE_CPU_THREADS=1"}
}

func newFixture(t *testing.T) *fixture {
	return &fixture{Env: cltest.New(t), file: os.Getenv("HEDDLE_CHECK_FILE")}
}

// checked runs body in such a process.
func checked(t *testing.T, level string, body func(f *fixture)) {
	t.Parallel()
	cltest.InProcess(t, checkSettings(t, level), func(t *testing.T) { body(newFixture(t)) })
}

// news returns what has been reported since the last call.
func (f *fixture) news() string {
	all, _ := os.ReadFile(f.file) // It exists from the first report on.
	text := string(all[f.read:])
	f.read = len(all)
	return text
}

// expect wants every new report to match a pattern; none if that is empty.
func (f *fixture) expect(name, pattern string) {
	f.T.Helper()
	text := f.news()
	reports := strings.Split(text, "heddle check: ")[1:]
	isOther := func(report string) bool { return !regexp.MustCompile("(?s)" + pattern).MatchString(report) }
	if (pattern == "") != (len(reports) == 0) || slices.ContainsFunc(reports, isOther) {
		f.T.Errorf("%s: want %#q, got:\n%s", name, pattern, text)
	}
}

func (f *fixture) unset(flags cl.MemBits) cltest.Handle {
	return f.Own("clReleaseMemObject", cltest.MustCreate(f.T, "clCreateBuffer", f.Context, flags, 256, nil))
}

func counting() []int32 {
	values := make([]int32, 64)
	for i := range values {
		values[i] = int32(i)
	}
	return values
}

// program returns a sample's whole source, and its faulty line.
func (s sample) program() (source string, line int) {
	before, body, found := strings.Cut(s.source, "\t--\n")
	if !found {
		before, body = "", s.source
	}
	source = before + signature + body + "\n}"
	head, _, _ := strings.Cut(source, "// !")
	return source, 1 + strings.Count(head, "\n")
}

// run launches a sample, and returns its faulty line.
func (f *fixture) run(s sample) int {
	source, line := s.program()
	fixed := f.unset(cl.MemReadOnly)
	cltest.Write(f.Env, fixed, counting())
	f.Run(f.Kernel(source, macros, "k"), []uint64{64}, []uint64{16}, cltest.Buffer(f.Env, counting()), f.unset(0), fixed, cltest.Local(64))
	return line
}

func (f *fixture) runAll(samples []sample) {
	for _, s := range samples {
		if line := f.run(s); s.report != "" {
			s.report = fmt.Sprintf(`^program.cl:%d:\d+: %s.*\n  %[1]d \| .*// !\n$`, line, s.report)
		}
		f.expect(s.name, s.report)
	}
}

func TestFaultyKernels(t *testing.T) {
	checked(t, "all", func(f *fixture) { f.runAll(slices.Concat(outOfBounds, unordered)) })
}

func TestSoundKernels(t *testing.T) {
	checked(t, "all", func(f *fixture) { f.runAll(sound) })
}

func TestBoundsAlone(t *testing.T) {
	checked(t, "bounds", func(f *fixture) { f.runAll(slices.Concat(outOfBounds, sound)) })
}

func TestBadAccessesAreSkippedAndReportedOnce(t *testing.T) {
	checked(t, "bounds", func(f *fixture) {
		whole := cltest.Buffer(f.Env, counting())
		half := f.part(whole, 0, 128)
		k := f.Kernel("kernel void k(global int *a) {\nint i = get_global_id(0);\na[i] = -1; }", "", "k")
		for _, want := range []string{"out-of-bounds write.*which has 128 bytes", ""} {
			f.Run(k, []uint64{64}, nil, half)
			f.expect("a sub-buffer", want)
		}
		if got := cltest.Read[int32](f.Env, whole); got[31] != -1 || !slices.Equal(got[32:], counting()[32:]) {
			f.T.Errorf("got %v", got)
		}
	})
}
