package offload

import (
	"slices"
	"strings"
)

// separateValue lists the options whose value may be the next word.
var separateValue = []string{
	"-o", "-D", "-U", "-I", "-L", "-l", "-MF", "-MT", "-MQ", "-iquote", "-idirafter", "-isysroot", "--sysroot", "-imacros",
	"-Xclang", "-mllvm", "-Xarch_host", "-Xarch_device", "-z", "-u", "-T",
}

var (
	goals = map[string]Goal{
		"-c": Object, "-S": Assembly, "-fsyntax-only": Syntax, "-E": Preprocess, "-M": Rules, "-MM": Rules,
		"--cuda-device-only": DeviceImage, "--offload-device-only": DeviceImage, "--emit-static-lib": Archive,
	}
	linkerPrefixes = []string{"-l", "-L", "-Wl,", "-shared", "-static", "-rdynamic", "-pie", "-no-pie", "-fuse-ld=", "-z", "-u", "-T"}
	// hostPrefixes start the options that shape only the host's machine code, or its warnings.
	hostPrefixes = []string{
		"-O", "-g", "-W", "-pedantic", "-pg", "--coverage", "-fsanitize", "-fno-sanitize", "-fprofile", "-fstack-", "-fcf-protection",
		"-fopenmp", "-fvisibility", "-ffunction-sections", "-fdata-sections",
	}
	// hints steer AMD's code generator or link-time optimisation, or name what Heddle itself supplies.
	hints = []string{
		"-munsafe-fp-atomics", "-mno-unsafe-fp-atomics", "-mcumode", "-mno-cumode", "-mno-wavefrontsize64", "-mcode-object-version",
		"-mprintf-kind", "-fgpu-flush-denormals-to-zero", "-fno-gpu-flush-denormals-to-zero", "-fcuda-flush-denormals-to-zero", "-fgpu-inline-threshold",
		"--gpu-max-threads-per-block", "--hip-link", "--hip-path", "--rocm-path", "--hip-device-lib", "--offload-compress", "--rtlib",
		"-unwindlib", "--unwindlib", "-flto", "-fno-lto", "-parallel-jobs", "-print-targets", "--no-gpu-bundle-output", "-fatomic-",
	}
)

// HasAnyPrefix reports whether a word starts with one of the prefixes.
func HasAnyPrefix(word string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

// readClangOption takes one of the options that clang shares with gcc. Clang itself refuses one that it does not know.
func (c *Command) readClangOption(word string, words *words) error {
	if slices.Contains(separateValue, word) {
		value, err := words.value(word)
		switch {
		case err != nil:
			return err
		case word == "-mllvm": // Programs tune AMD's back end with these.
			return nil
		case word == "-Xarch_host":
			c.addHostFlags(value)
			return nil
		case len(word) > len("-MF"):
			c.addFlags(word, value)
			return nil
		}
		word += value
	}
	if goal, known := goals[word]; known {
		c.aim(goal)
		if goal != Rules {
			return nil
		}
	}
	switch {
	case HasAnyPrefix(word, hints):
	case strings.HasPrefix(word, "-MF"):
		c.DependencyFile = word[len("-MF"):]
	case strings.HasPrefix(word, "-M"):
		c.Dependencies = append(c.Dependencies, word)
	case strings.HasPrefix(word, "-o"):
		c.Output = strings.TrimPrefix(word[len("-o"):], "=")
	case strings.HasPrefix(word, "-x"):
		return c.setLanguage(word[len("-x"):])
	case c.Offload.CUDA && HasAnyPrefix(word, []string{"-I", "-l", "-L"}): // nvcc takes lists.
		for item := range strings.SplitSeq(strings.TrimPrefix(word[2:], "="), ",") {
			c.addSimpleOption(word[:2] + item)
		}
	default:
		c.addSimpleOption(word)
	}
	return nil
}

func (c *Command) addSimpleOption(word string) {
	switch {
	case word == "-v":
		c.Verbose = true
	case word == "-fgpu-rdc" || word == "-fno-gpu-rdc":
		c.Offload.Relocatable = word == "-fgpu-rdc"
	case word == "-ffast-math" || word == "-Ofast":
		c.Offload.ApproximateFunctions, c.Offload.ApproximateDivision = true, true
		c.addHostFlags(word)
	case word == "-fgpu-approx-transcendentals":
		c.Offload.ApproximateFunctions = true
	case word == "-fno-hip-fp32-correctly-rounded-divide-sqrt":
		c.Offload.ApproximateDivision = true
	case word == "-s" || HasAnyPrefix(word, linkerPrefixes):
		c.addLinkerFlags(word)
	case HasAnyPrefix(word, hostPrefixes):
		c.addHostFlags(word)
		if level, isLevel := strings.CutPrefix(word, "-O"); isLevel {
			c.optimising = level
		} else if slices.Contains([]string{"-g", "-g0", "-g2", "-g3", "-ggdb", "-ggdb3"}, word) {
			c.debug = word != "-g0"
		}
	default:
		c.addFlags(word)
	}
}
