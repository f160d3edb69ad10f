package spirv

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/spv"
)

// modeMetadata turns an entry point's execution modes into the metadata of OpenCL C's kernel attributes.
func (t *translator) modeMetadata(f *function) string {
	var text strings.Builder
	for _, in := range t.modes[f.id] {
		switch mode := spv.ExecutionMode(in.word(1)); mode {
		case spv.ExecutionModeLocalSize, spv.ExecutionModeLocalSizeId:
			text.WriteString(t.attachSizes("reqd_work_group_size", "work-group size", t.modeOperands(in, 3)))
		case spv.ExecutionModeLocalSizeHint, spv.ExecutionModeLocalSizeHintId:
			text.WriteString(t.attachSizes("work_group_size_hint", "work-group size", t.modeOperands(in, 3)))
		case spv.ExecutionModeSubgroupSize:
			text.WriteString(t.attachSizes("intel_reqd_sub_group_size", "sub-group size", t.modeOperands(in, 1)))
		case spv.ExecutionModeSubgroupsPerWorkgroup, spv.ExecutionModeSubgroupsPerWorkgroupId:
			text.WriteString(t.attachSizes("required_num_sub_groups", "number of sub-groups", t.modeOperands(in, 1)))
		case spv.ExecutionModeVecTypeHint:
			text.WriteString(t.attach("vec_type_hint", undefined(hintedType(in.word(2))).String(), "i32 1"))
		case spv.ExecutionModeContractionOff: // operations are fused only where they ask for it
		case spv.ExecutionModeDenormPreserve, spv.ExecutionModeSignedZeroInfNanPreserve, spv.ExecutionModeRoundingModeRTE: // the defaults
		case spv.ExecutionModeFPFastMathDefault, spv.ExecutionModeMaxWorkgroupSizeINTEL, spv.ExecutionModeMaxWorkDimINTEL,
			spv.ExecutionModeNoGlobalOffsetINTEL, spv.ExecutionModeNumSIMDWorkitemsINTEL, spv.ExecutionModeSchedulerTargetFmaxMhzINTEL,
			spv.ExecutionModeStreamingInterfaceINTEL, spv.ExecutionModeRegisterMapInterfaceINTEL, spv.ExecutionModeMaximumRegistersINTEL,
			spv.ExecutionModeMaximumRegistersIdINTEL, spv.ExecutionModeNamedMaximumRegistersINTEL: // hints
		default:
			panic(fail("execution mode %v is not supported", mode))
		}
	}
	return text.String()
}

// modeOperands returns a mode's first operands, which are literals or the ids of constants.
func (t *translator) modeOperands(in instruction, count int) []value {
	operands := make([]value, count)
	for i := range operands {
		if in.op == spv.OpExecutionModeId {
			operands[i] = t.operand(in, 2+i)
		} else {
			operands[i] = int32Literal(uint64(in.word(2 + i)))
		}
	}
	return operands
}

// attachSizes is attach for positive numbers.
func (t *translator) attachSizes(kind, meaning string, sizes []value) string {
	operands := make([]string, len(sizes))
	for i, size := range sizes {
		n := size.known()
		if n == 0 || n >= 1<<31 {
			panic(fail("%d is not a %s", n, meaning))
		}
		operands[i] = int32Literal(n).String()
	}
	return t.attach(kind, operands...)
}

// hintedType decodes the operand of VecTypeHint: the number of lanes above the component's code.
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
