package hipcc

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/build/offload"
)

// linkedFlags are the compiler's flags that the link needs too.
var linkedFlags = []string{"-pthread", "-pg", "--coverage", "-fsanitize=", "--sysroot"}

// libraryFlags finds the SDK's libraries, among them the vendors' names for the runtime.
func libraryFlags() string { return "-L" + filepath.Join(build.SDK(), "lib") }

func (d *driver) link(inputs []string, output string) error {
	folder := filepath.Dir(build.SDK())
	// The vendors' compilers search archives in any order. Some linkers refuse a group within a group.
	if !slices.ContainsFunc(inputs, func(input string) bool { return strings.Contains(input, "-start-group") }) {
		inputs = slices.Concat([]string{"-Wl,--start-group"}, inputs, []string{"-Wl,--end-group"})
	}
	command := slices.Concat([]string{d.HostCompiler, "-o", output, libraryFlags()}, inputs)
	flags := slices.Concat(d.Offload.Flags, d.Offload.HostFlags)
	for _, flag := range flags {
		if offload.HasAnyPrefix(flag, linkedFlags) {
			command = append(command, flag)
		}
	}
	// Clang's code calls LLVM's OpenMP, which serves g++'s code too.
	if slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "-fopenmp") }) || slices.Contains(inputs, "-lgomp") {
		command = slices.DeleteFunc(command, func(flag string) bool { return flag == "-lgomp" })
		command = append(command, "-l:libomp.so.5", "-Xlinker", "-rpath", "-Xlinker", filepath.Join(build.SDK(), "lib"))
	}
	return d.start(append(command, "-L"+folder, "-lheddle-hip", "-Xlinker", "-rpath", "-Xlinker", folder, "-lpthread", "-ldl", "-lrt")...)
}
