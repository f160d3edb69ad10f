package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/heddle-cl/heddle/bench/client"
	"github.com/heddle-cl/heddle/bench/hiptwin"
	"github.com/heddle-cl/heddle/bench/job"
	"github.com/heddle-cl/heddle/bench/report"
	"github.com/heddle-cl/heddle/bench/workload"
)

// settleTime lets the threads of one runtime stop spinning before the next is timed.
const settleTime = 5 * time.Millisecond

// runner measures workloads on every runtime.
type runner struct {
	*options
	folder  string
	arena   *job.Arena
	workers []*worker
	// twins says that a runtime runs HIP or CUDA, so that only workloads with a twin apply.
	twins bool
}

func newRunner(o *options) (*runner, error) {
	arena, err := job.NewArena()
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "heddle-bench-")
	if err != nil {
		return nil, err
	}
	r := &runner{options: o, folder: folder, arena: arena}
	for _, spec := range o.runtimes {
		if err := r.addWorker(spec); err != nil {
			r.close()
			return nil, err
		}
	}
	return r, nil
}

func (r *runner) addWorker(spec string) error {
	folder := filepath.Join(r.folder, strconv.Itoa(len(r.workers)))
	found, isTwin, err := findHIPCompiler(spec, folder, r.gpu)
	if !isTwin {
		found, err = findICD(spec, r.width, folder)
	}
	if err != nil {
		return err
	}
	r.twins = r.twins || isTwin
	if _, kind, _ := strings.Cut(found.name, "@"); kind == viaSPIRV {
		found.env = append(found.env, client.ProducerVariable+"="+r.producer)
	}
	if r.first > 0 {
		found.env = append(found.env, "HEDDLE_CPU_TIERS=off")
	}
	if slices.ContainsFunc(r.workers, func(w *worker) bool { return w.name == found.name }) {
		return fmt.Errorf("runtime %s is named twice", found.name)
	}
	w := &worker{icd: found, options: r.options, arena: r.arena.File}
	r.workers = append(r.workers, w)
	if err := w.start(); err != nil {
		return fmt.Errorf("runtime %s: %w", w.name, err)
	}
	return nil
}

func (r *runner) close() {
	for _, w := range r.workers {
		if err := w.stop(); err != nil {
			fmt.Fprintf(os.Stderr, "%s at exit: %v\n", w.name, err)
		}
	}
	if err := os.RemoveAll(r.folder); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

func (r *runner) newReport() *report.Report {
	result := &report.Report{
		Command: strings.Join(append([]string{"heddle-bench"}, os.Args[1:]...), " "),
		Date:    time.Now().Format(time.DateOnly),
		Cores:   runtime.GOMAXPROCS(0),
		CPUTime: r.cpuTime,
	}
	for _, w := range r.workers {
		result.Runtimes = append(result.Runtimes, report.Runtime{Name: w.name, Device: w.identity.Device, Version: w.identity.Version})
	}
	return result
}

// applies leaves out the rows that mean nothing in this run.
func (r *runner) applies(w workload.Workload) bool {
	if r.twins {
		if w.Probe != nil {
			return false
		}
		c, err := w.Setup(r.arena, checkScale)
		return err != nil || hiptwin.Exists(&c.Job)
	}
	if r.cpuTime && (w.Probe != nil || w.Group == "build") {
		return false // their work is done in other processes
	}
	return w.Probe == nil || !r.check && (r.gpu || w.Probe.Measure != workload.Waiting)
}

// contender is one column of a row while it is measured.
type contender struct {
	name string
	// turn takes samples for about the given time.
	turn    func(time.Duration) ([]float64, error)
	samples []float64
	// first is the mean time of the passes right after the first, or 0.
	first float64
	err   error
}

func (c *contender) timeFirst(passes int) {
	for range passes {
		var samples []float64
		if samples, c.err = c.turn(0); c.err != nil {
			return
		}
		c.first += samples[0] / float64(passes)
	}
}

// compete gives the contenders their turns. A different one opens each round,
// so that a change in the machine's speed falls on all alike.
func (r *runner) compete(contenders []*contender) {
	for round := range r.rounds {
		for i := range contenders {
			if c := contenders[(round+i)%len(contenders)]; c.err == nil {
				time.Sleep(settleTime)
				var samples []float64
				samples, c.err = c.turn(r.slice)
				c.samples = append(c.samples, samples...)
			}
		}
	}
}

func (r *runner) measure(w workload.Workload) (report.Row, error) {
	row := report.Row{Name: w.Name, Group: w.Group, Kernel: w.Kernel, Unit: report.Seconds, Results: map[string]report.Result{}}
	var contenders []*contender
	if w.Probe != nil {
		row.Unit = probeUnits[w.Probe.Measure]
		contenders = r.measureProbe(*w.Probe)
	} else {
		c, err := w.Setup(r.arena, r.scale)
		if err != nil {
			return row, fmt.Errorf("%s: %w", w.Name, err)
		}
		row.Traffic = c.Bytes
		contenders = r.measureCase(c)
	}
	for _, c := range contenders {
		result := report.NewResult(c.samples, c.err)
		result.First = c.first
		row.Results[c.name] = result
	}
	return row, nil
}

// measureCase checks the results of the first pass, and again after the timed
// ones, by when a runtime may have compiled other code.
func (r *runner) measureCase(c *workload.Case) []*contender {
	var contenders []*contender
	prepared := make([]bool, len(r.workers))
	for i, w := range r.workers {
		entry := &contender{name: w.name, turn: timedPasses(w, c)}
		contenders = append(contenders, entry)
		if _, entry.err = w.call(request{Action: prepare, Job: c.Job, CPUTime: r.cpuTime}); entry.err == nil {
			prepared[i] = true
			entry.err = verify(w, c)
		}
		if entry.err == nil && !r.check {
			entry.timeFirst(r.first)
		}
		if entry.err == nil && !r.check && !c.Job.Rebuild && r.warmup > 0 {
			_, entry.err = entry.turn(r.warmup)
		}
	}
	ceiling, releaseCeiling := r.ceilingOf(c)
	defer releaseCeiling()
	contenders = append(contenders, ceiling...)
	if !r.check {
		if c.Native != nil && !r.gpu && !r.cpuTime {
			contenders = append(contenders, nativeLoop(c))
		}
		runtime.GC()
		r.compete(contenders)
	}
	for i, w := range r.workers {
		entry := contenders[i]
		if entry.err == nil && !c.Job.Rebuild {
			entry.err = verify(w, c)
		}
		if prepared[i] && w.process != nil {
			_, err := w.call(request{Action: release})
			entry.err = errors.Join(entry.err, err)
		}
	}
	return contenders
}

func verify(w *worker, c *workload.Case) error {
	if _, err := w.call(request{Action: runChecked}); err != nil {
		return err
	}
	return c.Verify()
}

func timedPasses(w *worker, c *workload.Case) func(time.Duration) ([]float64, error) {
	return func(duration time.Duration) ([]float64, error) {
		r, err := w.call(request{Action: runTimed, Duration: duration})
		for i := range r.Samples {
			r.Samples[i] /= float64(c.Operations)
		}
		return r.Samples, err
	}
}

func nativeLoop(c *workload.Case) *contender {
	pass := c.Native()
	run := func(passes int) error {
		for range passes {
			pass()
		}
		return nil
	}
	var t timer
	return &contender{name: report.Native, turn: func(d time.Duration) ([]float64, error) { return t.sample(run, d) }}
}
