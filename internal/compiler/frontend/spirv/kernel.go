package spirv

import (
	"fmt"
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
	const kernelModel = 6
	if in.word(0) != kernelModel {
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
	if members := f.signature.members; len(members) > 0 && members[0].kind == kindPointer && members[0].storage == storageGeneric &&
		strings.Contains(entry.name, "_block_invoke") {
		return // the Khronos translator lists enqueued blocks, which only blockKernel makes kernels of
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
		t.emitf("call spir_func void %s(%s)", f.link.symbol, join(args, value.String))
		t.emitf("ret void")
	})
}

// attach writes a metadata node and returns the text that attaches it to a function.
func (t *translator) attach(kind string, operands ...string) string {
	t.metadata++
	t.write("!%d = !{%s}\n", t.metadata, strings.Join(operands, ", "))
	return fmt.Sprintf(" !%s !%d", kind, t.metadata)
}

// An argument is what clGetKernelArgInfo tells of a parameter.
type argument struct {
	space                        int
	access, typeName, qualifiers string
}

var accessNames = [...]string{accessRead: "read_only", accessWrite: "write_only", accessReadWrite: "read_write"}

func (t *translator) describeArgument(id uint32) argument {
	ty, decorated := t.valueOf(id).typ, t.decorations[id]
	arg := argument{access: "none", typeName: typeName(ty)}
	switch {
	case ty.kind == kindImage:
		arg.space, arg.access = 1, accessNames[ty.access]
	case ty.kind == kindPipe:
		arg.space, arg.access, arg.qualifiers = 1, accessNames[ty.access], "pipe"
	case ty.kind == kindPointer && ty.storage == storagePrivate && decorated.hasParam(paramByVal):
		arg.typeName = typeName(ty.pointee())
	case ty.kind == kindPointer && (ty.storage == storageGlobal || ty.storage == storageConstant || ty.storage == storageLocal):
		var qualifiers []string
		if decorated.hasParam(paramNoAlias) || decorated.has(spv.DecorationRestrict) {
			qualifiers = append(qualifiers, "restrict")
		}
		if decorated.hasParam(paramNoWrite) || ty.storage == storageConstant {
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
		return integerNames[ty.bits] + stars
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

// recorded returns the list, one item to a parameter, in which the Khronos
// translator keeps what SPIR-V cannot say of a kernel's arguments.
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

// The execution modes.
const (
	modeLocalSize       = 17
	modeLocalSizeHint   = 18
	modeVecTypeHint     = 30
	modeContractionOff  = 31
	modeSubgroupSize    = 35
	modeSubgroups       = 36
	modeSubgroupsID     = 37
	modeLocalSizeID     = 38
	modeLocalSizeHintID = 39
)

func (t *translator) modeMetadata(f *function) string {
	var text strings.Builder
	for _, in := range t.modes[f.id] {
		switch mode := in.word(1); mode {
		case modeLocalSize, modeLocalSizeID:
			text.WriteString(t.attach("reqd_work_group_size", t.modeSizes(in)...))
		case modeLocalSizeHint, modeLocalSizeHintID:
			text.WriteString(t.attach("work_group_size_hint", t.modeSizes(in)...))
		case modeVecTypeHint:
			text.WriteString(t.attach("vec_type_hint", undefined(hintedType(in.word(2))).String(), "i32 1"))
		case modeSubgroupSize:
			text.WriteString(t.attach("intel_reqd_sub_group_size", t.modeNumber(in, 0, "sub-group size")))
		case modeSubgroups, modeSubgroupsID:
			text.WriteString(t.attach("required_num_sub_groups", t.modeNumber(in, 0, "number of sub-groups")))
		case modeContractionOff: // separate operations are never fused
		default:
			panic(fail("execution mode %d is not supported", mode))
		}
	}
	return text.String()
}

func (t *translator) modeSizes(in instruction) []string {
	sizes := make([]string, 3)
	for i := range sizes {
		sizes[i] = t.modeNumber(in, i, "work-group size")
	}
	return sizes
}

// modeNumber returns an execution mode's i-th operand, a positive number, as metadata.
func (t *translator) modeNumber(in instruction, i int, meaning string) string {
	n := uint64(in.word(2 + i))
	if in.op == spv.OpExecutionModeID {
		n = t.operand(in, 2+i).known()
	}
	if n == 0 || n >= 1<<31 {
		panic(fail("%d is not a %s", n, meaning))
	}
	return int32Literal(n).String()
}

func hintedType(hint uint32) *typ {
	scalars := []*typ{int8Type, intType(16), int32Type, int64Type, halfType, floatType, doubleType}
	index, lanes := int(hint&0xffff), uint64(hint>>16)
	switch {
	case index >= len(scalars) || lanes > 16:
		panic(fail("%#x is not a vector type hint", hint))
	case lanes < 2:
		return scalars[index]
	}
	return vectorType(scalars[index], lanes)
}
