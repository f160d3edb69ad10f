package clients

import (
	"bufio"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

var (
	colour       = regexp.MustCompile("\x1b\\[[0-9]*m")
	clblastStart = regexp.MustCompile(`Starting tests for the '(\w+)'`)
	clblastCount = regexp.MustCompile(`(\d+) test\(s\) (passed|failed)`)
)

// Each of CLBlast's programs compares one routine with the system's BLAS: in single precision,
// in double, then in the complex and half types. The quick form stops it after double.
func TestCLBlast(t *testing.T) {
	t.Parallel()
	for _, routine := range []string{"gemm", "gemv", "axpy", "dot", "nrm2"} {
		t.Run(routine, func(t *testing.T) {
			t.Parallel()
			checkCLBlast(t, routine)
		})
	}
}

func checkCLBlast(t *testing.T, routine string) {
	cmd := cltest.Command(t, []string{"OPENBLAS_NUM_THREADS=1"}, "stdbuf", "-oL", "clblast_test_x"+routine)
	output, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}

	single, double := strings.ToUpper("s"+routine), strings.ToUpper("d"+routine)
	var transcript strings.Builder
	var current string
	var passed []string
	for lines := bufio.NewScanner(output); lines.Scan(); {
		line := colour.ReplaceAllString(lines.Text(), "")
		transcript.WriteString(line + "\n")
		if start := clblastStart.FindStringSubmatch(line); start != nil {
			current = start[1]
		}
		count := clblastCount.FindStringSubmatch(line)
		if count == nil {
			continue
		}
		t.Logf("%s: %s", current, count[0])
		switch n, _ := strconv.Atoi(count[1]); {
		case n > 0 && count[2] == "passed":
			passed = append(passed, current)
		case n > 0:
			t.Fail()
		}
		if !*full && current == double && count[2] == "failed" {
			_ = cmd.Process.Kill()
			break
		}
	}
	if err := cmd.Wait(); err != nil && *full {
		t.Error(err)
	}
	if t.Failed() || !slices.Contains(passed, single) || !slices.Contains(passed, double) {
		t.Errorf("%s and %s must pass:\n%s", single, double, transcript.String())
	}
}
