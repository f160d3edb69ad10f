package converge

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
)

const lanes = 8

// span is a loop: the blocks from its header to its last latch.
type span struct{ first, last int }

func (s span) holds(block int) bool { return s.first <= block && block <= s.last }

// randomFunction returns a function with the blocks b0, b1 and so on, and its loops, outer ones first.
func randomFunction(r *rand.Rand, irreducible bool) (string, []span) {
	count := 4 + r.IntN(14)
	var loops []span
	for first := range count - 1 {
		limit := count - 1
		for _, l := range loops {
			if l.holds(first) {
				limit = l.last
			}
		}
		if first < limit && r.IntN(4) == 0 {
			loops = append(loops, span{first, first + r.IntN(limit-first)})
		}
	}
	// forward picks a later block, up to a limit, that can be entered from a block.
	forward := func(from, limit int) int {
		for {
			to := from + 1 + r.IntN(min(limit-from, 2+r.IntN(8)))
			intrudes := slices.ContainsFunc(loops, func(l span) bool { return l.holds(to) && to != l.first && !l.holds(from) })
			if irreducible || !intrudes {
				return to
			}
		}
	}
	var text strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&text, format+"\n", args...) }
	line(declarations + "define void @k(i32 %%n) {\n%%lane = call i32 @lane()")
	for i := range 3 + count {
		line("%%v%d = alloca i32\nstore i32 %%n, ptr %%v%[1]d", i)
	}
	line("br label %%b0")
	for b := range count {
		line("b%d:", b)
		if r.IntN(3) == 0 {
			line("%%m%d = call i32 @active()\ncall void @use(i32 %%m%[1]d)", b)
		}
		addend := []string{"%lane", "%n", "5", "11"}[r.IntN(4)]
		line("%%a%d = load i32, ptr %%v%d\n%%p%[1]d = mul i32 %%a%[1]d, 37\n%%s%[1]d = add i32 %%p%[1]d, %[3]s", b, r.IntN(3), addend)
		line("store i32 %%s%d, ptr %%v%d\n%%c%[1]d = urem i32 %%s%[1]d, 3", b, r.IntN(3))
		inner := span{-1, count - 1}
		for _, l := range loops {
			if l.holds(b) {
				inner = l
			}
		}
		switch kind := r.IntN(5); {
		case b == count-1:
			line("ret void")
		case b == inner.last || inner.first >= 0 && kind == 0:
			// Each latch refuses every fourth time, so that loops end.
			line("%%t%d = load i32, ptr %%v%d\n%%u%[1]d = add i32 %%t%[1]d, 1\nstore i32 %%u%[1]d, ptr %%v%[2]d", b, 3+b)
			line("%%w%d = urem i32 %%u%[1]d, 4\n%%x%[1]d = mul i32 %%w%[1]d, %%c%[1]d\n%%y%[1]d = icmp ne i32 %%x%[1]d, 0", b)
			line("br i1 %%y%d, label %%b%d, label %%b%d", b, inner.first, b+1)
		case kind == 1:
			line("br label %%b%d", forward(b, inner.last))
		default:
			stay, any, other := forward(b, inner.last), forward(b, count-1), forward(b, count-1)
			if kind == 2 {
				line("switch i32 %%c%d, label %%b%d [i32 0, label %%b%d i32 1, label %%b%d]", b, stay, any, other)
			} else {
				line("%%y%d = icmp eq i32 %%c%[1]d, 0\nbr i1 %%y%[1]d, label %%b%d, label %%b%d", b, any, stay)
			}
		}
	}
	line("}")
	return text.String(), loops
}

// thread interprets one lane.
type thread struct {
	lane   uint32
	at     llvm.Value // nil once it has ended
	values map[llvm.Value]uint32
	// used holds the masks that it has passed to @use.
	used []uint32
}

func newThreads(f llvm.Value) (threads []*thread) {
	for lane := range uint32(lanes) {
		threads = append(threads, &thread{lane: lane, at: f.EntryBlock().First(), values: map[llvm.Value]uint32{f.Params()[0]: 7}})
	}
	return threads
}

func (t *thread) operand(i int) uint32 {
	v := t.at.Operand(i)
	if v.Kind() == llvm.IntValue {
		return uint32(v.Uint())
	}
	return t.values[v]
}

func (t *thread) callee() string {
	if t.at.IsNil() || t.at.Opcode() != llvm.Call {
		return ""
	}
	return t.at.Callee().Name()
}

// step runs one instruction. A query or a ballot gives the answer.
func (t *thread) step(answer uint32) {
	var result uint32
	switch op := t.at.Opcode(); op {
	case llvm.Ret:
		t.at = llvm.Value{}
		return
	case llvm.Br, llvm.Switch:
		t.branch()
		return
	case llvm.Call:
		result = answer
		if t.callee() == "lane" {
			result = t.lane
		} else if t.callee() == "use" {
			t.used = append(t.used, t.operand(0)&(1<<lanes-1))
		}
	case llvm.BitCast: // what reg2mem leaves
	case llvm.Select:
		result = t.operand(2 - int(t.operand(0)))
	case llvm.ICmp:
		x, y := int32(t.operand(0)), int32(t.operand(1))
		if map[llvm.IntPredicate]bool{llvm.EQ: x == y, llvm.NE: x != y, llvm.SLT: x < y, llvm.SLE: x <= y, llvm.SGE: x >= y, llvm.ULE: uint32(x) <= uint32(y)}[t.at.IntPredicate()] {
			result = 1
		}
	default:
		x, y := t.operand(0), t.operand(1)
		results := map[llvm.Opcode]uint32{llvm.Add: x + y, llvm.Mul: x * y, llvm.And: x & y, llvm.Or: x | y, llvm.Xor: x ^ y, llvm.URem: x % max(y, 1)}
		if _, known := results[op]; !known {
			panic("cannot interpret " + t.at.String())
		}
		result = results[op]
	}
	t.values[t.at], t.at = result, t.at.Next()
}

func (t *thread) branch() {
	from, targets := t.at.Block(), t.at.Successors()
	to := targets[0]
	if t.at.Opcode() == llvm.Switch {
		if choice := int(t.operand(0)) + 1; choice < len(targets) { // the cases count from 0
			to = targets[choice]
		}
	} else if len(targets) == 2 {
		to = targets[1-t.operand(0)]
	}
	phis := map[llvm.Value]uint32{}
	for t.at = to.First(); t.at.Opcode() == llvm.Phi; t.at = t.at.Next() {
		for i := range t.at.NumOperands() {
			if t.at.IncomingBlock(i) == from {
				phis[t.at] = t.operand(i)
			}
		}
	}
	for phi, value := range phis {
		t.values[phi] = value
	}
}

// inLockStep runs the earliest block that has lanes, again and again. Lanes that go round a loop
// wait until the others have finished its iteration.
func inLockStep(f llvm.Value, loops []span) []*thread {
	threads, blocks := newThreads(f), f.Blocks()
	const ended = 1 << 20
	turns := make([]int, lanes) // twice the number of the block, or one more for the end of a loop
	for turn := 0; turn != ended; turn = slices.Min(turns) {
		var mask uint32
		for lane := range threads {
			if turns[lane] == turn {
				mask |= 1 << lane
			}
		}
		for lane, t := range threads {
			if turns[lane] != turn {
				continue
			}
			for turn%2 == 0 && t.at != t.at.Block().Terminator() {
				t.step(mask)
			}
			if turn%2 == 0 {
				t.step(0)
			}
			if t.at.IsNil() {
				turns[lane] = ended
				continue
			}
			next := slices.Index(blocks, t.at.Block())
			turns[lane] = 2 * next
			if turn%2 == 0 && 2*next <= turn {
				l := loops[slices.IndexFunc(loops, func(l span) bool { return l.first+1 == next })]
				turns[lane] = 2*(l.last+1) + 1
			}
		}
	}
	return threads
}

// independently lets each lane run ahead until a ballot or a use names others. It returns nil if
// those never all come to that instruction with that mask.
func independently(f llvm.Value) []*thread {
	threads := newThreads(f)
	waits := func(t *thread) bool { return t.callee() == "ballot" || t.callee() == "use" }
	for progress := true; progress; {
		progress = false
		for _, t := range threads {
			for !t.at.IsNil() && !waits(t) {
				t.step(0)
				progress = true
			}
			if t.at.IsNil() || t.operand(0)>>t.lane&1 == 0 {
				continue
			}
			named := slices.DeleteFunc(slices.Clone(threads), func(other *thread) bool { return t.operand(0)>>other.lane&1 == 0 })
			if slices.ContainsFunc(named, func(other *thread) bool { return other.at != t.at || other.operand(0) != t.operand(0) }) {
				continue
			}
			var votes uint32
			for _, other := range named {
				votes |= other.operand(1) << other.lane
			}
			for _, other := range named {
				other.step(votes)
			}
			progress = true
		}
	}
	if slices.ContainsFunc(threads, func(t *thread) bool { return !t.at.IsNil() }) {
		return nil
	}
	return threads
}

// Lock step is defined only for loops with one way in. With others, the lanes of a mask must still
// all come, and each lane must still take its own path.
func TestMasksAreThoseOfLockStep(t *testing.T) {
	for seed := range uint64(200) {
		irreducible := seed%4 == 0
		text, loops := randomFunction(rand.New(rand.NewPCG(seed, 0)), irreducible)
		m := passtest.Module(t, text)
		if err := (llvm.Machine{}).RunPasses(m, "function(mem2reg)"); err != nil {
			t.Fatal(err)
		}
		want := inLockStep(m.Function("k"), loops)
		solve(t, m, false)
		got := independently(m.Function("k"))
		if got == nil {
			t.Fatalf("seed %d: deadlock in\n%s", seed, m)
		}
		for lane, thread := range got {
			if len(thread.used) != len(want[lane].used) || !irreducible && !slices.Equal(thread.used, want[lane].used) {
				t.Fatalf("seed %d: lane %d has the masks %x, want %x in\n%s\n%s", seed, lane, thread.used, want[lane].used, text, m)
			}
		}
	}
}
