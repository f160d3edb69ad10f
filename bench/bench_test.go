package main

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/bench/job"
	"github.com/heddle-cl/heddle/bench/native/ceiling"
	"github.com/heddle-cl/heddle/bench/report"
	"github.com/heddle-cl/heddle/bench/workload"
)

const heddle = "heddle=../build/lib/libheddle.so"

func TestMain(m *testing.M) {
	if slices.Equal(os.Args[1:], []string{workerCommand}) {
		serve()
		return
	}
	m.Run()
}

func execute(args ...string) error {
	command := newCommand()
	command.SetArgs(args)
	command.SilenceErrors = true
	command.SetOut(io.Discard)
	return command.Execute()
}

// results runs the benchmark, and reads back what it saved.
func results(t *testing.T, args ...string) *report.Report {
	t.Helper()
	file := filepath.Join(t.TempDir(), "results.json")
	if err := execute(append(args, "--json", file)...); err != nil {
		t.Fatal(err)
	}
	var table report.Table
	if err := (&options{load: file, out: io.Discard}).present(&table); err != nil {
		t.Fatal(err)
	}
	return table.Report
}

func TestHeddleGetsEveryWorkloadRight(t *testing.T) {
	kernels, ceilings := 0, 0
	for _, row := range results(t, "--check", "-r", heddle).Rows {
		if row.Kernel {
			kernels++
		}
		if _, checked := row.Results[report.Ceiling]; checked {
			ceilings++
		}
	}
	if ceiling.Find("sobel", "") != nil && ceilings < 20 {
		t.Errorf("only %d hand-written kernels were checked", ceilings)
	}
	if kernels < 30 {
		t.Errorf("only %d kernels ran", kernels)
	}
}

func TestEveryRuntimeIsSampledInEveryRound(t *testing.T) {
	const rounds = 2
	got := results(t, "-r", heddle+",again=../build/lib/libheddle.so", "--rounds=2", "--slice=1ms", "--warmup=1ms", "--scale=0.01",
		"saxpy", "round_trip", "resident_memory")
	if len(got.Rows) != 3 || len(got.Summaries) == 0 {
		t.Fatalf("%d rows and %d summaries", len(got.Rows), len(got.Summaries))
	}
	for _, row := range got.Rows {
		for _, name := range []string{"heddle", "again"} {
			if result := row.Results[name]; result.Samples < rounds || result.Minimum <= 0 {
				t.Errorf("%s on %s: %+v", row.Name, name, result)
			}
		}
	}
}

// A runtime that runs nothing leaves zeros, which no workload may accept.
func TestNoWorkloadAcceptsAnEmptyResult(t *testing.T) {
	arena, err := job.NewArena()
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range workload.All() {
		if w.Probe != nil || w.Name == "round_trip" {
			continue
		}
		if c, err := w.Setup(arena, checkScale); err != nil || c.Verify() == nil {
			t.Errorf("%s accepts zeros, or fails with %v", w.Name, err)
		}
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for _, c := range []struct{ args, want string }{
		{"no_such_kernel", `matches "no_such_kernel"`},
		{"-r other", `unknown runtime "other"`},
		{"-r x=/no/such.so", "/no/such.so"},
		{"-r heddle@mmx", `unknown width "mmx"`},
		{"--rounds 0", "--rounds"},
		{"--scale 1000", "--scale"},
		{"--gpu --cpu-time", "--cpu-time"},
		{"--load main.go", "main.go"},
	} {
		if err := execute(strings.Fields(c.args)...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %q", c.args, err, c.want)
		}
	}
}

func TestPeakFigureTellsWidthsApart(t *testing.T) {
	output := []byte("    Single-precision compute (GFLOPS)\n      float   : 1.50\n      float2  : 6.25\n      float16 : 80\n")
	for name, want := range map[string]float64{"float": 1.5, "float2": 6.25, "float16": 80, "float4": 0} {
		if got, err := peakFigure(output, name); got != want || (err != nil) != (want == 0) {
			t.Errorf("%s: got %v, %v, want %v", name, got, err, want)
		}
	}
}
