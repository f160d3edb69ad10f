package spirv

import "fmt"

// A query is the OpenCL C function behind a built-in variable.
type query struct {
	name         string
	result       *typ
	perDimension bool
}

var maskType = vectorType(int32Type, 4)

var builtInQueries = map[uint32]query{
	24:   {"get_num_groups", int64Type, true},
	25:   {"get_local_size", int64Type, true},
	26:   {"get_group_id", int64Type, true},
	27:   {"get_local_id", int64Type, true},
	28:   {"get_global_id", int64Type, true},
	29:   {"get_local_linear_id", int64Type, false},
	30:   {"get_work_dim", int32Type, false},
	31:   {"get_global_size", int64Type, true},
	32:   {"get_enqueued_local_size", int64Type, true},
	33:   {"get_global_offset", int64Type, true},
	34:   {"get_global_linear_id", int64Type, false},
	36:   {"get_sub_group_size", int32Type, false},
	37:   {"get_max_sub_group_size", int32Type, false},
	38:   {"get_num_sub_groups", int32Type, false},
	39:   {"get_enqueued_num_sub_groups", int32Type, false},
	40:   {"get_sub_group_id", int32Type, false},
	41:   {"get_sub_group_local_id", int32Type, false},
	4416: {"get_sub_group_eq_mask", maskType, false},
	4417: {"get_sub_group_ge_mask", maskType, false},
	4418: {"get_sub_group_gt_mask", maskType, false},
	4419: {"get_sub_group_le_mask", maskType, false},
	4420: {"get_sub_group_lt_mask", maskType, false},
}

// builtInVariable becomes a private variable of each function that uses it, so
// that any use of its address works.
func (t *translator) builtInVariable(in instruction, builtIn uint32) value {
	q, ok := builtInQueries[builtIn]
	if !ok {
		panic(fail("built-in variable %d is not part of OpenCL", builtIn))
	}
	ty, lanes := in.result.pointee(), q.result.lanes()
	if q.perDimension {
		lanes = 3
	}
	if in.result.storage != storageInput || ty.scalar().kind != kindInt || ty.lanes() != lanes {
		panic(fail("the variable for %s must be Input and hold %d integers", q.name, lanes))
	}
	name := fmt.Sprintf("%%%s.%d", q.name, in.id)
	return value{typ: in.result, text: name, prologue: func() {
		var v value
		if q.perDimension {
			v = t.gather(vectorType(q.result, lanes), func(i uint64) value {
				return t.builtIn(q.result, q.name, pure, plain(int32Literal(i)))
			})
		} else {
			v = t.builtIn(q.result, q.name, pure)
		}
		t.emitf("%s = alloca %s", name, ty)
		t.emitf("store %s, ptr %s", t.resize(v, ty.scalar(), false), name)
	}}
}
