// Command heddle-bench runs the same workloads on several OpenCL runtimes,
// checks every result, and compares their speed.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/bench/report"
	"github.com/heddle-cl/heddle/bench/workload"
)

// options holds the command line.
type options struct {
	runtimes              []string
	gpu                   bool
	width, producer       string
	scale                 float64
	rounds, first         int
	slice, warmup         time.Duration
	timeout               time.Duration
	check, list           bool
	minimum, cpuTime      bool
	clpeak                bool
	cases, load, program  string
	json, markdown, chart string
	out                   io.Writer
}

const (
	ownProgram = "/proc/self/exe"
	gpuScale   = 16
	checkScale = 1.0 / 64
	maxScale   = 64 // kernels index with int
)

func main() {
	if slices.Equal(os.Args[1:], []string{workerCommand}) {
		serve()
		return
	}
	if newCommand().Execute() != nil {
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	var o options
	command := &cobra.Command{
		Use:   "heddle-bench [WORKLOAD|GROUP|PATTERN|kernels]...",
		Short: "Compare OpenCL runtimes on the same checked workloads",
		Example: "  heddle-bench\n  heddle-bench -r heddle,intel 'sgemm*' latency\n" +
			"  heddle-bench -r new=build/lib/libheddle.so,old=../old/build/lib/libheddle.so kernels",
		SilenceUsage: true,
		RunE: func(c *cobra.Command, patterns []string) error {
			o.out = c.OutOrStdout()
			return o.run(patterns)
		},
	}
	flags := command.Flags()
	flags.StringSliceVarP(&o.runtimes, "runtimes", "r", nil,
		"the subject, then its peers: heddle, pocl, intel, nvidia, oclgrind or NAME=LIBRARY, each with an\n"+
			"optional @WIDTH, @bounds or @check; heddle@hip, heddle@cuda or NAME@hip=COMPILER for twins in HIP\n"+
			"(default heddle,pocl,intel; with --gpu heddle,nvidia)")
	flags.BoolVar(&o.gpu, "gpu", false, "run on each runtime's first GPU")
	flags.StringVar(&o.width, "width", "", "force avx512, avx2 or sse4 on every runtime; Heddle also has scalar")
	flags.StringVar(&o.producer, "producer", "clang-22 --target=spirv64 -O2 -w -c -xcl -o - -", "the `command` that makes the modules for NAME@spirv")
	flags.Float64Var(&o.scale, "scale", 0, "multiply the work (default 1; with --gpu 16; with --check 1/64)")
	flags.IntVar(&o.rounds, "rounds", 5, "turns that each runtime gets at each workload")
	flags.IntVar(&o.first, "first", 0, "also time this `many` passes after each kernel's first, which waits for all its compilation")
	flags.DurationVar(&o.slice, "slice", 30*time.Millisecond, "length of a turn")
	flags.DurationVar(&o.warmup, "warmup", 100*time.Millisecond, "untimed running before the first turn")
	flags.DurationVar(&o.timeout, "timeout", 2*time.Minute, "how long a runtime may take to answer")
	flags.BoolVar(&o.check, "check", false, "check results and time nothing")
	flags.BoolVar(&o.minimum, "minimum", false, "show minima, which suffer less from other load than medians")
	flags.BoolVar(&o.cpuTime, "cpu-time", false, "give each runtime one core and count its CPU time: for a busy machine")
	flags.BoolVar(&o.clpeak, "clpeak", false, "add clpeak's compute tests, beside the processor's peak")
	flags.StringVar(&o.cases, "cases", "", "run the cases saved in this `folder` in place of the built-in workloads")
	flags.StringVar(&o.program, "worker", ownProgram, "the `command` that starts heddle-bench for each runtime, such as an emulator and a cross-build")
	flags.StringVar(&o.load, "load", "", "run nothing, and present the results in this JSON `file`")
	flags.StringVar(&o.chart, "chart", "", "write a chart of the kernels to this `file` as SVG")
	flags.StringVar(&o.json, "json", "", "write the results to this `file` as JSON")
	flags.StringVar(&o.markdown, "markdown", "", "write the table to this `file` as Markdown")
	flags.BoolVar(&o.list, "list", false, "list the workloads and their groups")
	return command
}

// settle fills in the defaults that depend on other flags.
func (o *options) settle() error {
	runtimes, scale := []string{"heddle", "pocl", "intel"}, 1.0
	if o.gpu {
		runtimes, scale = []string{"heddle", "nvidia"}, gpuScale
	}
	if o.check {
		scale = checkScale
	}
	if len(o.runtimes) == 0 {
		o.runtimes = runtimes
	}
	if o.scale == 0 {
		o.scale = scale
	}
	if !(o.scale > 0 && o.scale <= maxScale) {
		return fmt.Errorf("--scale must be above 0 and at most %d", maxScale)
	}
	if o.cpuTime && (o.gpu || o.clpeak) {
		return errors.New("--cpu-time goes with neither --gpu nor --clpeak")
	}
	if strings.TrimSpace(o.program) == "" {
		return errors.New("--worker needs a command")
	}
	if o.rounds < 1 {
		return errors.New("--rounds must be at least 1")
	}
	return nil
}

func (o *options) workloads() ([]workload.Workload, error) {
	if o.cases != "" {
		return workload.Saved(o.cases)
	}
	return workload.All(), nil
}

func (o *options) run(patterns []string) error {
	all, err := o.workloads()
	if err != nil {
		return err
	}
	if o.list {
		for _, w := range all {
			fmt.Fprintf(o.out, "%-10s %s\n", w.Group, w.Name)
		}
		return nil
	}
	table := report.Table{Statistic: report.Median}
	if o.minimum {
		table.Statistic = report.Minimum
	}
	if o.load != "" {
		err = o.present(&table)
	} else {
		err = o.measureAll(&table, all, patterns)
	}
	if err != nil {
		return err
	}
	table.Summarise()
	fmt.Fprint(o.out, table.TextFooter())
	if err := o.save(table); err != nil {
		return err
	}
	if failures := table.Failures(); len(failures) > 0 {
		return fmt.Errorf("%d failed:\n%s", len(failures), strings.Join(failures, "\n"))
	}
	return nil
}

// measureAll fills the table, and prints each row as soon as it is known.
func (o *options) measureAll(table *report.Table, all []workload.Workload, patterns []string) error {
	if _, err := exec.LookPath("clpeak"); o.clpeak && err != nil {
		return fmt.Errorf("--clpeak: %w", err)
	}
	workloads, err := workload.Select(all, patterns)
	err = errors.Join(err, o.settle())
	if err != nil {
		return err
	}
	r, err := newRunner(o)
	if err != nil {
		return err
	}
	defer r.close()
	table.Report = r.newReport()
	fmt.Fprint(o.out, table.TextHeader())
	add := func(rows ...report.Row) {
		for _, row := range rows {
			table.Rows = append(table.Rows, row)
			fmt.Fprint(o.out, table.TextRow(row))
		}
	}
	for _, w := range workloads {
		if !r.applies(w) {
			continue
		}
		row, err := r.measure(w)
		if err != nil {
			return err
		}
		add(row)
	}
	if o.clpeak {
		add(r.measurePeak()...)
	}
	return nil
}

// present fills the table from an earlier run, and prints it.
func (o *options) present(table *report.Table) error {
	encoded, err := os.ReadFile(o.load)
	if err != nil {
		return err
	}
	table.Report = &report.Report{}
	if err := json.Unmarshal(encoded, table.Report); err != nil {
		return fmt.Errorf("%s: %w", o.load, err)
	}
	if len(table.Runtimes) == 0 {
		return fmt.Errorf("%s holds no results", o.load)
	}
	fmt.Fprint(o.out, table.TextHeader())
	for _, row := range table.Rows {
		fmt.Fprint(o.out, table.TextRow(row))
	}
	return nil
}

func (o *options) save(table report.Table) error {
	encoded, err := json.MarshalIndent(table.Report, "", " ")
	if err != nil {
		return err
	}
	for file, content := range map[string]string{o.json: string(encoded), o.markdown: table.Markdown(), o.chart: table.Chart()} {
		if file != "" {
			err = errors.Join(err, os.WriteFile(file, []byte(content), 0o644))
		}
	}
	return err
}
