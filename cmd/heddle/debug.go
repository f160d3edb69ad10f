package main

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/internal/settings"
)

func debugCommand() *cobra.Command {
	var commands []string
	var batch bool
	cmd := &cobra.Command{
		Use:   "debug [flags] -- PROGRAM [ARGUMENT...]",
		Short: "Debug a program's kernels in gdb",
		Long: `Start gdb on a program that runs on Heddle, with every kernel built with -g and one thread for
all work-groups. A source that the program passes as a string is called program.cl. The
work-item's ids are __global_id, __local_id and __group_id.`,
		Example: "  heddle debug -x 'break program.cl:12 if __global_id[0] == 5' -x run -- python3 softmax.py",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if _, err := exec.LookPath("gdb"); err != nil {
				return fmt.Errorf("install gdb: %w", err)
			}
			// Kernels do not exist until they are first launched.
			gdb := []string{"gdb", "--quiet", "-iex", "set breakpoint pending on", "-iex", "set print thread-events off"}
			if batch {
				gdb = append(gdb, "--batch")
			}
			for _, command := range commands {
				gdb = append(gdb, "-ex", command)
			}
			status, err := runOnHeddle(append(append(gdb, "--args"), args...),
				settings.BuildOptions.Name+"="+strings.TrimSpace(settings.BuildOptions.Get()+" -g -O0"), settings.CPUThreads.Name+"=1")
			if err != nil {
				return err
			}
			return status
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringArrayVarP(&commands, "execute", "x", nil, "run a gdb `command` first")
	cmd.Flags().BoolVar(&batch, "batch", false, "leave gdb after the commands")
	return cmd
}
