package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/internal/settings"
)

func traceCommand() *cobra.Command {
	var calls, output string
	cmd := &cobra.Command{
		Use:   "trace [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Print every OpenCL call that a program makes",
		Long: `Run a program on Heddle, and print each of its OpenCL calls to stderr with the thread, the
arguments, the result and the duration. A line before each launch gives the kernel, its sizes
and its arguments. The exit status is the program's.`,
		Example: "  heddle trace --calls 'Enqueue|Finish' -- python3 softmax.py",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if _, err := regexp.Compile(calls); err != nil {
				return fmt.Errorf("--calls: %w", err)
			}
			if output != "" {
				output, _ = filepath.Abs(output)
				if err := os.WriteFile(output, nil, 0o666); err != nil {
					return err
				}
			}
			status, err := runOnHeddle(args, settings.Trace.Name+"=on", settings.TraceCalls.Name+"="+calls, settings.TraceFile.Name+"="+output)
			if err != nil {
				return err
			}
			return status
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&calls, "calls", "c", "", "print only the calls whose names match a regular `expression`")
	cmd.Flags().StringVarP(&output, "output", "o", "", "print to a `file`")
	return cmd
}
