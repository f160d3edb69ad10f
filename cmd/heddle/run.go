package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle"
	"github.com/heddle-cl/heddle/cmd/heddle/array"
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build"
)

const runHelp = `Run one kernel of a file of OpenCL C or SPIR-V, or of a program binary, and print the buffers
that it may have written.

Give each argument as VALUE, in the kernel's order, or as NAME=VALUE:

    2.5                 a number; it fills every lane of a vector
    1,2,3,4             a vector, or the contents of a buffer
    zeros:480x640       a buffer of that shape; also ones, range and random
    in.npy, in.png      a buffer from a NumPy file or a picture
    null                a null pointer
    256                 for a local pointer, the number of elements
    float4:VALUE        any of these, where the parameter's type is a typedef
    linear,border       a sampler; also nearest, normalized, edge, repeat and mirror

An image is given as a buffer is. Its pixels are float4 unless a type precedes the value.

Without --global, there is a work-item for each element of the first buffer that the kernel may
write, with x along its last dimension. An array of four or more dimensions is folded into those
that the kernel uses. Put -- before arguments that start with a minus.

CASE is a folder that 'heddle capture' has made: one case, or a folder of them. Each is run again, on the
runtime that --runtime names, and compared with its saved results. The exit status is 1 if one differs.`

type runFlags struct {
	programFlags
	heddle.Range
	outputs []string
	runtime string
}

func runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run (FILE [ARGUMENT...] | CASE)",
		Short: "Run a kernel, or a saved case",
		Long:  runHelp,
		Example: `  heddle run saxpy.cl a=2 x=range:8 y=ones:8
  heddle run sobel.cl in=photo.png out=zeros:480x640 --output out=edges.png
  heddle run cases/python3/softmax --runtime pocl`,
		Args: cobra.MinimumNArgs(1),
	}
	f.register(cmd)
	cmd.Flags().IntSliceVarP(&f.Global, "global", "g", nil, "the global size, as `X[,Y[,Z]]`")
	cmd.Flags().IntSliceVarP(&f.Local, "local", "l", nil, "the work-group size, as `X[,Y[,Z]]`")
	cmd.Flags().IntSliceVar(&f.Offset, "offset", nil, "the first global id, as `X[,Y[,Z]]`")
	cmd.Flags().StringArrayVarP(&f.outputs, "output", "o", nil, "save a buffer to a .npy or .png file, as `NAME=FILE`")
	cmd.Flags().StringVarP(&f.runtime, "runtime", "r", "heddle", "run a case on the `driver` with this name in "+systemVendors+", .icd file or library")
	return reporting(cmd, f.run)
}

type runReport struct {
	Kernel   string                  `json:"kernel"`
	Global   []int                   `json:"global"`
	Duration time.Duration           `json:"nanoseconds"`
	Buffers  map[string]*array.Array `json:"buffers"`
	order    []string
}

func (r *runReport) print(w io.Writer) {
	for _, name := range r.order {
		fmt.Fprintf(w, "%s = %v\n", name, r.Buffers[name])
	}
}

func (f *runFlags) run(cmd *cobra.Command, args []string) (report, error) {
	if isCases(args[0]) {
		return f.replay(cmd, args)
	}
	if cmd.Flags().Changed("runtime") {
		return nil, fmt.Errorf("--runtime is for a saved case, and %s is none", args[0])
	}
	queue, err := f.open()
	if err != nil {
		return nil, err
	}
	defer queue.Close()
	binary, err := f.compile(args[0], cmd.ErrOrStderr())
	if err != nil {
		return nil, err
	}
	description, err := f.selected(binary)
	if err != nil {
		return nil, err
	}
	program, err := queue.Load(cmd.Context(), binary.Encode())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", args[0], err)
	}
	kernel, err := program.Kernel(description.Name)
	if err != nil {
		return nil, err
	}
	arguments, err := parseArguments(queue, program, kernel, args[1:])
	if err != nil {
		return nil, err
	}
	if err := errors.Join(f.assignOutputs(arguments), f.chooseRange(arguments, description, cmd.ErrOrStderr())); err != nil {
		return nil, err
	}
	if !mayPrint(binary) {
		defer showProgress("running " + escaped(kernel.Name()))()
	}
	return f.launch(cmd.Context(), kernel, arguments)
}

// mayPrint reports whether a kernel calls printf, whose output would mix with the line of progress.
func mayPrint(binary *build.Binary) bool {
	return slices.ContainsFunc(binary.Program.Kernels, func(k abi.Kernel) bool { return k.Uses.Has(abi.UsesPrintf) })
}

func (f *runFlags) assignOutputs(arguments []*argument) error {
	for _, output := range f.outputs {
		name, path, _ := strings.Cut(output, "=")
		i := slices.IndexFunc(arguments, func(a *argument) bool { return a.Name == name && a.buffer != nil })
		if i < 0 {
			return fmt.Errorf("--output %s: expected NAME=FILE, with the name of a buffer", output)
		}
		if err := arguments[i].contents.CanSave(path); err != nil {
			return fmt.Errorf("--output %s: %w", name, err)
		}
		arguments[i].files = append(arguments[i].files, path)
	}
	return nil
}

// chooseRange gives a work-item to each element of the first buffer that the kernel may write.
func (f *runFlags) chooseRange(arguments []*argument, kernel *abi.Kernel, log io.Writer) error {
	if f.Global != nil {
		return nil
	}
	i := slices.IndexFunc(arguments, func(a *argument) bool { return a.buffer != nil && !a.Const })
	if i < 0 {
		return errors.New("the kernel writes no buffer to take the size from: give --global")
	}
	f.Global = slices.Clone(arguments[i].contents.Elements(arguments[i].element))
	slices.Reverse(f.Global)
	used := max(int(kernel.Dimensions), 1)
	if len(f.Global) > maxDimensions {
		f.Global = append(f.Global[:used-1], product(f.Global[used-1:]))
	}
	if copies := product(f.Global[min(used, len(f.Global)):]); copies > 1 && kernel.Dimensions > 0 {
		fmt.Fprintf(log, "heddle: the range is %v, but %s ignores dimension %d, so %d work-items do the same work; --global sets the range\n",
			f.Global, escaped(kernel.Name), used, copies)
	}
	return nil
}

// maxDimensions is the most that an OpenCL range has.
const maxDimensions = 3

func product(sizes []int) int {
	total := 1
	for _, n := range sizes {
		total *= n
	}
	return total
}

func (f *runFlags) launch(ctx context.Context, kernel *heddle.Kernel, arguments []*argument) (report, error) {
	values := make([]any, len(arguments))
	for i, a := range arguments {
		values[i] = a.value
	}
	event, err := kernel.Launch(f.Range, values...)
	if err == nil {
		err = event.Wait(ctx)
	}
	if err != nil {
		return nil, err
	}
	r := &runReport{Kernel: kernel.Name(), Global: f.Global, Duration: event.Duration(), Buffers: map[string]*array.Array{}}
	for _, a := range arguments {
		if a.buffer == nil || a.Const && a.files == nil {
			continue
		}
		if err := a.readBack(ctx); err != nil {
			return nil, err
		}
		if a.files == nil {
			r.Buffers[a.Name], r.order = a.contents, append(r.order, a.Name)
		}
	}
	return r, nil
}
