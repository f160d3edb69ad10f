// Package clients runs unmodified third-party OpenCL programs on the build.
// Each has a quick form, and a full form under -full (`make test-clients`).
package clients

import (
	"flag"
	"regexp"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

var full = flag.Bool("full", false, "run the full form of each client")

// run returns what a program printed. It must succeed.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := cltest.Command(t, nil, program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

func TestClinfo(t *testing.T) {
	t.Parallel()
	output := run(t, "clinfo")
	if !regexp.MustCompile(`Platform Name +Heddle\n`).MatchString(output) {
		t.Errorf("no platform named Heddle:\n%s", output)
	}
	// clinfo shows a failed query as <where: what : error -30>, or as a size mismatch.
	for _, line := range regexp.MustCompile(`.*(<.*error|mismatch|CL_INVALID|build log).*`).FindAllString(output, -1) {
		t.Error(line)
	}
}

func TestClpeak(t *testing.T) {
	t.Parallel()
	selection := "--kernel-latency"
	results := []string{"Kernel launch latency"}
	if *full {
		selection = "--all-tests"
		results = append(results, "float16", "double16", "int16", "enqueueWriteBuffer", "memcpy to mapped ptr")
	}
	output := run(t, "clpeak", "--device", "0", selection)
	t.Log(output)
	for _, result := range results {
		if !regexp.MustCompile(result + ` *: [0-9]`).MatchString(output) {
			t.Errorf("no figure for %s", result)
		}
	}
	if strings.Contains(output, "skipped") {
		t.Error("a test was skipped")
	}
}

func TestPyOpenCL(t *testing.T) {
	t.Parallel()
	args := []string{"testdata/pyopencl_checks.py"}
	if *full {
		args = append(args, "--full")
	}
	output := run(t, "/usr/bin/python3", args...)
	if want := "arrays\nreductions\nscans\nradix_sort\nrandom_numbers\n"; output != want {
		t.Errorf("got:\n%s\nwant:\n%s", output, want)
	}
}
