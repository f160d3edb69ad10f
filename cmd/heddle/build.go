package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

type buildFlags struct {
	programFlags
	output string
}

func buildCommand() *cobra.Command {
	var f buildFlags
	cmd := &cobra.Command{
		Use:   "build FILE",
		Short: "Compile a program ahead of time",
		Long: `Compile a file of OpenCL C or SPIR-V to a program binary. clCreateProgramWithBinary and
'heddle run' read that on any of Heddle's devices, in this release and every later one.`,
		Example: `  heddle build saxpy.cl -o saxpy.bin`,
		Args:    cobra.ExactArgs(1),
		RunE:    f.run,
	}
	f.register(cmd)
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "the `file` to write (default: the source's name with .bin)")
	return cmd
}

func (f *buildFlags) run(cmd *cobra.Command, args []string) error {
	queue, err := f.open()
	if err != nil {
		return err
	}
	defer queue.Close()
	program, err := f.load(cmd.Context(), queue, args[0], cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	if f.output == "" {
		f.output = strings.TrimSuffix(filepath.Base(args[0]), filepath.Ext(args[0])) + ".bin"
	}
	if sameFile(f.output, args[0]) {
		return fmt.Errorf("the output would replace %s: name another with --output", args[0])
	}
	return os.WriteFile(f.output, program.Binary(), 0o666)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
