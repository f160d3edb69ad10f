package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/heddle-cl/heddle/bench/native"
	"github.com/heddle-cl/heddle/bench/report"
)

// clpeakTests counts what one run of clpeak measures. Version 1.1 adds half
// precision to any selection, so a run for each type would repeat that.
const clpeakTests = 3

// measurePeak runs clpeak once on each runtime, and returns a row for each type and vector width.
func (r *runner) measurePeak() []report.Row {
	outputs, failures := make([][]byte, len(r.workers)), make([]error, len(r.workers))
	for i, w := range r.workers {
		outputs[i], failures[i] = w.runClpeak()
	}
	var rows []report.Row
	for _, element := range []string{"float", "double"} {
		peak := r.processorPeak(element == "double")
		for _, width := range []string{"", "2", "4", "8", "16"} {
			name := element + width
			row := report.Row{Name: "clpeak_" + name, Group: "clpeak", Unit: report.FlopTime, Results: map[string]report.Result{}}
			for i, w := range r.workers {
				gigaflops, err := peakFigure(outputs[i], name)
				if err != nil {
					err = errors.Join(err, failures[i])
				}
				row.Results[w.name] = report.NewResult([]float64{1e-9 / gigaflops}, err)
			}
			if !r.gpu {
				row.Results[report.Native] = peak
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func (r *runner) processorPeak(double bool) report.Result {
	var samples []float64
	for range r.rounds {
		start := time.Now()
		operations := native.MultiplyAdd(double)
		samples = append(samples, time.Since(start).Seconds()/operations)
	}
	return report.NewResult(samples, nil)
}

func (w *worker) runClpeak() ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), clpeakTests*w.timeout)
	defer cancel()
	command := exec.CommandContext(ctx, "clpeak", "--device", strconv.Itoa(w.identity.Index), "--compute-sp", "--compute-dp")
	command.Env = slices.Concat(os.Environ(), w.env, w.cxxEnv)
	return command.Output()
}

// peakFigure finds a line such as "float4 : 12.5" in clpeak's output.
func peakFigure(output []byte, name string) (float64, error) {
	match := regexp.MustCompile(`(?m)^\s*` + name + `\s*: ([0-9.]+)`).FindSubmatch(output)
	if match == nil {
		return 0, fmt.Errorf("clpeak gave no figure for %s", name)
	}
	return strconv.ParseFloat(string(match[1]), 64)
}
