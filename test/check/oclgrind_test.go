package check_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

var oclgrind = flag.String("oclgrind", "", "compare with this `library` of Oclgrind's, liboclgrind-rt-icd.so")

const sampleSetting = "CHECK_SAMPLE"

// Run with -v, this lists what Oclgrind makes of the samples.
func TestOclgrindOnTheSamples(t *testing.T) {
	samples := slices.Concat(outOfBounds, unordered, sound)
	if name := os.Getenv(sampleSetting); name != "" {
		runtime.LockOSThread() // Oclgrind keeps state for the thread that made the context.
		(&fixture{Env: cltest.New(t)}).run(samples[slices.IndexFunc(samples, func(s sample) bool { return s.id() == name })])
		return
	}
	if *oclgrind == "" {
		t.Skip("needs -oclgrind")
	}
	vendors := t.TempDir()
	if err := os.WriteFile(filepath.Join(vendors, "oclgrind.icd"), []byte(*oclgrind), 0o600); err != nil {
		t.Fatal(err)
	}
	tally := map[string]int{}
	for _, s := range samples {
		// Each has a process of its own, since some end Oclgrind.
		settings := []string{
			"CLTEST_CHILD=" + t.Name(), sampleSetting + "=" + s.id(), "OCL_ICD_VENDORS=" + vendors + "/",
			"OCLGRIND_DATA_RACES=1", "OCLGRIND_UNINITIALIZED=1",
		}
		output, err := cltest.Command(t, settings, os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput()
		verdict := s.verdict(string(output), err)
		tally[verdict]++
		t.Logf("%-40s %s", s.name, verdict)
	}
	t.Log(tally)
	if tally[rightLine] == 0 {
		t.Error("Oclgrind found nothing, so it cannot have run")
	}
}

const rightLine = "faulty, reported at its line"

func (s sample) id() string { return s.name + s.report }

func (s sample) verdict(output string, err error) string {
	_, line := s.program()
	reported := strings.Contains(output, "\tKernel: ")
	switch {
	case s.report == "" && err != nil:
		return "sound, did not run"
	case s.report == "" && reported:
		return "sound, reported"
	case s.report == "":
		return "sound, not reported"
	case strings.Contains(output, fmt.Sprintf("At line %d ", line)):
		return rightLine
	case reported:
		return "faulty, reported elsewhere"
	case err != nil:
		return "faulty, did not run"
	}
	return "faulty, missed"
}
