//go:build linkname && !go1.27

package timeslice

import (
	"os"
	"runtime"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"
)

func TestRenewCountsWhatTheSchedulerCounts(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	Prepare()
	if len(processors) != runtime.GOMAXPROCS(0) {
		t.Fatalf("the list has %d processors, want %d", len(processors), runtime.GOMAXPROCS(0))
	}
	for i, p := range processors {
		if int(p.id) != i {
			t.Fatalf("processor %d has id %d", i, p.id)
		}
	}
	runtime.GOMAXPROCS(1)
	const steps = 1000
	for name, step := range map[string]func(){"Gosched": runtime.Gosched, "Renew": Renew} {
		before := processors[0].slices
		for range steps {
			step()
		}
		if rise := processors[0].slices - before; rise < steps || rise > 10*steps {
			t.Errorf("%d calls of %s start %d time slices", steps, name, rise)
		}
	}
}

func TestOnlyTheMonitorIsABatchThread(t *testing.T) {
	if own, err := unix.SchedGetAttr(0, 0); err != nil || own.Policy != unix.SCHED_NORMAL {
		t.Skip("the test does not run under the normal policy")
	}
	threads, err := os.ReadDir("/proc/self/task")
	if err != nil {
		t.Fatal(err)
	}
	batch := 0
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		if attributes, err := unix.SchedGetAttr(id, 0); err == nil && attributes.Policy == unix.SCHED_BATCH {
			batch++
		}
	}
	if batch != 1 {
		t.Errorf("%d of %d threads are under SCHED_BATCH, want 1", batch, len(threads))
	}
}
