package spirv

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/spv"
)

// globalVariable translates a variable outside all functions.
func (t *translator) globalVariable(in instruction) value {
	if builtIn, ok := t.decorations[in.id].word(spv.DecorationBuiltIn); ok {
		return t.builtInVariable(in, spv.BuiltIn(builtIn))
	}
	pointee, link := in.result.pointee(), t.linkageOf(in.id)
	pointer, initial := value{typ: in.result, text: link.symbol}, arbitrary(pointee)
	if len(in.args) > 1 {
		initial = t.operand(in, 1)
		if initial.typ.kind == kindSampler {
			// A sampler is not an LLVM constant, so loads yield it directly.
			return value{typ: in.result, text: "null", parts: []value{initial}}
		}
	}
	if initial.isLate() {
		panic(fail("an initialiser can only add to an address or subtract from it"))
	}
	kind, contents, named := "global", initial.storedText(), t.hostAccess(in.id)
	switch in.result.storage {
	case spv.StorageClassCrossWorkgroup, spv.StorageClassDeviceOnlyALTERA, spv.StorageClassHostOnlyALTERA:
		// SYCL's tables and strings are here. One that the host may write is constant only for kernels.
		if t.decorations[in.id].has(spv.DecorationConstant) && len(in.args) > 1 && named == "" {
			kind = "constant"
		}
	case spv.StorageClassUniformConstant:
		kind = "constant"
	case spv.StorageClassWorkgroup:
		contents = undefined(pointee.stored()).String()
		if !initial.arbitrary {
			t.addLocalInitialiser(in.id, pointer, initial)
		}
	default:
		panic(fail("a module's variables must be CrossWorkgroup, UniformConstant, Workgroup or built in"))
	}
	head := fmt.Sprintf("%s = %saddrspace(%d) %s", link.symbol, link.keyword, in.result.addressSpace(), kind)
	if link.imported {
		t.declarations[link.symbol] = head + " " + pointee.stored().llvm
	} else {
		t.define(link.symbol)
		t.write("%s %s%s%s\n", head, contents, alignClause(t.alignmentOf(in.id, pointee)), named)
	}
	return pointer
}

// alignmentOf returns the alignment of a variable or by-value parameter. A decoration only gives
// a minimum, and loads and stores may count on the type's own.
func (t *translator) alignmentOf(id uint32, ty *typ) uint64 {
	var bytes uint64
	if number, ok := t.decorations[id].word(spv.DecorationAlignment); ok {
		bytes = uint64(number)
	} else if constant, ok := t.decorations[id].word(spv.DecorationAlignmentId); ok {
		bytes = t.valueOf(constant).known()
	}
	return max(lowestBit(bytes), ty.alignment())
}

// lowestBit makes an alignment a power of two that LLVM takes: clang writes 128 as -128.
func lowestBit(bytes uint64) uint64 { return min(bytes&-bytes, 1<<31) }

func alignClause(bytes uint64) string {
	if bytes == 0 {
		return ""
	}
	return fmt.Sprintf(", align %d", lowestBit(bytes))
}

// A localInitialiser is the first value of a Workgroup variable. OpenCL C has none, so each kernel
// that can reach the variable starts by storing it.
type localInitialiser struct {
	id       uint32
	variable value
	// source is a constant that holds the value; it has no type if the value is null.
	source value
}

func (t *translator) addLocalInitialiser(id uint32, variable, initial value) {
	row := localInitialiser{id: id, variable: variable}
	if initial.text != nullText {
		row.source = value{typ: pointerType(initial.typ, spv.StorageClassUniformConstant), text: symbol(fmt.Sprintf("spirv.initial.%d", id))}
		t.write("%s = internal addrspace(2) constant %s%s\n", row.source.text, initial.storedText(), alignClause(initial.typ.alignment()))
	}
	t.localInitialisers = append(t.localInitialisers, row)
}

// noteReference records that the definition being translated names an id.
func (t *translator) noteReference(id uint32) {
	if len(t.localInitialisers) > 0 {
		t.references[t.referrer] = append(t.references[t.referrer], id)
	}
}

// reachableFrom returns the ids that a definition names, directly or not.
func (t *translator) reachableFrom(root uint32) map[uint32]bool {
	reached := map[uint32]bool{root: true}
	for queue := []uint32{root}; len(queue) > 0; queue = queue[1:] {
		for _, id := range t.references[queue[0]] {
			if !reached[id] {
				reached[id] = true
				queue = append(queue, id)
			}
		}
	}
	return reached
}

// initialiseLocals has a kernel's first work-item fill its Workgroup variables while the others wait.
func (t *translator) initialiseLocals(kernel *function) {
	reached := t.reachableFrom(kernel.id)
	var used []localInitialiser
	for _, row := range t.localInitialisers {
		if reached[row.id] {
			used = append(used, row)
		}
	}
	if used == nil {
		return
	}
	t.emitf("br %s, label %%ready, label %%fill", t.isTrue(t.builtIn(int64Type, "get_local_linear_id", pure)))
	t.label("fill")
	for _, row := range used {
		size, volatile := row.variable.typ.pointee().size(), null(boolType)
		if row.source.typ == nil {
			t.call(voidType, "llvm.memset.p3.i64", intrinsic, row.variable, null(int8Type), size, volatile)
		} else {
			t.call(voidType, "llvm.memcpy.p3.p2.i64", intrinsic, row.variable, row.source, size, volatile)
		}
	}
	t.emitf("br label %%ready")
	t.label("ready")
	t.builtIn(voidType, "barrier", impure, plain(int32Literal(localFence)))
}
