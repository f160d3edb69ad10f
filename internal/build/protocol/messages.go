// Package protocol is what the application and heddle-compiler say to each other.
// The application sends a Request and waits for its Response; no state outlives that exchange.
package protocol

import (
	"crypto/sha256"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/target"
)

// Digest identifies content.
type Digest = [sha256.Size]byte

// Request asks for one job: exactly one of its pointers is set.
type Request struct {
	// Modules is the front-end bitcode that the job works on.
	Modules [][]byte
	// Directory is the application's working directory, for relative paths.
	Directory string
	Limits    Limits
	Passes    PassOptions

	Compile   *Compile
	Offload   *Offload
	Link      *LinkOptions
	InspectIL *InspectIL
	Generate  *abi.Generate
	// Variables asks for the code that defines the program-scope variables.
	Variables *target.Target
	Listing   *Listing
}

// Limits bounds one request.
type Limits struct {
	Seconds     uint32
	MemoryBytes uint64
}

// PassOptions steer the compiler's pass driver. The strings are lists of shell patterns.
type PassOptions struct {
	Verify, Time bool
	// Skip and Dump select passes.
	Skip, Dump string
	// OnlyKernels, if not empty, selects the kernels to which Time, Skip and Dump apply.
	OnlyKernels string
}

// Prints reports whether the compiler is asked to write to its stderr.
func (o PassOptions) Prints() bool { return o.Time || o.Dump != "" }

// Compile asks for the front end.
type Compile struct {
	Input    Input
	Options  Options
	Language Language
	// Executable asks for the result to be checked and described as a whole program.
	Executable bool
	// SavedIn is the folder where a debugger will find the input's text, or empty.
	SavedIn string
}

// SourceName is the file name that a program's source goes by. With its embedded headers it lies in
// SourceFolder, which exists only in the compiler's memory and which messages leave out.
const (
	SourceName   = "program.cl"
	SourceFolder = "<source>/"
)

// Input is a program's text or, when IL is not empty, its SPIR-V module.
type Input struct {
	Source        string
	Headers       []Header
	IL            []byte
	SpecConstants []SpecConstant
}

// Header is a file that #include finds by name, before any on disk.
type Header struct {
	Name   string
	Source string
}

// SpecConstant is the value of a SPIR-V specialisation constant.
type SpecConstant struct {
	ID    uint32
	Value []byte
}

// Language is what a device offers to programs.
type Language struct {
	// Version is the value of __OPENCL_VERSION__, such as 310.
	Version uint32
	// Extensions names the device's extensions; each becomes a macro.
	Extensions []string
	// Features names the OpenCL C features, such as __opencl_c_images.
	Features []string
	// SubGroupSizes lists the sizes that a kernel may require, in rising order.
	SubGroupSizes []uint32
}

// Options are parsed compiler options.
type Options struct {
	// Standard is the value of -cl-std in upper case; empty means CL1.2.
	Standard string
	// Macros holds -DNAME=VALUE and -UNAME, in order.
	Macros      []string
	IncludeDirs []string
	// Warnings holds -w and the -W options, in order.
	Warnings                []string
	Math                    Math
	SinglePrecisionConstant bool
	CorrectlyRounded        bool
	OptDisable              bool
	UniformGroups           bool
	ArgInfo                 bool
	// Lines keeps source lines. Debug keeps variables too, and asks for code that a debugger can follow.
	Lines, Debug bool
	// Checked keeps lines, variables and the source text, for the reports of `heddle check`.
	Checked bool
}

// Math is the set of liberties that a program allows with floating-point arithmetic.
type Math uint8

// The liberties.
const (
	DenormsAreZero Math = 1 << iota
	MadEnable
	NoSignedZeros
	UnsafeMath
	FiniteMath
	FastRelaxedMath
)

// LinkOptions are parsed linker options.
type LinkOptions struct {
	Library bool
}

// InspectIL asks whether a SPIR-V module is valid, and what it declares.
type InspectIL struct {
	IL []byte
}

// Listing asks for a kernel's code for a SIMD target, as text.
type Listing struct {
	abi.Generate
	Stage Stage
}

// Stage is a point on a kernel's way to machine code.
type Stage uint8

// The stages.
const (
	ScalarIR Stage = iota // one work-item, with its built-ins linked in
	VectorIR              // whole work-groups, optimised
	Assembly
	Passes      // the vectoriser's own form, after each of its passes
	Explanation // an abi.Explanation, as JSON
	SpillBytes  // how much the register allocator stores, in decimal
	Indexing    // an abi.Indexing, encoded
)

// Response is a job's result. Each job fills the fields that concern it.
type Response struct {
	Failed bool
	Log    string
	// Files lists every path that the job looked at, found or not.
	Files []File
	// Volatile says that the same request may have another result, so that it must not be cached.
	Volatile bool

	Bitcode []byte
	// BitcodeDigest saves a warm start from hashing Bitcode.
	BitcodeDigest Digest
	Program       abi.Program
	// SpecConstants lists the constants, each with a zero value of its size.
	SpecConstants []SpecConstant
	Code          abi.Code
	Listing       []byte
	// Output is the product of an Offload, and LoweredNames has the symbol of each of its NameExpressions.
	Output       []byte
	LoweredNames []string
}
