// Package uniformity is the vectoriser's divergence analysis. It finds how each value differs
// between the lanes, and where the lanes' control flow parts and joins. It changes nothing.
package uniformity

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// Context is what the analysis must know of the kernel that a function belongs to.
type Context struct {
	Job *frame.Job
	// Order lists the dimensions: that of the lanes, that of the rows, and the other.
	Order [3]int
	// SlotClasses holds the class of what each Reload gives.
	SlotClasses []Class
}

// Analysis holds the classes and the control flow of a function for one interleaving.
type Analysis struct {
	*Flow
	Context
	Func         *ir.Func
	Interleaving Interleaving
	// WholeGroup counts a branch as divergent unless the whole work-group agrees on it.
	WholeGroup bool
	// Fallback marks a version of the code that seldom runs, because there is a faster one.
	Fallback bool

	classes []Class
	// patterns is filled on demand, once the classes are settled.
	patterns map[*ir.Value]*Pattern
	// downRows is made on demand too.
	downRows *Analysis
	// neverPoison and partlyUsed, by value, say where flags such as nsw can be trusted.
	neverPoison, partlyUsed []bool
	// exposed, for the whole group only, marks the loads whose memory may change while a region runs.
	exposed []bool
}

// Analyse takes a function that has its live-outs.
func (c Context) Analyse(f *ir.Func, i Interleaving) *Analysis { return c.analyse(f, i, false) }

// AnalyseGroup finds what holds across a whole work-group, in a function without live-outs. A value
// that leaves a divergent loop counts as varying.
func (c Context) AnalyseGroup(f *ir.Func, lanes int) *Analysis {
	return c.analyseOpen(f, Interleaving{Lanes: lanes, Across: 1, Rows: 2, Full: true}, true)
}

// AnalyseTrips does the same for one row of so many work-items.
func (c Context) AnalyseTrips(f *ir.Func, span int) *Analysis {
	return c.analyseOpen(f, Interleaving{Lanes: span, Across: 1, Rows: 1, Full: true}, false)
}

func (c Context) analyseOpen(f *ir.Func, i Interleaving, wholeGroup bool) *Analysis {
	closed := f.WithLiveOuts()
	from := c.analyse(closed, i, wholeGroup)
	a := &Analysis{Flow: from.Flow, Context: c, Func: f, Interleaving: i, WholeGroup: wholeGroup, classes: make([]Class, f.NumValues())}
	for i, b := range f.Blocks {
		copies, originals := closed.Blocks[i].All(), b.All()
		for j, v := range originals {
			a.classes[v.ID] = from.Class(copies[j])
		}
		for _, liveOut := range copies[len(originals):] {
			v := originals[slices.Index(copies, liveOut.Args[0])]
			a.classes[v.ID] = a.classes[v.ID].meet(from.Class(liveOut))
		}
	}
	return a
}

// analyse starts from the hope that all is uniform, and lowers that until it holds.
func (c Context) analyse(f *ir.Func, i Interleaving, wholeGroup bool) *Analysis {
	a := &Analysis{
		Flow: newFlow(f, i.Full), Context: c, Func: f, Interleaving: i, WholeGroup: wholeGroup,
		classes: make([]Class, f.NumValues()), patterns: map[*ir.Value]*Pattern{},
	}
	a.neverPoison = a.findNeverPoison()
	if wholeGroup {
		a.exposed = a.findExposedLoads()
	}
	for partlyUsed := a.findPartlyUsed(); !slices.Equal(partlyUsed, a.partlyUsed); partlyUsed = a.findPartlyUsed() {
		a.partlyUsed = partlyUsed
		a.settle()
	}
	return a
}

// settle lowers the classes, and marks branches as divergent, until nothing changes.
func (a *Analysis) settle() {
	for changed := true; changed; {
		changed = false
		for _, block := range a.Func.Blocks {
			for _, values := range [...][]*ir.Value{block.Phis, block.Values} {
				for _, v := range values {
					lowered := a.classes[v.ID].meet(a.infer(v).canonical())
					changed = changed || lowered != a.classes[v.ID]
					a.classes[v.ID] = lowered
				}
			}
			node := a.Own[block.ID]
			if block.Cond != nil && !node.Divergent && !a.AllAgree(block.Cond) {
				a.markDivergent(a.Scopes[block.Loop], node)
				changed = true
			}
		}
	}
}

// DownRows returns the analysis with the lanes and the rows exchanged: how values change from one
// interleaved row to the next.
func (a *Analysis) DownRows() *Analysis {
	if a.downRows == nil {
		c := Context{Job: a.Job, Order: [3]int{a.Order[1], a.Order[0], a.Order[2]}}
		for _, slot := range a.SlotClasses {
			if slot.ByRow {
				slot = Unknown
			} else {
				slot = Class{Kind: Strided, NoWrap: true, ByRow: slot.ByItem, ByItem: slot.ByItem}
			}
			c.SlotClasses = append(c.SlotClasses, slot)
		}
		a.downRows = c.Analyse(a.Func, Interleaving{Lanes: a.Interleaving.Rows, Across: 1, Rows: 2, Full: true})
	}
	return a.downRows
}

// AsScalar returns the analysis as if one work-item ran alone, for a comparison of costs.
func (a *Analysis) AsScalar() *Analysis {
	scalar := *a
	scalar.Interleaving = Interleaving{Lanes: 1, Across: 1, Rows: 1}
	scalar.classes = slices.Repeat([]Class{{Kind: Strided}}, len(a.classes))
	return &scalar
}

// Class returns a value's uniformity.
func (a *Analysis) Class(v *ir.Value) Class {
	if v.IsLeaf() && a.classes[v.ID].Kind == unvisited {
		a.classes[v.ID] = a.leafClass(v).canonical()
	}
	return a.classes[v.ID]
}

// AllAgree reports whether the lanes of all rows have one value.
func (a *Analysis) AllAgree(v *ir.Value) bool {
	c := a.Class(v)
	return c.IsUniform() && (!c.ByRow || a.Interleaving.Rows == 1) && (!c.ByItem || !a.WholeGroup)
}

// Copies is how many scalars or vectors stand for a value of some class.
func (a *Analysis) Copies(c Class) int {
	n := 1
	if c.ByRow {
		n = a.Interleaving.Rows
	}
	if !c.IsScalar() {
		n *= a.Interleaving.Across
	}
	return n
}

// Text prints the function with each value's class.
func (a *Analysis) Text() string {
	return a.Func.Text(func(v *ir.Value) string { return a.Class(v).String() })
}

func (a *Analysis) leafClass(v *ir.Value) Class {
	c := Class{Kind: Strided}
	switch n, constant := v.Int(); {
	case constant:
		c.Zeros = bits.TrailingZeros64(uint64(n))
	case v.IsUndef():
		c.Zeros = 64
	case v.Op == ir.LocalID && int(v.Aux) == a.Order[0]:
		c.Stride, c.NoWrap, c.ByItem = 1, true, true
		if !a.WholeGroup {
			c.Zeros = bits.TrailingZeros(uint(a.Interleaving.Span()))
		}
	case v.Op == ir.LocalID:
		c.ByRow, c.ByItem = int(v.Aux) == a.Order[1], true
	}
	return c
}

func (a *Analysis) infer(v *ir.Value) Class {
	switch v.Op {
	case llvm.Phi:
		return a.phiClass(v)
	case ir.LiveOut:
		if a.LeavesDivergently(v.Block, int(v.Aux)) {
			return Unknown
		}
		return a.Class(v.Args[0])
	case ir.Reload:
		return a.SlotClasses[v.Aux]
	case ir.Private, ir.LoadPrivate, llvm.Alloca, llvm.AtomicRMW, llvm.CmpXchg:
		return Unknown
	case ir.Collective:
		return a.collectiveClass(v)
	}
	result, uniform := Class{Kind: Strided, ByItem: v.Is(ir.Ordered)}, true
	for _, arg := range v.Args {
		c := a.Class(arg)
		result.ByRow, result.ByItem = result.ByRow || c.ByRow, result.ByItem || c.ByItem
		uniform = uniform && c.IsUniform()
	}
	if uniform && a.WholeGroup && a.differsOverTime(v) {
		// The next region may put work-items side by side that were in different vectors here.
		return Class{Kind: LikelyStrided, ByRow: true, ByItem: true}
	}
	along := Class{Kind: Varying}
	if v.Bits() > 1 && v.Bits() <= 64 {
		along = a.integerClass(v)
	}
	result.Zeros = along.Zeros
	if !uniform {
		unused := max(64-v.Bits(), 0)
		result.Kind, result.Stride, result.NoWrap = along.Kind, along.Stride<<unused>>unused, along.NoWrap
	}
	return result
}

// phiClass keeps what its inputs share if all lanes come by the same edge.
func (a *Analysis) phiClass(phi *ir.Value) (c Class) {
	for _, arg := range phi.Args {
		if !arg.IsUndef() {
			c = c.meet(a.Class(arg))
		}
	}
	c.Kind = max(c.Kind, Strided)
	if !a.Joins[phi.Block.ID] {
		return c
	}
	c.Kind, c.ByRow, c.ByItem = max(c.Kind, LikelyStrided), true, true
	if c.Stride == 0 {
		c.Kind = Varying
	}
	// Code for the edges of a range changes an index in a few lanes, and leaves it alone in most.
	for edge, arg := range phi.Args {
		if usual := a.Class(arg); phi.Block.Preds[edge] == phi.Block.Idom && usual.HasStride() && usual.Stride != 0 && a.Entry[phi.Block.ID].Inner == nil {
			c.Kind, c.Stride = LikelyStrided, usual.Stride
		}
	}
	return c
}

// collectiveClass relies on a row being one sub-group.
func (a *Analysis) collectiveClass(v *ir.Value) Class {
	if strings.HasPrefix(v.Name, "scan_") || v.Name == "shuffle" && !a.Class(v.Args[1]).IsUniform() {
		return Unknown
	}
	return Class{Kind: Strided, ByRow: true, ByItem: true}
}
