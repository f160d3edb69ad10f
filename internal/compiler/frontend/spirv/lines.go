package spirv

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/spv"
)

// Of a module's debug information the translator keeps source lines and inlined calls. Producers
// differ widely here and none of it affects a result, so a record that makes no sense is ignored.

// The instructions that matter have the same numbers in every set of debug instructions.
const (
	debugFunction      = 20
	debugLexicalBlock  = 21
	debugDiscriminator = 22
	debugScope         = 23
	debugNoScope       = 24
	debugInlinedAt     = 25
	debugSource        = 35
	debugLine          = 103
	debugNoLine        = 104
)

// maxScopeDepth ends walks over records that refer to each other in a circle.
const maxScopeDepth = 128

// locationMark precedes an instruction's location.
const locationMark = ", !dbg "

type debugInfo struct {
	hasLines bool
	records  map[uint32]debugRecord
	// nodes holds the name of each piece of metadata that has been written, by its text.
	nodes map[string]string
	// inlined holds the subprogram of each function record that is inlined somewhere.
	inlined map[uint32]string
	// files holds the node for each file, by the id of its name.
	files map[uint32]string
	unit  string
}

// A debugRecord is a debug instruction. One that is absent has the kind 0 and zeros for operands.
type debugRecord struct {
	kind     uint32
	set      string
	operands []uint32
}

func (r debugRecord) operand(i int) uint32 {
	if i >= len(r.operands) {
		return 0
	}
	return r.operands[i]
}

type position struct {
	// file is the id of a string.
	file, line, column uint32
}

// sourcePlace is where in the source a function's next instruction comes from.
type sourcePlace struct {
	at position
	// scope and inlinedAt are the ids of records, or 0.
	scope, inlinedAt uint32
	subprogram       string
	// attachments holds the text for each place that the function has had.
	attachments map[placeKey]string
	// calls holds the location of each inlined call that those lie in, by its record.
	calls map[uint32]location
}

// A location is a node, and the number of inlined calls around it.
type location struct {
	node  string
	calls int
}

type placeKey struct {
	at               position
	scope, inlinedAt uint32
}

func isDebugSet(name string) bool {
	return name != spv.StandardSet && slices.Contains(spv.InstructionSets, name) || strings.HasPrefix(name, "NonSemantic.Shader.DebugInfo.")
}

func (t *translator) isLine(in instruction) bool {
	return in.op == spv.OpLine || in.op == spv.OpExtInst && len(in.args) > 3 && in.args[3] == debugLine && isDebugSet(t.sets[in.args[2]])
}

// moveTo takes OpLine and OpNoLine.
func (t *translator) moveTo(in instruction) {
	switch {
	case t.body == nil:
	case in.op == spv.OpLine:
		t.body.at = position{in.word(0), in.word(1), in.word(2)}
	default:
		t.body.at = position{}
	}
}

// debugInstruction takes an instruction of any set but the standard one.
func (t *translator) debugInstruction(in instruction) {
	r := debugRecord{kind: in.word(3), set: t.sets[in.word(2)], operands: in.from(4)}
	switch {
	case !isDebugSet(r.set):
	case t.body == nil || r.kind == debugInlinedAt:
		t.debug.records[in.word(1)] = r
	case r.kind == debugNoScope:
		t.body.scope, t.body.inlinedAt, t.body.at = 0, 0, position{}
	case r.kind == debugScope:
		t.body.scope, t.body.inlinedAt = r.operand(0), r.operand(1)
	case r.kind == debugLine || r.kind == debugNoLine:
		t.body.at = position{t.sourceFile(r.operand(0)), t.debugNumber(r, 1), t.debugNumber(r, 3)}
	}
}

// debugNumber reads an operand that is a literal, or in the non-semantic sets a constant's id.
func (t *translator) debugNumber(r debugRecord, i int) uint32 {
	if strings.HasPrefix(r.set, "NonSemantic.") {
		return uint32(t.values[r.operand(i)].bits)
	}
	return r.operand(i)
}

// sourceFile returns the id of the name in a source record. The oldest set gives the name itself.
func (t *translator) sourceFile(id uint32) uint32 {
	if r := t.debug.records[id]; r.kind == debugSource {
		return r.operand(0)
	}
	return id
}

// scopeFile returns the file in which a scope's record lies.
func (t *translator) scopeFile(id uint32) uint32 {
	r := t.debug.records[id]
	if r.kind == debugFunction {
		return t.sourceFile(r.operand(2))
	}
	return t.sourceFile(r.operand(0))
}

// enclosingFunction returns the id of the function record around a scope, or 0.
func (t *translator) enclosingFunction(id uint32) uint32 {
	for range maxScopeDepth {
		switch r := t.debug.records[id]; r.kind {
		case debugFunction:
			return id
		case debugLexicalBlock:
			id = r.operand(3)
		case debugDiscriminator:
			id = r.operand(2)
		default:
			return 0
		}
	}
	return 0
}

// location returns the text that attaches the present place to an instruction.
func (t *translator) location() string {
	b := t.body
	if b.at.line == 0 {
		return ""
	}
	key := placeKey{b.at, b.scope, b.inlinedAt}
	if _, ok := b.attachments[key]; !ok {
		if b.attachments == nil {
			b.attachments, b.calls = map[placeKey]string{}, map[uint32]location{}
		}
		b.attachments[key] = locationMark + t.locate(key, maxScopeDepth).node
	}
	return b.attachments[key]
}

// locate describes a place, and the calls through which it was inlined. It reads up to depth new records.
func (t *translator) locate(place placeKey, depth int) (l location) {
	var subprogram, inlinedAt string
	if call := t.locateCall(place.inlinedAt, depth); call.node != "" && call.calls < maxScopeDepth {
		subprogram, inlinedAt, l.calls = t.inlinedSubprogram(place), ", inlinedAt: "+call.node, call.calls+1
	} else {
		subprogram = t.ownSubprogram(place)
	}
	const maxColumn = 1<<16 - 1
	scope := t.sharedNode("!DILexicalBlockFile(scope: %s, file: %s, discriminator: 0)", subprogram, t.fileNode(place.at.file))
	l.node = t.sharedNode("!DILocation(line: %d, column: %d, scope: %s%s)", place.at.line, min(place.at.column, maxColumn), scope, inlinedAt)
	return l
}

// locateCall describes the record of an inlined call. Any other id gives no node.
func (t *translator) locateCall(id uint32, depth int) location {
	call := t.debug.records[id]
	if _, known := t.body.calls[id]; !known && call.kind == debugInlinedAt && depth > 0 {
		caller := placeKey{at: position{line: t.debugNumber(call, 0)}, scope: call.operand(1), inlinedAt: call.operand(2)}
		if strings.HasSuffix(call.set, ".200") {
			caller.at.column, caller.scope, caller.inlinedAt = t.debugNumber(call, 1), call.operand(2), call.operand(3)
		}
		caller.at.file = t.scopeFile(caller.scope)
		t.body.calls[id] = t.locate(caller, depth-1)
	}
	return t.body.calls[id]
}

func (t *translator) inlinedSubprogram(place placeKey) string {
	id := t.enclosingFunction(place.scope)
	if _, ok := t.debug.inlined[id]; !ok {
		t.debug.inlined[id] = t.subprogramNode(place, "")
	}
	return t.debug.inlined[id]
}

func (t *translator) ownSubprogram(place placeKey) string {
	b := t.body
	if b.subprogram == "" {
		name := ""
		if b.function != nil {
			name = t.names[b.function.id]
		}
		b.subprogram = t.subprogramNode(place, name)
	}
	return b.subprogram
}

// subprogramNode describes the function around a place. Without a record it starts at that place.
func (t *translator) subprogramNode(place placeKey, name string) string {
	start := place.at
	if id := t.enclosingFunction(place.scope); id != 0 {
		r := t.debug.records[id]
		name, start = t.literals[r.operand(0)], position{file: t.scopeFile(id), line: t.debugNumber(r, 3)}
	}
	return t.node(fmt.Sprintf("distinct !DISubprogram(name: %s, scope: %s, file: %[2]s, line: %d, scopeLine: %[3]d, type: %s, "+
		"spFlags: DISPFlagDefinition, unit: %s)", quote(cmp.Or(name, "<generated>")), t.fileNode(start.file), start.line,
		t.sharedNode("!DISubroutineType(types: !{})"), t.unitNode(start.file)))
}

func (t *translator) unitNode(file uint32) string {
	if t.debug.unit == "" {
		kind := "LineTablesOnly"
		if t.options.Debug {
			kind = "FullDebug"
		}
		t.debug.unit = t.node(fmt.Sprintf("distinct !DICompileUnit(language: DW_LANG_OpenCL, file: %s, emissionKind: %s)", t.fileNode(file), kind))
		t.write("!llvm.dbg.cu = !{%s}\n!llvm.module.flags = !{%s}\n", t.debug.unit, t.node(`!{i32 2, !"Debug Info Version", i32 3}`))
	}
	return t.debug.unit
}

func (t *translator) fileNode(name uint32) string {
	if _, ok := t.debug.files[name]; !ok {
		t.debug.files[name] = t.sharedNode(`!DIFile(filename: %s, directory: "")`, quote(cmp.Or(t.literals[name], "<unknown>")))
	}
	return t.debug.files[name]
}

// sharedNode is node for metadata that is written once however often it is used.
func (t *translator) sharedNode(format string, args ...any) string {
	text := fmt.Sprintf(format, args...)
	if _, ok := t.debug.nodes[text]; !ok {
		t.debug.nodes[text] = t.node(text)
	}
	return t.debug.nodes[text]
}

// describeFunction returns the attachment for the function being written, and that for its
// instructions without a place. LLVM wants both wherever a described function may be inlined.
func (t *translator) describeFunction() (subprogram, nowhere string) {
	if !t.debug.hasLines {
		return "", ""
	}
	own := t.ownSubprogram(placeKey{})
	return " !dbg " + own, locationMark + t.sharedNode("!DILocation(line: 0, scope: %s)", own)
}
