package variants

import (
	"bytes"
	"os"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/test/cltest"
)

func TestEveryWorkItemRunsOnceDuringTrials(t *testing.T) {
	cltest.InProcess(t, []string{"HEDDLE_CACHE=off", "HEDDLE_PROFILE=" + t.TempDir() + "/timeline.json"}, func(t *testing.T) {
		e := cltest.New(t)
		k := e.Kernel(census, "-cl-std=CL3.0", "grouped")
		runs := cltest.Zeros[uint32](e, 512*512)
		launches := 0
		for start, trials := time.Now(), 0; trials == 0; {
			for range 20 {
				e.Run(k, []uint64{512, 512}, []uint64{32, 2}, runs, int32(1000))
				launches++
			}
			for i, got := range cltest.Read[uint32](e, runs) {
				if int(got) != launches {
					t.Fatalf("work-item %d ran %d times in %d launches", i, got, launches)
				}
			}
			timeline, err := os.ReadFile(os.Getenv("HEDDLE_PROFILE"))
			if err != nil || time.Since(start) > 4*time.Minute {
				t.Fatalf("the profile has no trial: %v", err)
			}
			trials = bytes.Count(timeline, []byte(`"trial":{"schedule":`))
		}
	})
}
