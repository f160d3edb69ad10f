package spirv

import (
	"fmt"
	"maps"
	"regexp"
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

func (d decorations) hasParam(attribute spv.FunctionParameterAttribute) bool {
	return slices.Contains(d[spv.DecorationFuncParamAttr], uint32(attribute))
}

func (t *translator) decorate(id uint32, kind spv.Decoration, operands []uint32) {
	if t.decorations[id] == nil {
		t.decorations[id] = decorations{}
	}
	if kind == spv.DecorationFuncParamAttr { // the only decoration that may be repeated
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
		spv.OpDecorateString, spv.OpMemberDecorateString, spv.OpAliasDomainDeclINTEL, spv.OpAliasScopeDeclINTEL, spv.OpAliasScopeListDeclINTEL:
	case spv.OpExtInst, spv.OpExtInstWithForwardRefsKHR:
		t.debugInstruction(in)
	case spv.OpCapability, spv.OpExtension, spv.OpExtInstImport, spv.OpMemoryModel:
		t.checkEnvironment(in)
	case spv.OpEntryPoint:
		t.addEntryPoint(in)
	case spv.OpExecutionMode, spv.OpExecutionModeId:
		t.modes[in.word(0)] = append(t.modes[in.word(0)], in)
	case spv.OpName:
		t.names[in.word(0)], _ = in.text(1)
	case spv.OpString:
		t.literals[in.word(0)], _ = in.text(1)
	case spv.OpDecorate, spv.OpDecorateId:
		t.decorate(in.word(0), spv.Decoration(in.word(1)), in.from(2))
	case spv.OpGroupDecorate:
		group := maps.Clone(t.decorations[in.word(0)])
		for _, target := range in.from(1) {
			for kind, operands := range group {
				t.decorate(target, kind, operands)
			}
		}
	case spv.OpVariable, spv.OpUntypedVariableKHR:
		in = t.withResult(in)
		t.referrer = in.id
		t.bind(in.id, t.globalVariable(in))
	default:
		if in.op >= spv.OpTypeVoid && in.op <= spv.OpTypeForwardPointer || in.op == spv.OpTypeUntypedPointerKHR {
			t.declareType(in)
			return
		}
		in = t.withResult(in)
		t.referrer = in.id
		t.bind(in.id, t.constant(in))
	}
}

func (t *translator) checkEnvironment(in instruction) {
	switch in.op {
	case spv.OpCapability:
		t.require(spv.Capability(in.word(0)))
		t.fenced = t.fenced || spv.Capability(in.word(0)) == spv.CapabilityArithmeticFenceEXT
	case spv.OpExtension:
		if name, _ := in.text(0); !slices.Contains(t.options.Support.Extensions, name) {
			panic(fail("the device does not support extension %q", name))
		}
	case spv.OpExtInstImport:
		name, _ := in.text(1)
		if !slices.Contains(spv.InstructionSets, name) && !strings.HasPrefix(name, "NonSemantic.") {
			panic(fail("instruction set %q is not supported", name))
		}
		t.sets[in.word(0)] = name
	default:
		if spv.AddressingModel(in.word(0)) != spv.AddressingModelPhysical64 || spv.MemoryModel(in.word(1)) != spv.MemoryModelOpenCL {
			panic(fail("the memory model must be Physical64 OpenCL"))
		}
	}
}

// require fails unless the device has one of the capabilities, or none is given.
func (t *translator) require(anyOf ...spv.Capability) {
	supported := func(c spv.Capability) bool { return slices.Contains(t.options.Support.Capabilities, c) }
	if len(anyOf) > 0 && !slices.ContainsFunc(anyOf, supported) {
		panic(fail("the device does not support capability %v", anyOf[0]))
	}
}

// linkage is how a function or variable is seen from other modules.
type linkage struct {
	symbol   string
	keyword  string
	imported bool
}

// assertFail is the function of cl_intel_devicelib_assert. DPC++ links in a version for devices that
// lack the extension, which the built-in one replaces.
const assertFail = "__devicelib_assert_fail"

func (t *translator) linkageOf(id uint32) linkage {
	name, rest := t.names[id], []uint32(nil)
	operands, linked := t.decorations[id][spv.DecorationLinkageAttributes]
	if linked {
		name, rest = instruction{args: operands}.text(0)
	}
	if name == assertFail {
		return linkage{symbol: symbol(BuiltInPrefix + name), keyword: "external ", imported: true}
	}
	if linked {
		// Producers export a kernel's body under the kernel's own name.
		isKernel := slices.ContainsFunc(t.entryPoints, func(e entryPoint) bool { return e.name == name })
		switch kind := spv.LinkageType((instruction{args: rest}).word(0)); {
		case kind == spv.LinkageTypeImport:
			return linkage{symbol: symbol(name), keyword: "external ", imported: true}
		case isKernel:
		case kind == spv.LinkageTypeLinkOnceODR:
			// Unlike linkonce_odr, this survives a link that does not refer to it.
			return linkage{symbol: symbol(name), keyword: "weak_odr "}
		default:
			return linkage{symbol: symbol(name)}
		}
	}
	return linkage{symbol: symbol(fmt.Sprintf("spirv.%d.%s", id, t.names[id])), keyword: "internal "}
}

var internalSymbol = regexp.MustCompile(`^spirv\.\d+\.(.+)`)

// SourceName returns what a module calls the function or variable with a symbol.
func SourceName(symbol string) string { return internalSymbol.ReplaceAllString(symbol, "$1") }
