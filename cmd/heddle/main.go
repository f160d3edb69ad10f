// Command heddle runs, builds and inspects OpenCL kernels, and looks after an installation.
// Each verb has a file of its own.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/internal/release"
	"github.com/heddle-cl/heddle/internal/settings"
)

// exitStatus is an error that has been reported already.
type exitStatus int //nolint:errname // The name says what it holds.

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	root := rootCommand()
	root.SetArgs(verbAndArguments(os.Args))
	err := root.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "heddle:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "heddle",
		Short:             "Run, build and inspect kernels",
		Long:              "Heddle is a runtime for OpenCL, HIP and CUDA. This tool runs, builds and inspects kernels, and looks after the installation.",
		Version:           release.Version,
		SilenceErrors:     true,
		SilenceUsage:      true,
		DisableAutoGenTag: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(
		infoCommand(), runCommand(), buildCommand(), explainCommand(), cacheCommand(), doctorCommand(), envCommand(),
		traceCommand(), captureCommand(), profileCommand(), checkCommand(), debugCommand(), versionCommand(), manualsCommand(),
		compilerCommand("hipcc", "HIP", ".hip"), compilerCommand("nvcc", "CUDA", ".cu"),
		&cobra.Command{Use: "settings", Short: "The HEDDLE_* environment variables", Long: settings.Help()},
	)
	return root
}
