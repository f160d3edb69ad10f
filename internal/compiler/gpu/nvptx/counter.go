package nvptx

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// counter is the test at the end of a loop: a value that goes up or down by equal steps, and its bound.
type counter struct {
	first, step, bound llvm.Value
}

// counter returns the loop's, if its latch tests one.
func (l loop) counter() (counter, bool) {
	branch := l.latch.Terminator()
	if branch.Opcode() != llvm.Br || len(branch.Successors()) != 2 || branch.Operand(0).Opcode() != llvm.ICmp {
		return counter{}, false
	}
	tested, bound := branch.Operand(0).Operand(0), branch.Operand(0).Operand(1)
	if l.holds(bound) {
		tested, bound = bound, tested
	}
	if op := tested.Opcode(); op == llvm.Trunc || op == llvm.ZExt || op == llvm.SExt {
		tested = tested.Operand(0)
	}
	if tested.Opcode() == llvm.Add {
		tested = l.varying(tested)
	}
	if l.holds(bound) || tested.Opcode() != llvm.Phi || tested.Block() != l.header || tested.NumOperands() != 2 {
		return counter{}, false
	}
	first, next := tested.Operand(0), tested.Operand(1)
	if tested.IncomingBlock(0) == l.latch {
		first, next = next, first
	}
	if next.Opcode() != llvm.Add || l.varying(next) != tested {
		return counter{}, false
	}
	step := next.Operand(0)
	if step == tested {
		step = next.Operand(1)
	}
	return counter{first, step, bound}, !l.holds(step)
}

func (l loop) holds(v llvm.Value) bool { return v.Opcode() != 0 && l.body[v.Block()] }

// varying returns the operand of a sum that the loop computes.
func (l loop) varying(sum llvm.Value) llvm.Value {
	if l.holds(sum.Operand(0)) {
		return sum.Operand(0)
	}
	return sum.Operand(1)
}

// trips returns how often the loop runs, give or take one, or 0 if that is not a constant.
func (c counter) trips() int64 {
	const many = 1 << 20
	for _, v := range []llvm.Value{c.first, c.step, c.bound} {
		if v.Kind() != llvm.IntValue || v.Type().Bits() > 64 {
			return 0
		}
	}
	if c.step.Int() == 0 {
		return 0
	}
	return min(max((c.bound.Int()-c.first.Int())/c.step.Int(), 0), many)
}
