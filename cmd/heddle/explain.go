package main

import (
	"encoding/json"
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
}

type explanations []abi.Explanation

func explainCommand() *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain FILE",
		Short: "Say how kernels run on the CPU's vector units",
		Long: `Say, by source line, what the CPU's compiler makes of each kernel: the width of its
vectors, the branches where work-items diverge, the gathers and scatters, and what each
barrier keeps. A line without a remark runs at full speed.

FILE is OpenCL C, SPIR-V, a program binary, a .hip or .cu source, or a program that
'heddle hipcc' or 'heddle nvcc' has built.`,
		Example: `  heddle explain reduce.cl --local 256
  heddle explain sparse.cl --kernel multiply`,
		Args: cobra.ExactArgs(1),
	}
	f.programFlags.register(cmd)
	_ = cmd.Flags().MarkHidden("device")
	cmd.Flags().IntSliceVarP(&f.local, "local", "l", nil, "the work-group size, as `X[,Y[,Z]]`")
	return reporting(cmd, f.run)
}

func (f *explainFlags) run(cmd *cobra.Command, args []string) (report, error) {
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
	}
	return all, nil
}

func (all explanations) print(w io.Writer) {
	for _, e := range all {
		if e.Lanes == 1 {
			fmt.Fprintf(w, "%s: not vectorised: %s\n", escaped(e.Kernel), escaped(e.Reason))
			continue
		}
		fmt.Fprintf(w, "%s: vectors of %d work-items along dimension %d, interleaved to %d x %d x %d\n",
			escaped(e.Kernel), e.Lanes, e.Dimension, e.Interleaving[0], e.Interleaving[1], e.Interleaving[2])
		for _, note := range e.Notes {
			place := "unknown line"
			if note.Line > 0 {
				place = fmt.Sprintf("%s:%d", escaped(note.File), note.Line)
			}
			fmt.Fprintf(w, "  %s\t%s\n", place, note.Text)
		}
	}
}
