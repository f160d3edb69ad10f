package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/profile"
	"github.com/heddle-cl/heddle/internal/settings"
)

type profileFlags struct {
	output, input string
	asJSON        bool
}

func profileCommand() *cobra.Command {
	var f profileFlags
	cmd := &cobra.Command{
		Use:   "profile [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Show where a program's OpenCL time goes",
		Long: `Run a program on Heddle, then print to stderr the time of its kernels, transfers, builds and
calls. The exit status is the program's. The timeline that --output keeps opens in Perfetto.`,
		Example: `  heddle profile --output timeline.json -- python3 softmax.py
  heddle profile --read timeline.json --json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if (f.input == "") == (len(args) == 0) {
				return errors.New("give either a program or --read")
			}
			if f.input != "" {
				return f.summarise(cmd.OutOrStdout(), f.input)
			}
			return f.run(cmd.ErrOrStderr(), args)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "keep the timeline in a `file`")
	cmd.Flags().StringVar(&f.input, "read", "", "print to stdout the summary of a timeline `file`")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("output", "read")
	return cmd
}

func (f *profileFlags) run(w io.Writer, command []string) (err error) {
	var timeline *os.File
	if f.output == "" {
		timeline, err = os.CreateTemp("", "heddle-profile-*.json")
	} else {
		timeline, err = os.Create(f.output)
	}
	if err != nil {
		return err
	}
	if f.output == "" {
		defer os.Remove(timeline.Name())
	}
	defer timeline.Close()
	path, _ := filepath.Abs(timeline.Name())
	status, err := runOnHeddle(command, settings.Profile.Name+"="+path)
	if err != nil {
		return err
	}
	if err := errors.Join(profile.Close(timeline), f.summarise(w, path)); err != nil {
		return err
	}
	return status
}

func (f *profileFlags) summarise(w io.Writer, path string) error {
	timeline, err := os.Open(path)
	if err != nil {
		return err
	}
	defer timeline.Close()
	done := showProgress("reading the timeline")
	summary, err := profile.Summarise(timeline)
	done()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	delete(summary, profile.Groups)
	delete(summary, profile.Marker)
	return show(w, profileReport(summary), f.asJSON)
}

type profileReport profile.Summary

func (r profileReport) print(w io.Writer) {
	const mostCalls = 8
	if len(r) == 0 {
		fmt.Fprintln(w, "The program made no call that reached Heddle.")
	}
	printTotals(w, "kernel", "work-group\tlanes", r[profile.Kernel], func(t *profile.Total) any {
		return groupText(t.Group) + "\t" + lanesText(t)
	})
	printCounters(w, r[profile.Kernel], device.Cycles, device.Instructions, device.CacheMisses, device.BranchMisses, device.PageFaults)
	printCounters(w, r[profile.Kernel], device.Registers, device.Occupancy)
	printTrials(w, r[profile.Trial])
	printTotals(w, "transfer", "size", r[profile.Transfer], func(t *profile.Total) any { return byteSize(t.Bytes) })
	printTotals(w, "capture", "size", r[profile.Capture], func(t *profile.Total) any { return byteSize(t.Bytes) })
	if len(r[profile.Capture]) > 0 {
		fmt.Fprintln(w, "The calls that waited for saved launches took this time too.")
	}
	printTotals(w, "build", "cached", r[profile.Build], func(t *profile.Total) any { return t.Cached })
	calls := r[profile.Call]
	printTotals(w, "call", "failed", calls[:min(len(calls), mostCalls)], func(t *profile.Total) any { return t.Failed })
}

func groupText(g profile.Group) string {
	switch {
	case g.Local == nil:
		return "-"
	case g.Chosen:
		return crossed(g.Local) + " (auto)"
	}
	return crossed(g.Local)
}

func lanesText(t *profile.Total) string {
	switch {
	case t.Lanes == 0:
		return "-"
	case t.Reason != "":
		return fmt.Sprintf("%d: %s", t.Lanes, escaped(t.Reason))
	}
	return fmt.Sprint(t.Lanes)
}

func printTotals(w io.Writer, heading, lastHeading string, totals []*profile.Total, last func(*profile.Total) any) {
	if len(totals) == 0 {
		return
	}
	fmt.Fprintf(w, "\n%s\tcount\ttime\tshare\tmean\t%s\n", heading, lastHeading)
	for _, t := range totals {
		mean := t.Time / time.Duration(t.Count)
		fmt.Fprintf(w, "%s\t%d\t%v\t%.1f%%\t%v\t%v\n", escaped(t.Name), t.Count, rounded(t.Time), 100*t.Share, rounded(mean), last(t))
	}
}

func printTrials(w io.Writer, kernels []*profile.Total) {
	if len(kernels) > 0 {
		fmt.Fprint(w, "\ntried in\tschedule\ttime\t\n")
	}
	for _, kernel := range kernels {
		for _, trial := range kernel.Trials {
			outcome := map[bool]string{false: "dropped", true: "chosen"}[trial.Chosen]
			fmt.Fprintf(w, "%s\t%s\t%.2fx\t%s\n", escaped(kernel.Name), escaped(trial.Schedule), trial.Ratio, outcome)
		}
	}
}

// printCounters has a column for each of the counters that the machine offers.
func printCounters(w io.Writer, kernels []*profile.Total, counters ...device.Counter) {
	kernels = slices.DeleteFunc(slices.Clone(kernels), func(t *profile.Total) bool {
		return len(offered(t, counters)) == 0
	})
	if len(kernels) == 0 {
		return
	}
	names := offered(kernels[0], counters)
	fmt.Fprintf(w, "\ncounted in\t%s\n", strings.Join(names, "\t"))
	for _, t := range kernels {
		fmt.Fprint(w, escaped(t.Name))
		for _, name := range names {
			fmt.Fprintf(w, "\t%d", t.Counters[name])
		}
		fmt.Fprintln(w)
	}
	if slices.Contains(counters, device.Cycles) && !slices.Contains(names, device.Cycles.String()) {
		fmt.Fprintln(w, "perf_event offers this process no count of cycles, instructions or misses.")
	}
}

func offered(t *profile.Total, counters []device.Counter) (names []string) {
	for _, counter := range counters {
		if _, ok := t.Counters[counter.String()]; ok {
			names = append(names, counter.String())
		}
	}
	return names
}

// escaped spells out the control characters in a name, which a terminal would otherwise obey.
func escaped(name string) string { return strings.Trim(strconv.QuoteToGraphic(name), `"`) }

// rounded keeps three digits.
func rounded(d time.Duration) time.Duration {
	unit := time.Nanosecond
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
