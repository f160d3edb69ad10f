package printf

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// pad fills the field. Zeros go between the prefix and the body.
func (c conversion) pad(out []byte, prefix, body string, zerosAllowed bool) []byte {
	fill := max(c.width-len(prefix)-len(body), 0)
	switch {
	case c.has('-'):
		body += strings.Repeat(" ", fill)
	case c.has('0') && zerosAllowed:
		prefix += strings.Repeat("0", fill)
	default:
		out = append(out, strings.Repeat(" ", fill)...)
	}
	if 'A' <= c.verb && c.verb <= 'Z' {
		prefix, body = strings.ToUpper(prefix), strings.ToUpper(body)
	}
	return append(append(out, prefix...), body...)
}

func (c conversion) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case c.has('+'):
		return "+"
	case c.has(' '):
		return " "
	}
	return ""
}

func (c conversion) integer(out []byte, value uint64, argumentBits int) []byte {
	unused := uint(64 - min(cmp.Or(c.bits, 32), cmp.Or(argumentBits, 64)))
	value = value << unused >> unused
	prefix, base := "", 10
	switch c.verb {
	case 'd', 'i':
		signed := int64(value<<unused) >> unused
		prefix = c.sign(signed < 0)
		if signed < 0 {
			value = -uint64(signed)
		}
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
		if c.has('#') && value != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(value, base)
	if value == 0 && c.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(c.precision-len(digits), 0)) + digits
	if base == 8 && c.has('#') && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return c.pad(out, prefix, digits, c.precision < 0)
}

func (c conversion) float(out []byte, value float64) []byte {
	if math.IsNaN(value) {
		return c.pad(out, c.sign(false), "nan", false)
	}
	prefix := c.sign(math.Signbit(value))
	value = math.Abs(value)
	if math.IsInf(value, 0) {
		return c.pad(out, prefix, "inf", false)
	}
	precision := c.precision
	if precision < 0 {
		precision = 6
	}
	var digits, exponent string
	switch c.verb {
	case 'f', 'F':
		digits = strconv.FormatFloat(value, 'f', precision, 64)
	case 'e', 'E':
		digits, exponent = splitAt(strconv.FormatFloat(value, 'e', precision, 64), 'e')
	case 'g', 'G':
		digits, exponent = shortest(value, max(precision, 1))
		if !c.has('#') && strings.Contains(digits, ".") {
			digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
		}
	default:
		prefix += "0x"
		digits, exponent = hexadecimal(value, c.precision)
	}
	if c.has('#') && !strings.Contains(digits, ".") {
		digits += "."
	}
	return c.pad(out, prefix, digits+exponent, true)
}

func splitAt(s string, letter byte) (digits, exponent string) {
	at := strings.IndexByte(s, letter)
	return s[:at], s[at:]
}

// shortest chooses between the f and e styles as %g does.
func shortest(value float64, precision int) (digits, exponent string) {
	digits, exponent = splitAt(strconv.FormatFloat(value, 'e', precision-1, 64), 'e')
	power, _ := number(exponent[2:])
	if exponent[1] == '-' {
		power = -power
	}
	if power < -4 || power >= precision {
		return digits, exponent
	}
	return strconv.FormatFloat(value, 'f', precision-1-power, 64), ""
}

// hexadecimal is %a as the GNU C library prints it: rounding may carry into the
// leading digit, and a subnormal's leading digit is 0.
func hexadecimal(value float64, precision int) (digits, exponent string) {
	const fractionDigits = 13
	bits := math.Float64bits(value)
	significand, power := bits&(1<<52-1), int(bits>>52)-1023
	switch {
	case value == 0:
		power = 0
	case bits>>52 == 0:
		power++
	default:
		significand |= 1 << 52
	}
	if precision >= 0 && precision < fractionDigits {
		dropped := 4 * (fractionDigits - precision)
		significand = (significand + 1<<(dropped-1) - 1 + significand>>dropped&1) >> dropped << dropped
	}
	all := strconv.FormatUint(significand|1<<56, 16)[1:] // the extra bit keeps leading zeros
	fraction := strings.TrimRight(all[1:], "0")
	fraction += strings.Repeat("0", max(precision-len(fraction), 0))
	digits = strings.TrimSuffix(all[:1]+"."+fraction, ".")
	if power < 0 {
		return digits, "p" + strconv.Itoa(power)
	}
	return digits, "p+" + strconv.Itoa(power)
}
