// Package spirv translates SPIR-V modules of the OpenCL environment into LLVM
// IR text that follows the conventions of clang's spir64 output, so that the
// rest of the compiler cannot tell them from OpenCL C.
package spirv

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/spv"
)

// Options is what a translation depends on besides the module.
type Options struct {
	// Constants holds the bits of specialisation constants, by their ids.
	Constants map[uint32]uint64
	// UniformGroups says that every kernel's local size divides its global size.
	UniformGroups bool
	// Debug asks for code that a debugger can follow, if the module has source lines.
	Debug bool
	// Support is what the device accepts.
	Support spv.Support
}

// Translate returns a module as LLVM IR text. It checks what it relies on itself, and leaves the
// rules that SPIR-V shares with LLVM to LLVM's parser and verifier, which the caller must run.
func Translate(il []byte, options Options) (string, error) {
	module, err := spv.Parse(il)
	if err != nil {
		return "", err
	}
	return translate(module, options)
}

const preamble = `target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

attributes #0 = { convergent nounwind }
attributes #1 = { nounwind willreturn memory(none) }

`

// maxTextBytes bounds the output. Composite constants refer to each other, so
// a small module can describe an enormous one.
const maxTextBytes = 256 << 20

// A translator holds the state of one module's translation.
type translator struct {
	options Options

	// What the module says ahead of its definitions.
	names       map[uint32]string
	literals    map[uint32]string // the OpString instructions
	decorations map[uint32]decorations
	sets        map[uint32]string // the imported instruction sets
	// fenced says that the module has arithmetic fences.
	fenced      bool
	entryPoints []entryPoint
	modes       map[uint32][]instruction

	localInitialisers []localInitialiser
	// references lists the ids that each function, variable and constant names, once there is a
	// local initialiser. referrer is the one being translated.
	references map[uint32][]uint32
	referrer   uint32

	types     map[uint32]*typ
	values    map[uint32]value
	functions map[uint32]*function

	body  *body // the function being written
	debug debugInfo

	out          strings.Builder
	textBytes    int
	defined      map[string]bool
	declarations map[string]string
	metadata     int
}

// A failure unwinds a translation; translate turns it into an error.
type failure string

func fail(format string, args ...any) failure { return failure(fmt.Sprintf(format, args...)) }

func translate(module *spv.Module, options Options) (text string, err error) {
	t := &translator{
		options:      options,
		names:        map[uint32]string{},
		literals:     map[uint32]string{},
		decorations:  map[uint32]decorations{},
		sets:         map[uint32]string{},
		modes:        map[uint32][]instruction{},
		references:   map[uint32][]uint32{},
		types:        map[uint32]*typ{},
		values:       map[uint32]value{},
		functions:    map[uint32]*function{},
		defined:      map[string]bool{},
		declarations: map[string]string{},
		debug:        debugInfo{records: map[uint32]debugRecord{}, nodes: map[string]string{}, inlined: map[uint32]string{}, files: map[uint32]string{}},
	}
	var where string
	var current spv.Instruction
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case failure:
			if where == "" {
				where = fmt.Sprintf("%v at word %d", current.Op, current.Offset)
			}
			err = fmt.Errorf("cannot use this SPIR-V: %s (%s)", reason, where)
		default:
			panic(reason)
		}
	}()

	t.out.WriteString(preamble)
	// Calls may precede their callees, so bodies wait for a second pass.
	inFunctions := false
	for current = range joined(module.Instructions()) {
		in := instruction{op: current.Op, args: current.Operands}
		t.require(in.op.Capabilities()...) // a capability may have been declared only implicitly
		t.debug.hasLines = t.debug.hasLines || t.isLine(in)
		switch {
		case in.op == spv.OpFunction:
			inFunctions = true
			t.declareFunction(t.withResult(in))
		case !inFunctions:
			t.moduleInstruction(in)
		}
	}
	inFunctions = false
	for current = range joined(module.Instructions()) {
		inFunctions = inFunctions || current.Op == spv.OpFunction
		if inFunctions {
			t.functionInstruction(instruction{op: current.Op, args: current.Operands})
		}
	}
	t.referrer = 0
	for _, entry := range t.entryPoints {
		where = fmt.Sprintf("kernel %q", entry.name)
		t.writeKernel(entry)
	}
	for _, name := range slices.Sorted(maps.Keys(t.declarations)) {
		if !t.defined[name] {
			t.out.WriteString(t.declarations[name] + "\n")
		}
	}
	return t.out.String(), nil
}

var continuations = []spv.Op{
	spv.OpTypeStructContinuedINTEL, spv.OpConstantCompositeContinuedINTEL, spv.OpSpecConstantCompositeContinuedINTEL,
	spv.OpCompositeConstructContinuedINTEL,
}

// joined puts the composites together again that were too long for one instruction.
func joined(instructions iter.Seq[spv.Instruction]) iter.Seq[spv.Instruction] {
	return func(yield func(spv.Instruction) bool) {
		var whole spv.Instruction // It starts as OpNop.
		for next := range instructions {
			switch {
			case next.Op == spv.OpCompositeConstructContinuedINTEL: // It alone repeats a type and an id.
				whole.Operands = append(whole.Operands, next.Operands[min(2, len(next.Operands)):]...)
			case slices.Contains(continuations, next.Op):
				whole.Operands = append(whole.Operands, next.Operands...)
			case !yield(whole):
				return
			default:
				whole = next
				whole.Operands = slices.Clip(whole.Operands)
			}
		}
		yield(whole)
	}
}

// An instruction is one instruction's operands. Once withResult has taken the
// result's type and id from them, args holds the rest.
type instruction struct {
	op     spv.Op
	result *typ
	id     uint32
	args   []uint32
	// baseType is set in an access chain that names its base's type.
	baseType *typ
}

func (t *translator) withResult(in instruction) instruction {
	return t.typed(instruction{op: in.op, result: t.typeOf(in.word(0)), id: in.word(1), args: in.from(2)})
}

func (in instruction) word(i int) uint32 {
	if i >= len(in.args) {
		panic(fail("too few operands"))
	}
	return in.args[i]
}

func (in instruction) from(i int) []uint32 { return in.args[min(i, len(in.args)):] }

// text returns the literal string that starts at operand i, and what follows it.
func (in instruction) text(i int) (string, []uint32) {
	var s []byte
	for ; ; i++ {
		for word, n := in.word(i), 0; n < 4; word, n = word>>8, n+1 {
			if word&0xff == 0 {
				return string(s), in.from(i + 1)
			}
			s = append(s, byte(word&0xff))
		}
	}
}

// spend accounts for text that the translation holds or writes.
func (t *translator) spend(text string) string {
	t.textBytes += len(text)
	if t.textBytes > maxTextBytes {
		panic(fail("the module expands to more than %d MiB", maxTextBytes>>20))
	}
	return text
}

func (t *translator) write(format string, args ...any) {
	t.out.WriteString(t.spend(fmt.Sprintf(format, args...)))
}

// define claims a global name.
func (t *translator) define(symbol string) {
	if t.defined[symbol] {
		panic(fail("%s is defined twice", symbol))
	}
	t.defined[symbol] = true
}

// quote writes any bytes as an LLVM string.
func quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&b, `\%02X`, c)
		} else {
			b.WriteByte(c)
		}
	}
	b.WriteByte('"')
	return b.String()
}

func symbol(name string) string {
	if name == "" {
		panic(fail("a linked or kernel name is empty"))
	}
	return "@" + quote(name)
}

func join[T any](items []T, text func(T) string) string {
	var b strings.Builder
	for i, item := range items {
		if i > 0 {
			b.WriteString(", ")
		}
		b.WriteString(text(item))
		if b.Len() > maxTextBytes {
			panic(fail("the module expands to more than %d MiB", maxTextBytes>>20))
		}
	}
	return b.String()
}
