package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/internal/capture"
	"github.com/heddle-cl/heddle/internal/settings"
)

// These libraries would load binaries from their own caches, and Heddle's cache may have lost the sources of those.
var noClientCaches = []string{"PYOPENCL_NO_CACHE=1", "OPENCV_OPENCL_CACHE_ENABLE=false"}

type captureFlags struct{ output, kernels, launches string }

func captureCommand() *cobra.Command {
	var f captureFlags
	cmd := &cobra.Command{
		Use:   "capture [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Save a program's launches with their data",
		Long: `Run a program on Heddle, and save the first launch of each kernel with its source, options,
arguments, buffers and images. "heddle run FOLDER" repeats and checks them on any runtime, and
"heddle-bench --cases FOLDER" also times them. The exit status is the program's.`,
		Example: "  heddle capture --output cases --launches 1,100 -- python3 softmax.py",
		Args:    cobra.MinimumNArgs(1),
		RunE:    f.run,
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVarP(&f.output, "output", "o", "cases", "save into this `folder`")
	cmd.Flags().StringVarP(&f.kernels, "kernels", "k", "", "save only the kernels whose names match a regular `expression`")
	cmd.Flags().StringVarP(&f.launches, "launches", "l", "1", "save each kernel's launches with these `numbers`")
	return cmd
}

func (f *captureFlags) run(cmd *cobra.Command, args []string) error {
	if _, err := regexp.Compile(f.kernels); err != nil {
		return fmt.Errorf("--kernels: %w", err)
	}
	if _, ok := settings.ParseCounts(f.launches); !ok {
		return fmt.Errorf("--launches: expected %s, not %q", settings.CaptureLaunches.Values, f.launches)
	}
	folder, _ := filepath.Abs(f.output)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	earlier := len(capture.List(folder))
	status, err := runOnHeddle(args, append(noClientCaches, settings.Capture.Name+"="+folder,
		settings.CaptureKernels.Name+"="+f.kernels, settings.CaptureLaunches.Name+"="+f.launches)...)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "heddle: launches saved in %s: %d\n", f.output, len(capture.List(folder))-earlier)
	return status
}
