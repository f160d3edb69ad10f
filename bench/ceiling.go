package main

import (
	"errors"
	"runtime"
	"time"

	"github.com/heddle-cl/heddle/bench/native/ceiling"
	"github.com/heddle-cl/heddle/bench/report"
	"github.com/heddle-cl/heddle/bench/workload"
)

// ceilingOf returns a case's hand-written kernel, if it has one, as a contender whose results have been checked.
func (r *runner) ceilingOf(c *workload.Case) (entries []*contender, release func()) {
	kernel := ceiling.Find(c.BuiltIn, r.width)
	if kernel == nil || r.gpu || r.program != ownProgram {
		return nil, func() {}
	}
	entry := &contender{name: report.Ceiling}
	threads := runtime.GOMAXPROCS(0)
	if r.cpuTime {
		threads = 1
	}
	task, err := kernel.Prepare(&c.Job, threads)
	if err != nil {
		entry.err = err
		return []*contender{entry}, func() {}
	}
	entry.err = errors.Join(task.RunChecked(r.arena.Bytes), c.Verify())
	t := timer{cpuTime: r.cpuTime}
	entry.turn = func(d time.Duration) (samples []float64, err error) {
		err = task.WithThreads(func(run func(int) error) error {
			_ = run(1) // untimed, while the threads start
			samples, err = t.sample(run, d)
			return err
		})
		return samples, err
	}
	return []*contender{entry}, func() { entry.err = errors.Join(entry.err, task.Release()) }
}
