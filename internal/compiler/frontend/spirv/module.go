package spirv

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/spv"
)

// decorations holds the operands of each decoration of one id.
type decorations map[spv.Decoration][]uint32

func (d decorations) has(kind spv.Decoration) bool {
	_, ok := d[kind]
	return ok
}

func (d decorations) word(kind spv.Decoration) (uint32, bool) {
	if len(d[kind]) == 0 {
		return 0, false
	}
	return d[kind][0], true
}

// The values of the FuncParamAttr decoration, which alone may be repeated.
const (
	paramByVal   = 2
	paramNoAlias = 4
	paramNoWrite = 6
)

func (d decorations) hasParam(attribute uint32) bool {
	return slices.Contains(d[spv.DecorationFuncParamAttr], attribute)
}

func (t *translator) decorate(id uint32, kind spv.Decoration, operands []uint32) {
	if t.decorations[id] == nil {
		t.decorations[id] = decorations{}
	}
	if kind == spv.DecorationFuncParamAttr {
		operands = slices.Concat(t.decorations[id][kind], operands)
		slices.Sort(operands)
		operands = slices.Compact(operands)
	}
	t.decorations[id][kind] = operands
}

// moduleInstruction takes one of the instructions that precede the functions.
func (t *translator) moduleInstruction(in instruction) {
	switch in.op {
	case spv.OpNop, spv.OpSource, spv.OpSourceContinued, spv.OpSourceExtension, spv.OpMemberName, spv.OpLine,
		spv.OpNoLine, spv.OpModuleProcessed, spv.OpDecorationGroup, spv.OpMemberDecorate, spv.OpGroupMemberDecorate,
		spv.OpDecorateString, spv.OpMemberDecorateString, spv.OpExtInst:
	case spv.OpCapability, spv.OpExtension, spv.OpExtInstImport, spv.OpMemoryModel:
		t.checkEnvironment(in)
	case spv.OpEntryPoint:
		t.addEntryPoint(in)
	case spv.OpExecutionMode, spv.OpExecutionModeID:
		t.modes[in.word(0)] = append(t.modes[in.word(0)], in)
	case spv.OpName:
		t.names[in.word(0)], _ = in.text(1)
	case spv.OpString:
		t.literals[in.word(0)], _ = in.text(1)
	case spv.OpDecorate, spv.OpDecorateID:
		t.decorate(in.word(0), spv.Decoration(in.word(1)), in.from(2))
	case spv.OpGroupDecorate:
		group := maps.Clone(t.decorations[in.word(0)])
		for _, target := range in.from(1) {
			for kind, operands := range group {
				t.decorate(target, kind, operands)
			}
		}
	case spv.OpVariable:
		in = t.withResult(in)
		t.values[in.id] = t.globalVariable(in)
	default:
		if in.op >= spv.OpTypeVoid && in.op <= spv.OpTypeForwardPointer {
			t.declareType(in)
			return
		}
		in = t.withResult(in)
		t.values[in.id] = t.constant(in)
	}
}

func (t *translator) checkEnvironment(in instruction) {
	const physical64, openCL = 2, 2
	switch in.op {
	case spv.OpCapability:
		if !slices.Contains(spv.Capabilities, in.word(0)) {
			panic(fail("capability %d is not supported", in.word(0)))
		}
	case spv.OpExtension:
		if name, _ := in.text(0); !slices.Contains(spv.Extensions, name) {
			panic(fail("extension %q is not supported", name))
		}
	case spv.OpExtInstImport:
		name, _ := in.text(1)
		if !slices.Contains(spv.InstructionSets, name) && !strings.HasPrefix(name, "NonSemantic.") {
			panic(fail("instruction set %q is not supported", name))
		}
		t.standardSet[in.word(0)] = name == spv.StandardSet
	default:
		if in.word(0) != physical64 || in.word(1) != openCL {
			panic(fail("the memory model must be Physical64 OpenCL"))
		}
	}
}

// linkage is how a function or variable is seen from other modules.
type linkage struct {
	symbol   string
	keyword  string
	imported bool
}

func (t *translator) linkageOf(id uint32) linkage {
	const imported, linkOnce = 1, 2
	if operands, ok := t.decorations[id][spv.DecorationLinkageAttributes]; ok {
		name, rest := instruction{args: operands}.text(0)
		// Producers export a kernel's body under the kernel's own name.
		isKernel := slices.ContainsFunc(t.entryPoints, func(e entryPoint) bool { return e.name == name })
		switch kind := (instruction{args: rest}).word(0); {
		case kind == imported:
			return linkage{symbol: symbol(name), keyword: "external ", imported: true}
		case isKernel:
		case kind == linkOnce:
			// Unlike linkonce_odr, this survives a link that does not refer to it.
			return linkage{symbol: symbol(name), keyword: "weak_odr "}
		default:
			return linkage{symbol: symbol(name)}
		}
	}
	return linkage{symbol: symbol(fmt.Sprintf("spirv.%d.%s", id, t.names[id])), keyword: "internal "}
}

func (t *translator) globalVariable(in instruction) value {
	pointee, storage := in.result.pointee(), in.result.storage
	if builtIn, ok := t.decorations[in.id].word(spv.DecorationBuiltIn); ok {
		return t.builtInVariable(in, builtIn)
	}
	if storage != storageGlobal && storage != storageConstant && storage != storageLocal {
		panic(fail("a module's variables must be CrossWorkgroup, UniformConstant, Workgroup or built in"))
	}
	initial := "zeroinitializer"
	if len(in.args) > 1 {
		v := t.valueOf(in.word(1))
		if v.typ.kind == kindSampler {
			// A sampler is not an LLVM constant, so loads yield it directly.
			return value{typ: in.result, text: "null", parts: []value{v}}
		}
		initial = v.text
	}
	kind := "global"
	switch storage {
	case storageConstant:
		kind = "constant"
	case storageLocal:
		initial = "undef"
	}
	link := t.linkageOf(in.id)
	head := fmt.Sprintf("%s = %saddrspace(%d) %s %s", link.symbol, link.keyword, in.result.addressSpace(), kind, pointee)
	if link.imported {
		t.declarations[link.symbol] = head
	} else {
		t.define(link.symbol)
		t.write("%s %s%s\n", head, initial, t.alignmentOf(in.id))
	}
	return value{typ: in.result, text: link.symbol}
}

// alignmentOf returns the clause for a variable's alignment decoration, if any.
func (t *translator) alignmentOf(id uint32) string {
	if bytes, ok := t.decorations[id].word(spv.DecorationAlignment); ok {
		return alignClause(uint64(bytes))
	}
	if constant, ok := t.decorations[id].word(spv.DecorationAlignmentID); ok {
		return alignClause(t.valueOf(constant).known())
	}
	return ""
}

// alignClause keeps only the lowest bit: clang writes an alignment of 128 as -128.
func alignClause(bytes uint64) string {
	if bytes == 0 {
		return ""
	}
	return fmt.Sprintf(", align %d", min(bytes&-bytes, 1<<31))
}
