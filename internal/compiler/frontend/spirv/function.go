package spirv

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/spv"
)

// A function is an OpFunction. Kernels are wrappers that call one.
type function struct {
	id        uint32
	link      linkage
	signature *typ
	// params holds the parameters' ids once the definition has been read.
	params []uint32
}

// A body collects the text of one function. Every SPIR-V block becomes exactly
// one LLVM block, so phis keep their labels.
type body struct {
	function *function
	prologue []string
	lines    []string
	temps    int
	// computed holds the module-level values that the prologue has made.
	computed map[*lateConstant]value
	block    uint32
	// edges counts the branches from one block to another; an LLVM phi lists each.
	edges map[[2]uint32]int
	// phis are written last, as they may name later values. The key is a line.
	phis map[int]phi
	sourcePlace
}

type phi struct {
	in    instruction
	block uint32
}

func newBody(f *function) *body {
	return &body{function: f, computed: map[*lateConstant]value{}, edges: map[[2]uint32]int{}, phis: map[int]phi{}}
}

// An expression translates an instruction that has a result; a statement, one that has none.
type (
	expression func(t *translator, in instruction) value
	statement  func(t *translator, in instruction)
)

var (
	expressions = merge(controlExpressions, chainExpressions, memoryExpressions, compositeExpressions, arithmeticExpressions,
		conversionExpressions, atomicExpressions, groupExpressions, imageExpressions, pipeExpressions, enqueueExpressions,
		intelSubGroupExpressions, bfloat16Expressions, functionPointerExpressions)
	statements = merge(controlStatements, memoryStatements, atomicStatements, groupStatements, imageStatements,
		pipeStatements, enqueueStatements, intelSubGroupStatements)
)

func merge[T any](tables ...map[spv.Op]T) map[spv.Op]T {
	all := map[spv.Op]T{}
	for _, table := range tables {
		maps.Copy(all, table)
	}
	return all
}

var controlExpressions = map[spv.Op]expression{
	spv.OpFunctionParameter: (*translator).parameter,
	spv.OpFunctionCall:      (*translator).functionCall,
	spv.OpExtInst:           (*translator).extendedInstruction,
	spv.OpUndef:             func(_ *translator, in instruction) value { return arbitrary(in.result) },
	spv.OpExpectKHR:         func(t *translator, in instruction) value { return t.operand(in, 0) },
	spv.OpFPGARegALTERA:     func(t *translator, in instruction) value { return t.operand(in, 0) },
	// In a module with fences no operation may be reassociated or contracted, so they have nothing to stop.
	spv.OpArithmeticFenceEXT: func(t *translator, in instruction) value { return t.operand(in, 0) },
	spv.OpFmaKHR: func(t *translator, in instruction) value {
		return t.builtIn(in.result, "fma", pure, plain(t.operand(in, 0)), plain(t.operand(in, 1)), plain(t.operand(in, 2)))
	},
	spv.OpPhi: func(t *translator, in instruction) value {
		t.body.phis[len(t.body.lines)] = phi{in, t.body.block}
		t.body.lines = append(t.body.lines, "")
		return value{typ: in.result, text: fmt.Sprintf("%%phi%d", in.id)}
	},
}

var controlStatements = map[spv.Op]statement{
	spv.OpLabel: func(t *translator, in instruction) {
		t.body.block, t.body.at = in.word(0), position{}
		t.label(fmt.Sprintf("block%d", in.word(0)))
	},
	spv.OpBranch: func(t *translator, in instruction) { t.emitf("br %s", t.edge(in.word(0))) },
	spv.OpBranchConditional: func(t *translator, in instruction) {
		t.emitf("br %s, %s, %s", t.operand(in, 0), t.edge(in.word(1)), t.edge(in.word(2)))
	},
	spv.OpSwitch:        (*translator).switchBranch,
	spv.OpReturn:        func(t *translator, _ instruction) { t.emitf("ret void") },
	spv.OpReturnValue:   func(t *translator, in instruction) { t.emitf("ret %s", t.operand(in, 0)) },
	spv.OpUnreachable:   func(t *translator, _ instruction) { t.emitf("unreachable") },
	spv.OpFunctionEnd:   (*translator).endFunction,
	spv.OpAssumeTrueKHR: func(t *translator, in instruction) { t.call(voidType, "llvm.assume", intrinsic, t.operand(in, 0)) },
}

func (t *translator) declareFunction(in instruction) {
	f := &function{id: in.id, link: t.linkageOf(in.id), signature: t.typeOf(in.word(1))}
	if f.signature.kind != kindFunction {
		panic(fail("%s is not a function type", f.signature))
	}
	t.functions[in.id] = f
}

func (t *translator) functionOf(id uint32) *function {
	f, ok := t.functions[id]
	if !ok {
		panic(fail("id %d is not a function", id))
	}
	return f
}

func (t *translator) functionInstruction(in instruction) {
	switch in.op {
	case spv.OpNop, spv.OpSubgroupBlockPrefetchINTEL, spv.OpUntypedPrefetchKHR, spv.OpLoopMerge, spv.OpSelectionMerge, spv.OpLifetimeStart, spv.OpLifetimeStop,
		spv.OpLoopControlINTEL, spv.OpAliasDomainDeclINTEL, spv.OpAliasScopeDeclINTEL, spv.OpAliasScopeListDeclINTEL:
		return
	case spv.OpLine, spv.OpNoLine:
		t.moveTo(in)
		return
	case spv.OpFunction:
		t.body, t.referrer = newBody(t.functionOf(in.word(1))), in.word(1)
		return
	case spv.OpExtInst, spv.OpExtInstWithForwardRefsKHR:
		if t.instructionSet(in) != spv.StandardSet {
			t.debugInstruction(in)
			return
		}
	}
	if t.body == nil {
		panic(fail("this instruction is outside a function"))
	}
	if translate, ok := statements[in.op]; ok {
		translate(t, in)
		return
	}
	translate, ok := expressions[cmp.Or(typedChains[in.op], in.op)]
	if !ok {
		panic(fail("this instruction is not supported"))
	}
	in = t.withResult(in)
	t.checkRounding(in)
	t.checkMaxError(in)
	v, derived := t.deriveBuiltIn(in)
	if !derived {
		v = translate(t, in)
	}
	if v.typ.llvm != in.result.llvm {
		panic(fail("the result type must be %s, not %s", v.typ, in.result))
	}
	v.typ = in.result
	t.bind(in.id, v)
}

// instructionSet returns the name of an extended instruction's set.
func (t *translator) instructionSet(in instruction) string {
	name, ok := t.sets[in.word(2)]
	if !ok {
		panic(fail("id %d is not an instruction set", in.word(2)))
	}
	return name
}

func (t *translator) parameter(in instruction) value {
	t.body.function.params = append(t.body.function.params, in.id)
	return value{typ: in.result, text: fmt.Sprintf("%%param%d", in.id)}
}

// parameterText spells a parameter or an argument with its attributes.
func (t *translator) parameterText(id uint32, v value) string {
	if v.typ.kind == kindPointer && t.decorations[id].hasParam(spv.FunctionParameterAttributeByVal) {
		if v.typ.untyped {
			panic(fail("a ByVal parameter needs a typed pointer"))
		}
		pointee := v.typ.pointee()
		return fmt.Sprintf("%s byval(%s) align %d %s", v.typ, pointee.stored(), t.alignmentOf(id, pointee), v.text)
	}
	return v.String()
}

func (t *translator) functionCall(in instruction) value {
	f := t.functionOf(in.word(0))
	t.noteReference(f.id)
	args := t.valuesOf(in.from(1))
	if len(args) != len(f.signature.members) {
		panic(fail("the function takes %d arguments, not %d", len(f.signature.members), len(args)))
	}
	for i, arg := range args {
		expect("an argument", arg, f.signature.members[i])
	}
	// LLVM takes byval from the callee where the call does not repeat it.
	return t.emit(f.signature.elem, "call spir_func %s %s(%s)", f.signature.elem, f.link.symbol, join(args, value.String))
}

func (t *translator) edge(to uint32) string {
	t.body.edges[[2]uint32{t.body.block, to}]++
	return fmt.Sprintf("label %%block%d", to)
}

func (t *translator) switchBranch(in instruction) {
	selector := t.operand(in, 0)
	words := selector.typ.words()
	var cases strings.Builder
	for i := 2; i < len(in.args); i += words + 1 {
		fmt.Fprintf(&cases, " %s, %s", number(in, i, selector.typ), t.edge(in.word(i+words)))
	}
	t.emitf("switch %s, %s [%s ]", selector, t.edge(in.word(1)), cases.String())
}

func (t *translator) phiText(p phi) string {
	var incoming []string
	listed := map[uint32]bool{}
	for i := 0; i < len(p.in.args); i += 2 {
		from := p.in.word(i + 1)
		if listed[from] { // Some producers list a block for each of its edges, as LLVM does.
			continue
		}
		listed[from] = true
		for range t.body.edges[[2]uint32{from, p.block}] {
			incoming = append(incoming, t.spend(fmt.Sprintf("[ %s, %%block%d ]", t.operand(p.in, i).text, from)))
		}
	}
	return fmt.Sprintf("  %%phi%d = phi %s %s", p.in.id, p.in.result, strings.Join(incoming, ", "))
}

func (t *translator) endFunction(instruction) {
	f := t.body.function
	params := join(f.params, func(id uint32) string { return t.parameterText(id, t.valueOf(id)) })
	head := fmt.Sprintf("spir_func %s %s(%s) #0", f.signature.elem, f.link.symbol, params)
	if f.link.imported {
		t.declarations[f.link.symbol] = "declare " + head
		t.body = nil
		return
	}
	for line := range t.body.lines {
		if p, ok := t.body.phis[line]; ok {
			text := t.phiText(p) // this may replace t.body.lines
			t.body.lines[line] = text
		}
	}
	t.define(f.link.symbol)
	t.writeBody(f.link.keyword + head)
}

// writeBody ends the function being written. Its first line is a label.
func (t *translator) writeBody(head string) {
	b := t.body
	if len(b.lines) == 0 {
		panic(fail("a function that is not imported has no body"))
	}
	subprogram, nowhere := t.describeFunction()
	t.out.WriteString("define " + head + subprogram + " {\n")
	for _, line := range slices.Concat(b.lines[:1], b.prologue, b.lines[1:]) {
		t.out.WriteString(line)
		if isInstruction := strings.HasPrefix(line, " "); isInstruction && !strings.Contains(line, locationMark) {
			t.out.WriteString(t.spend(nowhere))
		}
		t.out.WriteByte('\n')
	}
	t.out.WriteString("}\n\n")
	t.body = nil
}

// helper writes a function of the translator's own, unless it has been written.
// It may be called while another function is being written.
func (t *translator) helper(name, head string, build func()) {
	if t.defined[name] {
		return
	}
	t.define(name)
	outer := t.body
	t.body = newBody(nil)
	t.label("entry")
	build()
	t.writeBody(head)
	t.body = outer
}

// inPrologue sends what build emits to the start of the function.
func (t *translator) inPrologue(build func()) {
	b := t.body
	lines, at := b.lines, b.at
	b.lines, b.at = nil, position{}
	build()
	b.prologue, b.lines, b.at = append(b.prologue, b.lines...), lines, at
}

func (t *translator) label(name string) { t.body.lines = append(t.body.lines, name+":") }

func (t *translator) emitf(format string, args ...any) {
	t.body.lines = append(t.body.lines, t.spend("  "+fmt.Sprintf(format, args...)+t.location()))
}

// emit appends an instruction that yields a value of the given type.
func (t *translator) emit(result *typ, format string, args ...any) value {
	text := fmt.Sprintf(format, args...)
	if result.kind == kindVoid {
		t.emitf("%s", text)
		return undefined(result)
	}
	t.body.temps++
	v := value{typ: result, text: fmt.Sprintf("%%t%d", t.body.temps)}
	t.emitf("%s = %s", v.text, text)
	return v
}

// temporary returns a pointer to private memory of the given type.
func (t *translator) temporary(ty *typ) (pointer value) {
	t.inPrologue(func() { pointer = t.emit(pointerType(ty, spv.StorageClassFunction), "alloca %s", ty.stored()) })
	return pointer
}
