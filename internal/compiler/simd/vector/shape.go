package vector

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// bundle is the work-items that run together: rows of several vectors side by side.
type bundle struct {
	lanes, across, rows int
	// full says that every lane has a work-item.
	full bool
}

// span is the number of work-items in a row.
func (b bundle) span() int { return b.lanes * b.across }

func (b bundle) parts() int { return b.across * b.rows }

// kind ranks what is known of a value along a row, from most to least.
type kind uint8

const (
	unseen kind = iota
	// strided values grow by the stride from each lane to the next, modulo their
	// size. One scalar, the first lane's, stands for the row.
	strided
	// likely values are often strided, which is worth a test before a gather.
	likely
	varying
)

// shape is how a value differs between work-items.
type shape struct {
	kind   kind
	stride int64
	// zeros is the number of low bits known to be clear in the first lane.
	zeros int
	// exact says that the lanes of a strided value do not wrap round as signed numbers.
	exact bool
	// byRow says that rows may differ, and byItem that any two work-items of a group may.
	byRow, byItem bool
}

var anything = shape{kind: varying, byRow: true, byItem: true}

// scalar reports whether one scalar stands for a row.
func (s shape) scalar() bool { return s.kind <= strided }

// uniform reports whether a row's lanes are equal.
func (s shape) uniform() bool { return s.scalar() && s.stride == 0 }

func (s shape) String() string {
	text := "varying"
	switch {
	case s.uniform():
		text = "uniform"
	case s.kind == strided:
		text = fmt.Sprint("stride ", s.stride)
	case s.kind == likely:
		text = fmt.Sprint("likely stride ", s.stride)
	}
	if s.byRow {
		text += ", by row"
	}
	return text
}

// meet returns what holds for a value of either shape.
func (s shape) meet(other shape) shape {
	if s.kind == unseen || other.kind == unseen {
		if s.kind == unseen {
			return other
		}
		return s
	}
	both := shape{
		kind: max(s.kind, other.kind), stride: s.stride, zeros: min(s.zeros, other.zeros), exact: s.exact && other.exact,
		byRow: s.byRow || other.byRow, byItem: s.byItem || other.byItem,
	}
	if s.stride != other.stride {
		both.kind = varying
	}
	return both.tidy()
}

func (s shape) tidy() shape {
	if s.kind == varying {
		s.stride = 0
	}
	if !s.scalar() {
		s.zeros = 0
	}
	s.exact = s.uniform() || s.exact && s.scalar()
	return s
}

// analysis holds the shapes and the flow of a function for one bundle.
type analysis struct {
	*flow
	kernel *kernel
	f      *ir.Func
	bundle bundle
	// wholeGroup counts a branch as divergent unless the whole group agrees on it.
	wholeGroup bool
	// spare marks general code that seldom runs, since there is fast code.
	spare  bool
	shapes []shape
	// patterns is filled on demand, once the shapes are settled.
	patterns map[*ir.Value]*pattern
	// neverPoison and partlyUsed, by value, say where flags such as nsw can be trusted.
	neverPoison, partlyUsed []bool
	// exposed, for the whole group only, marks the loads whose memory may change while a region runs.
	exposed []bool
}

// analyse starts from the hope that all is uniform, and lowers it until it holds.
func (k *kernel) analyse(f *ir.Func, b bundle, wholeGroup bool) *analysis {
	a := &analysis{flow: newFlow(f, b.full), kernel: k, f: f, bundle: b, wholeGroup: wholeGroup, shapes: make([]shape, f.NumValues())}
	a.neverPoison = a.findNeverPoison()
	if wholeGroup {
		a.exposed = a.findExposedLoads()
	}
	for partlyUsed := a.findPartlyUsed(); !slices.Equal(partlyUsed, a.partlyUsed); partlyUsed = a.findPartlyUsed() {
		a.partlyUsed = partlyUsed
		a.settle()
	}
	a.patterns = map[*ir.Value]*pattern{}
	if !wholeGroup {
		a.chooseSerialLoops()
	}
	return a
}

// settle lowers the shapes, and splits the lanes at branches, until nothing changes.
func (a *analysis) settle() {
	for changed := true; changed; {
		changed = false
		for _, block := range a.f.Blocks {
			for _, values := range [...][]*ir.Value{block.Phis, block.Values} {
				for _, v := range values {
					if lowered := a.shapes[v.ID].meet(a.infer(v).tidy()); lowered != a.shapes[v.ID] {
						a.shapes[v.ID], changed = lowered, true
					}
				}
			}
			if n := a.own[block.ID]; block.Cond != nil && !n.splits && !a.agreed(block.Cond) {
				a.split(a.scopes[block.Loop], n)
				changed = true
			}
		}
	}
}

// agreed reports whether all lanes have one value.
func (a *analysis) agreed(v *ir.Value) bool {
	s := a.shape(v)
	return s.uniform() && (!s.byRow || a.bundle.rows == 1) && (!s.byItem || !a.wholeGroup)
}

func (a *analysis) shape(v *ir.Value) shape {
	if v.IsLeaf() && a.shapes[v.ID].kind == unseen {
		a.shapes[v.ID] = a.leafShape(v).tidy()
	}
	return a.shapes[v.ID]
}

func (a *analysis) leafShape(v *ir.Value) shape {
	s := shape{kind: strided}
	switch n, constant := v.Int(); {
	case constant:
		s.zeros = bits.TrailingZeros64(uint64(n))
	case v.Op == ir.Const && v.LLVM.Kind() == llvm.UndefValue:
		s.zeros = 64
	case v.Op == ir.LocalID && int(v.Aux) == a.kernel.order[0]:
		s.stride, s.exact, s.byItem = 1, true, true
		if !a.wholeGroup {
			s.zeros = bits.TrailingZeros(uint(a.bundle.span()))
		}
	case v.Op == ir.LocalID:
		s.byRow, s.byItem = int(v.Aux) == a.kernel.order[1], true
	}
	return s
}

func (a *analysis) infer(v *ir.Value) shape {
	switch v.Op {
	case llvm.Phi:
		return a.phiShape(v)
	case ir.Carry:
		if a.leavesApart(v.Block, int(v.Aux)) {
			return anything
		}
		return a.shape(v.Args[0])
	case ir.Reload:
		return a.kernel.slots[v.Aux].shape
	case ir.Private, ir.LoadPrivate, llvm.Alloca, llvm.AtomicRMW, llvm.CmpXchg:
		return anything
	case ir.Collective:
		return a.collectiveShape(v)
	}
	result, uniform := shape{kind: strided, byItem: v.Is(ir.Ordered)}, true
	for _, arg := range v.Args {
		s := a.shape(arg)
		result.byRow, result.byItem = result.byRow || s.byRow, result.byItem || s.byItem
		uniform = uniform && s.uniform()
	}
	along := shape{kind: varying}
	if v.Bits() > 1 && v.Bits() <= 64 {
		along = a.integerShape(v)
	}
	if result.zeros = along.zeros; !uniform {
		shift := max(64-v.Bits(), 0)
		result.kind, result.stride, result.exact = along.kind, along.stride<<shift>>shift, along.exact
	} else if a.wholeGroup && a.differsOverTime(v) {
		// The next region may put work-items side by side that were in different vectors here.
		return shape{kind: likely, byRow: true, byItem: true}
	}
	return result
}

func (a *analysis) phiShape(phi *ir.Value) (s shape) {
	for _, arg := range phi.Args {
		if arg.Op != ir.Const || arg.LLVM.Kind() != llvm.UndefValue {
			s = s.meet(a.shape(arg))
		}
	}
	s.kind = max(s.kind, strided)
	if !a.joins[phi.Block.ID] {
		return s
	}
	if s.kind = max(s.kind, likely); s.stride == 0 {
		s.kind = varying
	}
	s.byRow, s.byItem = true, true
	return s
}

func (a *analysis) collectiveShape(v *ir.Value) shape {
	if _, scan := collectiveFold(v.Name); scan || v.Name == "shuffle" && !a.shape(v.Args[1]).uniform() {
		return anything
	}
	return shape{kind: strided, byRow: true, byItem: true}
}
