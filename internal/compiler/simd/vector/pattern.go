package vector

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// Sorting networks and butterflies index by bits of the id, as in "id ^ 4" or "2*id - (id & 3)".
// No stride describes that, yet each vector's lanes lie at the same small distances from each other.

const (
	// mostZeros is as far as the low bits of a pattern are followed.
	mostZeros = 24
	// mostOffset keeps a pattern within the margin that abi.SmallLimit leaves.
	mostOffset      = 1 << 18
	maxPatternDepth = 12
)

// pattern describes an integer or a pointer whose lane i is some common value plus offsets[i].
type pattern struct {
	offsets []int64
	// zeros is the number of low bits known to be clear in the common value.
	zeros int
	// swap, if not nil, is an exclusive or with a uniform value. By its low bits the lanes change places.
	swap *ir.Value
	// aligned, if not nil, is where the group's global ids start. That must be a multiple of the lanes.
	aligned *ir.Value
}

func (p *pattern) isFlat() bool { return slices.Min(p.offsets) == slices.Max(p.offsets) }

// patternOf returns nil if it knows none.
func (a *analysis) patternOf(v *ir.Value, depth int) *pattern {
	p, known := a.patterns[v]
	if known || depth == maxPatternDepth || v.Bits() < 32 || v.Bits() > 64 {
		return p
	}
	p = a.inferPattern(v, depth)
	if s := a.shape(v); s.scalar() && (p == nil || p.zeros <= s.zeros) {
		p = a.stridePattern(v)
	}
	if p != nil && max(slices.Max(p.offsets), -slices.Min(p.offsets)) > mostOffset {
		p = nil
	}
	a.patterns[v] = p
	return p
}

func (a *analysis) stridePattern(v *ir.Value) *pattern {
	s, lanes := a.shape(v), a.bundle.lanes
	if magnitude(s.stride) > mostOffset {
		return nil
	}
	p := &pattern{offsets: make([]int64, lanes), zeros: min(s.zeros, bits.TrailingZeros64(uint64(s.stride*int64(lanes))), mostZeros)}
	n, constant := v.Int()
	if constant = constant && n >= -mostOffset && n <= mostOffset; constant {
		p.zeros = mostZeros
	} else {
		n = 0
	}
	for i := range p.offsets {
		p.offsets[i] = n + int64(i)*s.stride
	}
	return p
}

func (a *analysis) inferPattern(v *ir.Value, depth int) *pattern {
	if a.shape(v).uniform() {
		return nil
	}
	switch v.Op {
	case llvm.Trunc, llvm.Freeze:
		return a.patternOf(v.Args[0], depth+1)
	case llvm.SExt, llvm.ZExt:
		return a.patternOf(v.Args[0], depth+1).withoutCarries(mostZeros)
	case llvm.Add, llvm.Sub, llvm.Mul, llvm.Shl, llvm.LShr, llvm.AShr, llvm.And, llvm.Or, llvm.Xor, ir.PtrAdd:
	default:
		return nil
	}
	x, y := a.patternOf(v.Args[0], depth+1), a.patternOf(v.Args[1], depth+1)
	if x == nil || y == nil || x.swap != nil && !y.isFlat() || y.swap != nil && !x.isFlat() {
		return nil
	}
	p := a.combinePatterns(v, x, y)
	if p != nil {
		p.swap, p.aligned = cmp.Or(p.swap, x.swap, y.swap), cmp.Or(p.aligned, x.aligned, y.aligned)
	}
	return p
}

func (a *analysis) combinePatterns(v *ir.Value, x, y *pattern) *pattern {
	n, constant := v.Args[1].Int()
	laneBits := bits.TrailingZeros(uint(a.bundle.lanes))
	switch v.Op {
	case llvm.Add:
		p := zip(x, y, min(x.zeros, y.zeros), func(x, y int64) int64 { return x + y })
		if a.kernel.isGlobalID(v) {
			p.zeros, p.aligned = min(laneBits, y.zeros), v.Args[0]
		}
		return p
	case llvm.Sub:
		return zip(x, y, min(x.zeros, y.zeros), func(x, y int64) int64 { return x - y })
	case ir.PtrAdd:
		if v.Args[1].Bits() < 64 && !v.Is(ir.Bounded) {
			y = y.withoutCarries(mostZeros)
		}
		if magnitude(v.Aux) <= mostOffset {
			return zip(x, y, 0, func(x, y int64) int64 { return x + y*v.Aux })
		}
	case llvm.Mul, llvm.Shl:
		if v.Op == llvm.Shl {
			n = 1 << (n & 63)
		}
		if constant && n >= -mostOffset && n <= mostOffset {
			return zip(x, x, x.zeros+bits.TrailingZeros64(uint64(n)), func(x, _ int64) int64 { return x * n })
		}
	case llvm.LShr, llvm.AShr:
		if x = x.withoutCarries(mostZeros); constant && x != nil && n >= 0 && n < 32 {
			return zip(x, x, max(x.zeros-int(n), 0), func(x, _ int64) int64 { return x >> n })
		}
	default:
		return bitwisePattern(v, x, y, laneBits)
	}
	return nil
}

func bitwisePattern(v *ir.Value, x, y *pattern, laneBits int) *pattern {
	zeros := min(x.zeros, y.zeros)
	lowX, lowY := x.withoutCarries(zeros), y.withoutCarries(zeros)
	switch mask, constant := v.Args[1].Int(); {
	case v.Op == llvm.And && constant && mask>>x.zeros == 0:
		return zip(x, x, mostZeros, func(x, _ int64) int64 { return x & mask })
	case lowX == nil || lowY == nil:
	case v.Op == llvm.And:
		return zip(lowX, lowY, zeros, func(x, y int64) int64 { return x & y })
	case v.Op == llvm.Or:
		return zip(lowX, lowY, zeros, func(x, y int64) int64 { return x | y })
	default:
		return zip(lowX, lowY, zeros, func(x, y int64) int64 { return x ^ y })
	}
	if x.isFlat() {
		x, y = y, x
	}
	if x = x.withoutCarries(laneBits); v.Op != llvm.Xor || x == nil || x.swap != nil || !y.isFlat() {
		return nil
	}
	for i, offset := range x.offsets {
		if offset != int64(i) {
			return nil
		}
	}
	return &pattern{offsets: x.offsets, zeros: laneBits, swap: v}
}

// withoutCarries returns the pattern with offsets that fit in at most so many of the common
// value's clear bits, or nil if the lanes differ above those.
func (p *pattern) withoutCarries(most int) *pattern {
	if p == nil {
		return nil
	}
	zeros := min(p.zeros, most)
	if slices.Min(p.offsets)>>zeros != slices.Max(p.offsets)>>zeros {
		return nil
	}
	low := zip(p, p, zeros, func(x, _ int64) int64 { return x & (1<<zeros - 1) })
	low.swap, low.aligned = p.swap, p.aligned
	return low
}

// zip combines two patterns lane by lane. The second may be nil, and then so is the result.
func zip(x, y *pattern, zeros int, combine func(x, y int64) int64) *pattern {
	if y == nil {
		return nil
	}
	p := &pattern{offsets: make([]int64, len(x.offsets)), zeros: min(zeros, mostZeros)}
	for i := range p.offsets {
		p.offsets[i] = combine(x.offsets[i], y.offsets[i])
	}
	return p
}
