// Package check makes a kernel look for its own mistakes, by calls of the
// functions in builtins/check.cl. docs/check.md says what they find.
//
// The checks never change the result of a correct kernel: they keep their state in memory of their
// own, skip only accesses that lie outside their object, and add a barrier only at the start, which
// every work-item reaches. They report only what is certain, so an object whose address escapes is
// not checked for unset contents.
//
// An access gets no check of its bounds if the runtime has proven them, from the kernel's abi.Indexing.
// The two refer to an access by its number, so nothing before that point may depend on the assumptions.
package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// itemWords is the size of a struct item.
const itemWords = 5

// A checker instruments one kernel, into which everything has been inlined.
type checker struct {
	llvm.Builder
	m        llvm.Module
	function llvm.Value
	kernel   *abi.Kernel
	all      bool
	// proven holds the accesses that need no check of their bounds.
	proven abi.AccessSet
	// folder is left out of file names.
	folder string

	void, bit, word, long llvm.Type
	// start is the kernel's first instruction after its variables; set-up goes before it.
	start llvm.Value
	// self points to the work-item's struct item.
	self      llvm.Value
	granule   uint64
	texts     map[string]llvm.Value
	files     map[string][]string // the lines of each
	sites     uint64
	objects   map[llvm.Value]llvm.Value   // by root, phi or select
	distances map[llvm.Value]llvm.Value   // by pointer
	roots     map[llvm.Value][]llvm.Value // by root, phi or select
	// escaped holds the roots that may be written where no check sees it.
	escaped map[llvm.Value]bool
	// needsClear says that the set-up clears local memory.
	needsClear bool
}

// Instrument adds the checks to a kernel, and returns its indexing. It calls link to have the built-in
// functions linked in.
func Instrument(m llvm.Module, function llvm.Value, request *abi.Generate, folder string, link func() error) (abi.Indexing, error) {
	if len(request.Kernel.Args) > abi.CheckedArgs {
		return abi.Indexing{}, fmt.Errorf("a kernel with more than %d arguments cannot be checked", abi.CheckedArgs)
	}
	prepare(m, request.Checks)
	own := map[string]bool{}
	for _, variable := range m.Globals() {
		own[variable.Name()] = true
	}
	if err := link(); err != nil {
		return abi.Indexing{}, err
	}
	markLibrary(m, own)
	if err := flatten(m, function); err != nil {
		return abi.Indexing{}, err
	}
	indexing := addChecks(m, function, request, folder)
	err := link()
	if expect := m.Function("__heddle_expect"); !expect.IsNil() {
		const onlyHiddenMemory = 3 << 2 // the reports, which the kernel never reads
		expect.AddAttribute(llvm.OnFunction, "memory", onlyHiddenMemory)
		expect.AddAttribute(llvm.OnFunction, "willreturn", 0)
		expect.RemoveAttribute(llvm.OnFunction, "convergent")
		for _, call := range expect.Users() {
			call.RemoveCallAttribute(llvm.OnFunction, "convergent")
		}
	}
	return indexing, err
}

func addChecks(m llvm.Module, function llvm.Value, request *abi.Generate, folder string) (indexing abi.Indexing) {
	context := m.Context()
	c := &checker{
		Builder: context.NewBuilder(), m: m, function: function, kernel: &request.Kernel, folder: folder,
		all: request.Checks == abi.CheckAll, proven: request.Assumptions.InBounds,
		void: context.Void(), bit: context.Int(1), word: context.Int(32), long: context.Int(64),
		texts: map[string]llvm.Value{}, objects: map[llvm.Value]llvm.Value{}, roots: map[llvm.Value][]llvm.Value{},
		distances: map[llvm.Value]llvm.Value{}, escaped: map[llvm.Value]bool{}, files: map[string][]string{},
	}
	defer c.Dispose()
	c.checkUnsetScalars()
	instructions := function.Instructions()
	notes := slices.DeleteFunc(slices.Clone(instructions), func(i llvm.Value) bool { return !isPixelNote(i) })
	ordered := ordersByAtomics(instructions)
	accesses := c.accessesOf(instructions, ordered)
	if !c.all {
		indexing = c.indexing(accesses)
	}
	accesses = c.unproven(instructions, accesses)
	c.findEscapes(instructions, accesses)
	c.setUp(accesses)
	defer c.start.Erase()
	if c.all {
		c.checkBarriers(instructions)
	}
	c.checkPixels(notes, ordered)
	c.checkAccesses(accesses)
	if c.needsClear {
		c.Before(c.start)
		c.call(barrier, c.void)
		m.Function(barrier).AddAttribute(llvm.OnFunction, "convergent", 0)
	}
	m.StripDebugInfo()
	return indexing
}

func afterAllocas(f llvm.Value) llvm.Value {
	i := f.EntryBlock().First()
	for i.Opcode() == llvm.Alloca {
		i = i.Next()
	}
	return i
}

func (c *checker) setUp(accesses []access) {
	c.Before(afterAllocas(c.function))
	c.start = c.Freeze(llvm.Undef(c.bit))
	c.self = c.variable(llvm.ArrayOf(c.long, itemWords))
	c.granule = c.granuleFor(accesses)
	bySubGroup := c.m.Function(subGroupBarrier)
	c.Before(c.start)
	c.call("__check_start", c.void, c.self, c.size(c.granule), c.flag(!bySubGroup.IsNil()))
}

// variable returns new private memory. It moves the builder.
func (c *checker) variable(t llvm.Type) llvm.Value {
	c.Before(c.function.EntryBlock().First())
	return c.Alloca(t)
}

func (c *checker) localWords(count uint64) llvm.Value {
	t := llvm.ArrayOf(c.long, count)
	memory := c.m.AddGlobal("heddle.check.local", t, llvm.LocalSpace).SetAlignment(8)
	memory.SetInitializer(llvm.Undef(t))
	memory.SetLinkage(llvm.Internal)
	return memory
}

func (c *checker) call(name string, result llvm.Type, args ...llvm.Value) llvm.Value {
	params := make([]llvm.Type, len(args))
	for i, arg := range args {
		params[i] = arg.Type()
	}
	return c.Call(c.m.Declare(name, llvm.FunctionType(result, params...)), args...)
}

func (c *checker) size(n uint64) llvm.Value { return llvm.ConstInt(c.long, n) }

func (c *checker) flag(set bool) llvm.Value {
	if set {
		return llvm.ConstInt(c.word, 1)
	}
	return llvm.Zero(c.word)
}

func (c *checker) address(pointer llvm.Value) llvm.Value {
	return c.Cast(llvm.PtrToInt, pointer, c.long)
}

func (c *checker) generic(pointer llvm.Value) llvm.Value {
	return c.Cast(llvm.AddrSpaceCast, pointer, c.m.Context().Pointer(llvm.GenericSpace))
}

func (c *checker) text(s string) llvm.Value {
	if _, ok := c.texts[s]; !ok {
		content := c.m.Context().ConstText(s)
		text := c.m.AddGlobal("heddle.check.text", content.Type(), llvm.ConstantSpace)
		text.SetInitializer(content)
		text.SetLinkage(llvm.Private)
		text.SetReadOnly()
		c.texts[s] = text
	}
	return c.texts[s]
}

// site returns a new number from 1, and the instruction's place in the source.
func (c *checker) site(instruction llvm.Value) (number, place llvm.Value) {
	c.sites++
	where := ""
	if file, line, column := instruction.Position(); line != 0 {
		where = fmt.Sprintf("%s:%d:%d\n%s", strings.TrimPrefix(file, c.folder), line, column, c.quote(instruction, file, line))
	}
	return llvm.ConstInt(c.word, c.sites), c.text(where)
}

// quote returns an instruction's line, since a program's text often exists in no file.
func (c *checker) quote(instruction llvm.Value, file string, line int) string {
	const longest = 160
	lines, ok := c.files[file]
	if !ok {
		if source := instruction.SourceText(); !renumbers.MatchString(source) {
			lines = lineEnd.Split(source, -1)
		}
		c.files[file] = lines
	}
	if line > len(lines) {
		return ""
	}
	printable := strings.TrimSpace(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, lines[line-1]))
	if printable == "" {
		return ""
	}
	return fmt.Sprintf("  %d | %.*s\n", line, longest, printable)
}

var (
	renumbers = regexp.MustCompile(`(?m)^\s*#\s*(line\b|\d)`)
	lineEnd   = regexp.MustCompile(`\r\n?|\n`)
)
