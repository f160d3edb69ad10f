package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/build/protocol"
)

type explainFlags struct {
	programFlags
	listingFlags
	top int
}

type explanations []abi.Explanation

func explainCommand() *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain [flags] (FILE | -- PROGRAM [ARGUMENT...])",
		Short: "Say how kernels run on the CPU's vector units",
		Long: `Say, by source line, what the CPU's compiler makes of each kernel: the width of its
vectors, the branches where work-items diverge, the gathers and scatters, and what each
barrier keeps. A line without a remark runs at full speed.

FILE is OpenCL C, SPIR-V, a program binary, a .hip or .cu source, or a program that
'heddle hipcc' or 'heddle nvcc' has built.

After --, run a program on Heddle. Then print to stderr the kernels that it launched, the hottest
first, each with the sizes, the arguments and the code that it really had. The exit status is the program's.`,
		Example: `  heddle explain reduce.cl --local 256
  heddle explain sparse.cl --kernel multiply
  heddle explain -- python3 softmax.py`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) > 1 && cmd.ArgsLenAtDash() != 0 {
				return errors.New("give one file, or -- and a program")
			}
			return nil
		},
	}
	f.programFlags.register(cmd)
	_ = cmd.Flags().MarkHidden("device")
	cmd.Flags().IntSliceVarP(&f.local, "local", "l", nil, "the work-group size, as `X[,Y[,Z]]`")
	cmd.Flags().IntVar(&f.top, "top", 10, "of a program, explain this `number` of kernels")
	return reporting(cmd, f.run)
}

func (f *explainFlags) run(cmd *cobra.Command, args []string) (report, error) {
	if cmd.ArgsLenAtDash() == 0 {
		return nil, f.runProgram(cmd, args)
	}
	f.options += " -gline-tables-only"
	binaries, err := f.compileAll(args[0], cmd.ErrOrStderr())
	if err != nil {
		return nil, err
	}
	var all explanations
	for _, binary := range binaries {
		some, err := f.explain(binary)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	if all == nil {
		_, err = f.selected(binaries[0]) // It says what is wrong.
	}
	return all, err
}

func (f *explainFlags) explain(binary *build.Binary) (all explanations, err error) {
	for _, kernel := range binary.Program.Kernels {
		if f.kernel != "" && !isNamed(&kernel, f.kernel) {
			continue
		}
		done := showProgress("compiling " + escaped(kernel.Title()))
		text, err := f.cpuListing(binary, &kernel, protocol.Explanation)
		done()
		if err != nil {
			return nil, err
		}
		all = append(all, abi.Explanation{})
		if err := json.Unmarshal(text, &all[len(all)-1]); err != nil {
			return nil, err
		}
		all[len(all)-1].Sources = nil
	}
	return all, nil
}

func (all explanations) print(w io.Writer) {
	for _, e := range all {
		fmt.Fprintf(w, "%s: %s\n", escaped(e.Kernel), verdict(&e))
		for _, note := range e.Notes {
			fmt.Fprintf(w, "  %s\t%s\n", place(note), note.Text)
		}
	}
}

func verdict(e *abi.Explanation) string {
	if e.Lanes == 1 {
		return "not vectorised: " + escaped(e.Reason)
	}
	return fmt.Sprintf("vectors of %d work-items along dimension %d, interleaved to %d x %d x %d",
		e.Lanes, e.Dimension, e.Interleaving[0], e.Interleaving[1], e.Interleaving[2])
}

func place(note abi.Note) string {
	if note.Line == 0 {
		return "unknown line"
	}
	return fmt.Sprintf("%s:%d", escaped(note.File), note.Line)
}
