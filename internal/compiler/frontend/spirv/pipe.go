package spirv

import "github.com/heddle-cl/heddle/internal/spv"

// Pipe instructions have the operands of the functions that clang calls.
var pipeExpressions = map[spv.Op]expression{
	spv.OpReadPipe:                     pipeFunction("__read_pipe_2"),
	spv.OpWritePipe:                    pipeFunction("__write_pipe_2"),
	spv.OpReservedReadPipe:             pipeFunction("__read_pipe_4"),
	spv.OpReservedWritePipe:            pipeFunction("__write_pipe_4"),
	spv.OpReserveReadPipePackets:       pipeFunction("__reserve_read_pipe"),
	spv.OpReserveWritePipePackets:      pipeFunction("__reserve_write_pipe"),
	spv.OpGroupReserveReadPipePackets:  groupPipeFunction("reserve_read_pipe"),
	spv.OpGroupReserveWritePipePackets: groupPipeFunction("reserve_write_pipe"),
	spv.OpGetNumPipePackets:            pipeQuery("__get_pipe_num_packets"),
	spv.OpGetMaxPipePackets:            pipeQuery("__get_pipe_max_packets"),
	spv.OpIsValidReserveId: func(t *translator, in instruction) value {
		return t.builtIn(boolType, "is_valid_reserve_id", impure, plain(t.operand(in, 0)))
	},
}

var pipeStatements = map[spv.Op]statement{
	spv.OpCommitReadPipe:       withoutResult(pipeFunction("__commit_read_pipe")),
	spv.OpCommitWritePipe:      withoutResult(pipeFunction("__commit_write_pipe")),
	spv.OpGroupCommitReadPipe:  withoutResult(groupPipeFunction("commit_read_pipe")),
	spv.OpGroupCommitWritePipe: withoutResult(groupPipeFunction("commit_write_pipe")),
}

func withoutResult(translate expression) statement {
	return func(t *translator, in instruction) {
		in.result = voidType
		translate(t, in)
	}
}

func pipeFunction(name string) expression {
	return func(t *translator, in instruction) value {
		args := t.valuesOf(in.args)
		for i, arg := range args {
			switch arg.typ.kind {
			case kindPointer:
				args[i] = t.generic(arg, voidType)
			case kindInt:
				args[i] = t.resize(arg, int32Type, false)
			}
		}
		return t.call(in.result, name, impure, args...)
	}
}

func groupPipeFunction(name string) expression {
	return func(t *translator, in instruction) value {
		prefix := t.groupPrefix(in)
		in.args = in.from(1)
		return pipeFunction("__"+prefix+name)(t, in)
	}
}

func pipeQuery(name string) expression {
	return func(t *translator, in instruction) value {
		return pipeFunction(name+accessCodes[t.operand(in, 0).typ.access])(t, in)
	}
}
