package spirv

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/spv"
)

var enqueueExpressions = map[spv.Op]expression{
	spv.OpEnqueueKernel: (*translator).enqueueKernel,
	spv.OpBuildNDRange:  (*translator).buildRange,
	spv.OpEnqueueMarker: func(t *translator, in instruction) value {
		return t.builtIn(int32Type, "enqueue_marker", impure, plain(t.operand(in, 0)), plain(t.operand(in, 1)),
			constData(t.generic(t.operand(in, 2), deviceEventType)), plain(t.generic(t.operand(in, 3), deviceEventType)))
	},
	spv.OpGetDefaultQueue: eventFunction("get_default_queue"),
	spv.OpCreateUserEvent: eventFunction("create_user_event"),
	spv.OpIsValidEvent:    eventFunction("is_valid_event"),

	spv.OpGetKernelWorkGroupSize:                  blockQuery("__get_kernel_work_group_size_impl"),
	spv.OpGetKernelPreferredWorkGroupSizeMultiple: blockQuery("__get_kernel_preferred_work_group_size_multiple_impl"),
	spv.OpGetKernelNDrangeSubGroupCount:           rangeQuery("__get_kernel_sub_group_count_for_ndrange_impl"),
	spv.OpGetKernelNDrangeMaxSubGroupSize:         rangeQuery("__get_kernel_max_sub_group_size_for_ndrange_impl"),
	spv.OpGetKernelMaxNumSubgroups: func(t *translator, in instruction) value {
		return t.binary("udiv", blockQuery("__get_kernel_work_group_size_impl")(t, in), t.blockSubGroupSize(in, 0))
	},
	spv.OpGetKernelLocalSizeForSubgroupCount: func(t *translator, in instruction) value {
		return t.resize(t.binary("mul", t.operand(in, 0), t.blockSubGroupSize(in, 1)), in.result, false)
	},
}

var enqueueStatements = map[spv.Op]statement{
	spv.OpRetainEvent:        withoutResult(eventFunction("retain_event")),
	spv.OpReleaseEvent:       withoutResult(eventFunction("release_event")),
	spv.OpSetUserEventStatus: withoutResult(eventFunction("set_user_event_status")),
	spv.OpCaptureEventProfilingInfo: func(t *translator, in instruction) {
		target := t.reinterpret(t.operand(in, 2), pointerType(voidType, spv.StorageClassCrossWorkgroup))
		t.builtIn(voidType, "capture_event_profiling_info", impure, plain(t.operand(in, 0)), signed(t.operand(in, 1)), plain(target))
	},
}

func eventFunction(name string) expression {
	return func(t *translator, in instruction) value {
		var params []param
		for _, arg := range t.valuesOf(in.args) {
			params = append(params, signed(arg))
		}
		return t.builtIn(in.result, name, impure, params...)
	}
}

// blockSubGroupSize asks about the block that the i-th operand names. The answer is the same for every range.
func (t *translator) blockSubGroupSize(in instruction, i int) value {
	anyRange := null(pointerType(rangeType, spv.StorageClassFunction))
	return t.call(int32Type, "__get_kernel_max_sub_group_size_for_ndrange_impl", impure,
		anyRange, t.blockKernel(in.word(i)), t.generic(t.operand(in, i+1), voidType))
}

// blockKernel returns a kernel that calls the given function, as clang makes one for a block.
func (t *translator) blockKernel(id uint32) value {
	t.require(spv.CapabilityDeviceEnqueue)
	f := t.functionOf(id)
	name := symbol(fmt.Sprintf("__spirv_%d_block_invoke_kernel", id))
	params := []value{{typ: pointerType(int8Type, spv.StorageClassGeneric), text: "%block"}}
	for i, ty := range f.signature.members {
		if ty.kind != kindPointer || i > 0 && ty.storage != spv.StorageClassWorkgroup {
			panic(fail("an enqueued function takes a pointer to its block, then Workgroup pointers"))
		}
		if i > 0 {
			params = append(params, value{typ: ty, text: fmt.Sprintf("%%local%d", i)})
		}
	}
	t.helper(name, fmt.Sprintf("internal spir_kernel void %s(%s) #0", name, join(params, value.String)), func() {
		args := make([]value, len(f.signature.members))
		for i, ty := range f.signature.members {
			args[i] = t.reinterpret(params[i], ty)
		}
		t.emitf("call spir_func void %s(%s)", f.link.symbol, join(args, value.String))
		t.emitf("ret void")
	})
	return value{typ: params[0].typ, text: fmt.Sprintf("addrspacecast (ptr %s to ptr addrspace(4))", name)}
}

// rangeType is OpenCL C's ndrange_t: the dimensions, then the offsets, the global sizes and the local sizes.
var rangeType = &typ{
	kind: kindStruct, llvm: "{ i32, [3 x [3 x i64]] }", members: []*typ{int32Type, arrayType(arrayType(int64Type, 3), 3)},
}

// rangePointer accepts a range or, as the Khronos translator passes it, its address.
func (t *translator) rangePointer(v value) value {
	if v.typ.kind == kindPointer {
		return t.reinterpret(v, pointerType(rangeType, spv.StorageClassFunction))
	}
	pointer := t.temporary(v.typ)
	t.emitf("store %s, %s", v, pointer)
	return pointer
}

func (t *translator) buildRange(in instruction) value {
	dimensions := max(t.operand(in, 0).typ.length(), 1)
	v := t.insert(null(rangeType), int32Literal(dimensions), 0)
	for field, operand := range []int{2, 0, 1} {
		sizes := t.operand(in, operand)
		for i := range dimensions {
			size := sizes
			if sizes.typ.kind != kindInt {
				size = t.extract(sizes, i)
			}
			v = t.insertAt(v, t.resize(size, int64Type, false), []uint32{1, uint32(field), uint32(i)})
		}
	}
	return t.emit(in.result, "load %s, %s", in.result, t.rangePointer(v))
}

// enqueueKernel calls the function behind all of clang's forms, since a SPIR-V
// block need not begin with its size.
func (t *translator) enqueueKernel(in instruction) value {
	locals := t.valuesOf(in.from(10))
	sizes := t.temporary(arrayType(int64Type, uint64(len(locals))))
	for i, size := range locals {
		if size.typ.kind == kindPointer { // as the Khronos translator passes it
			size = t.emit(size.typ.pointee(), "load %s, %s", size.typ.pointee(), size)
		}
		slot := t.emit(sizes.typ, "getelementptr i64, %s, i32 %d", sizes, i)
		t.emitf("store %s, %s", t.resize(size, int64Type, false), slot)
	}
	return t.call(int32Type, "__enqueue_kernel_sized", impure,
		t.operand(in, 0), t.operand(in, 1), t.rangePointer(t.operand(in, 2)),
		t.operand(in, 3), t.generic(t.operand(in, 4), deviceEventType), t.generic(t.operand(in, 5), deviceEventType),
		t.blockKernel(in.word(6)), t.generic(t.operand(in, 7), voidType), t.resize(t.operand(in, 8), int32Type, false),
		int32Literal(uint64(len(locals))), sizes)
}

func blockQuery(name string) expression {
	return func(t *translator, in instruction) value {
		return t.call(int32Type, name, impure, t.blockKernel(in.word(0)), t.generic(t.operand(in, 1), voidType))
	}
}

func rangeQuery(name string) expression {
	return func(t *translator, in instruction) value {
		return t.call(int32Type, name, impure,
			t.rangePointer(t.operand(in, 0)), t.blockKernel(in.word(1)), t.generic(t.operand(in, 2), voidType))
	}
}
