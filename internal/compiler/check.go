package compiler

import (
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/frontend/clang"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/hip"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/spirv"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// This file finds what would make code generation fail, so that the build can fail instead.

const (
	maxProblems = 50
	// maxVariableBytes keeps a program's variables within reach of its code.
	maxVariableBytes = 1 << 30
	// maxCalls bounds a kernel once every function is inlined, which can double it at each level.
	maxCalls = 1 << 24
)

// problems is an error made of whole lines of a build log.
type problems []string

func (p problems) Error() string { return strings.Join(p[:min(len(p), maxProblems)], "") }

// checkReferences returns the first problem with each symbol that the kernels can reach.
func checkReferences(g *graph) error {
	var found problems
	reported := map[llvm.Value]bool{}
	for _, symbol := range g.reach(g.roots()...) {
		for _, e := range g.edges[symbol] {
			if problem := referenceProblem(g, e); problem != "" && !reported[e.to] {
				reported[e.to] = true
				found = append(found, locate(problem, symbol, e.at))
			}
		}
	}
	if found == nil {
		return nil
	}
	return found
}

func referenceProblem(g *graph, e edge) string {
	isFunction := e.to.Kind() == llvm.FunctionValue
	switch {
	case !e.to.IsDeclaration():
		if isFunction && e.isCall && e.at.CallType() != e.to.ValueType() {
			return fmt.Sprintf("the call of '%s' does not match its definition", sourceName(e.to))
		}
	case hip.IsDynamicShared(e.to):
	case !isFunction:
		return fmt.Sprintf("undefined variable '%s'", sourceName(e.to))
	case !g.isBuiltIn(e.to.Name()):
		return undefinedText(e.to)
	}
	return ""
}

func undefinedText(f llvm.Value) string {
	if strings.HasPrefix(f.Name(), assemblyPrefix) {
		return unsupportedAssembly(f.Option(assemblyPrefix))
	}
	return fmt.Sprintf("undefined function '%s'", sourceName(f))
}

func unsupportedAssembly(text string) string {
	return fmt.Sprintf("inline assembly is not supported: %.200s", strings.Join(strings.Fields(text), " "))
}

// locate makes a line of the log, with the position of at or else the name of its owner.
func locate(problem string, owner, at llvm.Value) string {
	if at.Kind() == llvm.InstructionValue {
		if file, line, column := at.Position(); line != 0 {
			return fmt.Sprintf("%s:%d:%d: error: %s\n", strings.TrimPrefix(file, sourceFolder), line, column, problem)
		}
	}
	return fmt.Sprintf("error: %s, in '%s'\n", problem, sourceName(owner))
}

// checkLimits needs a module without recursion.
func checkLimits(g *graph) error {
	counts := map[llvm.Value]int{}
	for _, kernel := range g.roots() {
		if countCalls(g, kernel, counts) > maxCalls {
			return fmt.Errorf("with its functions inlined, '%s' has over %d calls", sourceName(kernel), maxCalls)
		}
	}
	var total uint64
	for _, variable := range g.module.Globals() {
		if variable.IsDeclaration() || variable.Type().AddressSpace() == llvm.LocalSpace {
			continue
		}
		total += g.module.SizeOf(variable.ValueType())
		if total > maxVariableBytes {
			return fmt.Errorf("'%s' takes the program's variables past the limit of %d GiB", sourceName(variable), maxVariableBytes>>30)
		}
	}
	return nil
}

// countCalls counts those in a function and all its callees, up to just over maxCalls.
func countCalls(g *graph, f llvm.Value, counts map[llvm.Value]int) int {
	count, known := counts[f]
	if known {
		return count
	}
	for _, e := range g.edges[f] {
		if e.isCall {
			count = min(count+1+countCalls(g, e.to, counts), maxCalls+1)
		}
	}
	counts[f] = count
	return count
}

func sourceName(symbol llvm.Value) string {
	// Clang puts each kernel's body in a function of this name.
	name := strings.TrimPrefix(symbol.Name(), "__clang_ocl_kern_imp_")
	return clang.Demangle(spirv.SourceName(name))
}
