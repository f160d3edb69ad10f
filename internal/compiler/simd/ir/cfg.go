package ir

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Depth is the number of loops around the block.
func (b *Block) Depth() int {
	if b.Loop == nil {
		return 0
	}
	return b.Loop.Depth
}

// Dominates reports whether every path to other passes through b.
func (b *Block) Dominates(other *Block) bool {
	for other != nil && other.ID > b.ID {
		other = other.Idom
	}
	return other == b
}

// CommonDominator returns the last block that dominates both.
func CommonDominator(a, b *Block) *Block {
	for a != b {
		if a.ID > b.ID {
			a = a.Idom
		} else {
			b = b.Idom
		}
	}
	return a
}

// Analyse drops unreachable blocks, orders the rest, and finds dominators and
// loops. The control flow must be reducible.
func (f *Func) Analyse() {
	f.order()
	for _, b := range f.Blocks {
		forward := func(pred *Block) bool { return pred.ID < b.ID }
		backward := func(pred *Block) bool { return !forward(pred) }
		if slices.ContainsFunc(b.Preds, backward) {
			sides := make([]bool, len(b.Preds))
			for i, pred := range b.Preds {
				sides[i] = forward(pred)
			}
			f.mergeEdgesInto(b, sides)
		}
	}
	f.order()
	f.findDominators()
	f.findLoops()
}

// findDominators ignores back edges, which change nothing in reducible control flow.
func (f *Func) findDominators() {
	for _, b := range f.Blocks[1:] {
		b.Idom = nil
		for _, pred := range b.Preds {
			if pred.ID >= b.ID {
				continue
			}
			if b.Idom == nil {
				b.Idom = pred
			}
			b.Idom = CommonDominator(b.Idom, pred)
		}
	}
}

func (f *Func) order() {
	seen := map[*Block]bool{}
	var order []*Block
	var visit func(*Block)
	visit = func(b *Block) {
		seen[b] = true
		for _, succ := range slices.Backward(b.Succs) {
			if !seen[succ] {
				visit(succ)
			}
		}
		order = append(order, b)
	}
	visit(f.Blocks[0])
	for _, b := range f.Blocks {
		if !seen[b] {
			for _, succ := range b.Succs {
				succ.dropPred(b)
			}
		}
	}
	slices.Reverse(order)
	f.Blocks = order
	for i, b := range order {
		b.ID, b.Loop = i, nil
	}
}

// mergeEdgesInto gives a loop's header one preheader and one latch, in that order.
func (f *Func) mergeEdgesInto(header *Block, outside []bool) {
	var preds []*Block
	args := make([][]*Value, len(header.Phis))
	for _, side := range [...]bool{true, false} {
		var edges []int
		for i := range header.Preds {
			if outside[i] == side {
				edges = append(edges, i)
			}
		}
		if pred := header.Preds[edges[0]]; len(edges) == 1 && (!side || len(pred.Succs) == 1) {
			preds = append(preds, pred)
			for p, phi := range header.Phis {
				args[p] = append(args[p], phi.Args[edges[0]])
			}
			continue
		}
		merge := f.NewBlock()
		merge.Succs = []*Block{header}
		preds = append(preds, merge)
		for _, i := range edges {
			pred := header.Preds[i]
			pred.Succs[slices.Index(pred.Succs, header)] = merge
			merge.Preds = append(merge.Preds, pred)
		}
		for p, phi := range header.Phis {
			merged := merge.Append(f.New(Value{Op: llvm.Phi, Type: phi.Type}))
			for _, i := range edges {
				merged.Args = append(merged.Args, phi.Args[i])
			}
			args[p] = append(args[p], merged)
		}
	}
	header.Preds = preds
	for p, phi := range header.Phis {
		phi.Args = args[p]
	}
}

func (f *Func) findLoops() {
	f.Loops = nil
	for _, header := range f.Blocks {
		if len(header.Preds) != 2 || header.Preds[1].ID < header.ID {
			continue
		}
		l := &Loop{Header: header, Latch: header.Preds[1], Parent: header.Loop, Depth: header.Depth() + 1, Blocks: []*Block{header}}
		header.Loop = l
		for work := []*Block{l.Latch}; len(work) > 0; work = work[1:] {
			if b := work[0]; b.Loop != l {
				b.Loop = l
				l.Blocks = append(l.Blocks, b)
				work = append(work, b.Preds...)
			}
		}
		slices.SortFunc(l.Blocks, func(a, b *Block) int { return a.ID - b.ID })
		f.Loops = append(f.Loops, l)
	}
}

// SplitAfter moves what follows a block's value number i into a new block, and returns that.
func (f *Func) SplitAfter(b *Block, i int) *Block {
	rest := f.NewBlock()
	for _, v := range b.Values[i+1:] {
		rest.Append(v)
	}
	rest.Cond, rest.Succs = b.Cond, b.Succs
	for _, succ := range rest.Succs {
		succ.Preds[slices.Index(succ.Preds, b)] = rest
	}
	b.Values, b.Cond, b.Succs = b.Values[:i+1:i+1], nil, nil
	b.Link(rest)
	return rest
}

// Clone returns an analysed copy of the function.
func (f *Func) Clone() *Func {
	clone := NewFunc(f.Module)
	copies := make([]*Value, f.values)
	copyOf := func(v *Value) *Value {
		if copies[v.ID] == nil {
			copies[v.ID] = clone.New(*v)
		}
		return copies[v.ID]
	}
	for range f.Blocks {
		clone.NewBlock()
	}
	f.Each(func(v *Value) {
		twin := clone.Blocks[v.Block.ID].Append(copyOf(v))
		for i, arg := range v.Args {
			twin.Args[i] = copyOf(arg)
		}
	})
	for i, b := range f.Blocks {
		twin := clone.Blocks[i]
		if b.Cond != nil {
			twin.Cond = copyOf(b.Cond)
		}
		for _, succ := range b.Succs {
			twin.Succs = append(twin.Succs, clone.Blocks[succ.ID])
		}
		for _, pred := range b.Preds {
			twin.Preds = append(twin.Preds, clone.Blocks[pred.ID])
		}
	}
	clone.Analyse()
	return clone
}
