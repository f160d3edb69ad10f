package hip

import (
	"cmp"
	"errors"
	"slices"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/target"
)

// A program is a source for run-time compilation. Only one thread at a time may use it.
type program struct {
	source build.RunTimeSource
	result build.RunTimeResult
	// lowered holds terminated names, which the application may keep while the program lives.
	lowered [][]byte
}

var programs = newTable[hiprtcProgram, program]("program")

func (h hiprtcProgram) resolve(*call) (*program, error) {
	p, err := programs.find(h, hipErrorInvalidValue)
	if err != nil {
		return nil, fail(HIPRTC_ERROR_INVALID_PROGRAM, "%v", err)
	}
	return p, nil
}

func rtcCodeOf(err error) hiprtcResult {
	coded, ok := errors.AsType[*codedError[hiprtcResult]](err)
	switch {
	case ok:
		return coded.code
	case errors.Is(err, build.ErrOptions):
		return HIPRTC_ERROR_INVALID_OPTION
	case errors.Is(err, build.ErrFailed):
		return HIPRTC_ERROR_COMPILATION
	case codeOf(err) == hipErrorInvalidValue:
		return HIPRTC_ERROR_INVALID_INPUT
	case codeOf(err) == hipErrorInvalidImage || codeOf(err) == hipErrorSharedObjectSymbolNotFound:
		return HIPRTC_ERROR_LINKING
	case codeOf(err) == hipErrorFileNotFound:
		return HIPRTC_ERROR_PROGRAM_CREATION_FAILURE
	}
	return HIPRTC_ERROR_INTERNAL_ERROR
}

func hiprtcGetErrorString(c *call, result hiprtcResult) cString {
	if name, known := nameOf(result, c.dialect); known {
		return lasting(name)
	}
	return lasting("unknown result")
}

func hiprtcVersion(c *call, major, minor out[int32]) error {
	if c.dialect == dialectHIP {
		major.set(versionOfHIP / 10_000_000)
		return minor.give(versionOfHIP / 100_000 % 100)
	}
	major.set(versionOfCUDA / 1000)
	return minor.give(versionOfCUDA / 10 % 100)
}

func nvrtcGetNumSupportedArchs(_ *call, count out[int32]) error {
	return count.give(int32(len(target.NVIDIAGenerations)))
}

func nvrtcGetSupportedArchs(_ *call, architectures out[int32]) error {
	for i, generation := range target.NVIDIAGenerations {
		architectures.list(uint64(i) + 1)[i] = int32(generation.Capability)
	}
	return nil
}

func textsOf(list constPointer[cString], count int32) (texts []string, err error) {
	if count < 0 {
		return nil, invalid("a list cannot have %d entries", count)
	}
	for _, s := range list.list(uint64(count)) {
		texts = append(texts, s.text())
	}
	return texts, nil
}

func hiprtcCreateProgram(c *call, created out[hiprtcProgram], source, name cString, numHeaders int32, headers, includeNames constPointer[cString]) error {
	sources, sourcesErr := textsOf(headers, numHeaders)
	names, err := textsOf(includeNames, numHeaders)
	if err := cmp.Or(sourcesErr, err); err != nil {
		return err
	} else if source == 0 {
		return isNull("source")
	}
	p := &program{source: build.RunTimeSource{CUDA: c.dialect != dialectHIP, Name: cmp.Or(name.text(), "default_program"), Source: source.text()}}
	for i, name := range names {
		p.source.Headers = append(p.source.Headers, build.Header{Name: name, Source: sources[i]})
	}
	return created.give(programs.add(p))
}

func hiprtcDestroyProgram(c *call, program out[hiprtcProgram]) error {
	_, err := program.get().resolve(c)
	programs.remove(program.get())
	return err
}

func hiprtcAddNameExpression(_ *call, program *program, expression cString) error {
	if expression == 0 {
		return isNull("expression")
	} else if program.result.Image != nil {
		return fail(HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION, "the program has been compiled")
	}
	if !slices.Contains(program.source.NameExpressions, expression.text()) {
		program.source.NameExpressions = append(program.source.NameExpressions, expression.text())
	}
	return nil
}

func hiprtcCompileProgram(_ *call, program *program, numOptions int32, options constPointer[cString]) (err error) {
	if program.source.Options, err = textsOf(options, numOptions); err != nil {
		return err
	}
	program.result, err = build.CompileAtRunTime(program.source)
	program.lowered = nil
	for _, name := range program.result.LoweredNames {
		program.lowered = append(program.lowered, append([]byte(name), 0))
	}
	return err
}

func hiprtcGetLoweredName(_ *call, program *program, expression cString, name out[cString]) error {
	switch i := slices.Index(program.source.NameExpressions, expression.text()); {
	case expression == 0:
		return isNull("expression")
	case program.result.Image == nil:
		return fail(HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION, "the program has not been compiled")
	case i < 0:
		return fail(HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID, "%q was not added before the compilation", expression.text())
	default:
		return name.give(cString(addressOf(program.lowered[i])))
	}
}

// logBytes counts a terminator, but HIP's programs take a size of 0 to mean that there is no log.
func (p *program) logBytes(c *call) uint64 {
	if p.result.Log == "" && c.dialect == dialectHIP {
		return 0
	}
	return uint64(len(p.result.Log)) + 1
}

func hiprtcGetProgramLogSize(c *call, program *program, size out[size_t]) error {
	return size.give(program.logBytes(c))
}

func hiprtcGetProgramLog(c *call, program *program, log pointer[char]) error {
	putText(log.list(program.logBytes(c)), program.result.Log)
	return nil
}

// Every form of code is the one device image.

//api:only hiprtcGetBitcodeSize nvrtcGetPTXSize nvrtcGetCUBINSize
func hiprtcGetCodeSize(_ *call, program *program, size out[size_t]) error {
	return size.give(uint64(len(program.result.Image)))
}

//api:only hiprtcGetBitcode nvrtcGetPTX nvrtcGetCUBIN
func hiprtcGetCode(_ *call, program *program, code pointer[char]) error {
	if program.result.Image == nil {
		return fail(HIPRTC_ERROR_INVALID_PROGRAM, "the program has not been compiled")
	}
	copy(code.list(uint64(len(program.result.Image))), program.result.Image)
	return nil
}
