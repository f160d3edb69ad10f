package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/internal/checker"
	"github.com/heddle-cl/heddle/internal/settings"
)

func checkCommand() *cobra.Command {
	var bounds bool
	var output string
	cmd := &cobra.Command{
		Use:   "check [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Find the mistakes that a program's kernels make",
		Long: `Run a program on Heddle with checks compiled into its CPU kernels: for accesses out of bounds,
use after release, writes to read-only or mapped buffers, uninitialised reads, data races and
divergent barriers. Each mistake is printed to stderr once. The exit status is the program's,
or 1 if that is 0 and there was a mistake.`,
		Example: "  heddle check -- python3 softmax.py",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			level := "all"
			if bounds {
				level = "bounds"
			}
			if output == "" {
				folder, err := os.MkdirTemp("", "heddle-check")
				if err != nil {
					return err
				}
				defer os.RemoveAll(folder)
				output = filepath.Join(folder, "reports")
			}
			return runChecked(args, level, output)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().BoolVarP(&bounds, "bounds", "b", false, "leave out uninitialised reads, races and barriers, and run much faster")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the reports to a `file` as well")
	return cmd
}

// runChecked counts the reports in a file, since any descendant of the program may make them.
func runChecked(command []string, level, file string) error {
	file, err := filepath.Abs(file)
	if err == nil {
		err = os.WriteFile(file, nil, 0o666)
	}
	if err != nil {
		return err
	}
	status, err := runOnHeddle(command, settings.Checks.Name+"="+level, settings.CheckFile.Name+"="+file)
	if err != nil {
		return err
	}
	reports, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	switch count := strings.Count("\n"+string(reports), "\n"+checker.Prefix); count {
	case 0:
		fmt.Fprintln(os.Stderr, "heddle: no mistakes found")
		return status
	case 1:
		fmt.Fprintln(os.Stderr, "heddle: 1 mistake found")
	default:
		fmt.Fprintf(os.Stderr, "heddle: %d mistakes found\n", count)
	}
	return max(status, 1)
}
