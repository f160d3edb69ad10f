// Package build turns sources into programs and programs into machine code. It runs inside the
// application and holds no compiler: results come from the disk cache or from heddle-compiler,
// a process that it starts on demand. Every function may be called from many threads at once.
package build

import (
	"errors"
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// The types that callers share with the compiler.
type (
	// Input is a program's source and headers, or its SPIR-V module.
	Input = protocol.Input
	// Header is a file that #include finds by name.
	Header = protocol.Header
	// SpecConstant is the value of a SPIR-V specialisation constant.
	SpecConstant = protocol.SpecConstant
	// Language is what a device offers to programs.
	Language = protocol.Language
	// Options are parsed compiler options.
	Options = protocol.Options
	// LinkOptions are parsed linker options.
	LinkOptions = protocol.LinkOptions
)

// Every error of this package wraps one of these.
var (
	// ErrOptions reports an option that is unknown or malformed.
	ErrOptions = errors.New("invalid options")
	// ErrFailed reports a program that is wrong, or that took the compiler down or past a limit.
	ErrFailed = errors.New("compilation failed")
	// ErrInvalidBinary reports bytes that are not an intact program binary.
	ErrInvalidBinary = errors.New("invalid program binary")
	// ErrNoCompiler reports that heddle-compiler cannot be started.
	ErrNoCompiler = errors.New("the compiler is not available")
)

// Build makes an executable. The log is meant for the program's author, with or without an error.
func Build(in Input, options Options, language Language) (binary *Binary, log string, err error) {
	return compile(Executable, &protocol.Compile{Input: in, Options: options, Language: language, Executable: true})
}

// Compile makes an object.
func Compile(in Input, options Options, language Language) (binary *Binary, log string, err error) {
	return compile(Object, &protocol.Compile{Input: in, Options: options, Language: language})
}

func compile(kind Kind, job *protocol.Compile) (*Binary, string, error) {
	size := len(job.Input.Source) + len(job.Input.IL)
	for _, header := range job.Input.Headers {
		size += len(header.Source)
	}
	if err := checkSize(size); err != nil {
		return nil, "error: " + err.Error() + "\n", err
	}
	var warning string
	if job.Options.Debug && len(job.Input.IL) == 0 {
		var err error
		job.SavedIn, err = saveSources(&job.Input)
		if err != nil {
			warning = "warning: a debugger will not find the source: " + err.Error() + "\n"
		}
	}
	binary, log, err := makeBinary(kind, request(protocol.Request{Compile: job}))
	return binary, warning + log, err
}

// Link joins binaries of any kind into an executable or a library.
func Link(inputs []*Binary, options LinkOptions) (binary *Binary, log string, err error) {
	kind := Executable
	if options.Library {
		kind = Library
	}
	binary, log, err = makeBinary(kind, request(protocol.Request{Link: &options}, inputs...))
	if err == nil {
		binary.recipe = linkedRecipe(inputs)
	}
	return binary, log, err
}

func makeBinary(kind Kind, j job) (*Binary, string, error) {
	r, err := j.run()
	if err != nil {
		return nil, r.Log, err
	}
	return &Binary{Kind: kind, Program: r.Program, bitcode: r.Bitcode, digest: r.BitcodeDigest, included: r.Files}, r.Log, nil
}

// InspectIL validates a SPIR-V module, and lists its specialisation constants, each with a zero
// value of its size.
func InspectIL(il []byte) ([]SpecConstant, error) {
	if err := checkSize(len(il)); err != nil {
		return nil, err
	}
	r, err := request(protocol.Request{InspectIL: &protocol.InspectIL{IL: il}}).run()
	return r.SpecConstants, err
}

func checkSize(size int) error {
	if size > protocol.MaxSourceBytes {
		return fmt.Errorf("%w: the program has %d bytes, over the limit of %d MiB",
			ErrFailed, size, protocol.MaxSourceBytes>>20)
	}
	return nil
}

// failure sums a log up by its first error.
func failure(log string) error {
	for line := range strings.Lines(log) {
		if strings.Contains(line, "error: ") {
			log = line
			break
		}
	}
	return fmt.Errorf("%w: %s", ErrFailed, strings.TrimSpace(log))
}
