package cpu_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

var soakTime = flag.Duration("soak", 0, "how long TestSoak runs, if longer than its fixed number of rounds")

// footprint is what a leak would raise.
type footprint struct{ residentKiB, threads, files, mappings int }

// processStatus returns a number of /proc/self/status. Sizes are in KiB.
func processStatus(name string) int {
	n, _ := strconv.Atoi(statusFields("/proc/self/status")[name])
	return n
}

func measure() (f footprint) {
	f.residentKiB, f.threads = processStatus("RssAnon"), processStatus("Threads")
	files, _ := os.ReadDir("/proc/self/fd")
	maps, _ := os.ReadFile("/proc/self/maps")
	f.files, f.mappings = len(files), strings.Count(string(maps), "\n")
	return f
}

// cleanups lets a round release what it made, without the memory that a subtest keeps.
type cleanups struct {
	testing.TB
	stack []func()
}

func (c *cleanups) Cleanup(f func()) { c.stack = append(c.stack, f) }

// soakRound makes a context, builds, launches, sometimes faults, and releases everything.
func soakRound(t *testing.T, random *rand.Rand, factor int) {
	scope := &cleanups{TB: t}
	e := cltest.New(scope)
	e.Queue = e.NewQueue([]cl.QueueBits{0, cl.QueueProfilingEnable, cl.QueueOutOfOrderExecModeEnable}[random.IntN(3)])
	k := e.Kernel(`kernel void scale(global int *out) { out[get_global_id(0)] = get_global_id(0) * FACTOR; }`, fmt.Sprint("-DFACTOR=", factor), "scale")
	for range 10 {
		n := 64 << random.IntN(13)
		out := cltest.Zeros[int32](e, n)
		e.Run(k, sizes(uint64(n)), nil, out)
		wantEach(t, "products", cltest.Read[int32](e, out), func(i int) int32 { return int32(i * factor) })
	}
	if random.IntN(4) == 0 {
		e.SetArgs(k, nil)
		if code := e.Launch(k, nil, sizes(64), nil); code >= cl.Success {
			t.Fatalf("a store through a null pointer ended with %v", code)
		}
	}
	// Any order of release is legal.
	for _, i := range random.Perm(len(scope.stack)) {
		scope.stack[i]()
	}
}

func (f footprint) exceeds(before footprint) bool {
	return f.residentKiB > before.residentKiB+32<<10 || f.threads > before.threads+8 || f.files > before.files+4 || f.mappings > before.mappings+64
}

// Go adds threads whenever the machine is slow, up to a few for each core. That stops, and a leak
// does not, so the fixed number of rounds may be tried again.
func TestSoak(t *testing.T) {
	const warmUp, rounds, logEvery, tries = 200, 600, 1000, 4
	random := rand.New(rand.NewPCG(1, 1))
	round := 0
	run := func(count int, until time.Time) footprint {
		for last := round + count; round < last || time.Now().Before(until); round++ {
			if round > 0 && round%logEvery == 0 {
				t.Logf("round %d: %+v", round, measure())
			}
			soakRound(t, random, round/40) // most builds come from the cache
		}
		return measure()
	}
	end := time.Now().Add(*soakTime)
	before := run(warmUp, time.Time{})
	for try := 1; ; try++ {
		after := run(rounds, end)
		t.Logf("%d rounds: from %+v to %+v", round, before, after)
		if !after.exceeds(before) {
			return
		}
		if try == tries || *soakTime > 0 {
			t.Fatal("the process has grown")
		}
		before = after
	}
}
