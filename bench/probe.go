package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/bench/report"
	"github.com/heddle-cl/heddle/bench/workload"
)

var probeUnits = map[workload.Measure]report.Unit{
	workload.Start:    report.Seconds,
	workload.Resident: report.Bytes,
	workload.Idle:     report.Cores,
	workload.Waiting:  report.Cores,
}

func (r *runner) measureProbe(p workload.Probe) []*contender {
	var contenders []*contender
	for _, w := range r.workers {
		entry := &contender{name: w.name, turn: func(time.Duration) ([]float64, error) {
			value, err := r.probe(w, p)
			return []float64{value}, err
		}}
		// This fills the runtime's cache, and the system's with the runtime's files.
		_, entry.err = r.probe(w, workload.Probe{Measure: workload.Start})
		contenders = append(contenders, entry)
	}
	r.compete(contenders)
	return contenders
}

// probe runs the program in client/probe.c once.
func (r *runner) probe(w *worker, p workload.Probe) (float64, error) {
	device := "cpu"
	if r.gpu {
		device = "gpu"
	}
	ctx, cancel := context.WithTimeout(context.Background(), r.timeout)
	defer cancel()
	command := w.command(ctx, "probe", string(p.Measure), device)
	if p.Cold {
		empty, err := os.MkdirTemp(r.folder, "cold")
		if err != nil {
			return 0, err
		}
		command.Env = append(command.Env, cacheSettings(empty)...)
	}
	start := readClock(unix.CLOCK_MONOTONIC)
	output, err := command.Output()
	if err != nil {
		return 0, fmt.Errorf("the probe program: %w", err)
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	if p.Measure == workload.Start {
		value -= start.Seconds()
	}
	return value, err
}
