package spirv

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/heddle-cl/heddle/internal/spv"
)

type entryPoint struct {
	name     string
	function uint32
}

// maxEntryPoints keeps the searches by kernel name short.
const maxEntryPoints = 1 << 14

func (t *translator) addEntryPoint(in instruction) {
	if spv.ExecutionModel(in.word(0)) != spv.ExecutionModelKernel {
		panic(fail("an entry point's execution model must be Kernel"))
	}
	if len(t.entryPoints) == maxEntryPoints {
		panic(fail("the module has more than %d entry points", maxEntryPoints))
	}
	name, _ := in.text(2)
	t.entryPoints = append(t.entryPoints, entryPoint{name: name, function: in.word(1)})
}

// writeKernel wraps an entry point's function in a kernel as clang writes them.
func (t *translator) writeKernel(entry entryPoint) {
	f := t.functionOf(entry.function)
	members := f.signature.members
	takesCaptures := len(members) > 0 && members[0].kind == kindPointer && members[0].storage == spv.StorageClassGeneric
	if takesCaptures && strings.Contains(entry.name, "_block_invoke") {
		return // The Khronos translator lists enqueued blocks as entry points. blockKernel writes their kernels.
	}
	params := make([]string, len(f.params))
	args := t.valuesOf(f.params)
	for i, arg := range args {
		params[i] = t.parameterText(f.params[i], arg)
		if arg.typ.kind == kindStruct {
			params[i] = fmt.Sprintf("ptr byval(%s) %s", arg.typ, arg.text)
		}
	}
	name := symbol(entry.name)
	if t.defined[name] {
		panic(fail("%s is defined twice", name))
	}
	head := fmt.Sprintf(`spir_kernel void %s(%s) #0 "uniform-work-group-size"="%t"%s%s`,
		name, strings.Join(params, ", "), t.options.UniformGroups, t.argumentMetadata(entry, f), t.modeMetadata(f))
	t.helper(name, head, func() {
		for i, arg := range args {
			if arg.typ.kind == kindStruct {
				args[i] = t.emit(arg.typ, "load %s, ptr %s", arg.typ, arg.text)
			}
		}
		t.initialiseLocals(f)
		t.emitf("call spir_func void %s(%s)", f.link.symbol, join(args, value.String))
		t.emitf("ret void")
	})
}

// attach writes a metadata node and returns the text that attaches it to a function.
func (t *translator) attach(kind string, operands ...string) string {
	return fmt.Sprintf(" !%s %s", kind, t.node("!{"+strings.Join(operands, ", ")+"}"))
}

// node writes metadata, and returns its name.
func (t *translator) node(text string) string {
	t.metadata++
	t.write("!%d = %s\n", t.metadata, text)
	return fmt.Sprintf("!%d", t.metadata)
}

// An argument is what clGetKernelArgInfo tells of a parameter.
type argument struct {
	space                        int
	access, typeName, qualifiers string
}

var accessNames = [...]string{
	spv.AccessQualifierReadOnly: "read_only", spv.AccessQualifierWriteOnly: "write_only", spv.AccessQualifierReadWrite: "read_write",
}

// argumentStorage lists what a kernel's pointer arguments may point to.
var argumentStorage = []spv.StorageClass{
	spv.StorageClassCrossWorkgroup, spv.StorageClassUniformConstant, spv.StorageClassWorkgroup,
	spv.StorageClassDeviceOnlyALTERA, spv.StorageClassHostOnlyALTERA,
}

func (t *translator) describeArgument(id uint32) argument {
	ty, decorated := t.valueOf(id).typ, t.decorations[id]
	arg := argument{access: "none", typeName: typeName(ty)}
	switch {
	case ty.kind == kindImage:
		arg.space, arg.access = 1, accessNames[ty.access]
	case ty.kind == kindPipe:
		arg.space, arg.access, arg.qualifiers = 1, accessNames[ty.access], "pipe"
	case ty.kind == kindPointer && ty.storage == spv.StorageClassFunction && decorated.hasParam(spv.FunctionParameterAttributeByVal):
		arg.typeName = typeName(ty.pointee())
	case ty.kind == kindPointer && slices.Contains(argumentStorage, ty.storage):
		var qualifiers []string
		if decorated.hasParam(spv.FunctionParameterAttributeNoAlias) || decorated.has(spv.DecorationRestrict) {
			qualifiers = append(qualifiers, "restrict")
		}
		if decorated.hasParam(spv.FunctionParameterAttributeNoWrite) || ty.storage == spv.StorageClassUniformConstant {
			qualifiers = append(qualifiers, "const")
		}
		if decorated.has(spv.DecorationVolatile) {
			qualifiers = append(qualifiers, "volatile")
		}
		arg.space, arg.qualifiers = ty.addressSpace(), strings.Join(qualifiers, " ")
	case ty.scalar().kind == kindInt, ty.scalar().kind == kindFloat, ty.kind == kindStruct, ty == samplerType, ty == queueType:
	default:
		panic(fail("a kernel cannot take an argument of type %s", ty))
	}
	return arg
}

var (
	integerNames = map[int]string{8: "char", 16: "short", 32: "int", 64: "long"}
	handleNames  = map[*typ]string{deviceEventType: "clk_event_t", reserveIDType: "reserve_id_t"}
)

// typeName spells a type in OpenCL C, as far as SPIR-V keeps it.
func typeName(ty *typ) string {
	var stars string
	for ; ty.kind == kindPointer || ty.kind == kindArray; ty = ty.elem {
		if ty.elem == nil || len(stars) == maxTypeDepth {
			return "void*"
		}
		if ty.kind == kindPointer {
			stars += "*"
		}
	}
	if name, ok := handleNames[ty]; ok {
		return name + stars
	}
	switch ty.kind {
	case kindBool:
		return "bool" + stars
	case kindInt:
		return cmp.Or(integerNames[ty.bits], fmt.Sprintf("_BitInt(%d)", ty.bits)) + stars
	case kindFloat:
		return ty.llvm + stars
	case kindVector:
		return typeName(ty.elem) + strconv.FormatUint(ty.count, 10) + stars
	case kindStruct, kindOpaque:
		return strings.TrimSpace("struct "+strings.TrimPrefix(ty.name, "struct.")) + stars
	case kindImage, kindSampler, kindHandle:
		return ty.name + "_t" + stars
	default:
		return "void" + stars
	}
}

// recorded returns the source's spelling of each argument's type or qualifiers, or nil. The Khronos
// translator keeps these in an OpString, as KIND.KERNEL.ITEM,ITEM, with a comma after each.
func (t *translator) recorded(kind string, entry entryPoint, count int) []string {
	prefix := kind + "." + entry.name + "."
	var best string
	for _, s := range t.literals {
		if list, ok := strings.CutPrefix(s, prefix); ok && strings.Count(list, ",") == count {
			best = max(best, list) // the choice must not depend on the map's order
		}
	}
	if best == "" {
		return nil
	}
	return strings.Split(best, ",")
}

func (t *translator) argumentMetadata(entry entryPoint, f *function) string {
	recordedTypes := t.recorded("kernel_arg_type", entry, len(f.params))
	recordedQualifiers := t.recorded("kernel_arg_type_qual", entry, len(f.params))
	var spaces, accesses, types, baseTypes, qualifiers, names []string
	for i, id := range f.params {
		arg := t.describeArgument(id)
		baseTypes = append(baseTypes, "!"+quote(arg.typeName))
		if recordedTypes != nil {
			arg.typeName = recordedTypes[i]
		}
		if recordedQualifiers != nil && t.valueOf(id).typ.kind == kindPointer {
			arg.qualifiers = strings.ReplaceAll(recordedQualifiers[i], "pipe", "")
		}
		spaces = append(spaces, fmt.Sprintf("i32 %d", arg.space))
		accesses = append(accesses, "!"+quote(arg.access))
		types = append(types, "!"+quote(arg.typeName))
		qualifiers = append(qualifiers, "!"+quote(arg.qualifiers))
		names = append(names, "!"+quote(t.names[id]))
	}
	return t.attach("kernel_arg_addr_space", spaces...) + t.attach("kernel_arg_access_qual", accesses...) +
		t.attach("kernel_arg_type", types...) + t.attach("kernel_arg_base_type", baseTypes...) +
		t.attach("kernel_arg_type_qual", qualifiers...) + t.attach("kernel_arg_name", names...)
}
