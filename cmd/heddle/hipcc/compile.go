package hipcc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/build/offload"
	"github.com/heddle-cl/heddle/internal/build/protocol"
)

var goalFlags = map[offload.Goal][]string{
	offload.Object: {"-c"}, offload.Assembly: {"-S"}, offload.Syntax: {"-fsyntax-only"}, offload.Preprocess: {"-E"},
}

// compile makes output from a source. Target is what the source's rule for make is about.
func (d *driver) compile(source offload.Input, goal offload.Goal, output, target string) error {
	if sameFile(source.Path, output) {
		return fmt.Errorf("%s is both the source and the output", output)
	}
	printed := output == "-" || output == "" && goal != offload.Syntax && (goal != offload.Rules || d.DependencyFile == "")
	if printed || output == "" {
		output = filepath.Join(d.scratch, "output")
	}
	flags := slices.Concat(goalFlags[goal], d.dependencyFlags(source, goal, output, target))
	var err error
	if source.Language == offload.Offloaded {
		err = d.offload(source.Path, goal, output, flags)
	} else {
		err = d.compilePlain(source, output, flags)
	}
	if err != nil || !printed || d.DryRun {
		return err
	}
	text, err := os.ReadFile(output)
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	return err
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}

func (d *driver) dependencyFlags(source offload.Input, goal offload.Goal, output, target string) []string {
	if len(d.Dependencies) == 0 {
		return nil
	}
	object := stem(filepath.Base(source.Path)) + ".o"
	if goal >= offload.Preprocess || target == "" {
		target = object
	}
	file := stem(target) + ".d"
	if goal == offload.Rules {
		file = output
	}
	flags := append(slices.Clone(d.Dependencies), "-MF", cmp.Or(d.DependencyFile, file))
	if !slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "-MT") || strings.HasPrefix(flag, "-MQ") }) {
		flags = append(flags, "-MQ", target)
	}
	return flags
}

func (d *driver) compilePlain(source offload.Input, output string, flags []string) error {
	if d.Goal == offload.DeviceImage {
		return fmt.Errorf("%s has no device code", source.Path)
	}
	command := []string{d.HostCompiler, "-x", "c++", "-isystem", filepath.Join(build.SDK(), "include")}
	if source.Language == offload.C {
		command[2] = "c"
	}
	if !d.Offload.CUDA {
		command = append(command, "-D__HIP_PLATFORM_AMD__=1")
	}
	own := slices.Concat(d.Offload.Flags, d.Offload.HostFlags)
	for i := 0; i < len(own); i++ {
		if own[i] == "-Xarch_device" {
			i++
		} else if source.Language != offload.C || !strings.HasPrefix(own[i], "-std=") || !strings.Contains(own[i], "++") {
			command = append(command, own[i])
		}
	}
	if d.Goal != offload.Rules {
		flags = append(flags, "-o", output)
	}
	return d.start(slices.Concat(command, flags, []string{source.Path})...)
}

func (d *driver) offload(path string, goal offload.Goal, output string, flags []string) error {
	source := d.Offload
	source.Path = path
	if path == "-" {
		text, err := io.ReadAll(io.LimitReader(os.Stdin, protocol.MaxSourceBytes))
		if err != nil {
			return err
		}
		source.Path = "/<stdin>"
		source.Files = []build.Header{{Name: source.Path, Source: string(text)}}
	}
	system, err := d.systemFlags()
	if err != nil {
		return err
	}
	source.Flags = slices.Concat(system, source.Flags, searchPath("CPATH", "-I"), searchPath("CPLUS_INCLUDE_PATH", "-isystem"))
	source.HostFlags = slices.Concat(source.HostFlags, flags)
	switch goal {
	case offload.DeviceImage:
		source.Product = protocol.DeviceImage
	case offload.Preprocess:
		source.Product, source.HostFlags = protocol.HostOnly, append(source.HostFlags, "-o", output)
	case offload.Rules:
		source.Product, source.HostFlags = protocol.HostOnly, append(source.HostFlags, "-o", os.DevNull)
	}
	if d.Verbose { // CMake reads the default architecture from this line.
		fmt.Fprintf(os.Stderr, "#$ heddle-compiler -arch compute_%d -target-cpu heddle %s\n", source.Architecture, path)
	}
	if d.DryRun {
		return nil
	}
	result, err := build.Offload(source)
	fmt.Fprint(os.Stderr, result.Log)
	if errors.Is(err, build.ErrFailed) || errors.Is(err, build.ErrNoCompiler) {
		return ErrReported
	}
	if err != nil || goal >= offload.Syntax {
		return err
	}
	return os.WriteFile(output, result.Output, 0o666)
}

// systemFlags has clang use the C++ library of the g++ that will link, and the terminal's colours.
func (d *driver) systemFlags() ([]string, error) {
	library, err := exec.Command(d.HostCompiler, "-print-libgcc-file-name").Output()
	if err != nil {
		return nil, fmt.Errorf("host code needs the system's g++: %w", err)
	}
	flags := []string{"--gcc-install-dir=" + filepath.Dir(strings.TrimSpace(string(library)))}
	if _, err := unix.IoctlGetTermios(unix.Stderr, unix.TCGETS); err == nil && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
		flags = append(flags, "-fcolor-diagnostics")
	}
	return flags, nil
}

// searchPath turns a variable into flags, since the compiler's process sees only Heddle's own.
func searchPath(variable, flag string) (flags []string) {
	for _, folder := range filepath.SplitList(os.Getenv(variable)) {
		flags = append(flags, flag, cmp.Or(folder, "."))
	}
	return flags
}
