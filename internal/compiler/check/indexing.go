package check

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// An indexer extracts a kernel's abi.Indexing.
type indexer struct {
	*checker
	abi.Indexing
	cfg *analysis.CFG
	// order lists the blocks so that each loop's are together, and places inverts it.
	order  []llvm.Block
	places map[llvm.Block]int32
	// terms has the term of an integer, and the distance of a pointer from its root.
	terms  map[llvm.Value]int32
	shared map[abi.Term]int32
	// phis lists those that have a term, and no moves yet.
	phis []llvm.Value
}

// indexing must precede the checks. A kernel with irreducible loops has an empty one.
func (c *checker) indexing(accesses []access) abi.Indexing {
	x := &indexer{
		checker: c, cfg: analysis.NewCFG(c.function),
		places: map[llvm.Block]int32{}, terms: map[llvm.Value]int32{}, shared: map[abi.Term]int32{},
	}
	if x.cfg.Irreducible {
		return abi.Indexing{}
	}
	x.place(nil, x.cfg.Order)
	for number, a := range accesses {
		x.addAccess(uint32(number), a)
	}
	for _, block := range x.order {
		x.addEdges(block)
	}
	for ; len(x.phis) > 0; x.phis = x.phis[1:] { // Their operands lead to more.
		x.addMoves(x.phis[0])
	}
	return x.Indexing
}

// place appends the blocks of a loop, or with nil of the function.
func (x *indexer) place(loop *analysis.Loop, blocks []llvm.Block) {
	for _, block := range blocks {
		switch inner, at := x.cfg.LoopOf(block), len(x.order); {
		case inner == loop:
			x.places[block] = int32(at)
			x.order, x.Blocks = append(x.order, block), append(x.Blocks, abi.IndexBlock{})
		case inner.Parent == loop && inner.Header == block:
			x.place(inner, inner.Blocks)
			x.Blocks[at].LoopEnd = int32(len(x.order))
		}
	}
}

// addAccess lists an access once for each object that its pointer may come from.
func (x *indexer) addAccess(number uint32, a access) {
	place, reached := x.places[a.instruction.Block()]
	if !reached || !x.allKnown(a.pointer) {
		return
	}
	indexed := abi.IndexedAccess{
		Number: number, Distance: x.term(a.pointer), Bytes: x.extend(abi.TermZeroExtend, a.bytes), Writes: a.how&writes != 0,
	}
	for _, root := range x.rootsOf(a.pointer) {
		indexed.Arg, indexed.VariableBytes = -1, 0
		if size, fixed := x.fixedSize(root); fixed {
			indexed.VariableBytes = size
		} else {
			indexed.Arg = int32(x.argIndex(root))
		}
		x.Blocks[place].Accesses = append(x.Blocks[place].Accesses, indexed)
	}
}

func (x *indexer) addEdges(block llvm.Block) {
	branch := block.Terminator()
	successors := branch.Successors()
	edges := make([]abi.IndexEdge, len(successors))
	for i, to := range successors {
		edges[i] = abi.IndexEdge{To: x.places[to], Condition: x.constant(1, 1), Holds: true}
	}
	switch {
	case branch.Opcode() == llvm.Br && len(edges) == 2:
		condition := x.term(branch.Operand(0))
		edges[0].Condition, edges[1].Condition, edges[1].Holds = condition, condition, false
	case branch.Opcode() == llvm.Switch && isCounted(branch.Operand(0)):
		anyCase := x.constant(1, 0)
		for i := 1; i < len(edges); i++ {
			edges[i].Condition = x.apply(abi.TermEqual, 1, x.term(branch.Operand(0)), x.term(branch.CaseValue(i)))
			anyCase = x.apply(abi.TermOr, 1, anyCase, edges[i].Condition)
		}
		edges[0].Condition, edges[0].Holds = anyCase, false
	}
	x.Blocks[x.places[block]].Edges = edges
}

func (x *indexer) addMoves(phi llvm.Value) {
	for i := range phi.NumOperands() {
		from, reached := x.places[phi.IncomingBlock(i)]
		if !reached {
			continue
		}
		move := abi.Move{Phi: x.terms[phi], Term: x.term(phi.Operand(i))}
		for j := range x.Blocks[from].Edges {
			if edge := &x.Blocks[from].Edges[j]; edge.To == x.places[phi.Block()] && !slices.Contains(edge.Moves, move) {
				edge.Moves = append(edge.Moves, move)
			}
		}
	}
}
