package spirv

import "github.com/heddle-cl/heddle/internal/spv"

// A group instruction's first operand is its execution scope.
var groupExpressions = map[spv.Op]expression{
	spv.OpGroupAsyncCopy:           (*translator).asyncCopy,
	spv.OpUntypedGroupAsyncCopyKHR: (*translator).untypedAsyncCopy,
	spv.OpGroupAll:                 vote("all"),
	spv.OpGroupAny:                 vote("any"),
	spv.OpGroupBroadcast:           (*translator).broadcast,

	spv.OpGroupIAdd:          collective("", "add", plain),
	spv.OpGroupFAdd:          collective("", "add", plain),
	spv.OpGroupFMin:          collective("", "min", plain),
	spv.OpGroupUMin:          collective("", "min", plain),
	spv.OpGroupSMin:          collective("", "min", signed),
	spv.OpGroupFMax:          collective("", "max", plain),
	spv.OpGroupUMax:          collective("", "max", plain),
	spv.OpGroupSMax:          collective("", "max", signed),
	spv.OpGroupIMulKHR:       collective("", "mul", plain),
	spv.OpGroupFMulKHR:       collective("", "mul", plain),
	spv.OpGroupBitwiseAndKHR: collective("", "and", plain),
	spv.OpGroupBitwiseOrKHR:  collective("", "or", plain),
	spv.OpGroupBitwiseXorKHR: collective("", "xor", plain),
	spv.OpGroupLogicalAndKHR: collective("", "logical_and", signed),
	spv.OpGroupLogicalOrKHR:  collective("", "logical_or", signed),
	spv.OpGroupLogicalXorKHR: collective("", "logical_xor", signed),

	spv.OpGroupNonUniformIAdd:       collective(nonUniform, "add", plain),
	spv.OpGroupNonUniformFAdd:       collective(nonUniform, "add", plain),
	spv.OpGroupNonUniformIMul:       collective(nonUniform, "mul", plain),
	spv.OpGroupNonUniformFMul:       collective(nonUniform, "mul", plain),
	spv.OpGroupNonUniformSMin:       collective(nonUniform, "min", signed),
	spv.OpGroupNonUniformUMin:       collective(nonUniform, "min", plain),
	spv.OpGroupNonUniformFMin:       collective(nonUniform, "min", plain),
	spv.OpGroupNonUniformSMax:       collective(nonUniform, "max", signed),
	spv.OpGroupNonUniformUMax:       collective(nonUniform, "max", plain),
	spv.OpGroupNonUniformFMax:       collective(nonUniform, "max", plain),
	spv.OpGroupNonUniformBitwiseAnd: collective(nonUniform, "and", plain),
	spv.OpGroupNonUniformBitwiseOr:  collective(nonUniform, "or", plain),
	spv.OpGroupNonUniformBitwiseXor: collective(nonUniform, "xor", plain),
	spv.OpGroupNonUniformLogicalAnd: collective(nonUniform, "logical_and", signed),
	spv.OpGroupNonUniformLogicalOr:  collective(nonUniform, "logical_or", signed),
	spv.OpGroupNonUniformLogicalXor: collective(nonUniform, "logical_xor", signed),

	spv.OpGroupNonUniformAll:            vote(nonUniform + "all"),
	spv.OpGroupNonUniformAny:            vote(nonUniform + "any"),
	spv.OpGroupNonUniformBroadcast:      exchange(nonUniform+"broadcast", plain),
	spv.OpGroupNonUniformBroadcastFirst: exchange("broadcast_first", plain),
	spv.OpGroupNonUniformShuffle:        exchange("shuffle", plain),
	spv.OpGroupNonUniformShuffleXor:     exchange("shuffle_xor", plain),
	spv.OpGroupNonUniformShuffleUp:      exchange("shuffle_up", plain),
	spv.OpGroupNonUniformShuffleDown:    exchange("shuffle_down", plain),
	spv.OpGroupNonUniformRotateKHR: func(t *translator, in instruction) value {
		if len(in.args) > 3 {
			return exchange("clustered_rotate", signed)(t, in)
		}
		return exchange("rotate", signed)(t, in)
	},
	spv.OpGroupNonUniformElect: func(t *translator, in instruction) value {
		return t.isTrue(t.subGroupCall(in, int32Type, "elect"))
	},
	spv.OpGroupNonUniformAllEqual: func(t *translator, in instruction) value {
		v := t.widenBools(t.operand(in, 1))
		return t.reduce("and", t.gather(v.typ.of(boolType), func(i uint64) value {
			return t.isTrue(t.subGroupCall(in, int32Type, nonUniform+"all_equal", plain(t.lane(v, i))))
		}))
	},
	spv.OpGroupNonUniformBallot: func(t *translator, in instruction) value {
		return t.subGroupCall(in, maskType, "ballot", signed(t.widenBools(t.operand(in, 1))))
	},
	spv.OpGroupNonUniformInverseBallot: func(t *translator, in instruction) value {
		return t.isTrue(t.subGroupCall(in, int32Type, "inverse_ballot", plain(t.operand(in, 1))))
	},
	spv.OpGroupNonUniformBallotBitExtract: func(t *translator, in instruction) value {
		index := t.resize(t.operand(in, 2), int32Type, false)
		return t.isTrue(t.subGroupCall(in, int32Type, "ballot_bit_extract", plain(t.operand(in, 1)), plain(index)))
	},
	spv.OpGroupNonUniformBallotBitCount: func(t *translator, in instruction) value {
		operation := spv.GroupOperation(in.word(1))
		name, ok := ballotCounts[operation]
		if !ok {
			panic(fail("group operation %v does not apply to a ballot", operation))
		}
		return t.ballotQuery(in, name, t.operand(in, 2))
	},
	spv.OpGroupNonUniformBallotFindLSB: func(t *translator, in instruction) value {
		return t.ballotQuery(in, "find_lsb", t.operand(in, 1))
	},
	spv.OpGroupNonUniformBallotFindMSB: func(t *translator, in instruction) value {
		return t.ballotQuery(in, "find_msb", t.operand(in, 1))
	},

	spv.OpReadClockKHR: func(t *translator, in instruction) value {
		name := "clock_read_device"
		if spv.Scope(t.operand(in, 0).known()) > spv.ScopeDevice {
			prefix := t.groupPrefix(in)
			name = "clock_read_" + prefix[:len(prefix)-1]
		}
		return t.reinterpret(t.builtIn(int64Type, name, impure), in.result)
	},
}

var groupStatements = map[spv.Op]statement{
	spv.OpGroupWaitEvents: func(t *translator, in instruction) {
		count := t.resize(t.operand(in, 1), int32Type, false)
		t.builtIn(voidType, "wait_group_events", impure, signed(count), plain(t.generic(t.operand(in, 2), eventType)))
	},
}

const (
	workGroup  = "work_group_"
	subGroup   = "sub_group_"
	nonUniform = "non_uniform_"
)

// What each group operation adds to the name of an OpenCL C function.
var (
	collectiveForms = map[spv.GroupOperation]string{
		spv.GroupOperationReduce: "reduce_", spv.GroupOperationInclusiveScan: "scan_inclusive_", spv.GroupOperationExclusiveScan: "scan_exclusive_",
	}
	ballotCounts = map[spv.GroupOperation]string{
		spv.GroupOperationReduce: "bit_count", spv.GroupOperationInclusiveScan: "inclusive_scan", spv.GroupOperationExclusiveScan: "exclusive_scan",
	}
)

func (t *translator) groupPrefix(in instruction) string {
	switch spv.Scope(t.operand(in, 0).known()) {
	case spv.ScopeWorkgroup:
		return workGroup
	case spv.ScopeSubgroup:
		return subGroup
	}
	panic(fail("the execution scope must be Workgroup or Subgroup"))
}

func (t *translator) subGroupCall(in instruction, result *typ, name string, params ...param) value {
	if t.groupPrefix(in) != subGroup {
		panic(fail("the execution scope must be Subgroup"))
	}
	return t.builtIn(result, subGroup+name, impure, params...)
}

func (t *translator) ballotQuery(in instruction, name string, ballot value) value {
	return t.resize(t.subGroupCall(in, int32Type, "ballot_"+name, plain(ballot)), in.result, false)
}

// widenBools gives Booleans the type that OpenCL C has for predicates.
func (t *translator) widenBools(v value) value {
	if v.typ.isBoolean() {
		return t.resize(v, int32Type, false)
	}
	return v
}

// eachLane applies a function on numeric scalars to any scalar or vector.
func (t *translator) eachLane(v value, apply func(value) value) value {
	return t.gather(v.typ, func(i uint64) value {
		result := apply(t.widenBools(t.lane(v, i)))
		if v.typ.isBoolean() {
			return t.isTrue(result)
		}
		return result
	})
}

func vote(name string) expression {
	return func(t *translator, in instruction) value {
		return t.eachLane(t.operand(in, 1), func(v value) value {
			return t.builtIn(v.typ, t.groupPrefix(in)+name, impure, signed(v))
		})
	}
}

func (t *translator) broadcast(in instruction) value {
	prefix, id := t.groupPrefix(in), t.operand(in, 2)
	if prefix == subGroup {
		return exchange("broadcast", plain)(t, in)
	}
	params := []param{{}}
	for i := range id.typ.lanes() {
		params = append(params, plain(t.resize(t.lane(id, i), int64Type, false)))
	}
	return t.eachLane(t.operand(in, 1), func(v value) value {
		params[0] = plain(v)
		return t.builtIn(v.typ, prefix+"broadcast", impure, params...)
	})
}

// exchange moves a value between work-items. Its other operands are 32-bit, the first with the given sign.
func exchange(name string, sign func(value) param) expression {
	return func(t *translator, in instruction) value {
		params := []param{{}}
		for i, operand := range t.valuesOf(in.from(2)) {
			p := plain(t.resize(operand, int32Type, false))
			if i == 0 {
				p = sign(p.value)
			}
			params = append(params, p)
		}
		return t.eachLane(t.operand(in, 1), func(v value) value {
			params[0] = plain(v)
			return t.subGroupCall(in, v.typ, name, params...)
		})
	}
}

// collective translates a reduction or scan. Its prefix is nonUniform or empty.
func collective(prefix, operation string, sign func(value) param) expression {
	return func(t *translator, in instruction) value {
		return t.eachLane(t.operand(in, 2), func(v value) value {
			switch form := spv.GroupOperation(in.word(1)); {
			case form == spv.GroupOperationClusteredReduce:
				size := t.resize(t.operand(in, 3), int32Type, false)
				return t.subGroupCall(in, v.typ, "clustered_reduce_"+operation, sign(v), plain(size))
			case collectiveForms[form] == "":
				panic(fail("group operation %v is not supported", form))
			case prefix == nonUniform:
				return t.subGroupCall(in, v.typ, prefix+collectiveForms[form]+operation, sign(v))
			default:
				return t.builtIn(v.typ, t.groupPrefix(in)+collectiveForms[form]+operation, impure, sign(v))
			}
		})
	}
}

func (t *translator) asyncCopy(in instruction) value {
	return t.copyAsync(t.operand(in, 1), t.operand(in, 2), instruction{args: in.from(3)})
}

// copyAsync takes the count, the stride and the event from rest.
func (t *translator) copyAsync(to, from value, rest instruction) value {
	count, stride := t.resize(t.operand(rest, 0), int64Type, false), t.resize(t.operand(rest, 1), int64Type, false)
	return t.builtIn(eventType, "async_work_group_strided_copy", impure, plain(to), constData(from), plain(count), plain(stride), plain(t.operand(rest, 2)))
}
