package ir

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Loop is a natural loop. Its header has two predecessors: the preheader, and the latch.
type Loop struct {
	Header, Latch *Block
	Parent        *Loop
	Depth         int      // 1 for an outermost loop
	Blocks        []*Block // in order, with those of inner loops
}

// Contains reports whether a block is in the loop. The nil loop is the whole function.
func (l *Loop) Contains(b *Block) bool {
	inner := b.Loop
	for inner != nil && inner != l {
		inner = inner.Parent
	}
	return inner == l
}

// Computes reports whether a value is defined in the loop.
func (l *Loop) Computes(v *Value) bool { return !v.IsLeaf() && l.Contains(v.Block) }

// IsExiting reports whether an edge from a block leaves the loop.
func (l *Loop) IsExiting(b *Block) bool {
	return slices.ContainsFunc(b.Succs, func(to *Block) bool { return !l.Contains(to) })
}

// Holds reports whether the loop has a wanted operation, phis aside.
func (l *Loop) Holds(wanted func(*Value) bool) bool {
	return slices.ContainsFunc(l.Blocks, func(b *Block) bool { return slices.ContainsFunc(b.Values, wanted) })
}

// HasInner reports whether the loop holds another.
func (l *Loop) HasInner() bool {
	return slices.ContainsFunc(l.Blocks, func(b *Block) bool { return b.Loop != l })
}

// Size counts the loop's operations.
func (l *Loop) Size() (operations int) {
	for _, b := range l.Blocks {
		operations += len(b.Values)
	}
	return operations
}

// Varies reports whether a value may change from one iteration to the next while memory does not.
func (l *Loop) Varies(v *Value) bool {
	return l.DependsOn(v, func(v *Value) bool { return v.Op == llvm.Phi })
}

// DependsOn reports whether the loop computes a value, within one iteration, from a wanted one.
func (l *Loop) DependsOn(v *Value, wanted func(*Value) bool) bool {
	seen := map[*Value]bool{}
	var visit func(*Value) bool
	visit = func(v *Value) bool {
		if seen[v] || !l.Computes(v) {
			return false
		}
		seen[v] = true
		return wanted(v) || v.Op != llvm.Phi && slices.ContainsFunc(v.Args, visit)
	}
	return visit(v)
}

// Step returns by how much an integer or an address grows in each iteration, as long as nothing wraps.
func (l *Loop) Step(v *Value) (step int64, constant bool) {
	if !l.Computes(v) {
		return 0, true
	}
	switch v.Op {
	case llvm.Phi:
		next := v.Args[1]
		if v.Block != l.Header || next.Op != llvm.Add && next.Op != PtrAdd || next.Args[0] != v {
			return 0, false
		}
		step, constant = next.Args[1].Int()
		return step * max(next.Aux, 1), constant
	case llvm.SExt, llvm.ZExt, llvm.Trunc:
		return l.Step(v.Args[0])
	case llvm.Add, llvm.Sub, PtrAdd:
		x, xConstant := l.Step(v.Args[0])
		y, yConstant := l.Step(v.Args[1])
		if v.Op == llvm.Sub {
			y = -y
		}
		return x + y*max(v.Aux, 1), xConstant && yConstant
	}
	return 0, false
}

// IsAffine reports whether a value grows by the same amount in each iteration, as long as nothing wraps.
func (l *Loop) IsAffine(v *Value) bool {
	const maxDepth = 8
	var affine func(v *Value, depth int) bool
	affine = func(v *Value, depth int) bool {
		switch {
		case !l.Computes(v):
			return true
		case depth == maxDepth:
			return false
		}
		switch v.Op {
		case llvm.Phi:
			if v.Block != l.Header {
				return false
			}
			next := v.Args[1]
			adds := next.Op == llvm.Add || next.Op == PtrAdd
			return adds && (next.Args[0] == v && !l.Computes(next.Args[1]) || next.Args[1] == v && !l.Computes(next.Args[0]))
		case llvm.SExt, llvm.ZExt, llvm.Trunc:
			return affine(v.Args[0], depth+1)
		case llvm.Add, llvm.Sub, PtrAdd:
			return affine(v.Args[0], depth+1) && affine(v.Args[1], depth+1)
		case llvm.Mul, llvm.Shl:
			return affine(v.Args[0], depth+1) && !l.Computes(v.Args[1]) || v.Op == llvm.Mul && affine(v.Args[1], depth+1) && !l.Computes(v.Args[0])
		}
		return false
	}
	return affine(v, 0)
}

// LoopsLeft counts the loops around one block that do not hold another.
func LoopsLeft(from, to *Block) (count int) {
	for l := from.Loop; !l.Contains(to); l = l.Parent {
		count++
	}
	return count
}

// WithLiveOuts returns a copy of the function in which each use outside a value's loop goes through
// a LiveOut. It is LLVM's loop-closed SSA form, with the copy made where the value is defined.
func (f *Func) WithLiveOuts() *Func {
	f = f.Clone()
	type key struct {
		v     *Value
		loops int
	}
	liveOuts := map[key]*Value{}
	route := func(v *Value, user *Block) *Value {
		if v == nil || v.IsLeaf() || v.Op == LiveOut || v.Block.Loop.Contains(user) {
			return v
		}
		k := key{v, LoopsLeft(v.Block, user)}
		if liveOuts[k] == nil {
			liveOuts[k] = v.Block.Append(f.New(Value{Op: LiveOut, Type: v.Type, Args: []*Value{v}, Aux: int64(k.loops)}))
		}
		return liveOuts[k]
	}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			for i, arg := range phi.Args {
				phi.Args[i] = route(arg, b.Preds[i])
			}
		}
		for _, v := range b.Values {
			for i, arg := range v.Args {
				v.Args[i] = route(arg, b)
			}
		}
		b.Cond = route(b.Cond, b)
	}
	return f
}
