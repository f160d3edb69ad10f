package offload

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// An nvccOption has its names, with blanks between them. A value follows it after "=", or as the next word.
type nvccOption struct {
	names    string
	hasValue bool
	apply    func(c *Command, value string, words *words) error
}

func switches(names string, apply func(c *Command)) nvccOption {
	return nvccOption{names, false, func(c *Command, _ string, _ *words) error { apply(c); return nil }}
}

func valued(names string, apply func(c *Command, value string) error) nvccOption {
	return nvccOption{names, true, func(c *Command, value string, _ *words) error { return apply(c, value) }}
}

func goal(names string, g Goal) nvccOption { return switches(names, func(c *Command) { c.aim(g) }) }

// image asks for device code. It is Heddle's own format under every name.
func image(names, extension string) nvccOption {
	return switches(names, func(c *Command) { c.aim(DeviceImage); c.ImageExtension = extension })
}

func boolean(names string, apply func(c *Command, on bool)) nvccOption {
	return valued(names, func(c *Command, value string) error {
		on, err := strconv.ParseBool(value)
		if err != nil {
			return fmt.Errorf("%s must be true or false, not %q", strings.Fields(names)[0], value)
		}
		apply(c, on)
		return nil
	})
}

// spelt is another spelling of one of clang's options.
func spelt(names, prefix string) nvccOption {
	return nvccOption{names, true, func(c *Command, value string, words *words) error { return c.readClangOption(prefix+value, words) }}
}

func synonym(names, flag string) nvccOption {
	return nvccOption{names, false, func(c *Command, _ string, words *words) error { return c.readClangOption(flag, words) }}
}

func refused(names, reason string) nvccOption {
	return nvccOption{names, false, func(*Command, string, *words) error {
		return fmt.Errorf("%s is not supported: %s", strings.Fields(names)[0], reason)
	}}
}

var nvccOptions = []nvccOption{
	goal("--compile", Object), goal("-dlink --device-link", DeviceLink), goal("-lib --lib", Archive),
	image("-ptx --ptx", ".ptx"), image("-cubin --cubin", ".cubin"), image("-fatbin --fatbin", ".fatbin"), image("--genco", ".co"),
	goal("--preprocess", Preprocess), goal("-V --version", Version), goal("-h --help", Help),
	switches("-dc --device-c", func(c *Command) { c.aim(Object); c.Offload.Relocatable = true }),
	switches("-dw --device-w", func(c *Command) { c.aim(Object); c.Offload.Relocatable = false }),
	boolean("-rdc --relocatable-device-code", func(c *Command, on bool) { c.Offload.Relocatable = on }),
	switches("-run --run", func(c *Command) { c.Run = true }),
	valued("-run-args --run-args", func(c *Command, list string) error {
		c.RunArguments = append(c.RunArguments, strings.Split(list, ",")...)
		return nil
	}),
	switches("-dryrun --dryrun", func(c *Command) { c.Verbose, c.DryRun = true, true }),
	switches("-G --device-debug", func(c *Command) { c.Offload.Debug = protocol.DebugAlways }),
	switches("-use_fast_math --use_fast_math", func(c *Command) { c.Offload.ApproximateFunctions, c.Offload.ApproximateDivision = true, true }),
	boolean("-prec-div --prec-div", func(c *Command, on bool) { c.Offload.ApproximateDivision = !on }),
	boolean("-fmad --fmad", func(c *Command, on bool) {
		if !on {
			c.addDeviceFlags("-ffp-contract=off")
		}
	}),
	valued("-arch --gpu-architecture -code --gpu-code -gencode --generate-code --offload-arch --cuda-gpu-arch --amdgpu-target",
		func(c *Command, value string) error { c.addArchitectures(value); return nil }),
	valued("-default-stream --default-stream -fgpu-default-stream", (*Command).setDefaultStream),
	valued("-x --x", (*Command).setLanguage),
	valued("-ccbin --compiler-bindir", (*Command).setHostCompiler),
	valued("-Xcompiler --compiler-options", (*Command).forwardToHost),
	valued("-Xlinker --linker-options", (*Command).forwardToLinker),
	{"-optf --options-file", true, func(_ *Command, path string, words *words) error { return words.insertFile(path) }},
	spelt("-std --std", "-std="), spelt("--output-file", "-o"), spelt("--optimize", "-O"),
	spelt("--define-macro", "-D"), spelt("--undefine-macro", "-U"), spelt("--include-path", "-I"),
	spelt("-isystem --system-include", "-isystem"), spelt("--library", "-l"), spelt("--library-path", "-L"),
	spelt("--dependency-output", "-MF"), spelt("--dependency-target-name", "-MT"),
	spelt("-ftemplate-depth --ftemplate-depth", "-ftemplate-depth="),
	valued("-include --pre-include", func(c *Command, path string) error { c.addFlags("-include", path); return nil }),
	synonym("--debug", "-g"), synonym("--shared", "-shared"), synonym("--verbose", "-v"), synonym("--disable-warnings", "-w"),
	synonym("--generate-dependencies", "-M"), synonym("--generate-nonsystem-dependencies", "-MM"),
	synonym("--generate-dependencies-with-compile", "-MD"), synonym("--generate-nonsystem-dependencies-with-compile", "-MMD"),
	refused("-cuda --cuda -optix-ir --optix-ir -ltoir --ltoir", "it needs NVIDIA's own formats"),
	refused("-m32 --m32", "programs have 64-bit addresses"),

	// Hints for NVIDIA's tools, and permissions that are always given.
	switches("-lineinfo --generate-line-info -m64 --m64 -extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda "+
		"-expt-relaxed-constexpr --expt-relaxed-constexpr -forward-unknown-to-host-compiler --forward-unknown-to-host-compiler "+
		"-forward-unknown-to-host-linker --forward-unknown-to-host-linker -forward-unknown-opts -Wno-deprecated-gpu-targets "+
		"--Wno-deprecated-gpu-targets -keep --keep -save-temps --save-temps -res-usage --resource-usage -restrict --restrict -dlto --dlto "+
		"-extra-device-vectorization --extra-device-vectorization -allow-unsupported-compiler --allow-unsupported-compiler "+
		"-src-in-ptx --source-in-ptx -default-device --device-as-default-execution-space -Wreorder --Wreorder -err-no "+
		"--display-error-number -no-compress --no-compress -device-int128 --device-int128", func(*Command) {}),
	valued("-Xptxas --ptxas-options -Xnvlink --nvlink-options -Xcudafe -Xfatbin -Xcicc -maxrregcount --maxrregcount -keep-dir --keep-dir "+
		"-cudart --cudart -cudadevrt --cudadevrt -t --threads -split-compile --split-compile -ftz --ftz -prec-sqrt --prec-sqrt "+
		"-diag-suppress --diag-suppress -diag-warn --diag-warn -dopt --dopt --machine", func(*Command, string) error { return nil }),
}

// readNVCCOption reports whether it knows the option.
func (c *Command) readNVCCOption(word string, words *words) (known bool, err error) {
	name, value, attached := strings.Cut(word, "=")
	if c.Offload.CUDA && (name == "-Werror" || name == "--Werror") { // nvcc's takes a kind of warning.
		if !attached {
			value, err = words.value(name)
		}
		if value == "all-warnings" {
			c.addHostFlags("-Werror")
		}
		return true, err
	}
	index := slices.IndexFunc(nvccOptions, func(o nvccOption) bool { return slices.Contains(strings.Fields(o.names), name) })
	if index < 0 {
		return false, nil
	}
	option := nvccOptions[index]
	if option.hasValue && !attached {
		if value, err = words.value(name); err != nil {
			return true, err
		}
	}
	return true, option.apply(c, value, words)
}

// splitList splits the value of -Xcompiler, which nvcc hands to a shell with blanks for its commas.
func splitList(list string) ([]string, error) {
	return shellquote.Split(strings.NewReplacer(`\,`, ",", ",", " ").Replace(list))
}

func (c *Command) forwardToHost(list string) error {
	flags, err := splitList(strings.Trim(list, `"`))
	for forwarded := (&words{rest: flags}); err == nil && len(forwarded.rest) > 0; {
		switch flag := forwarded.next(); {
		case flag == "-ffast-math" || flag == "-Ofast" || strings.HasPrefix(flag, "-ffp-"):
			c.addHostFlags(flag)
		case strings.HasPrefix(flag, "-"):
			err = c.readClangOption(flag, forwarded)
		default:
			err = fmt.Errorf("-Xcompiler: %q is not an option", flag)
		}
	}
	return err
}

func (c *Command) forwardToLinker(list string) (err error) {
	flags := []string{list}
	if c.Offload.CUDA {
		flags, err = splitList(list)
	}
	for _, flag := range flags {
		c.addLinkerFlags("-Xlinker", flag)
	}
	return err
}

func (c *Command) setHostCompiler(path string) error {
	c.HostCompiler = strings.Trim(path, `"`)
	if info, err := os.Stat(c.HostCompiler); err == nil && info.IsDir() {
		c.HostCompiler = filepath.Join(c.HostCompiler, "g++")
	}
	return nil
}
