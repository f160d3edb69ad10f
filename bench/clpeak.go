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

// peakTest is one of clpeak's compute tests.
type peakTest struct{ element, flag string }

var peakTests = []peakTest{{"float", "--compute-sp"}, {"double", "--compute-dp"}}

// measurePeak runs a test once on each runtime, and returns a row for each vector width.
func (r *runner) measurePeak(test peakTest) []report.Row {
	var peak []float64
	for range r.rounds {
		start := time.Now()
		operations := native.MultiplyAdd(test.element == "double")
		peak = append(peak, time.Since(start).Seconds()/operations)
	}
	outputs, failures := make([][]byte, len(r.workers)), make([]error, len(r.workers))
	for i, w := range r.workers {
		outputs[i], failures[i] = w.runClpeak(test)
	}
	var rows []report.Row
	for _, width := range []string{"", "2", "4", "8", "16"} {
		name := test.element + width
		row := report.Row{Name: "clpeak_" + name, Group: "clpeak", Unit: report.FlopTime, Results: map[string]report.Result{}}
		for i, w := range r.workers {
			gigaflops, err := peakFigure(outputs[i], name)
			row.Results[w.name] = report.NewResult([]float64{1e-9 / gigaflops}, errors.Join(failures[i], err))
		}
		if !r.gpu {
			row.Results[report.Native] = report.NewResult(peak, nil)
		}
		rows = append(rows, row)
	}
	return rows
}

func (w *worker) runClpeak(test peakTest) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), w.timeout)
	defer cancel()
	command := exec.CommandContext(ctx, "clpeak", "--device", strconv.Itoa(w.identity.Index), test.flag)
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
