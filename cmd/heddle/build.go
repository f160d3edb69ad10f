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
	listingFlags
	output string
}

func buildCommand() *cobra.Command {
	var f buildFlags
	cmd := &cobra.Command{
		Use:   "build FILE",
		Short: "Compile a program ahead of time",
		Long: `Compile a file of OpenCL C or SPIR-V to a program binary. clCreateProgramWithBinary and
'heddle run' read that on any of Heddle's devices, in this release and every later one.

--emit shows one kernel's code instead:

    ir           LLVM IR for one work-item, with its built-in functions
    passes       the vectoriser's own form, after each of its passes
    vector-ir    LLVM IR for whole work-groups on the CPU, optimised
    asm          the CPU's assembly; HEDDLE_CPU_WIDTH chooses the instruction set
` + gpuListingHelp + `

The code is that of a usual launch: buffers that do not overlap, and sizes that fit 32 bits.
No GPU need be present, even with --device gpu.`,
		Example: `  heddle build saxpy.cl -o saxpy.bin
  heddle build reduce.cl --emit asm --local 256`,
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	f.programFlags.register(cmd)
	f.listingFlags.register(cmd)
	cmd.Flags().StringVarP(&f.output, "output", "o", "", "the `file` to write (default: the source's name with .bin, or stdout with --emit)")
	return cmd
}

func (f *buildFlags) run(cmd *cobra.Command, args []string) error {
	binary, err := f.compile(args[0], cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	contents := binary.Encode()
	if f.emit != "" {
		kernel, err := f.selected(binary)
		if err != nil {
			return err
		}
		done := showProgress("compiling " + escaped(kernel.Name))
		contents, err = f.listing(binary, kernel)
		done()
		if err != nil {
			return err
		}
		if f.output == "" {
			_, err = cmd.OutOrStdout().Write(contents)
			return err
		}
	}
	if f.output == "" {
		f.output = strings.TrimSuffix(filepath.Base(args[0]), filepath.Ext(args[0])) + ".bin"
	}
	if sameFile(f.output, args[0]) {
		return fmt.Errorf("the output would replace %s: name another with --output", args[0])
	}
	return os.WriteFile(f.output, contents, 0o666)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
