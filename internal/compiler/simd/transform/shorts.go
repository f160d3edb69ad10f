package transform

import (
	"math"
	"math/bits"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

// C computes on bytes in ints. Where the results provably fit 16 bits, a register holds twice the work-items.
// The proof is interval arithmetic from the widths of the sources, and relies on no flag.

// shortGain is how much less the wider vectors must cost.
const shortGain = 0.85

// narrowToShorts doubles the lanes of a kernel that mostly computes on bytes and shorts.
func narrowToShorts(k *Kernel) {
	movesShorts := false
	k.Func.Each(func(v *ir.Value) { movesShorts = movesShorts || v.Op == llvm.Load && v.Bits() > 0 && v.Bits() <= 16 })
	if !movesShorts || k.followsSubGroups() || !k.fits(2*k.Lanes, k.Order[0]) {
		return
	}
	plain := k.model(k.Func.WithLiveOuts(), uniformity.Interleaving{Lanes: k.Lanes, Across: 2, Rows: 1, Full: true}).Cycles()
	f := k.Func.Clone()
	f.Rewrite(intervals{}.shorten)
	f.Simplify()
	narrowed := k.model(f.WithLiveOuts(), uniformity.Interleaving{Lanes: 2 * k.Lanes, Across: 1, Rows: 1, Full: true}).Cycles()
	if narrowed < shortGain*plain {
		k.Func, k.Lanes = f, 2*k.Lanes
	}
}

// interval holds a signed number's least and greatest values.
type interval struct{ low, high int64 }

func spanning(values ...int64) interval { return interval{slices.Min(values), slices.Max(values)} }

// isShort leaves out the least short, which has no absolute value.
func (i interval) isShort() bool { return i.low > math.MinInt16 && i.high <= math.MaxInt16 }

func (i interval) isUnsignedShort() bool { return i.low >= 0 && i.high <= math.MaxUint16 }

// intervals holds those of the ints that have been computed in 16 bits.
type intervals map[*ir.Value]interval

func (known intervals) of(v *ir.Value) (i interval, fits bool) {
	i, fits = known[v]
	switch n, constant := v.Int(); {
	case fits || v.Bits() != 32:
		return i, fits
	case constant:
		i = interval{n, n}
	case v.Op == llvm.ZExt:
		i = interval{0, 1<<v.Args[0].Bits() - 1}
	case v.Op == llvm.SExt:
		i = interval{-1 << (v.Args[0].Bits() - 1), 1<<(v.Args[0].Bits()-1) - 1}
	default:
		return i, false
	}
	return i, i.isShort() || i.isUnsignedShort()
}

// shorten does an operation in 16 bits if its arguments and its result fit them.
func (known intervals) shorten(b *ir.Builder, v *ir.Value) *ir.Value {
	if v.Op == llvm.Trunc {
		return b.Resize(v.Args[0], v.Bits(), llvm.ZExt)
	}
	if !v.IsPure() {
		return v
	}
	var operands []interval
	for _, arg := range v.Args {
		if i, fits := known.of(arg); fits {
			operands = append(operands, i)
		} else if arg.Bits() != 1 {
			return v
		}
	}
	if len(operands) == 0 {
		return v
	}
	result, exact := resultOf(v, operands[0], operands[len(operands)-1])
	if !exact || !result.isShort() && !result.isUnsignedShort() {
		return v
	}
	short := *v
	short.Flags, short.Args = 0, slices.Clone(v.Args)
	for i, arg := range v.Args {
		if arg.Bits() == 32 {
			short.Args[i] = b.Resize(arg, 16, llvm.SExt)
		}
	}
	if v.Op == llvm.ICmp {
		return b.Add(short)
	}
	extend := llvm.SExt
	short.Type = b.IntType(16)
	if result.low >= 0 {
		extend = llvm.ZExt
	}
	long := b.Resize(b.Add(short), 32, extend)
	known[long] = result
	return long
}

// resultOf returns an operation's interval, and whether the low 16 bits of its result follow from those of x and y.
func resultOf(v *ir.Value, x, y interval) (result interval, exact bool) {
	signed, unsigned := x.isShort() && y.isShort(), x.low >= 0 && y.low >= 0
	shift, shifts := uint(y.low), y.low == y.high && y.low >= 0 && y.low < 16
	switch v.Op {
	case llvm.Add:
		return interval{x.low + y.low, x.high + y.high}, true
	case llvm.Sub:
		return interval{x.low - y.high, x.high - y.low}, true
	case llvm.Mul:
		return spanning(x.low*y.low, x.low*y.high, x.high*y.low, x.high*y.high), true
	case llvm.Shl:
		return interval{x.low << shift, x.high << shift}, shifts
	case llvm.LShr:
		return interval{x.low >> shift, x.high >> shift}, shifts && unsigned
	case llvm.AShr:
		return interval{x.low >> shift, x.high >> shift}, shifts && signed
	case llvm.UDiv:
		return interval{0, x.high / max(y.low, 1)}, unsigned && y.low == y.high
	case llvm.And, llvm.Or, llvm.Xor:
		return interval{0, 1<<bits.Len64(uint64(x.high|y.high)) - 1}, unsigned
	case llvm.Select:
		return spanning(x.low, x.high, y.low, y.high), true
	case llvm.ICmp:
		return interval{}, signed || unsigned && !ir.Comparisons[v.Predicate()].Signed
	}
	switch v.Name {
	case "llvm.abs":
		return interval{0, max(x.high, -x.low)}, signed
	case "llvm.smin", "llvm.umin":
		result = interval{min(x.low, y.low), min(x.high, y.high)}
	case "llvm.smax", "llvm.umax":
		result = interval{max(x.low, y.low), max(x.high, y.high)}
	default:
		return result, false
	}
	return result, unsigned && !ir.Comparisons[ir.Clamps[v.Name]].Signed || signed && ir.Comparisons[ir.Clamps[v.Name]].Signed
}
