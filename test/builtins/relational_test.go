package builtins

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

func TestComparisons(t *testing.T) {
	forEachType(t, floats, func(e *cltest.Env, s scalar, width int) {
		x, y, _ := arguments(s)
		result, truth := i32, uint64(1)
		if width > 1 {
			result, truth = integerOf(s.bits, true), s.mask()
		}
		var cases []exact
		for text, holds := range map[string]func(x, y float64) bool{
			"isequal(x, y)":        func(x, y float64) bool { return x == y },
			"isnotequal(x, y)":     func(x, y float64) bool { return x != y },
			"isgreater(x, y)":      func(x, y float64) bool { return x > y },
			"isgreaterequal(x, y)": func(x, y float64) bool { return x >= y },
			"isless(x, y)":         func(x, y float64) bool { return x < y },
			"islessequal(x, y)":    func(x, y float64) bool { return x <= y },
			"islessgreater(x, y)":  func(x, y float64) bool { return x < y || x > y },
			"isordered(x, y)":      func(x, y float64) bool { return !math.IsNaN(x) && !math.IsNaN(y) },
			"isunordered(x, y)":    func(x, y float64) bool { return math.IsNaN(x) || math.IsNaN(y) },
			"isfinite(x)":          func(x, _ float64) bool { return math.Abs(x) < math.Inf(1) },
			"isinf(x)":             func(x, _ float64) bool { return math.IsInf(x, 0) },
			"isnan(x)":             func(x, _ float64) bool { return math.IsNaN(x) },
			"isnormal(x)":          func(x, _ float64) bool { return math.Abs(x) >= s.value(1<<s.fraction) && !math.IsInf(x, 0) },
			"signbit(x)":           func(x, _ float64) bool { return math.Signbit(x) },
		} {
			cases = append(cases, exact{expression{result, text}, func(row int) (uint64, bool) {
				return pick(holds(s.value(x.values[row]), s.value(y.values[row])), truth, 0), true
			}})
		}
		slices.SortFunc(cases, func(a, b exact) int { return strings.Compare(a.text, b.text) })
		checkExact(e, width, []column{x, y}, cases)
	})
}

func TestSelection(t *testing.T) {
	forEachType(t, scalars, func(e *cltest.Env, s scalar, width int) {
		x, y, z := arguments(s)
		signed, unsigned := integerOf(s.bits, true), integerOf(s.bits, false)
		top := func(row int) bool { return z.values[row]>>(s.bits-1) != 0 }
		var cases []exact
		add := func(result scalar, want func(row int) uint64, format string, args ...any) {
			cases = append(cases, exact{expression{result, fmt.Sprintf(format, args...)}, func(row int) (uint64, bool) { return want(row), true }})
		}
		chosen := func(row int) uint64 { return pick(pick(width == 1, z.values[row] != 0, top(row)), y, x).values[row] }
		add(s, chosen, "select(x, y, as_%s#(z))", signed.name)
		add(s, chosen, "select(x, y, as_%s#(z))", unsigned.name)
		add(s, func(row int) uint64 { return x.values[row]&^z.values[row] | y.values[row]&z.values[row] }, "bitselect(x, y, z)")
		add(i32, func(row int) uint64 {
			set := 0
			for lane := range width {
				set += pick(top(row/width*width+lane), 1, 0)
			}
			return pick[uint64](set > 0, 1, 0) + pick[uint64](set == width, 2, 0)
		}, "(int#)(any(as_%s#(z)) + 2 * all(as_%[1]s#(z)))", signed.name)
		if width != 1 && width != 3 {
			from := func(c column, row int) uint64 { return c.values[row/width*width+int(z.values[row]%uint64(width))] }
			add(s, func(row int) uint64 { return from(x, row) }, "shuffle(x, as_%s#(z))", unsigned.name)
			add(s, func(row int) uint64 { return from(pick(z.values[row]&uint64(width) == 0, x, y), row) }, "shuffle2(x, y, as_%s#(z))", unsigned.name)
			add(s, func(row int) uint64 { return x.values[row/width*width+int(z.values[row]%2)] }, "shuffle(x.s01, as_%s#(z))", unsigned.name)
		}
		checkExact(e, width, []column{x, y, z}, cases)
	})
}
