package spirv

import "github.com/heddle-cl/heddle/internal/spv"

// The instructions of SPV_INTEL_subgroups, but for those on images.
var intelSubGroupExpressions = map[spv.Op]expression{
	spv.OpSubgroupShuffleINTEL: func(t *translator, in instruction) value {
		return t.fromLane(t.operand(in, 0), t.laneOperand(in, 1))
	},
	spv.OpSubgroupShuffleXorINTEL: func(t *translator, in instruction) value {
		return t.fromLane(t.operand(in, 0), t.binary("xor", t.ownLane(), t.laneOperand(in, 1)))
	},
	spv.OpSubgroupShuffleDownINTEL: func(t *translator, in instruction) value {
		return t.fromLaneOfPair(in, t.binary("add", t.ownLane(), t.laneOperand(in, 2)))
	},
	spv.OpSubgroupShuffleUpINTEL: func(t *translator, in instruction) value {
		inSecond := t.binary("add", t.ownLane(), t.maxLanes())
		return t.fromLaneOfPair(in, t.binary("sub", inSecond, t.laneOperand(in, 2)))
	},
	spv.OpSubgroupBlockReadINTEL: func(t *translator, in instruction) value {
		element := in.result.scalar()
		return t.gather(in.result, func(i uint64) value {
			return t.emit(element, "load %s, %s", element, t.blockElement(t.operand(in, 0), element, i))
		})
	},
}

var intelSubGroupStatements = map[spv.Op]statement{
	spv.OpSubgroupBlockWriteINTEL: func(t *translator, in instruction) {
		data := t.operand(in, 1)
		for i := range data.typ.lanes() {
			t.emitf("store %s, %s", t.lane(data, i), t.blockElement(t.operand(in, 0), data.typ.scalar(), i))
		}
	},
}

func (t *translator) ownLane() value  { return t.builtIn(int32Type, "get_sub_group_local_id", pure) }
func (t *translator) maxLanes() value { return t.builtIn(int32Type, "get_max_sub_group_size", pure) }

func (t *translator) laneOperand(in instruction, i int) value {
	return t.resize(t.operand(in, i), int32Type, false)
}

func (t *translator) fromLane(data, lane value) value {
	return t.eachLane(data, func(v value) value {
		return t.builtIn(v.typ, "sub_group_shuffle", impure, plain(v), plain(lane))
	})
}

// fromLaneOfPair indexes the lanes of the first operand followed by those of the second.
func (t *translator) fromLaneOfPair(in instruction, index value) value {
	size := t.maxLanes()
	lane := t.binary("urem", index, size)
	first := t.fromLane(t.operand(in, 0), lane)
	if in.word(0) == in.word(1) {
		return first
	}
	second := t.fromLane(t.operand(in, 1), lane)
	return t.choose(t.compare("icmp ult", index, size), first, second)
}

// blockElement returns the address of a work-item's i-th component. A block holds the first
// component of every lane, then the second of every lane, and so on.
func (t *translator) blockElement(block value, element *typ, i uint64) value {
	if block.typ.kind != kindPointer || element.kind != kindInt && element.kind != kindFloat {
		panic(fail("a block access needs a pointer and numbers"))
	}
	row := t.binary("mul", t.resize(t.maxLanes(), int64Type, false), literal(int64Type, i))
	index := t.binary("add", row, t.resize(t.ownLane(), int64Type, false))
	return t.emit(block.typ, "getelementptr %s, %s, %s", element, block, index)
}
