package spirv

import "github.com/heddle-cl/heddle/internal/spv"

// An atomic instruction's operands are its pointer, scope and semantics, then
// its values. All are given the widest scope.
var atomicExpressions = map[spv.Op]expression{
	spv.OpAtomicLoad: func(t *translator, in instruction) value {
		return t.emit(in.result, "load atomic %s, %s %s, align %d",
			in.result, t.operand(in, 0), t.orderOf(in, 2).forLoad(), in.result.bits/8)
	},
	spv.OpAtomicCompareExchange:     (*translator).compareExchange,
	spv.OpAtomicCompareExchangeWeak: (*translator).compareExchange,
	spv.OpAtomicIIncrement: func(t *translator, in instruction) value {
		return t.modify("add", in, literal(in.result, 1))
	},
	spv.OpAtomicIDecrement: func(t *translator, in instruction) value {
		return t.modify("sub", in, literal(in.result, 1))
	},
	spv.OpAtomicFlagTestAndSet: func(t *translator, in instruction) value {
		return t.isTrue(t.modify("xchg", in, int32Literal(1)))
	},
	spv.OpAtomicExchange: modification("xchg"),
	spv.OpAtomicIAdd:     modification("add"),
	spv.OpAtomicISub:     modification("sub"),
	spv.OpAtomicSMin:     modification("min"),
	spv.OpAtomicUMin:     modification("umin"),
	spv.OpAtomicSMax:     modification("max"),
	spv.OpAtomicUMax:     modification("umax"),
	spv.OpAtomicAnd:      modification("and"),
	spv.OpAtomicOr:       modification("or"),
	spv.OpAtomicXor:      modification("xor"),
	spv.OpAtomicFAddEXT:  modification("fadd"),
	spv.OpAtomicFMinEXT:  modification("fmin"),
	spv.OpAtomicFMaxEXT:  modification("fmax"),
}

var atomicStatements = map[spv.Op]statement{
	spv.OpAtomicStore:     func(t *translator, in instruction) { t.atomicStore(in, t.operand(in, 3)) },
	spv.OpAtomicFlagClear: func(t *translator, in instruction) { t.atomicStore(in, int32Literal(0)) },
	spv.OpControlBarrier: func(t *translator, in instruction) {
		t.builtIn(voidType, t.groupPrefix(in)+"barrier", impure, t.fenceFlags(in, 2), t.memoryScope(in, 1))
	},
	// Every work-item that arrives must also wait, so the wait can be the whole barrier.
	spv.OpControlBarrierArriveINTEL: func(*translator, instruction) {},
	spv.OpControlBarrierWaitINTEL: func(t *translator, in instruction) {
		const allMemory = 7 // The arrival may have named other memory than the wait.
		t.builtIn(voidType, t.groupPrefix(in)+"barrier", impure, plain(int32Literal(allMemory)), t.memoryScope(in, 1))
	},
	spv.OpMemoryBarrier: func(t *translator, in instruction) {
		order := param{value: int32Literal(uint64(t.orderOf(in, 1))), enum: "memory_order"}
		t.builtIn(voidType, "atomic_work_item_fence", impure, t.fenceFlags(in, 1), order, t.memoryScope(in, 0))
	},
}

// An order has the value of OpenCL C's memory_order.
type order uint8

const (
	relaxed        order = 0
	acquire        order = 2
	release        order = 3
	acquireRelease order = 4
	sequential     order = 5
)

func (o order) String() string {
	return [...]string{
		relaxed: "monotonic", acquire: "acquire", release: "release", acquireRelease: "acq_rel", sequential: "seq_cst",
	}[o]
}

// forLoad and forStore strengthen the orders that LLVM refuses there.
func (o order) forLoad() order {
	if o == release || o == acquireRelease {
		return sequential
	}
	return o
}

func (o order) forStore() order {
	if o == acquire || o == acquireRelease {
		return sequential
	}
	return o
}

// orderOf reads memory semantics. Those computed at run time count as the strongest.
func (t *translator) orderOf(in instruction, i int) order {
	semantics := t.operand(in, i)
	has := func(bit spv.MemorySemantics) bool { return spv.MemorySemantics(semantics.bits)&bit != 0 }
	switch {
	case !semantics.literal || has(spv.MemorySemanticsSequentiallyConsistent):
		return sequential
	case has(spv.MemorySemanticsAcquireRelease):
		return acquireRelease
	case has(spv.MemorySemanticsRelease):
		return release
	case has(spv.MemorySemanticsAcquire):
		return acquire
	}
	return relaxed
}

// fenceShift turns CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE into memory semantics.
const fenceShift = 8

// The values of OpenCL C's cl_mem_fence_flags.
const localFence, globalFence, imageFence = 1, 2, 4

func (t *translator) fenceFlags(in instruction, i int) param {
	semantics := t.operand(in, i)
	if !semantics.literal {
		return plain(int32Literal(localFence | globalFence | imageFence))
	}
	flags := semantics.bits >> fenceShift & (localFence | globalFence)
	if spv.MemorySemantics(semantics.bits)&spv.MemorySemanticsImageMemory != 0 {
		flags |= imageFence
	}
	return plain(int32Literal(flags))
}

// memoryScopes gives the values of OpenCL C's memory_scope.
var memoryScopes = map[spv.Scope]uint64{
	spv.ScopeInvocation: 0, spv.ScopeWorkgroup: 1, spv.ScopeDevice: 2, spv.ScopeCrossDevice: 3, spv.ScopeSubgroup: 4,
}

// memoryScope reads a scope. One that is computed at run time counts as the widest.
func (t *translator) memoryScope(in instruction, i int) param {
	operand := t.operand(in, i)
	scope, known := memoryScopes[spv.Scope(operand.bits)]
	if !operand.literal || !known {
		scope = memoryScopes[spv.ScopeCrossDevice]
	}
	return param{value: int32Literal(scope), enum: "memory_scope"}
}

func (t *translator) atomicStore(in instruction, v value) {
	t.emitf("store atomic %s, %s %s, align %d", v, t.operand(in, 0), t.orderOf(in, 2).forStore(), v.typ.bits/8)
}

func (t *translator) modify(operation string, in instruction, v value) value {
	return t.emit(v.typ, "atomicrmw %s %s, %s %s", operation, t.operand(in, 0), v, t.orderOf(in, 2))
}

func modification(operation string) expression {
	return func(t *translator, in instruction) value { return t.modify(operation, in, t.operand(in, 3)) }
}

func (t *translator) compareExchange(in instruction) value {
	pair := &typ{kind: kindStruct, llvm: "{ " + in.result.llvm + ", i1 }", members: []*typ{in.result, boolType}}
	return t.extract(t.emit(pair, "cmpxchg %s, %s, %s %s %s",
		t.operand(in, 0), t.operand(in, 5), t.operand(in, 4), t.orderOf(in, 2), t.orderOf(in, 3).forLoad()), 0)
}
