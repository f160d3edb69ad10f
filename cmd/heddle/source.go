package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/heddle-cl/heddle"
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/gpu"
	"github.com/heddle-cl/heddle/internal/device/roots"
)

// programFlags says how a file becomes a program for a device, in run, build and explain.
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
	d, err := f.chosenDevice()
	if err != nil {
		return nil, err
	}
	return heddle.Devices()[slices.Index(roots.All(), d)].Open()
}

func (f *programFlags) chosenDevice() (device.Device, error) {
	devices := roots.All()
	if kind, ok := map[string]device.Type{"cpu": device.CPU, "gpu": device.GPU}[f.device]; ok {
		index := slices.IndexFunc(devices, func(d device.Device) bool { return d.Info().Type == kind })
		if index < 0 {
			return nil, fmt.Errorf("%w: found no %s; `heddle doctor` says why", heddle.ErrNoDevice, f.device)
		}
		return devices[index], nil
	}
	index, err := strconv.Atoi(f.device)
	if err != nil || index < 0 || index >= len(devices) {
		return nil, fmt.Errorf("no device %q: expected cpu, gpu, or a number below %d", f.device, len(devices))
	}
	return devices[index], nil
}

// language returns what the device offers to programs. All GPUs offer the same, so none need be present.
func (f *programFlags) language() (*build.Language, error) {
	if f.device == "gpu" {
		info := device.Info{Language: gpu.Language()}
		info.Restrict()
		return info.Language, nil
	}
	d, err := f.chosenDevice()
	if err != nil {
		return nil, err
	}
	return d.Info().Language, nil
}

// compile builds a file of OpenCL C or SPIR-V, or a program binary, and prints the compiler's log.
func (f *programFlags) compile(path string, log io.Writer) (*build.Binary, error) {
	binaries, err := f.compileAll(path, log)
	if err != nil {
		return nil, err
	}
	for _, binary := range binaries {
		if _, err := f.selected(binary); err == nil {
			return binary, nil
		}
	}
	return binaries[0], nil
}

// compileAll also takes HIP and CUDA, of which a program may hold several executables.
func (f *programFlags) compileAll(path string, log io.Writer) ([]*build.Binary, error) {
	if binaries, isHIP, err := f.deviceCode(path, log); isHIP {
		return binaries, err
	}
	binary, err := f.compileOpenCL(path, log)
	return []*build.Binary{binary}, err
}

func (f *programFlags) compileOpenCL(path string, log io.Writer) (*build.Binary, error) {
	language, err := f.language()
	if err != nil {
		return nil, err
	}
	contents, err := readProgram(path)
	if err != nil {
		return nil, err
	}
	done := showProgress("building " + escaped(path))
	binary, messages, err := f.executable(path, contents, language)
	done()
	fmt.Fprint(log, messages)
	if errors.Is(err, build.ErrFailed) && messages != "" {
		return nil, exitStatus(1)
	}
	if err == nil {
		err = binary.CheckSubGroupSizes(language)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return binary, nil
}

func (f *programFlags) executable(path string, contents []byte, language *build.Language) (*build.Binary, string, error) {
	options, err := build.ParseOptions(f.buildOptions(path))
	switch {
	case err != nil:
		return nil, "", err
	case build.IsIL(contents):
		return build.Build(build.Input{IL: contents}, options, *language)
	case !build.IsBinary(contents):
		source := fmt.Sprintf("#line 1 %s\n%s", quoteC(path), strings.TrimPrefix(string(contents), "\uFEFF"))
		return build.Build(build.Input{Source: source}, options, *language)
	}
	binary, err := build.Decode(contents)
	if err != nil || binary.Kind == build.Executable {
		return binary, "", err
	}
	return build.Link([]*build.Binary{binary}, build.LinkOptions{})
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

func (f *programFlags) buildOptions(path string) string {
	var options []string
	for _, folder := range append([]string{filepath.Dir(path)}, f.includes...) {
		options = append(options, "-I", quoteOption(folder))
	}
	for _, macro := range f.macros {
		options = append(options, "-D", quoteOption(macro))
	}
	return strings.Join(append(options, f.options), " ")
}

func quoteOption(text string) string {
	return `"` + strings.NewReplacer(`"`, `\"`, " ", `\ `).Replace(text) + `"`
}

func quoteC(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(text) + `"`
}

// isNamed takes a kernel's symbol, or its name in the source with or without template arguments.
func isNamed(kernel *abi.Kernel, name string) bool {
	return kernel.Name == name || kernel.Title() == name || strings.HasPrefix(kernel.Title(), name+"<")
}

// selected returns the kernel that --kernel names, or the only one.
func (f *programFlags) selected(binary *build.Binary) (*abi.Kernel, error) {
	kernels := binary.Program.Kernels[:binary.Program.FirstBlock()]
	var names []string
	for i := range kernels {
		if isNamed(&kernels[i], f.kernel) || f.kernel == "" && len(kernels) == 1 {
			return &kernels[i], nil
		}
		names = append(names, kernels[i].Title())
	}
	switch {
	case len(kernels) == 0:
		return nil, errors.New("the program has no kernel")
	case f.kernel != "":
		return nil, fmt.Errorf("the program has no kernel %q, only %v", f.kernel, names)
	}
	return nil, fmt.Errorf("choose a kernel with --kernel: %s", strings.Join(names, ", "))
}
