package pool_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
)

// buildSimulation compiles the pool's C for the simulated machine of testdata/machine.c, and returns the program's folder.
func buildSimulation(t *testing.T) string {
	source, err := filepath.Abs(".")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	gcc := []string{"gcc", "-O1", "-Wall", "-Werror", "-D_GNU_SOURCE", "-U_FORTIFY_SOURCE", "-include", source + "/testdata/machine.h"}
	compile := slices.Concat(gcc, []string{"-fsanitize=thread", "-c"})
	link := slices.Concat(gcc, []string{"-o", "launches", source + "/testdata/machine.c", source + "/testdata/launches.c"})
	for _, name := range []string{"blocking", "duration", "idle", "pool", "ready", "stream", "tiers", "wait"} {
		compile, link = append(compile, filepath.Join(source, name+".c")), append(link, name+".o")
	}
	command(t, folder, compile...)
	command(t, folder, link...)
	return folder
}

// counts are for one launch.
type counts struct{ wakeUps, lines, entries float64 }

func TestOnASimulatedMachine(t *testing.T) {
	folder := buildSimulation(t)
	t.Run("counts", func(t *testing.T) { testCounts(t, folder) })
	t.Run("random graphs", func(t *testing.T) {
		for seed := range 60 {
			command(t, folder, "./launches", "stress", strconv.Itoa(seed+1))
		}
	})
}

// A launch may cost in proportion to the threads that its work is worth, and no more for any
// number of other workers or idle streams.
func testCounts(t *testing.T, folder string) {
	for _, launch := range []struct {
		size    string
		threads int
	}{{"tiny", 0}, {"small", 1}, {"medium", 12}, {"large", 256}} {
		for _, c := range []struct {
			workers, streams int
			mode             string
		}{{2, 2, "wait"}, {16, 2, "wait"}, {256, 2, "wait"}, {256, 1024, "wait"}, {64, 1024, "chain"}, {64, 1024, "spread"}} {
			var got counts
			output := command(t, folder, "./launches", "count", strconv.Itoa(c.workers), strconv.Itoa(c.streams), launch.size, c.mode)
			if _, err := fmt.Sscan(output, &got.wakeUps, &got.lines, &got.entries); err != nil {
				t.Fatal(err)
			}
			threads := float64(min(launch.threads, c.workers))
			most := counts{wakeUps: 1.5 * threads, lines: 1 + 35*threads, entries: 2 + 25*threads}
			if c.mode == "chain" && threads > 0 {
				most.entries += 128 // the waiting thread follows the fences of 32 streams
			}
			t.Logf("%s, %+v: %+v", launch.size, c, got)
			if got.wakeUps > most.wakeUps || got.lines > most.lines || got.entries > most.entries {
				t.Errorf("that is over %+v", most)
			}
			if launch.size == "large" && c.mode == "wait" && got.wakeUps < threads*3/4-2 {
				t.Error("that leaves workers unused")
			}
		}
	}
}
