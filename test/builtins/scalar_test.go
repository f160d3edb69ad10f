package builtins

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
)

// scalar is an element type. A value of it is held as its bits, zero-extended.
type scalar struct {
	name           string
	bits, fraction int
	signed         bool
}

var (
	char, uchar   = scalar{"char", 8, 0, true}, scalar{"uchar", 8, 0, false}
	short, ushort = scalar{"short", 16, 0, true}, scalar{"ushort", 16, 0, false}
	i32, u32      = scalar{"int", 32, 0, true}, scalar{"uint", 32, 0, false}
	long, ulong   = scalar{"long", 64, 0, true}, scalar{"ulong", 64, 0, false}
	half          = scalar{"half", 16, 10, true}
	float         = scalar{"float", 32, 23, true}
	double        = scalar{"double", 64, 52, true}

	integers = []scalar{char, uchar, short, ushort, i32, u32, long, ulong}
	floats   = []scalar{half, float, double}
	scalars  = append(integers[:len(integers):len(integers)], floats...)
)

func integerOf(bits int, signed bool) scalar {
	for _, s := range integers {
		if s.bits == bits && s.signed == signed {
			return s
		}
	}
	panic("no such integer type")
}

func (s scalar) vector(width int) string {
	if width == 1 {
		return s.name
	}
	return s.name + strconv.Itoa(width)
}

func (s scalar) bias() int    { return 1<<(s.bits-s.fraction-2) - 1 }
func (s scalar) mask() uint64 { return math.MaxUint64 >> (64 - s.bits) }

func (s scalar) integer(bits uint64) *big.Int {
	if s.signed {
		return big.NewInt(int64(bits<<(64-s.bits)) >> (64 - s.bits))
	}
	return new(big.Int).SetUint64(bits)
}

func (s scalar) wrap(n *big.Int) uint64 {
	return new(big.Int).And(n, new(big.Int).SetUint64(s.mask())).Uint64()
}

func (s scalar) saturate(n *big.Int) uint64 {
	lowest, highest := uint64(0), s.mask()
	if s.signed {
		lowest, highest = highest/2+1, highest/2
	}
	switch {
	case n.Cmp(s.integer(lowest)) < 0:
		return lowest
	case n.Cmp(s.integer(highest)) > 0:
		return highest
	}
	return s.wrap(n)
}

// value is exact for every type but long and ulong.
func (s scalar) value(bits uint64) float64 {
	if s.fraction == 0 {
		value, _ := s.integer(bits).Float64()
		return value
	}
	exponent, fraction := int(bits&(s.mask()>>1)>>s.fraction), float64(bits&(1<<s.fraction-1))
	var size float64
	switch {
	case exponent > 2*s.bias() && fraction != 0:
		size = math.NaN()
	case exponent > 2*s.bias():
		size = math.Inf(1)
	case exponent == 0:
		size = math.Ldexp(fraction, 1-s.bias()-s.fraction)
	default:
		size = math.Ldexp(fraction+float64(uint64(1)<<s.fraction), exponent-s.bias()-s.fraction)
	}
	return math.Copysign(size, 0.5-float64(bits>>(s.bits-1)))
}

// below returns the floating-point value next to x towards zero, or x itself.
func (s scalar) below(x float64) uint64 {
	sign, infinity := math.Float64bits(x)>>63<<(s.bits-1), uint64(2*s.bias()+1)<<s.fraction
	_, exponent := math.Frexp(x)
	exponent = max(exponent-1, 1-s.bias())
	switch {
	case math.IsNaN(x):
		return infinity | 1<<(s.fraction-1)
	case math.IsInf(x, 0):
		return sign | infinity
	case x == 0:
		return sign
	case exponent > s.bias():
		return sign | (infinity - 1)
	}
	return sign | (uint64(exponent+s.bias()-1)<<s.fraction + uint64(math.Ldexp(math.Abs(x), s.fraction-exponent)))
}

func (s scalar) isNaN(bits uint64) bool { return s.fraction != 0 && math.IsNaN(s.value(bits)) }

func (s scalar) edges() []uint64 {
	top := uint64(1) << (s.bits - 1)
	if s.fraction == 0 {
		return []uint64{0, 1, 2, 3, top - 2, top - 1, top, top + 1, s.mask() - 1, s.mask(), 1 << (s.bits / 2), 1<<(s.bits/2) - 1}
	}
	one, infinity := s.below(1), s.below(math.Inf(1))
	edges := []uint64{0, 1, 1<<s.fraction - 1, 1 << s.fraction, one - 1, one, one + 1, infinity - 1, infinity, s.below(math.NaN())}
	for _, x := range []float64{0.25, 0.5, 1.5, 2, 3, math.Pi / 2, math.Ldexp(1, s.fraction) + 1} {
		edges = append(edges, s.below(x))
	}
	for _, edge := range edges {
		edges = append(edges, edge|top)
	}
	return edges
}

// random draws from several distributions, so that some values suit every function.
func (s scalar) random(r *rand.Rand) uint64 {
	either := func(size float64) float64 { return size * (2*r.Float64() - 1) }
	kind := r.IntN(8)
	switch {
	case kind < 2:
		return r.Uint64() & s.mask()
	case s.fraction == 0 && kind < 4: // near a power of two, or a tie in a conversion
		return (1<<r.IntN(s.bits) + 1<<r.IntN(s.bits) + r.Uint64N(3) - 1) & s.mask()
	case s.fraction == 0:
		return uint64(int64(r.Uint64())>>r.IntN(64)) & s.mask()
	case kind == 2:
		return s.below(either(1.1 * float64(s.bias()+s.fraction)))
	case kind == 3:
		return s.below(1 + either(math.Exp2(-r.Float64()*float64(s.fraction))))
	case kind == 4:
		return s.below(either(math.Exp2(either(40))))
	case kind == 5: // around a multiple of a half or of pi/2
		multiple := math.Round(either(math.Exp2(r.Float64()*66))) * []float64{0.5, math.Pi / 2}[r.IntN(2)]
		return (s.below(multiple) + r.Uint64N(3) - 1) & s.mask()
	}
	return s.below(either(float64(kind-6)*9 + 1))
}
