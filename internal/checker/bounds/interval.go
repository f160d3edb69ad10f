package bounds

import (
	"math"
	"math/bits"

	"github.com/heddle-cl/heddle/internal/abi"
)

// interval holds the values from low to high, both included. They are signed, except that one bit is 0 or 1.
type interval struct{ low, high int64 }

func exactly(n int64) interval { return interval{n, n} }

// anything returns all the values of a width.
func anything(width uint8) interval {
	if width == 1 {
		return interval{0, 1}
	}
	return interval{-1 << (width - 1), 1<<(width-1) - 1}
}

// wrap cuts a value to a width.
func wrap(n int64, width uint8) int64 {
	if width == 1 {
		return n & 1
	}
	return n << (64 - width) >> (64 - width)
}

func (x interval) isEmpty() bool            { return x.low > x.high }
func (x interval) isExact() bool            { return x.low == x.high }
func (x interval) holds(y interval) bool    { return x.low <= y.low && y.high <= x.high }
func (x interval) hull(y interval) interval { return interval{min(x.low, y.low), max(x.high, y.high)} }
func (x interval) meet(y interval) interval { return interval{max(x.low, y.low), min(x.high, y.high)} }

// widen returns an interval that holds both, and that can grow only a few more times.
func (x interval) widen(y interval, width uint8) interval {
	if y.low < x.low {
		x.low = anything(width).low
		if y.low >= 0 {
			x.low = 0
		}
	}
	if y.high > x.high {
		x.high = anything(width).high
	}
	return x
}

func truth(always, never bool) interval {
	switch {
	case always:
		return exactly(1)
	case never:
		return exactly(0)
	}
	return interval{0, 1}
}

// convert applies a cast.
func convert(op abi.TermOp, x interval, from, to uint8) interval {
	switch {
	case op == abi.TermSignExtend && from == 1:
		return interval{-x.high, -x.low}
	case op == abi.TermZeroExtend && x.high < 0:
		mask := int64(1)<<from - 1
		return interval{x.low & mask, x.high & mask}
	case op == abi.TermZeroExtend && x.low < 0:
		return interval{0, 1<<from - 1}
	case x.isExact():
		return exactly(wrap(x.low, to))
	}
	return fitted(x, to)
}

// fitted gives up on a result that may have wrapped around.
func fitted(x interval, width uint8) interval {
	if all := anything(width); !all.holds(x) {
		return all
	}
	return x
}

// corners applies a function that is monotonic in each operand. It returns all of int64 if that may overflow.
func corners(x, y interval, f func(a, b int64) (result int64, fits bool)) interval {
	result := interval{math.MaxInt64, math.MinInt64}
	for _, a := range [...]int64{x.low, x.high} {
		for _, b := range [...]int64{y.low, y.high} {
			n, fits := f(a, b)
			if !fits {
				return anything(64)
			}
			result = result.hull(exactly(n))
		}
	}
	return result
}

func add(a, b int64) (int64, bool)      { return a + b, a+b > a == (b > 0) }
func subtract(a, b int64) (int64, bool) { return a - b, a-b < a == (b > 0) }
func divide(a, b int64) (int64, bool)   { return a / b, true }

func multiply(a, b int64) (int64, bool) {
	return a * b, math.Abs(float64(a)*float64(b)) < 1<<62
}

func shiftLeft(a, count int64) (int64, bool)  { return a << count, a<<count>>count == a }
func shiftRight(a, count int64) (int64, bool) { return a >> count, true }

// combine applies an operation to two operands of a width.
func combine(op abi.TermOp, x, y interval, width uint8) interval {
	natural := x.low >= 0 && y.low >= 0
	switch op {
	case abi.TermEqual:
		return truth(x.isExact() && x == y, x.meet(y).isEmpty())
	case abi.TermLess:
		if width == 1 { // Its 1 is the negative value.
			x, y = y, x
		}
		return truth(x.high < y.low, x.low >= y.high)
	case abi.TermLessUnsigned:
		return truth(natural && x.high < y.low, natural && x.low >= y.high)
	case abi.TermAnd, abi.TermOr, abi.TermXor:
		return bitwise(op, x, y, width)
	}
	if width == 1 {
		return anything(width)
	}
	return fitted(arithmetic(op, x, y, width), width)
}

func arithmetic(op abi.TermOp, x, y interval, width uint8) interval {
	natural, isCount := x.low >= 0 && y.low >= 0, interval{0, int64(width) - 1}.holds(y)
	switch {
	case op == abi.TermAdd:
		return corners(x, y, add)
	case op == abi.TermSubtract:
		return corners(x, y, subtract)
	case op == abi.TermMultiply:
		return corners(x, y, multiply)
	case op == abi.TermShiftLeft && isCount:
		return corners(x, y, shiftLeft)
	case (op == abi.TermShiftRight || op == abi.TermShiftRightUnsigned && natural) && isCount:
		return corners(x, y, shiftRight)
	case op == abi.TermShiftRightUnsigned && isCount && y.low > 0:
		return interval{0, anything(width).high >> (y.low - 1)}
	case op == abi.TermMin, op == abi.TermMinUnsigned && natural:
		return interval{min(x.low, y.low), min(x.high, y.high)}
	case op == abi.TermMinUnsigned && y.low >= 0:
		return interval{0, y.high}
	case op == abi.TermMax, op == abi.TermMaxUnsigned && natural:
		return interval{max(x.low, y.low), max(x.high, y.high)}
	case y.low > 0:
		return division(op, x, y)
	}
	return anything(width)
}

// division needs a positive divisor.
func division(op abi.TermOp, x, y interval) interval {
	switch {
	case op == abi.TermDivide, op == abi.TermDivideUnsigned && x.low >= 0:
		return corners(x, y, divide)
	case op != abi.TermRemainder && op != abi.TermRemainderUnsigned:
		return anything(64)
	case x.low >= 0 && y.isExact() && x.low/y.low == x.high/y.low:
		return interval{x.low % y.low, x.high % y.low}
	case x.low >= 0:
		return interval{0, min(x.high, y.high-1)}
	case op == abi.TermRemainder:
		return interval{1 - y.high, y.high - 1}
	}
	return interval{0, y.high - 1}
}

func bitwise(op abi.TermOp, x, y interval, width uint8) interval {
	if x.isExact() && y.isExact() {
		switch op {
		case abi.TermAnd:
			return exactly(x.low & y.low)
		case abi.TermOr:
			return exactly(x.low | y.low)
		}
		return exactly(x.low ^ y.low)
	}
	if x.low < 0 {
		x, y = y, x
	}
	allBits := int64(1)<<bits.Len64(uint64(x.high|y.high)) - 1
	switch {
	case x.low < 0:
	case op == abi.TermAnd && y.isExact() && y.low < 0 && y.low == -(y.low&-y.low): // It rounds down.
		return interval{x.low & y.low, x.high & y.low}
	case op == abi.TermAnd && y.low < 0:
		return interval{0, x.high}
	case y.low < 0:
	case op == abi.TermAnd:
		return interval{0, min(x.high, y.high)}
	case op == abi.TermOr:
		return interval{max(x.low, y.low), allBits}
	default:
		return interval{0, allBits}
	}
	return anything(width)
}
