package uniformity

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// Sorting networks and butterflies index by bits of the id, as in "id ^ 4" or "2*id - (id & 3)".
// No stride describes that, yet each vector's lanes lie at the same small distances from each other.
// A bitwise operation, a shift or an extension keeps a pattern only if the offsets fit in the low
// bits that are clear in the common value, since no carry then depends on the lane.

const (
	// maxZeros is as far as the low bits of a pattern are followed.
	maxZeros = 24
	// maxOffset keeps a pattern within the margin that abi.SmallLimit leaves.
	maxOffset       = 1 << 18
	maxPatternDepth = 12
)

// Pattern describes an integer or a pointer whose lane i is some common value plus Offsets[i].
type Pattern struct {
	Offsets []int64
	// zeros is the number of low bits known to be clear in the common value.
	zeros int
	// Swap, if not nil, is an exclusive or with a uniform value. By its low bits the lanes change places.
	Swap *ir.Value
	// Aligned, if not nil, is where the group's global ids start. The pattern holds only if that is a
	// multiple of the number of lanes, which the code must test.
	Aligned *ir.Value
}

func (p *Pattern) isUniform() bool { return slices.Min(p.Offsets) == slices.Max(p.Offsets) }

// Pattern returns the pattern of a value along one vector, or nil if none is known.
func (a *Analysis) Pattern(v *ir.Value) *Pattern { return a.patternOf(v, 0) }

// SourceLanes returns a value modulo the length of a row, for each lane of the row, if that is known.
// Where swap is not nil, the lanes first change places as in a Pattern.
func (a *Analysis) SourceLanes(v *ir.Value) (lanes []int, swap *ir.Value) {
	span := a.Interleaving.Span()
	row := *a
	row.Interleaving.Lanes, row.Interleaving.Across, row.patterns = span, 1, map[*ir.Value]*Pattern{}
	p := row.Pattern(v)
	if p == nil || p.Aligned != nil || 1<<p.zeros < span {
		return nil, nil
	}
	for _, offset := range p.Offsets {
		lanes = append(lanes, int(offset)&(span-1))
	}
	return lanes, p.Swap
}

func (a *Analysis) patternOf(v *ir.Value, depth int) *Pattern {
	p, known := a.patterns[v]
	if known || depth == maxPatternDepth || v.Bits() < 32 || v.Bits() > 64 {
		return p
	}
	p = a.inferPattern(v, depth)
	if c := a.Class(v); c.IsScalar() && (p == nil || p.zeros <= c.Zeros) {
		p = a.stridePattern(v)
	}
	if p != nil && max(slices.Max(p.Offsets), -slices.Min(p.Offsets)) > maxOffset {
		p = nil
	}
	a.patterns[v] = p
	return p
}

func (a *Analysis) stridePattern(v *ir.Value) *Pattern {
	c, lanes := a.Class(v), a.Interleaving.Lanes
	if ir.Abs(c.Stride) > maxOffset {
		return nil
	}
	p := &Pattern{Offsets: make([]int64, lanes), zeros: min(c.Zeros, bits.TrailingZeros64(uint64(c.Stride*int64(lanes))), maxZeros)}
	n, constant := v.Int()
	if constant && n >= -maxOffset && n <= maxOffset {
		p.zeros = maxZeros
	} else {
		n = 0
	}
	for i := range p.Offsets {
		p.Offsets[i] = n + int64(i)*c.Stride
	}
	return p
}

func (a *Analysis) inferPattern(v *ir.Value, depth int) *Pattern {
	if a.Class(v).IsUniform() {
		return nil
	}
	switch v.Op {
	case llvm.Trunc, llvm.Freeze:
		return a.patternOf(v.Args[0], depth+1)
	case llvm.SExt, llvm.ZExt:
		return a.patternOf(v.Args[0], depth+1).withoutCarries(maxZeros)
	case llvm.Add, llvm.Sub, llvm.Mul, llvm.Shl, llvm.LShr, llvm.AShr, llvm.And, llvm.Or, llvm.Xor, ir.PtrAdd:
	default:
		return nil
	}
	x, y := a.patternOf(v.Args[0], depth+1), a.patternOf(v.Args[1], depth+1)
	if x == nil || y == nil || x.Swap != nil && !y.isUniform() || y.Swap != nil && !x.isUniform() {
		return nil
	}
	p := a.combinePatterns(v, x, y)
	if p != nil {
		p.Swap, p.Aligned = cmp.Or(p.Swap, x.Swap, y.Swap), cmp.Or(p.Aligned, x.Aligned, y.Aligned)
	}
	return p
}

func (a *Analysis) combinePatterns(v *ir.Value, x, y *Pattern) *Pattern {
	n, constant := v.Args[1].Int()
	laneBits := bits.TrailingZeros(uint(a.Interleaving.Lanes))
	switch v.Op {
	case llvm.Add:
		p := zip(x, y, min(x.zeros, y.zeros), func(x, y int64) int64 { return x + y })
		if v.IsGlobalID() {
			p.zeros, p.Aligned = min(laneBits, y.zeros), v.Args[0]
		}
		return p
	case llvm.Sub:
		return zip(x, y, min(x.zeros, y.zeros), func(x, y int64) int64 { return x - y })
	case ir.PtrAdd:
		if v.Args[1].Bits() < 64 && !v.Is(ir.Bounded) {
			y = y.withoutCarries(maxZeros)
		}
		if ir.Abs(v.Aux) <= maxOffset {
			return zip(x, y, 0, func(x, y int64) int64 { return x + y*v.Aux })
		}
	case llvm.Mul, llvm.Shl:
		if v.Op == llvm.Shl {
			n = 1 << (n & 63)
		}
		if constant && n >= -maxOffset && n <= maxOffset {
			return zip(x, x, x.zeros+bits.TrailingZeros64(uint64(n)), func(x, _ int64) int64 { return x * n })
		}
	case llvm.LShr, llvm.AShr:
		x = x.withoutCarries(maxZeros)
		if constant && x != nil && n >= 0 && n < 32 {
			return zip(x, x, max(x.zeros-int(n), 0), func(x, _ int64) int64 { return x >> n })
		}
	default:
		return bitwisePattern(v, x, y, laneBits)
	}
	return nil
}

func bitwisePattern(v *ir.Value, x, y *Pattern, laneBits int) *Pattern {
	zeros := min(x.zeros, y.zeros)
	lowX, lowY := x.withoutCarries(zeros), y.withoutCarries(zeros)
	switch mask, constant := v.Args[1].Int(); {
	case v.Op == llvm.And && constant && mask>>x.zeros == 0:
		return zip(x, x, maxZeros, func(x, _ int64) int64 { return x & mask })
	case lowX == nil || lowY == nil:
	case v.Op == llvm.And:
		return zip(lowX, lowY, zeros, func(x, y int64) int64 { return x & y })
	case v.Op == llvm.Or:
		return zip(lowX, lowY, zeros, func(x, y int64) int64 { return x | y })
	default:
		return zip(lowX, lowY, zeros, func(x, y int64) int64 { return x ^ y })
	}
	if x.isUniform() {
		x, y = y, x
	}
	x = x.withoutCarries(laneBits)
	if v.Op != llvm.Xor || x == nil || x.Swap != nil || !y.isUniform() {
		return nil
	}
	for i, offset := range x.Offsets {
		if offset != int64(i) {
			return nil
		}
	}
	return &Pattern{Offsets: x.Offsets, zeros: laneBits, Swap: v}
}

// withoutCarries returns the pattern with offsets that fit in at most so many of the common
// value's clear bits, or nil if the lanes differ above those.
func (p *Pattern) withoutCarries(most int) *Pattern {
	if p == nil {
		return nil
	}
	zeros := min(p.zeros, most)
	if slices.Min(p.Offsets)>>zeros != slices.Max(p.Offsets)>>zeros {
		return nil
	}
	low := zip(p, p, zeros, func(x, _ int64) int64 { return x & (1<<zeros - 1) })
	low.Swap, low.Aligned = p.Swap, p.Aligned
	return low
}

// zip combines two patterns lane by lane. The second may be nil, and then so is the result.
func zip(x, y *Pattern, zeros int, combine func(x, y int64) int64) *Pattern {
	if y == nil {
		return nil
	}
	p := &Pattern{Offsets: make([]int64, len(x.Offsets)), zeros: min(zeros, maxZeros)}
	for i := range p.Offsets {
		p.Offsets[i] = combine(x.Offsets[i], y.Offsets[i])
	}
	return p
}
