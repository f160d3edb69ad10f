package bounds

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
)

func unsigned(n int64, width uint8) uint64 { return uint64(n) << (64 - width) >> (64 - width) }
func signed(n int64, width uint8) int64    { return n << (64 - width) >> (64 - width) }

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// exact computes one value of a term. Where LLVM leaves that open, any value will do.
func exact(t abi.Term, a, b, c int64, width uint8) int64 {
	ua, ub, sa, sb := unsigned(a, width), unsigned(b, width), signed(a, width), signed(b, width)
	if t.Op >= abi.TermDivide && t.Op <= abi.TermRemainderUnsigned && b == 0 {
		return wrap(a+12345, t.Bits)
	}
	return wrap(map[abi.TermOp]func() int64{
		abi.TermTruncate: func() int64 { return a }, abi.TermZeroExtend: func() int64 { return int64(ua) },
		abi.TermSignExtend: func() int64 { return sa }, abi.TermAdd: func() int64 { return a + b },
		abi.TermSubtract: func() int64 { return a - b }, abi.TermMultiply: func() int64 { return a * b },
		abi.TermDivide: func() int64 { return sa / sb }, abi.TermDivideUnsigned: func() int64 { return int64(ua / ub) },
		abi.TermRemainder: func() int64 { return sa % sb }, abi.TermRemainderUnsigned: func() int64 { return int64(ua % ub) },
		abi.TermShiftLeft: func() int64 { return a << ub }, abi.TermShiftRight: func() int64 { return sa >> ub },
		abi.TermShiftRightUnsigned: func() int64 { return int64(ua >> ub) }, abi.TermAnd: func() int64 { return a & b },
		abi.TermOr: func() int64 { return a | b }, abi.TermXor: func() int64 { return a ^ b },
		abi.TermMin: func() int64 { return min(sa, sb) }, abi.TermMinUnsigned: func() int64 { return int64(min(ua, ub)) },
		abi.TermMax: func() int64 { return max(sa, sb) }, abi.TermMaxUnsigned: func() int64 { return int64(max(ua, ub)) },
		abi.TermEqual: func() int64 { return bit(a == b) }, abi.TermLess: func() int64 { return bit(sa < sb) },
		abi.TermLessUnsigned: func() int64 { return bit(ua < ub) }, abi.TermSelect: func() int64 { return []int64{c, b}[a] },
	}[t.Op](), t.Bits)
}

// near returns a value that is small, or close to a power of two.
func near(random *rand.Rand, width uint8) int64 {
	base := []int64{0, 0, 0, 1 << random.IntN(int(width)), -1 << random.IntN(int(width)), 1 << (width - 1)}[random.IntN(6)]
	return wrap(base+int64(random.IntN(9))-3, width)
}

// sample is random terms, with one value for each, and a state that allows those values.
type sample struct {
	*rand.Rand
	analysis
	actual []int64
}

func (s *sample) add(t abi.Term, value int64) int32 {
	s.Terms, s.actual = append(s.Terms, t), append(s.actual, value)
	return int32(len(s.Terms) - 1)
}

func (s *sample) around(value int64, width uint8) interval {
	x := exactly(value)
	for range s.IntN(3) {
		x = x.hull(exactly(near(s.Rand, width)))
	}
	return x
}

func (s *sample) term(width uint8, depth int) int32 {
	if old := slices.IndexFunc(s.Terms, func(t abi.Term) bool { return t.Bits == width }); old >= 0 && s.IntN(4) == 0 {
		return int32(old)
	}
	if depth == 0 {
		value := near(s.Rand, width)
		term := s.add(abi.Term{Bits: width}, value)
		s.state.set(term, values{interval: s.around(value, width)})
		return term
	}
	t := abi.Term{Op: abi.TermTruncate + abi.TermOp(s.IntN(int(abi.TermSelect-abi.TermTruncate)+1)), Bits: width}
	from := []uint8{1, 8, 32, 64}[s.IntN(4)]
	compares := t.Op >= abi.TermEqual && t.Op < abi.TermSelect
	switch {
	case compares && width != 1, t.Op.Arity() == 1 && (from == width || from > width != (t.Op == abi.TermTruncate)):
		return s.term(width, depth)
	case t.Op.Arity() > 1 && !compares:
		from = width
	}
	var operands [3]int64
	for i := range t.Op.Arity() {
		if t.Op == abi.TermSelect && i == 0 {
			t.Operands[i] = s.term(1, s.IntN(depth))
		} else {
			t.Operands[i] = s.term(from, s.IntN(depth))
		}
		operands[i] = s.actual[t.Operands[i]]
	}
	return s.add(t, exact(t, operands[0], operands[1], operands[2], from))
}

func TestIntervalsHoldTheActualValues(t *testing.T) {
	for seed := range uint64(40_000) {
		s := sample{Rand: rand.New(rand.NewPCG(seed, 0)), analysis: analysis{Indexing: &abi.Indexing{}, launch: &Launch{}, state: &state{}}}
		root := s.term([]uint8{1, 1, 8, 32, 64}[s.IntN(5)], 3)
		s.memo = make([]memo, len(s.Terms))
		s.enter(s.state)
		if !s.assume(root, s.around(s.actual[root], s.Terms[root].Bits)) {
			t.Fatalf("seed %d: a true assumption is refused: %+v %v", seed, s.Terms, s.actual)
		}
		for term, value := range s.actual {
			if x := s.value(int32(term)); !x.holds(exactly(value)) || !anything(s.Terms[term].Bits).holds(x) {
				t.Fatalf("seed %d: term %d is %d, and not in %v: %+v %v", seed, term, value, x, s.Terms, s.actual)
			}
		}
	}
}

// counting is: for (long k = first; k < limit; k += step) a[k] = 0, with bytes for elements.
func counting(noWrap bool) *abi.Indexing {
	const first, limit, step, one, k, inside, next = 0, 1, 2, 3, 4, 5, 6
	always := func(to int32, value int32) []abi.IndexEdge {
		return []abi.IndexEdge{{To: to, Condition: 7, Holds: true, Moves: []abi.Move{{Phi: k, Term: value}}}}
	}
	return &abi.Indexing{
		Terms: []abi.Term{
			{Op: abi.TermArgument, Bits: 64, Value: 1}, {Op: abi.TermArgument, Bits: 64, Value: 2}, {Op: abi.TermArgument, Bits: 64, Value: 3},
			{Op: abi.TermConstant, Bits: 64, Value: 1}, {Bits: 64},
			{Op: abi.TermLess, Bits: 1, Operands: [3]int32{k, limit}},
			{Op: abi.TermAdd, Bits: 64, Operands: [3]int32{k, step}, NoSignedWrap: noWrap},
			{Op: abi.TermConstant, Bits: 1, Value: 1},
		},
		Blocks: []abi.IndexBlock{
			{Edges: always(1, first)},
			{LoopEnd: 3, Edges: []abi.IndexEdge{{To: 2, Condition: inside, Holds: true}, {To: 3, Condition: inside}}},
			{Accesses: []abi.IndexedAccess{{Distance: k, Bytes: one, Writes: true}}, Edges: always(1, next)},
			{},
		},
	}
}

func TestProofsOfALoop(t *testing.T) {
	kernel := &abi.Kernel{Args: []abi.Arg{{}, {Offset: 0, Size: 8}, {Offset: 8, Size: 8}, {Offset: 16, Size: 8}}}
	provers := []*Prover{NewProver(counting(false)), NewProver(counting(true))}
	for _, c := range []struct {
		args   [3]int64
		object abi.CheckedArg
		want   bool
	}{
		{[3]int64{0, 1000, 1}, abi.CheckedArg{Size: 1000}, true},
		{[3]int64{0, 1001, 1}, abi.CheckedArg{Size: 1000}, false},
		{[3]int64{0, 1000, 1}, abi.CheckedArg{Size: 999}, false},
		{[3]int64{0, 1000, 1}, abi.CheckedArg{Size: 1000, DenyFrom: 7, DenyTo: 8}, false},
		{[3]int64{0, 1000, 1}, abi.CheckedArg{Size: 1000, Before: 1}, false},
		{[3]int64{-1, 999, 1}, abi.CheckedArg{Size: 1000, Before: 1}, true},
		{[3]int64{-1, 999, 1}, abi.CheckedArg{Size: 1000}, false},
		{[3]int64{0, 1000, 300}, abi.CheckedArg{Size: 901}, true},
		{[3]int64{999, 1000, -1}, abi.CheckedArg{Size: 1000}, false},
		{[3]int64{1, 1000, math.MaxInt64}, abi.CheckedArg{Size: 1000}, false},
		{[3]int64{5, 5, 1}, abi.CheckedArg{}, true},
	} {
		args, _ := binary.Append(nil, binary.LittleEndian, c.args)
		for _, p := range provers {
			if got := p.Prove(&Launch{Kernel: kernel, Args: args, Objects: []abi.CheckedArg{c.object}}).Has(0); got != c.want {
				t.Errorf("%+v: got %v", c, got)
			}
		}
	}
}
