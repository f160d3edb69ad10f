package compiler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/frontend/clang"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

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

// checker finds what would make code generation fail, so that the build can fail instead.
type checker struct {
	*graph
	problems problems
	reported map[llvm.Value]bool
	// running is true for the functions on the current chain of calls, and false for finished ones.
	running map[llvm.Value]bool
	// calls counts those in a finished function and all its callees, up to just over maxCalls.
	calls map[llvm.Value]int
}

// check returns the problems in what the kernels can reach.
func check(g *graph) error {
	c := checker{graph: g, reported: map[llvm.Value]bool{}, running: map[llvm.Value]bool{}, calls: map[llvm.Value]int{}}
	roots := g.kernels
	if constructor := g.module.Function(constructorKernel); !constructor.IsNil() {
		roots = append(slices.Clone(roots), constructor)
	}
	for _, symbol := range g.reach(roots...) {
		for _, e := range g.edges[symbol] {
			c.checkReference(symbol, e)
		}
		c.checkRecursion(symbol)
	}
	for _, kernel := range roots {
		if c.calls[kernel] > maxCalls {
			c.problems = append(c.problems, fmt.Sprintf("error: with its functions inlined, '%s' has over %d calls\n", sourceName(kernel), maxCalls))
		}
	}
	c.checkVariableSizes()
	if c.problems == nil {
		return nil
	}
	return c.problems
}

func (c *checker) checkReference(from llvm.Value, e edge) {
	isFunction := e.to.Kind() == llvm.FunctionValue
	switch {
	case !e.to.IsDeclaration():
		if isFunction && e.at.Opcode() == llvm.Call && e.isCall && e.at.CallType() != e.to.ValueType() {
			c.report(from, e, "the call of '%s' does not match its definition")
		}
	case !isFunction:
		c.report(from, e, "undefined variable '%s'")
	case !c.isBuiltIn(e.to.Name()):
		c.report(from, e, "undefined function '%s'")
	}
}

func (c *checker) checkRecursion(f llvm.Value) {
	if _, visited := c.running[f]; visited {
		return
	}
	c.running[f] = true
	for _, e := range c.edges[f] {
		switch {
		case !e.isCall:
		case c.running[e.to]:
			c.report(f, e, "recursive call of '%s': OpenCL does not allow recursion")
		default:
			c.checkRecursion(e.to)
			c.calls[f] = min(c.calls[f]+1+c.calls[e.to], maxCalls+1)
		}
	}
	c.running[f] = false
}

func (c *checker) checkVariableSizes() {
	var total uint64
	for _, variable := range c.module.Globals() {
		if variable.IsDeclaration() || variable.Type().AddressSpace() == llvm.LocalSpace {
			continue
		}
		total += c.module.SizeOf(variable.ValueType())
		if total > maxVariableBytes {
			c.problems = append(c.problems, fmt.Sprintf("error: '%s' takes the program's variables past the limit of %d GiB\n",
				sourceName(variable), maxVariableBytes>>30))
			return
		}
	}
}

// report notes the first problem with a symbol; format takes its name.
func (c *checker) report(from llvm.Value, e edge, format string) {
	if c.reported[e.to] {
		return
	}
	c.reported[e.to] = true
	problem := "error: " + fmt.Sprintf(format, sourceName(e.to))
	var file string
	var line, column int
	if e.at.Kind() == llvm.InstructionValue {
		file, line, column = e.at.Position()
	}
	if line == 0 {
		problem = fmt.Sprintf("%s, in '%s'", problem, sourceName(from))
	} else {
		problem = fmt.Sprintf("%s:%d:%d: %s", strings.TrimPrefix(file, sourceFolder), line, column, problem)
	}
	c.problems = append(c.problems, problem+"\n")
}

func sourceName(symbol llvm.Value) string {
	// Clang puts each kernel's body in a function of this name.
	return clang.Demangle(strings.TrimPrefix(symbol.Name(), "__clang_ocl_kern_imp_"))
}

func (c *checker) isBuiltIn(symbol string) bool {
	return c.library.Has(symbol) || symbol == samplerLiteral || strings.HasPrefix(symbol, analysis.PrimitivePrefix)
}
