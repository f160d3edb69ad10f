// Package hip builds HIP and CUDA programs with Heddle's compilers, and runs them.
package hip

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/device/roots"
	"github.com/heddle-cl/heddle/test/cltest"
)

var heddle = cltest.InBuild("bin/heddle")

// try runs a program in a folder, and returns all that it printed.
func try(t *testing.T, folder string, settings []string, command ...string) (string, error) {
	t.Helper()
	cmd := cltest.Command(t, settings, command[0], command[1:]...)
	cmd.Dir = folder
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// run is try for a program that must succeed.
func run(t *testing.T, folder string, settings []string, command ...string) string {
	t.Helper()
	output, err := try(t, folder, settings, command...)
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return output
}

func expect(t *testing.T, output, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(output) {
		t.Errorf("no match for %s in:\n%s", pattern, output)
	}
}

// compile builds a program from one source, by the compiler that its name suggests.
func compile(t *testing.T, source string, flags ...string) (program string) {
	t.Helper()
	verb := map[string]string{".hip": "hipcc", ".cu": "nvcc"}[filepath.Ext(source)]
	program = filepath.Join(t.TempDir(), "program")
	run(t, "", nil, append([]string{heddle, verb, source, "-o", program}, flags...)...)
	return program
}

// onEachDevice gives the settings that make each kind of device the first.
func onEachDevice(t *testing.T, test func(t *testing.T, settings []string)) {
	t.Run("cpu", func(t *testing.T) { test(t, []string{"HEDDLE_DEVICES=cpu"}) })
	t.Run("gpu", func(t *testing.T) {
		if found := roots.GPUs(); len(found.Devices) == 0 {
			t.Skip("no GPU: ", found.Err)
		}
		test(t, []string{"HEDDLE_DEVICES"})
	})
}

// Each program checks its own results. A first line "// flags: ..." adds flags.
func TestFeatures(t *testing.T) {
	sources, _ := filepath.Glob("testdata/features/*.*[pu]")
	if len(sources) == 0 {
		t.Fatal("no programs")
	}
	for _, source := range sources {
		t.Run(filepath.Base(source), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(source)
			if err != nil {
				t.Fatal(err)
			}
			var flags []string
			if line, _, _ := strings.Cut(string(text), "\n"); strings.HasPrefix(line, "// flags:") {
				flags = strings.Fields(line)[2:]
			}
			program := compile(t, source, flags...)
			onEachDevice(t, func(t *testing.T, settings []string) { run(t, filepath.Dir(source), settings, program) })
		})
	}
}
