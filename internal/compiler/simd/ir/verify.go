package ir

import (
	"errors"
	"fmt"
	"slices"
)

// Verify checks an analysed function: that edges agree, that loops have one way
// in, and that definitions dominate their uses.
func (f *Func) Verify() error {
	var faults []error
	fault := func(format string, args ...any) { faults = append(faults, fmt.Errorf(format, args...)) }
	defined := make([]bool, f.values)
	available := func(v *Value, at *Block) bool { return v.IsLeaf() || defined[v.ID] && v.Block.Dominates(at) }
	for _, b := range f.Blocks {
		if (b.Cond != nil) != (len(b.Succs) == 2) || b.Cond != nil && b.Succs[0] == b.Succs[1] {
			fault("%v has a condition that does not fit its successors", b)
		}
		for _, succ := range b.Succs {
			if !slices.Contains(succ.Preds, b) || succ.ID <= b.ID && !succ.Dominates(b) {
				fault("the edge from %v to %v is one-sided or irreducible", b, succ)
			}
		}
		for _, phi := range b.Phis {
			defined[phi.ID] = true
		}
		for _, v := range b.Values {
			if v.Block != b || slices.ContainsFunc(v.Args, func(arg *Value) bool { return !available(arg, b) }) {
				fault("%s is misplaced in %v", v.Definition(), b)
			}
			defined[v.ID] = true
		}
		if b.Cond != nil && !available(b.Cond, b) {
			fault("%v branches on a value that does not reach it", b)
		}
	}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			for i, arg := range phi.Args {
				if len(phi.Args) != len(b.Preds) || arg.Type != phi.Type || !available(arg, b.Preds[i]) {
					fault("%s does not fit the edges into %v", phi.Definition(), b)
				}
			}
		}
	}
	return errors.Join(faults...)
}
