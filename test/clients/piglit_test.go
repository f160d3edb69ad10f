package clients

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// quickPiglit selects the API tests and a sample of the programs.
var quickPiglit = []string{
	"^api@", "^custom@", "^program@build@",
	"^program@execute@(get-|global-|local-memory|calls-struct|switch|sha256|program-scope|vector-conversion)",
}

type piglitResult struct{ Result, Out, Err string }

func TestPiglit(t *testing.T) {
	t.Parallel()
	faulty := faultyPiglitTests(t)
	counts := map[string]int{}
	for name, r := range runPiglit(t) {
		counts[r.Result]++
		switch passed := r.Result == "pass" || r.Result == "skip"; {
		case passed && faulty[name]:
			t.Errorf("%s: listed as faulty, but the result is %s", name, r.Result)
		case !passed && (!faulty[name] || r.Result != "fail"):
			t.Errorf("%s: %s\n%s\n%s", name, r.Result, complaints(r.Out), complaints(r.Err))
		}
	}
	t.Log(counts)
	if counts["pass"] < 10*counts["skip"] || counts["pass"] == 0 {
		t.Errorf("too few tests ran: %v", counts)
	}
}

func runPiglit(t *testing.T) map[string]piglitResult {
	folder := filepath.Join(t.TempDir(), "results")
	args := []string{"run", "--all-concurrent", "--log-level=dummy", "--timeout=300"}
	if !*full {
		for _, pattern := range quickPiglit {
			args = append(args, "--include-tests", pattern)
		}
	}
	cmd := cltest.Command(t, []string{"PIGLIT_COMPRESSION=none"}, "piglit", append(args, "cl", folder)...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("piglit: %v\n%s", err, output)
	}
	data, err := os.ReadFile(filepath.Join(folder, "results.json"))
	if err != nil {
		t.Fatal(err)
	}
	var results struct{ Tests map[string]piglitResult }
	if err := json.Unmarshal(data, &results); err != nil {
		t.Fatal(err)
	}
	return results.Tests
}

// faultyPiglitTests returns the tests that demand what the specification does not.
func faultyPiglitTests(t *testing.T) map[string]bool {
	list, err := os.ReadFile("testdata/piglit-faulty.txt")
	if err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for line := range strings.Lines(string(list)) {
		name, _, _ := strings.Cut(line, "#")
		names[strings.TrimSpace(name)] = true
	}
	return names
}

var complaint = regexp.MustCompile(`(?i).*(error|fail|expect|panic).*`)

func complaints(output string) string {
	return strings.Join(complaint.FindAllString(output, 8), "\n")
}
