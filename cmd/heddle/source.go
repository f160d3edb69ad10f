package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle"
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// programFlags is what run and build share: how a file becomes a program on a device.
type programFlags struct {
	device, kernel, options string
	macros, includes        []string
}

func (f *programFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.device, "device", "d", "cpu", "cpu, gpu, or a number from 'heddle info'")
	flags.StringVarP(&f.kernel, "kernel", "k", "", "the kernel's `name`, if the file has several")
	flags.StringArrayVarP(&f.macros, "define", "D", nil, "define a macro, as `NAME[=VALUE]`")
	flags.StringArrayVarP(&f.includes, "include", "I", nil, "look for headers in a `folder`")
	flags.StringVar(&f.options, "options", "", "more build options, such as -cl-std=CL3.0")
	_ = cmd.RegisterFlagCompletionFunc("device", cobra.FixedCompletions([]string{"cpu", "gpu"}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *programFlags) open() (*heddle.Queue, error) {
	if kind := heddle.Kind(f.device); kind == heddle.CPU || kind == heddle.GPU {
		return heddle.Open(kind)
	}
	devices := heddle.Devices()
	index, err := strconv.Atoi(f.device)
	if err != nil || index < 0 || index >= len(devices) {
		return nil, fmt.Errorf("no device %q: expected cpu, gpu, or a number below %d", f.device, len(devices))
	}
	return devices[index].Open()
}

// load builds a file of OpenCL C or SPIR-V, or a program binary, and prints the compiler's log.
func (f *programFlags) load(ctx context.Context, queue *heddle.Queue, path string, log io.Writer) (*heddle.Program, error) {
	contents, err := readProgram(path)
	if err != nil {
		return nil, err
	}
	var program *heddle.Program
	done := showProgress("building " + escaped(path))
	if build.IsIL(contents) || build.IsBinary(contents) {
		program, err = queue.Load(ctx, contents, f.options)
	} else {
		source := fmt.Sprintf("#line 1 %s\n%s", quoteC(path), strings.TrimPrefix(string(contents), "\uFEFF"))
		program, err = queue.Build(ctx, source, f.buildOptions(path)...)
	}
	done()
	if failure, ok := errors.AsType[*heddle.BuildError](err); ok {
		fmt.Fprint(log, failure.Log)
		return nil, exitStatus(1)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	fmt.Fprint(log, program.Log())
	return program, nil
}

func readProgram(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	contents, err := io.ReadAll(io.LimitReader(file, protocol.MaxSourceBytes+1))
	if len(contents) > protocol.MaxSourceBytes {
		return nil, fmt.Errorf("%s is over the limit of %v", path, byteSize(protocol.MaxSourceBytes))
	}
	if bytes.HasPrefix(contents, []byte("\xff\xfe")) || bytes.HasPrefix(contents, []byte("\xfe\xff")) {
		return nil, fmt.Errorf("%s is in UTF-16: save it as UTF-8", path)
	}
	return contents, err
}

func (f *programFlags) buildOptions(path string) []string {
	var options []string
	for _, folder := range append([]string{filepath.Dir(path)}, f.includes...) {
		options = append(options, "-I", quoteOption(folder))
	}
	for _, macro := range f.macros {
		options = append(options, "-D", quoteOption(macro))
	}
	return append(options, f.options)
}

func quoteOption(text string) string {
	return `"` + strings.NewReplacer(`"`, `\"`, " ", `\ `).Replace(text) + `"`
}

func quoteC(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(text) + `"`
}

// selected returns the kernel that --kernel names, or the only one.
func (f *programFlags) selected(program *heddle.Program) (*heddle.Kernel, error) {
	if f.kernel != "" {
		return program.Kernel(f.kernel)
	}
	kernels := program.Kernels()
	if len(kernels) == 1 {
		return kernels[0], nil
	}
	if len(kernels) == 0 {
		return nil, errors.New("the program has no kernel")
	}
	var names []string
	for _, k := range kernels {
		names = append(names, k.Name())
	}
	return nil, fmt.Errorf("choose a kernel with --kernel: %s", strings.Join(names, ", "))
}
