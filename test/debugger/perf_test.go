package debugger

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

func TestPerfNamesKernels(t *testing.T) {
	t.Parallel()
	data := filepath.Join(t.TempDir(), "perf.data")
	record := []string{"perf", "record", "--quiet", "--event=cpu-clock:u", "--no-buildid", "--no-bpf-event", "--output=" + data, "--"}
	if output, err := cltest.Command(t, nil, record[0], append(record[1:], "true")...).CombinedOutput(); err != nil {
		t.Skipf("perf cannot record on this machine: %v\n%s", err, output)
	}
	run(t, []string{"HEDDLE_PERF_MAP=on"}, append(record, host(t, "busy.cl", "")...)...)
	report := run(t, nil, "perf", "report", "--stdio", "--quiet", "--comms=host,heddle-worker", "--sort=symbol,dso", "--input="+data)
	top, _, _ := strings.Cut(strings.TrimSpace(report), "\n")
	found := regexp.MustCompile(`subject\.kernel\S* +\[JIT\] tid (\d+)`).FindStringSubmatch(top)
	if found == nil {
		t.Fatalf("the kernel does not lead the profile:\n%.1000s", report)
	}
	if err := os.Remove("/tmp/perf-" + found[1] + ".map"); err != nil {
		t.Error(err)
	}
}
