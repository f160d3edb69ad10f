// Package offload reads the command lines of hipcc and nvcc, whose options hipRTC and NVRTC share.
package offload

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// Command is what a command line asks for.
type Command struct {
	// Offload holds the settings for each HIP or CUDA source.
	Offload protocol.Offload
	Goal    Goal
	// Inputs holds the files and the linker's options, in order.
	Inputs []Input
	Output string
	// ImageExtension ends the default name of a DeviceImage.
	ImageExtension string
	// HostCompiler compiles plain C and C++, and links.
	HostCompiler string
	// Dependencies holds the flags, such as -MD, that ask for make's rules. DependencyFile is that of -MF.
	Dependencies   []string
	DependencyFile string
	// Verbose prints each step, and DryRun only prints them.
	Verbose, DryRun bool
	// Run starts the linked program with RunArguments.
	Run          bool
	RunArguments []string

	language   Language // of the inputs that follow
	debug      bool
	optimising string
}

// Goal is the last step of a command.
type Goal uint8

// The goals. Of several, the latest in this list counts.
const (
	Link Goal = iota
	Archive
	// DeviceLink gives an empty object, since relocatable code is linked as it is loaded.
	DeviceLink
	Object
	Assembly
	DeviceImage
	Syntax
	Preprocess
	Rules
	Version
	Help
)

// Input is a file, or an option for the linker.
type Input struct {
	Path     string
	Language Language
}

// Language says what compiles an input.
type Language uint8

// The languages.
const (
	// Linker is also the zero value of -x: the file's name decides.
	Linker Language = iota
	Offloaded
	C
	CPlusPlus
)

// defaultArchitecture is that of CUDA 13's nvcc.
const defaultArchitecture = 75

// Parse reads the arguments of nvcc or of hipcc.
func Parse(cuda bool, arguments []string) (*Command, error) {
	c := &Command{Offload: protocol.Offload{CUDA: cuda}, HostCompiler: "g++"}
	words := &words{rest: arguments}
	for len(words.rest) > 0 {
		word, err := words.next(), error(nil)
		switch {
		case strings.HasPrefix(word, "@"):
			err = words.insertFile(word[1:])
		case word == "-" || !strings.HasPrefix(word, "-"):
			c.addFile(word)
		default:
			err = c.readOption(word, words)
		}
		if err != nil {
			return nil, err
		}
	}
	if c.Offload.Architecture == 0 {
		c.Offload.Architecture = defaultArchitecture
	}
	if c.optimising == "" && !cuda {
		c.Offload.HostFlags = append(c.Offload.HostFlags, "-O3")
	}
	if c.debug && c.optimising == "0" && !cuda {
		c.Offload.Debug = protocol.DebugAlways
	} else if c.debug {
		c.Offload.Debug = max(c.Offload.Debug, protocol.DebugOnRequest)
	}
	return c, nil
}

// readOption lets each compiler take the other's options too, where they do not clash.
func (c *Command) readOption(word string, words *words) error {
	if known, err := c.readNVCCOption(word, words); known {
		return err
	}
	return c.readClangOption(word, words)
}

func (c *Command) addFile(path string) {
	language := c.language
	switch extension := filepath.Ext(path); {
	case slices.Contains([]string{".o", ".a", ".so"}, extension):
		language = Linker
	case language != Linker:
	case extension == ".cu" || extension == ".hip":
		language = Offloaded
	case extension == ".c":
		language = C
	case slices.Contains([]string{".cpp", ".cc", ".cxx", ".C", ".c++"}, extension):
		language = Offloaded
		if c.Offload.CUDA {
			language = CPlusPlus
		}
	}
	c.Inputs = append(c.Inputs, Input{path, language})
}

func (c *Command) setLanguage(name string) error {
	language, known := map[string]Language{"none": Linker, "hip": Offloaded, "cu": Offloaded, "cuda": Offloaded, "c": C, "c++": CPlusPlus}[name]
	if !known {
		return fmt.Errorf("-x %s: the language must be hip, cu, c or c++", name)
	}
	c.language = language
	if c.Offload.CUDA { // There the option also covers the files before it.
		earlier := c.Inputs
		c.Inputs = nil
		for _, input := range earlier {
			if input.Language == Linker {
				c.Inputs = append(c.Inputs, input)
			} else {
				c.addFile(input.Path)
			}
		}
	}
	return nil
}

func (c *Command) aim(goal Goal) { c.Goal = max(c.Goal, goal) }

func (c *Command) addFlags(flags ...string) { c.Offload.Flags = append(c.Offload.Flags, flags...) }

func (c *Command) addHostFlags(flags ...string) {
	c.Offload.HostFlags = append(c.Offload.HostFlags, flags...)
}

func (c *Command) addLinkerFlags(flags ...string) {
	for _, flag := range flags {
		c.Inputs = append(c.Inputs, Input{Path: flag})
	}
}

// addArchitectures keeps the newest compute capability that a text names. The code runs on any
// device whatever it is, so AMD's names and words such as "native" need no meaning.
func (c *Command) addArchitectures(text string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(`,="[]\`, r) }) {
		if prefix, digits, _ := strings.Cut(word, "_"); prefix == "sm" || prefix == "compute" || prefix == "lto" {
			number, _ := strconv.ParseUint(strings.TrimRight(digits, "af"), 10, 16)
			c.Offload.Architecture = max(c.Offload.Architecture, uint32(number))
		}
	}
}

func (c *Command) setDefaultStream(mode string) error {
	switch mode {
	case "per-thread":
		c.addFlags("-DHIP_API_PER_THREAD_DEFAULT_STREAM=1", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1")
	case "legacy", "null":
	default:
		return fmt.Errorf("the default stream must be legacy or per-thread, not %q", mode)
	}
	return nil
}

// addDeviceFlags is for flags that only the device's pass can honour.
func (c *Command) addDeviceFlags(flags ...string) {
	for _, flag := range flags {
		c.addFlags("-Xarch_device", flag)
	}
}
