// Package hipcc is `heddle hipcc` and `heddle nvcc`. Heddle's compiler takes HIP and CUDA sources,
// and the system's g++ takes plain C and C++, and links.
package hipcc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/heddle-cl/heddle/internal/build/offload"
)

// ErrReported is the failure of a step that has explained itself.
var ErrReported = errors.New("a step failed")

// driver carries out a command line.
type driver struct {
	*offload.Command
	// scratch is a folder for what one step hands to the next.
	scratch string
}

// Run acts as nvcc or as hipcc.
func Run(cuda bool, arguments []string) error {
	command, err := offload.Parse(cuda, slices.Concat(optionsFromEnvironment(cuda, false), arguments, optionsFromEnvironment(cuda, true)))
	if err != nil {
		return err
	}
	d := &driver{Command: command}
	if d.Verbose {
		d.printInstallation()
	}
	switch {
	case d.Goal == offload.Help:
		fmt.Print(Usage)
		return nil
	case d.Goal == offload.Version || d.Verbose && len(d.Inputs) == 0:
		fmt.Print(version(cuda))
		return nil
	case len(d.Inputs) == 0:
		return errors.New("no input files")
	}
	d.scratch, err = os.MkdirTemp("", "heddle-compile")
	if err != nil {
		return err
	}
	defer os.RemoveAll(d.scratch)
	if d.Goal >= offload.Object {
		return d.compileEach()
	}
	return d.compileAndLink()
}

// optionsFromEnvironment returns those that the vendors' compilers put before, or after, the command line's.
func optionsFromEnvironment(cuda, after bool) (options []string) {
	names := map[[2]bool][]string{
		{true, false}: {"NVCC_PREPEND_FLAGS"}, {true, true}: {"NVCC_APPEND_FLAGS"},
		{false, true}: {"HIPCC_COMPILE_FLAGS_APPEND", "HIPCC_LINK_FLAGS_APPEND"},
	}
	for _, name := range names[[2]bool{cuda, after}] {
		options = append(options, strings.Fields(os.Getenv(name))...)
	}
	return options
}

var extensions = map[offload.Goal]string{offload.Object: ".o", offload.Assembly: ".s", offload.DeviceImage: ".fatbin"}

func stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// compileEach gives each source an output of its own. An empty name stands for standard output.
func (d *driver) compileEach() error {
	sources := slices.DeleteFunc(slices.Clone(d.Inputs), func(input offload.Input) bool { return input.Language == offload.Linker })
	if len(sources) == 0 {
		return errors.New("no source files")
	}
	if len(sources) > 1 && d.Output != "" {
		return errors.New("-o names one file, and there are several sources")
	}
	for _, source := range sources {
		output := d.Output
		if extension, named := extensions[d.Goal]; named && output == "" {
			output = stem(filepath.Base(source.Path)) + cmp.Or(d.ImageExtension, extension)
		}
		if err := d.compile(source, d.Goal, output, output); err != nil {
			return err
		}
	}
	return nil
}

func (d *driver) compileAndLink() error {
	output := cmp.Or(d.Output, map[offload.Goal]string{offload.Link: "a.out", offload.Archive: "a.a", offload.DeviceLink: "a_dlink.o"}[d.Goal])
	var linked []string
	for i, input := range d.Inputs {
		if input.Language != offload.Linker {
			object := filepath.Join(d.scratch, fmt.Sprintf("%d-%s.o", i, stem(filepath.Base(input.Path))))
			if err := d.compile(input, offload.Object, object, output); err != nil {
				return err
			}
			input.Path = object
		}
		linked = append(linked, input.Path)
	}
	switch d.Goal {
	case offload.Archive:
		_ = os.Remove(output) // ar would add to it
		objects := slices.DeleteFunc(linked, func(path string) bool { return filepath.Ext(path) != ".o" })
		return d.start(slices.Concat([]string{"ar", "rcs", output}, objects)...)
	case offload.DeviceLink:
		return d.start(d.HostCompiler, "-x", "c", "-c", os.DevNull, "-o", output)
	}
	if err := d.link(linked, output); err != nil || !d.Run {
		return err
	}
	program, err := filepath.Abs(output)
	if err != nil {
		return err
	}
	return d.start(append([]string{program}, d.RunArguments...)...)
}

// start runs a program to its end.
func (d *driver) start(command ...string) error {
	if d.Verbose {
		fmt.Fprintln(os.Stderr, "#$", shellquote.Join(command...))
	}
	if d.DryRun {
		return nil
	}
	child := exec.Command(command[0], command[1:]...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := child.Run()
	if errors.As(err, new(*exec.ExitError)) {
		return ErrReported
	}
	return err
}
