package ptx

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

var warp = map[string]func(*translator){
	"shfl": (*translator).shuffle, "vote": (*translator).vote, "redux": (*translator).reduce,
	"bar": (*translator).barrier, "barrier": (*translator).barrier,
	"match": func(t *translator) {
		t.need("any")
		t.need("b32")
		t.write(b32, t.onWords("match", t.mask(2), t.read(1, b32)))
	},
	"activemask": func(t *translator) {
		t.need("b32")
		t.write(b32, t.onWords("active_lanes"))
	},
	"nanosleep": func(t *translator) {
		t.need("u32")
		t.builtin("__hip_sleep", t.m.Context().Void(), t.read(0, u32))
	},
	"trap": func(t *translator) { t.Call(t.m.Intrinsic("llvm.trap")) },
}

func (t *translator) onWords(name string, args ...llvm.Value) llvm.Value {
	return t.builtin("__hip_"+name, t.integer(32), args...)
}

// mask is an operand of the .sync forms. The older forms mean the active lanes.
func (t *translator) mask(i int) llvm.Value {
	if t.has("sync") {
		return t.read(i, b32)
	}
	return t.onWords("implied_mask")
}

func (t *translator) shuffle() {
	t.need("b32")
	mode, by, bounds := t.need("up", "down", "bfly", "idx"), t.read(2, b32), t.read(3, b32)
	moved := t.onWords("shuffle_"+mode, t.mask(4), t.read(1, b32), by, bounds)

	and := func(x, y llvm.Value) llvm.Value { return t.Binary(llvm.And, x, y) }
	lane, last := t.onWords("lane"), t.word(31)
	segment := and(t.Binary(llvm.LShr, bounds, t.word(8)), last)
	inSegment := func(x llvm.Value) llvm.Value {
		return t.Binary(llvm.Or, and(lane, segment), and(and(x, last), t.Not(segment)))
	}
	source := inSegment(by)
	if mode != "idx" {
		source = t.Binary(map[string]llvm.Opcode{"up": llvm.Sub, "down": llvm.Add, "bfly": llvm.Xor}[mode], lane, and(by, last))
	}
	t.writePair(b32, moved, t.ICmp(choose(mode == "up", llvm.SGE, llvm.SLE), source, inSegment(bounds)))
}

func (t *translator) vote() {
	mode := t.need("ballot", "any", "all")
	t.need(choose(mode == "ballot", "b32", "pred"))
	result := t.onWords(mode, t.mask(2), t.IntCast(t.read(1, pred), t.integer(32), false))
	t.write(b32, result)
}

func (t *translator) reduce() {
	name, signed := t.need("add", "min", "max", "and", "or", "xor"), t.need("s32", "u32", "b32") == "s32"
	if !signed && name[0] == 'm' {
		name = "u" + name
	}
	t.write(b32, t.onWords("reduce_"+name, t.mask(2), t.read(1, b32)))
}

// barrier takes only that of the warp, and barrier 0 for the whole block.
func (t *translator) barrier() {
	t.need("sync")
	if t.has("warp") {
		t.builtin("__hip_sync_warp", t.m.Context().Void(), t.read(0, b32))
		return
	}
	t.has("aligned")
	t.has("cta")
	require(t.operand(0) == "0")
	const localAndGlobal = 3
	t.builtin("_Z7barrierj", t.m.Context().Void(), t.word(localAndGlobal))
}

var geometry = map[string]string{
	"tid": "_Z12get_local_idj", "ntid": "_Z14get_local_sizej", "ctaid": "_Z12get_group_idj", "nctaid": "_Z14get_num_groupsj",
}

func (t *translator) specialRegister(name string) llvm.Value {
	long := t.integer(64)
	if vector, axis, found := strings.Cut(name, "."); found {
		require(geometry[vector] != "" && len(axis) == 1 && strings.ContainsAny(axis, "xyz"))
		return t.builtin(geometry[vector], long, t.word(uint64(axis[0]-'x')))
	}
	fromLane := func(bits int64) llvm.Value { return t.Binary(llvm.Shl, t.word(uint64(bits)), t.onWords("lane")) }
	switch name {
	case "laneid":
		return t.onWords("lane")
	case "warpid":
		return t.builtin("_Z16get_sub_group_idv", t.integer(32))
	case "lanemask_eq":
		return fromLane(1)
	case "lanemask_ge":
		return fromLane(-1)
	case "lanemask_gt":
		return fromLane(-2)
	case "lanemask_lt":
		return t.Not(fromLane(-1))
	case "lanemask_le":
		return t.Not(fromLane(-2))
	case "clock", "clock64":
		return t.builtin("__hip_clock", long)
	}
	panic(unknown{})
}
