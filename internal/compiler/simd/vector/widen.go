package vector

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/target"
)

// Without mask registers, a mask is a vector of whole lanes. LLVM packs one that
// crosses from block to block into 128 bits, and unpacks it for each use. So such
// masks are carried as integers instead.

type maskWidener struct {
	llvm.Builder
	context  llvm.Context
	register int // in bits
	wide     map[llvm.Value]llvm.Value
	// widened lists the instructions in wide, in a repeatable order.
	widened []llvm.Value
}

// WidenMasks is the last step before code generation, since LLVM's own passes would undo it.
func WidenMasks(m llvm.Module, t *target.Target) {
	if t.MaskRegisters {
		return
	}
	c := maskWidener{Builder: m.Context().NewBuilder(), context: m.Context(), register: 8 * t.VectorBytes, wide: map[llvm.Value]llvm.Value{}}
	defer c.Dispose()
	for _, function := range m.Functions() {
		for _, block := range function.Blocks() {
			for _, v := range block.Instructions() {
				if c.isMask(v) && (v.Opcode() == llvm.Phi || slices.ContainsFunc(v.Users(), func(user llvm.Value) bool { return user.Block() != block })) {
					c.widen(v)
				}
			}
		}
	}
	for _, v := range c.widened {
		c.replaceUses(v)
	}
	for _, v := range c.widened {
		if c.wide[v].Opcode() != llvm.SExt {
			v.ReplaceWith(llvm.Poison(v.Type()))
			v.Erase()
		}
	}
}

func (c *maskWidener) isMask(v llvm.Value) bool {
	t := v.Type()
	return t.Kind() == llvm.VectorKind && t.Element() == c.context.Int(1) && t.Len() >= 4 && t.Len() <= c.register/8 && t.Len()&(t.Len()-1) == 0
}

// widen returns a mask as integers. Logic on masks becomes logic on those.
func (c *maskWidener) widen(v llvm.Value) llvm.Value {
	if known, ok := c.wide[v]; ok {
		return known
	}
	lanes := v.Type().Len()
	t := llvm.VectorOf(c.context.Int(min(c.register/lanes, 32)), lanes)
	if v.IsConstant() {
		return c.Cast(llvm.SExt, v, t)
	}
	op := v.Opcode()
	if op == llvm.Select && v.Operand(0).Type() == v.Type() && v.Operand(2) == llvm.Zero(v.Type()) {
		op = llvm.And
	}
	switch op {
	case llvm.Phi:
		c.Before(v)
		c.wide[v] = c.Phi(t)
		for i := range v.NumOperands() {
			c.wide[v].AddIncoming(c.widen(v.Operand(i)), v.IncomingBlock(i))
		}
	case llvm.And, llvm.Or, llvm.Xor:
		x, y := c.widen(v.Operand(0)), c.widen(v.Operand(1))
		if known, ok := c.wide[v]; ok { // It was reached again through a phi.
			return known
		}
		c.Before(v)
		c.wide[v] = c.Binary(op, x, y)
	default:
		c.Before(v.Next())
		c.wide[v] = c.Cast(llvm.SExt, v, t)
	}
	c.widened = append(c.widened, v)
	return c.wide[v]
}

// replaceUses gives each user the signs of the integers, which is all that blends and masked moves look at.
func (c *maskWidener) replaceUses(v llvm.Value) {
	wide := c.wide[v]
	for _, user := range v.Users() {
		if user.Opcode() == llvm.Phi || wide.Opcode() == llvm.SExt && user.Block() == v.Block() {
			continue
		}
		c.Before(user)
		signs := c.ICmp(llvm.SLT, wide, llvm.Zero(wide.Type()))
		for i := range user.NumOperands() {
			if user.Operand(i) == v {
				user.SetOperand(i, signs)
			}
		}
	}
}
