// Package spvtest makes SPIR-V modules for tests, with the tools that users have.
package spvtest

import (
	"bytes"
	"os/exec"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/spv/producer"
)

// Assemble returns the module of an assembly text, for a version such as "1.4".
func Assemble(t testing.TB, version, text string) []byte {
	t.Helper()
	return filter(t, text, "spirv-as", "--target-env", "spv"+version, "-o", "-", "-")
}

// Compile returns the module that clang makes of OpenCL C 2.0.
func Compile(t testing.TB, source, options string) []byte {
	t.Helper()
	module, err := producer.Compile(Clang+" -cl-std=CL2.0", source, options)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// Clang is the producer that comes with the compiler.
const Clang = "clang-22 --target=spirv64 -w -c -xcl -o - -"

// Kernel returns the text of a module whose kernel k runs the body. Its argument
// %out points to global integers of type %int.
func Kernel(decorations, declarations, body string) string {
	return `OpCapability Addresses
		OpCapability Kernel
		OpCapability Linkage
		OpCapability Int8
		OpCapability Int64
		OpCapability Float64
		%std = OpExtInstImport "OpenCL.std"
		OpMemoryModel Physical64 OpenCL
		OpEntryPoint Kernel %k "k"
		` + decorations + `
		%void = OpTypeVoid
		%bool = OpTypeBool
		%char = OpTypeInt 8 0
		%int = OpTypeInt 32 0
		%long = OpTypeInt 64 0
		%float = OpTypeFloat 32
		%double = OpTypeFloat 64
		%int4 = OpTypeVector %int 4
		%pointer = OpTypePointer CrossWorkgroup %int
		%signature = OpTypeFunction %void %pointer
		%zero = OpConstant %int 0
		%one = OpConstant %int 1
		%three = OpConstant %int 3
		%minus7 = OpConstant %int 0xfffffff9
		` + declarations + `
		%k = OpFunction %void None %signature
		%out = OpFunctionParameter %pointer
		%entry = OpLabel
		` + body + `
		OpReturn
		OpFunctionEnd
		`
}

func filter(t testing.TB, input, program string, args ...string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &complaints)
	}
	return output
}
