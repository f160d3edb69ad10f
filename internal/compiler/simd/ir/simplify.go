package ir

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Simplify analyses the function, and removes needless blocks and phis, repeated
// computations and unused values. LLVM does the peepholes, before and after.
func (f *Func) Simplify() {
	f.order()
	f.resolveSelectsOnEdges()
	f.dropTrivialPhis()
	f.mergeBlocks()
	f.Analyse()
	f.dropTrivialPhis()
	f.shareEqualValues()
	f.dropUnused()
}

// Substitution maps values to those that stand for them.
type Substitution map[*Value]*Value

// Of returns what stands for a value, which may be the value itself.
func (s Substitution) Of(v *Value) *Value {
	for next := s[v]; next != nil; next = s[v] {
		v = next
	}
	return v
}

// Substitute replaces every use of some values, and removes them.
func (f *Func) Substitute(s Substitution) {
	if len(s) == 0 {
		return
	}
	f.remove(func(v *Value) bool { return s[v] != nil })
	f.Each(func(v *Value) {
		for i, arg := range v.Args {
			v.Args[i] = s.Of(arg)
		}
	})
	for _, b := range f.Blocks {
		b.Cond = s.Of(b.Cond)
	}
}

func (f *Func) remove(unwanted func(*Value) bool) {
	for _, b := range f.Blocks {
		b.Phis, b.Values = slices.DeleteFunc(b.Phis, unwanted), slices.DeleteFunc(b.Values, unwanted)
	}
}

func (f *Func) dropTrivialPhis() {
	s := Substitution{}
	for changed := true; changed; {
		changed = false
		for _, b := range f.Blocks {
			for _, phi := range b.Phis {
				if s[phi] != nil {
					continue
				}
				if only := onlyArg(phi, s); only != nil {
					s[phi], changed = only, true
				}
			}
		}
	}
	f.Substitute(s)
}

func onlyArg(phi *Value, s Substitution) (only *Value) {
	for _, arg := range phi.Args {
		arg = s.Of(arg)
		if arg != phi && arg != only {
			if only != nil {
				return nil
			}
			only = arg
		}
	}
	return only
}

func (f *Func) mergeBlocks() {
	for _, b := range f.Blocks {
		for len(b.Succs) == 1 && len(b.Succs[0].Preds) == 1 {
			next := b.Succs[0]
			for _, v := range next.Values {
				b.Append(v)
			}
			b.Cond, b.Succs = next.Cond, next.Succs
			for _, succ := range b.Succs {
				succ.Preds[slices.Index(succ.Preds, next)] = b
			}
			*next = Block{}
		}
	}
}

func (f *Func) shareEqualValues() {
	type key struct {
		op   Op
		t    llvm.Type
		aux  int64
		name string
		args [3]*Value
	}
	known, s := map[key][]*Value{}, Substitution{}
	f.Each(func(v *Value) {
		if !v.IsPure() || len(v.Args) > len(key{}.args) {
			return
		}
		k := key{op: v.Op, t: v.Type, aux: v.Aux, name: v.Name}
		for i, arg := range v.Args {
			k.args[i] = s.Of(arg)
		}
		if v.commutes() && k.args[0].ID > k.args[1].ID {
			k.args[0], k.args[1] = k.args[1], k.args[0]
		}
		for _, earlier := range slices.Backward(known[k]) {
			if earlier.Block.Dominates(v.Block) && earlier.Block.Loop.Contains(v.Block) {
				s[v] = earlier
				// A flag that only one of the two has would add poison to the other's uses.
				earlier.Flags &= v.Flags
				return
			}
		}
		known[k] = append(known[k], v)
	})
	f.Substitute(s)
}

func (v *Value) commutes() bool {
	return v.Op == llvm.Add || v.Op == llvm.Mul || v.Op == llvm.And || v.Op == llvm.Or || v.Op == llvm.Xor
}

func (f *Func) dropUnused() {
	used := make([]bool, f.values)
	var work []*Value
	f.Each(func(v *Value) {
		if v.HasEffect() {
			work = append(work, v)
		}
	})
	for _, b := range f.Blocks {
		if b.Cond != nil {
			work = append(work, b.Cond)
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if !used[v.ID] {
			used[v.ID] = true
			work = append(work, v.Args...)
		}
	}
	f.remove(func(v *Value) bool { return !used[v.ID] })
}

// Users returns, by value id, the values that use each.
func (f *Func) Users() [][]*Value {
	users := make([][]*Value, f.values)
	f.Each(func(v *Value) {
		for _, arg := range v.Args {
			users[arg.ID] = append(users[arg.ID], v)
		}
	})
	return users
}

// resolveSelectsOnEdges gives a phi one side of a select, if it comes by a branch on the same condition.
// SYCL steps through a rounded range in that way, which would hide that its loop counts.
func (f *Func) resolveSelectsOnEdges() {
	for _, b := range f.Blocks {
		for edge, pred := range b.Preds {
			if pred.Cond == nil || pred.Succs[0] == pred.Succs[1] {
				continue
			}
			for _, phi := range b.Phis {
				if choice := phi.Args[edge]; choice.Op == llvm.Select && choice.Args[0] == pred.Cond {
					phi.Args[edge] = choice.Args[1+slices.Index(pred.Succs, b)]
				}
			}
		}
	}
}
