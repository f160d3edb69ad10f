package analysis

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Loop is a natural loop: a cycle that is entered only through its header.
type Loop struct {
	Header llvm.Block
	// Latches are the sources of the edges back to the header.
	Latches []llvm.Block
	// Blocks is in the graph's order, and includes those of inner loops.
	Blocks []llvm.Block
	// Parent is the loop around this one, or nil.
	Parent *Loop
	// Innermost says that the loop holds no other cycle, natural or not.
	Innermost bool

	graph *CFG
}

// LoopOf returns the innermost loop around a block, or nil.
func (g *CFG) LoopOf(b llvm.Block) *Loop { return g.loopOf[b] }

// Contains reports whether a block is in the loop. The nil loop stands for the whole function.
func (l *Loop) Contains(b llvm.Block) bool {
	if l == nil {
		return true
	}
	inner := l.graph.loopOf[b]
	for inner != nil && inner != l {
		inner = inner.Parent
	}
	return inner == l
}

// Computes reports whether a value is an instruction of the loop.
func (l *Loop) Computes(v llvm.Value) bool { return v.Opcode() != 0 && l.Contains(v.Block()) }

// findLoops meets outer loops first, so that each block ends up with its innermost one.
func (g *CFG) findLoops() {
	g.loopOf = map[llvm.Block]*Loop{}
	for _, header := range g.Order {
		var latches []llvm.Block
		for _, source := range g.backEdgesTo(header) {
			if g.Dominates(header, source) {
				latches = append(latches, source)
			} else {
				g.Irreducible = true
			}
		}
		if latches != nil {
			g.addLoop(header, latches)
		}
	}
}

func (g *CFG) addLoop(header llvm.Block, latches []llvm.Block) {
	l := &Loop{Header: header, Latches: latches, Blocks: []llvm.Block{header}, Parent: g.loopOf[header], Innermost: true, graph: g}
	g.loopOf[header] = l
	for pending := slices.Clone(latches); len(pending) > 0; pending = pending[1:] {
		b := pending[0]
		if g.loopOf[b] == l {
			continue
		}
		g.loopOf[b] = l
		l.Blocks = append(l.Blocks, b)
		l.Innermost = l.Innermost && len(g.backEdgesTo(b)) == 0
		pending = append(pending, g.Preds[b]...)
	}
	slices.SortFunc(l.Blocks, func(a, b llvm.Block) int { return g.Index[a] - g.Index[b] })
	g.Loops = append(g.Loops, l)
}

// Counter is the test at the end of a counted loop: a value that moves by equal steps, and its bound.
// All three are computed outside the loop.
//
// It is an estimate, for choosing among correct transformations: it ignores the comparison's kind,
// wrap-around and the loop's other exits.
type Counter struct {
	First, Step, Bound llvm.Value
}

// Counter returns the loop's, if it has one latch and that tests one.
func (l *Loop) Counter() (counter Counter, found bool) {
	branch := l.Latches[0].Terminator()
	if len(l.Latches) != 1 || branch.Opcode() != llvm.Br || len(branch.Successors()) != 2 || branch.Operand(0).Opcode() != llvm.ICmp {
		return Counter{}, false
	}
	tested, bound := l.varyingFirst(branch.Operand(0))
	if op := tested.Opcode(); op == llvm.Trunc || op == llvm.ZExt || op == llvm.SExt {
		tested = tested.Operand(0)
	}
	if tested.Opcode() == llvm.Add {
		tested, _ = l.varyingFirst(tested)
	}
	if l.Computes(bound) || tested.Opcode() != llvm.Phi || tested.Block() != l.Header || tested.NumOperands() != 2 {
		return Counter{}, false
	}
	first, next := tested.Operand(0), tested.Operand(1)
	if tested.IncomingBlock(0) == l.Latches[0] {
		first, next = next, first
	}
	if next.Opcode() != llvm.Add {
		return Counter{}, false
	}
	previous, step := l.varyingFirst(next)
	return Counter{first, step, bound}, previous == tested && !l.Computes(step)
}

// varyingFirst returns an instruction's two operands, first one that the loop computes.
func (l *Loop) varyingFirst(instruction llvm.Value) (varying, other llvm.Value) {
	if l.Computes(instruction.Operand(0)) {
		return instruction.Operand(0), instruction.Operand(1)
	}
	return instruction.Operand(1), instruction.Operand(0)
}

// Trips returns how often the loop runs, give or take one, or 0 if that is not a constant.
func (c Counter) Trips() int64 {
	const many = 1 << 20
	for _, v := range []llvm.Value{c.First, c.Step, c.Bound} {
		if v.Kind() != llvm.IntValue || v.Type().Bits() > 64 {
			return 0
		}
	}
	if c.Step.Int() == 0 {
		return 0
	}
	return min(max((c.Bound.Int()-c.First.Int())/c.Step.Int(), 0), many)
}
