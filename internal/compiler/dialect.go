package compiler

import (
	"regexp"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// A dialect is what a source may use beyond the language that it asks for. Other runtimes allow
// these by default. A source gets them only after it has failed without, so that no valid one
// changes its meaning.
type dialect struct {
	// half enables cl_khr_fp16 without its pragma.
	half bool
	// later offers OpenCL C 3.0 to a source that names no version: the generic address space,
	// program-scope variables and the later built-in functions.
	later bool
}

// prelude ends the text that is read before the program.
func (d dialect) prelude() (text string) {
	if d.half {
		text += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
	}
	if d.later { // The source takes the same branches as before.
		text += "#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ 120\n"
	}
	return text
}

var (
	errorLine = regexp.MustCompile(`(?m)^(.*:\d+:\d+: )error: (.*)$`)
	halfError = regexp.MustCompile(`(?m)^(.*:\d+:\d+: )error: (.*\bhalf\d*\b.*)$`)
)

// widen returns the next dialect to try after a failure, and a warning that gives the reason. That
// is empty if none is left.
func (d dialect) widen(c *protocol.Compile, log string) (wider dialect, warning string) {
	if match := halfError.FindStringSubmatch(log); match != nil && !d.half && slices.Contains(c.Language.Extensions, "cl_khr_fp16") {
		d.half = true
		return d, match[1] + "warning: " + match[2] + "; built as if cl_khr_fp16 were enabled\n"
	}
	if match := errorLine.FindStringSubmatch(log); match != nil && !d.later && c.Options.Standard == "" {
		d.later = true
		return d, match[1] + "warning: in OpenCL C 1.2, " + match[2] + "; built as with -cl-std=CL3.0\n"
	}
	return d, ""
}

// compileInAnyDialect returns the module of the narrowest dialect that takes the source. If none
// does, it returns the log with the fewest errors.
func (j *job) compileInAnyDialect() (llvm.Module, string) {
	var d dialect
	m, log := j.runClang(d)
	options := j.Compile.Options.Warnings
	if !m.IsNil() || slices.Contains(options, "-Werror") {
		return m, log
	}
	best, warnings := log, ""
	for {
		var warning string
		d, warning = d.widen(j.Compile, log)
		if warning == "" {
			return m, best
		}
		if !slices.Contains(options, "-w") {
			warnings += warning
		}
		m, log = j.runClang(d)
		if !m.IsNil() {
			return m, warnings + log
		}
		if strings.Count(log, "error: ") < strings.Count(best, "error: ") {
			best = log
		}
	}
}
