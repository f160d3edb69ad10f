package spirv

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/spv"
)

// A query is the OpenCL C function behind a built-in variable.
type query struct {
	name         string
	result       *typ
	perDimension bool
}

var maskType = vectorType(int32Type, 4)

var builtInQueries = map[spv.BuiltIn]query{
	spv.BuiltInNumWorkgroups:             {"get_num_groups", int64Type, true},
	spv.BuiltInWorkgroupSize:             {"get_local_size", int64Type, true},
	spv.BuiltInWorkgroupId:               {"get_group_id", int64Type, true},
	spv.BuiltInLocalInvocationId:         {"get_local_id", int64Type, true},
	spv.BuiltInGlobalInvocationId:        {"get_global_id", int64Type, true},
	spv.BuiltInLocalInvocationIndex:      {"get_local_linear_id", int64Type, false},
	spv.BuiltInWorkDim:                   {"get_work_dim", int32Type, false},
	spv.BuiltInGlobalSize:                {"get_global_size", int64Type, true},
	spv.BuiltInEnqueuedWorkgroupSize:     {"get_enqueued_local_size", int64Type, true},
	spv.BuiltInGlobalOffset:              {"get_global_offset", int64Type, true},
	spv.BuiltInGlobalLinearId:            {"get_global_linear_id", int64Type, false},
	spv.BuiltInSubgroupSize:              {"get_sub_group_size", int32Type, false},
	spv.BuiltInSubgroupMaxSize:           {"get_max_sub_group_size", int32Type, false},
	spv.BuiltInNumSubgroups:              {"get_num_sub_groups", int32Type, false},
	spv.BuiltInNumEnqueuedSubgroups:      {"get_enqueued_num_sub_groups", int32Type, false},
	spv.BuiltInSubgroupId:                {"get_sub_group_id", int32Type, false},
	spv.BuiltInSubgroupLocalInvocationId: {"get_sub_group_local_id", int32Type, false},
	spv.BuiltInSubgroupEqMask:            {"get_sub_group_eq_mask", maskType, false},
	spv.BuiltInSubgroupGeMask:            {"get_sub_group_ge_mask", maskType, false},
	spv.BuiltInSubgroupGtMask:            {"get_sub_group_gt_mask", maskType, false},
	spv.BuiltInSubgroupLeMask:            {"get_sub_group_le_mask", maskType, false},
	spv.BuiltInSubgroupLtMask:            {"get_sub_group_lt_mask", maskType, false},
}

// builtInVariable turns a load of the whole variable into calls. A function that does anything
// else with the variable's address gets a private copy.
func (t *translator) builtInVariable(in instruction, builtIn spv.BuiltIn) value {
	q, ok := builtInQueries[builtIn]
	if !ok {
		panic(fail("built-in variable %v is not part of OpenCL", builtIn))
	}
	ty, lanes := in.result.pointee(), q.result.lanes()
	if q.perDimension {
		lanes = 3
	}
	if in.result.storage != spv.StorageClassInput || ty.scalar().kind != kindInt || ty.lanes() != lanes {
		panic(fail("the variable for %s must be Input and hold %d integers", q.name, lanes))
	}
	read := func() value {
		if !q.perDimension {
			return t.resize(t.builtIn(q.result, q.name, pure), ty.scalar(), false)
		}
		parts := make([]value, lanes)
		for i := range parts {
			parts[i] = t.resize(t.builtIn(q.result, q.name, pure, plain(int32Literal(uint64(i)))), ty.scalar(), false)
		}
		v := t.assemble(ty, parts)
		v.parts = parts
		return v
	}
	name := fmt.Sprintf("%%%s.%d", q.name, in.id)
	return value{typ: in.result, text: name, read: read, prologue: func() {
		t.emitf("%s = alloca %s", name, ty)
		t.emitf("store %s, ptr %s", read(), name)
	}}
}
