package builtins

import (
	"fmt"
	"math/big"
	"math/bits"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

func sum(a, b *big.Int) *big.Int           { return new(big.Int).Add(a, b) }
func difference(a, b *big.Int) *big.Int    { return new(big.Int).Sub(a, b) }
func product(a, b *big.Int) *big.Int       { return new(big.Int).Mul(a, b) }
func shiftDown(a *big.Int, n int) *big.Int { return new(big.Int).Rsh(a, uint(n)) }

func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// forEachType runs body on scalars and on one vector width, which differs from type to type.
func forEachType(t *testing.T, types []scalar, body func(e *cltest.Env, s scalar, width int)) {
	t.Parallel()
	for i, s := range types {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			e := cltest.New(t)
			body(e, s, 1)
			body(e, s, vectorWidths[i%len(vectorWidths)])
		})
	}
}

func TestIntegerArithmetic(t *testing.T) {
	forEachType(t, integers, func(e *cltest.Env, s scalar, width int) {
		x, y, z := arguments(s)
		unsigned := integerOf(s.bits, false)
		var cases []exact
		add := func(result scalar, text string, want func(x, y, z *big.Int) uint64) {
			cases = append(cases, exact{expression{result, text}, func(row int) (uint64, bool) {
				return want(s.integer(x.values[row]), s.integer(y.values[row]), s.integer(z.values[row])), true
			}})
		}
		larger := func(x, y *big.Int) *big.Int { return pick(x.Cmp(y) > 0, x, y) }
		smaller := func(x, y *big.Int) *big.Int { return pick(x.Cmp(y) < 0, x, y) }
		add(unsigned, "abs(x)", func(x, _, _ *big.Int) uint64 { return x.Abs(x).Uint64() })
		add(unsigned, "abs_diff(x, y)", func(x, y, _ *big.Int) uint64 { return x.Abs(difference(x, y)).Uint64() })
		add(s, "add_sat(x, y)", func(x, y, _ *big.Int) uint64 { return s.saturate(sum(x, y)) })
		add(s, "sub_sat(x, y)", func(x, y, _ *big.Int) uint64 { return s.saturate(difference(x, y)) })
		add(s, "hadd(x, y)", func(x, y, _ *big.Int) uint64 { return s.wrap(shiftDown(sum(x, y), 1)) })
		add(s, "rhadd(x, y)", func(x, y, _ *big.Int) uint64 { return s.wrap(shiftDown(sum(sum(x, y), big.NewInt(1)), 1)) })
		add(s, "clamp(x, min(y, z), max(y, z))", func(x, y, z *big.Int) uint64 {
			return s.wrap(smaller(larger(x, smaller(y, z)), larger(y, z)))
		})
		add(s, "max(x, ("+s.name+")2)", func(x, _, _ *big.Int) uint64 { return s.wrap(larger(x, big.NewInt(2))) })
		add(s, "mul_hi(x, y)", func(x, y, _ *big.Int) uint64 { return s.wrap(shiftDown(product(x, y), s.bits)) })
		add(s, "mad_hi(x, y, z)", func(x, y, z *big.Int) uint64 { return s.wrap(sum(shiftDown(product(x, y), s.bits), z)) })
		add(s, "mad_sat(x, y, z)", func(x, y, z *big.Int) uint64 { return s.saturate(sum(product(x, y), z)) })
		if s.bits == 32 {
			add(s, "mad24(x >> 8, y >> 8, z)", func(x, y, z *big.Int) uint64 {
				return s.wrap(sum(product(shiftDown(x, 8), shiftDown(y, 8)), z))
			})
			add(s, "mul24(x >> 8, y >> 8)", func(x, y, _ *big.Int) uint64 { return s.wrap(product(shiftDown(x, 8), shiftDown(y, 8))) })
		}
		if s.bits < 64 {
			add(integerOf(2*s.bits, s.signed), "upsample(x, as_"+unsigned.name+"#(y))", func(x, y, _ *big.Int) uint64 {
				return s.wrap(x)<<s.bits | s.wrap(y)
			})
		}
		checkExact(e, width, []column{x, y, z}, cases)
	})
}

// Vectors divide by way of floating point, so quotients of every size matter, and so do remainders at either end.
func TestDivision(t *testing.T) {
	forEachType(t, integers, func(e *cltest.Env, s scalar, width int) {
		x, y, _ := arguments(s)
		for row := len(s.edges()) * len(s.edges()); row < len(x.values); row++ {
			y.values[row] = s.wrap(shiftDown(s.integer(y.values[row]), row%s.bits))
			if divisor := s.integer(y.values[row]); row%3 != 0 && divisor.Sign() != 0 {
				whole := product(new(big.Int).Quo(s.integer(x.values[row]), divisor), divisor)
				x.values[row] = s.wrap(difference(whole, big.NewInt(int64(row%3-1))))
			}
		}
		divided := func(operation func(z, x, y *big.Int) *big.Int) func(row int) (uint64, bool) {
			return func(row int) (uint64, bool) {
				dividend, divisor := s.integer(x.values[row]), s.integer(y.values[row])
				if divisor.Sign() == 0 {
					return 0, false
				}
				quotient := new(big.Int).Quo(dividend, divisor)
				return s.wrap(operation(new(big.Int), dividend, divisor)), s.integer(s.wrap(quotient)).Cmp(quotient) == 0
			}
		}
		checkExact(e, width, []column{x, y}, []exact{
			{expression{s, "x / y"}, divided((*big.Int).Quo)}, {expression{s, "x % y"}, divided((*big.Int).Rem)},
		})
	})
}

func TestIntegerBits(t *testing.T) {
	forEachType(t, integers, func(e *cltest.Env, s scalar, width int) {
		x, y, z := arguments(s)
		var cases []exact
		add := func(result scalar, text string, want func(x, y uint64) uint64) {
			cases = append(cases, exact{expression{result, text}, func(row int) (uint64, bool) {
				return want(x.values[row], y.values[row]) & s.mask(), true
			}})
		}
		size := uint64(s.bits)
		add(s, "clz(x)", func(x, _ uint64) uint64 { return size - uint64(bits.Len64(x)) })
		add(s, "ctz(x)", func(x, _ uint64) uint64 { return min(size, uint64(bits.TrailingZeros64(x))) })
		add(s, "popcount(x)", func(x, _ uint64) uint64 { return uint64(bits.OnesCount64(x)) })
		add(s, "rotate(x, y)", func(x, y uint64) uint64 { return x<<(y%size) | x>>(size-y%size) })
		add(s, "bit_reverse(x)", func(x, _ uint64) uint64 { return bits.Reverse64(x) >> (64 - size) })
		for _, field := range [][2]int{{0, 0}, {2, 5}, {s.bits - 3, 3}, {0, s.bits}, {s.bits, 0}} {
			offset, count := field[0], field[1]
			bounds, ones := fmt.Sprintf(", %d, %d)", offset, count), uint64(1)<<count-1
			add(s, "bitfield_insert(x, y"+bounds, func(x, y uint64) uint64 { return x&^(ones<<offset) | y&ones<<offset })
			add(integerOf(s.bits, false), "bitfield_extract_unsigned(x"+bounds, func(x, _ uint64) uint64 { return x >> offset & ones })
			add(integerOf(s.bits, true), "bitfield_extract_signed(x"+bounds, func(x, _ uint64) uint64 {
				return uint64(int64(x>>offset<<(64-count)) >> (64 - count))
			})
		}
		checkExact(e, width, []column{x, y, z}, cases)
	})
}
