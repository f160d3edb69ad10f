// Package debugger tests kernels under a real gdb and a real perf.
package debugger

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// host builds the application, and returns its command line for a source in testdata.
func host(t *testing.T, source, options string) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", source))
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "host")
	run(t, nil, "cc", "-Wall", "-Wextra", "-Werror", "testdata/host.c", "-lOpenCL", "-o", program)
	return []string{program, string(text), options}
}

func run(t *testing.T, settings []string, command ...string) string {
	t.Helper()
	output, err := cltest.Command(t, settings, command[0], command[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command[0], err, output)
	}
	return string(output)
}

// step is a command for gdb, and a regular expression for what it prints.
type step struct{ command, want string }

// debug runs an application under `heddle debug`, and checks gdb's answer to each step. The steps must
// not let it exit: gdb 13 at times fails when several threads end at once.
func debug(t *testing.T, application []string, steps []step) {
	t.Helper()
	const separator = "@@"
	command := []string{filepath.Join(cltest.Root(), "build/bin/heddle"), "debug", "--batch"}
	for _, s := range steps {
		command = append(command, "-x", `echo `+separator+`\n`, "-x", s.command)
	}
	// With HOME elsewhere, gdb reads nobody's settings.
	settings := []string{"HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(), "XDG_CONFIG_HOME", "DEBUGINFOD_URLS", "HEDDLE_CACHE=off"}
	output := run(t, settings, append(append(command, "--"), application...)...)
	answers := strings.Split(output, separator+"\n")[1:]
	if len(answers) != len(steps) {
		t.Fatalf("%d answers to %d commands:\n%s", len(answers), len(steps), output)
	}
	for i, s := range steps {
		if !regexp.MustCompile(s.want).MatchString(answers[i]) {
			t.Errorf("%s: want %q, got:\n%s", s.command, s.want, answers[i])
		}
	}
}

func TestStepThroughAKernel(t *testing.T) {
	t.Parallel()
	debug(t, host(t, "plain.cl", "-cl-std=CL3.0"), []step{
		{"break program.cl:13 if __global_id[0] == 11", "pending"},
		{"run", `subject \(out=0x\w+, settings=...\) at \S+/program.cl:13\n13\s+int sum = twice`},
		{"print settings", `{offset = 100, scale = 1.5}`},
		{"print pair", `{16.5, 3}`},
		{"print __local_id", `{3, 0, 0}`},
		{"print __group_id", `{1, 0, 0}`},
		{"print table", `{30, 40}`},
		{"print counter", `= 6\n`},
		{"print out[10]", `= 156\n`},
		{"step", `twice \(x=11\) at \S+/program.cl:6\n`},
		{"next", `7\s+return doubled;`},
		{"print doubled", `= 22\n`},
		{"backtrace 2", `#0 +twice .*\n#1 .*subject .*program.cl:13\n`},
		{"next", `subject .*\n13\s+int sum`},
		{"next", `14\s+out\[i\] = sum`},
		{"next", `<work-group> .*program.cl:10\n`},
		{"step", `subject .*program.cl:11\n`},
		{"print __global_id", `{12, 0, 0}`},
		{"delete", "^$"},
		{"tbreak program.cl:14 if i == 15", "Temporary breakpoint"},
		{"continue", `14\s+out\[i\] = sum`},
		{"set var sum = 1", "^$"},
		{"break exit", "Breakpoint"},
		{"continue", `stored 136 101\n`},
	})
}

func TestVariablesOutliveABarrier(t *testing.T) {
	t.Parallel()
	debug(t, host(t, "barrier.cl", ""), []step{
		{"break program.cl:9 if __global_id[0] == 13", "pending"},
		{"run", `subject .* at \S+/program.cl:9\n`},
		{"print spent", `= 25\n`},
		{"print mirrored", `= 5\n`},
		{"print tile", `{1, 2, 5, 10, 17, 26, 37, 50}`},
		{"print settings.offset", `= 100\n`},
		{"print __local_id", `{5, 0, 0}`},
		{"break exit", "Breakpoint"},
		{"continue", `stored 149 101\n`},
	})
}
