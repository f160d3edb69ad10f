package builtins

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/builtins/reference"
	"github.com/heddle-cl/heddle/test/cltest"
)

const rounded = 0.5

// mathFunctions has the specification's limits, in units of the last place, for
// half and for the wider types. The name is that of the reference function.
var mathFunctions = []struct {
	name, call  string
	half, wider float64
}{
	{"acos", "", 2, 4}, {"acosh", "", 2, 4}, {"acospi", "", 2, 5}, {"asin", "", 2, 4}, {"asinh", "", 2, 4},
	{"asinpi", "", 2, 5}, {"atan", "", 2, 5}, {"atanh", "", 2, 5}, {"atanpi", "", 2, 5}, {"cbrt", "", 2, 2},
	{"ceil", "", 0, 0}, {"cos", "", 2, 4}, {"cosh", "", 2, 4}, {"cospi", "", 2, 4}, {"degrees", "", 2, 2},
	{"erf", "", 4, 16}, {"erfc", "", 4, 16}, {"exp", "", 2, 3}, {"exp2", "", 2, 3}, {"exp10", "", 2, 3},
	{"expm1", "", 2, 3}, {"fabs", "", 0, 0}, {"floor", "", 0, 0}, {"log", "", 2, 3}, {"log2", "", 2, 3},
	{"log10", "", 2, 3}, {"log1p", "", 2, 2}, {"logb", "", 0, 0}, {"radians", "", 2, 2}, {"rint", "", 0, 0},
	{"round", "", 0, 0}, {"rsqrt", "", 1, 2}, {"sign", "", 0, 0}, {"sin", "", 2, 4}, {"sinh", "", 2, 4},
	{"sinpi", "", 2, 4}, {"sqrt", "", rounded, rounded}, {"tan", "", 2, 5}, {"tanh", "", 2, 5},
	{"tanpi", "", 2, 6}, {"tgamma", "", 4, 16}, {"trunc", "", 0, 0},
	{"atan2", "atan2(x, y)", 2, 6},
	{"atan2pi", "atan2pi(x, y)", 2, 6},
	{"copysign", "copysign(x, y)", 0, 0},
	{"divide", "x / y", rounded, rounded},
	{"fdim", "fdim(x, y)", rounded, rounded},
	{"fma", "fma(x, y, z)", rounded, rounded},
	{"fmod", "fmod(x, y)", 0, 0},
	{"hypot", "hypot(x, y)", 2, 4},
	{"ilogb", "ilogb(x)", 0, 0},
	{"ldexp", "ldexp(x, n)", rounded, rounded},
	{"nan", "nan(as_U#(x))", 0, 0},
	{"nextafter", "nextafter(x, y)", 0, 0},
	{"pow", "pow(x, y)", 4, 16},
	{"pown", "pown(x, n)", 4, 16},
	{"powr", "powr(x, y)", 4, 16},
	{"remainder", "remainder(x, y)", 0, 0},
	{"rootn", "rootn(x, n)", 4, 16},
	{"step", "step(x, y)", 0, 0},
	{"fmax", "fmax(x, y)", 0, 0},
	{"fmin", "fmin(x, y)", 0, 0},
	{"maxmag", "maxmag(x, y)", 0, 0},
	{"minmag", "minmag(x, y)", 0, 0},
	// A function's second result follows its first.
	{"fract", "fract(x, &whole)", rounded, rounded}, {"floor", "whole", 0, 0},
	{"modf", "modf(x, &whole)", 0, 0}, {"trunc", "whole", 0, 0},
	{"sin", "sincos(x, &whole)", 2, 4}, {"cos", "whole", 2, 4},
	{"frexp", "frexp(x, &count)", 0, 0}, {"frexp_exponent", "count", 0, 0},
	{"remainder", "remquo(x, y, &count)", 0, 0}, {"remquo_quotient", "count", 0, 0},
	// The specification sets no limit for lgamma.
	{"lgamma", "lgamma_r(x, &count)", 2, 16}, {"gamma_sign", "count", 0, 0},
}

// quickOnAGPU has the specification's limits for floats that only the CPU rounds correctly by default.
var quickOnAGPU = map[string]float64{"divide": 2.5, "sqrt": 3}

// isUnspecified tells the arguments for which several results are right.
func isUnspecified(name string, x, y float64) bool {
	switch name {
	case "fmax", "fmin", "maxmag", "minmag":
		return x == 0 && y == 0
	case "lgamma": // It has roots there, around which only the absolute error is small.
		return -20 < x && x < -2
	}
	return false
}

// mathArguments adds a column of integers, and pairs whose power spans the type's range.
func mathArguments(s scalar) []column {
	x, y, z := arguments(s)
	r, n := rand.New(rand.NewPCG(2, 3)), column{"n", i32, nil}
	for row := range x.values {
		span := 1 << []int{2, 4, s.bits - s.fraction}[r.IntN(3)]
		n.values = append(n.values, uint64(r.IntN(2*span)-span)&i32.mask())
		if r.IntN(8) == 0 {
			n.values[row] = i32.random(r)
		}
		if row >= len(s.edges())*len(s.edges()) && row%4 == 0 {
			power := (2*r.Float64() - 1) * float64(s.bias()+s.fraction)
			y.values[row] = s.below(power / math.Log2(math.Abs(s.value(x.values[row]))))
			z.values[row] = s.below(-s.value(x.values[row]) * s.value(y.values[row]))
		}
	}
	return []column{x, y, z, n}
}

func (c column) floats() []float64 {
	values := make([]float64, len(c.values))
	for i, bits := range c.values {
		values[i] = c.value(bits)
	}
	return values
}

// errorsOf measures results against the reference function of a name.
func errorsOf(t testing.TB, name string, columns []column, results column) []float64 {
	s := columns[0].scalar
	if results.fraction == 0 {
		s = double
	}
	errors := reference.Errors(name, reference.Format{FractionBits: s.fraction, Bias: s.bias()},
		columns[0].floats(), columns[1].floats(), columns[2].floats(), columns[3].floats(), results.floats())
	if errors == nil {
		t.Fatalf("%s has no reference", name)
	}
	return errors
}

func checkMath(t *testing.T, s scalar, width int) {
	e, columns := cltest.New(t), mathArguments(s)
	onGPU := cltest.Info[cl.DeviceTypeBits](t, "clGetDeviceInfo", e.Device, cl.DeviceType) == cl.DeviceTypeGPU
	// Small kernels compile faster. An even size keeps two results together.
	for functions := range slices.Chunk(mathFunctions, 2*max(16/width, 2)) {
		expressions := make([]expression, len(functions))
		for i, f := range functions {
			expressions[i] = expression{s, strings.ReplaceAll(cmp.Or(f.call, f.name+"(x)"), "U#", integerOf(s.bits, false).name+"#")}
			if f.call == "count" || f.name == "ilogb" {
				expressions[i].result = i32
			}
		}
		for i, results := range evaluate(e, width, columns, expressions) {
			f, got := functions[i], column{scalar: expressions[i].result, values: results}
			limit, worst, at := f.wider, 0.0, 0
			if s == half {
				limit = f.half
			} else if quick, found := quickOnAGPU[f.name]; found && s == float && onGPU {
				limit = quick
			}
			for row, ulps := range errorsOf(t, f.name, columns, got) {
				if ulps > worst && !isUnspecified(f.name, s.value(columns[0].values[row]), s.value(columns[1].values[row])) {
					worst, at = ulps, row
				}
			}
			if worst > limit {
				t.Errorf("%s at width %d with%s is %v: %.2f ulp off, limit %v",
					expressions[i].text, width, describe(columns, at), got.value(results[at]), worst, limit)
			} else if worst > rounded && testing.Verbose() {
				t.Logf("%s %s: %.2f ulp", s.name, f.name, worst)
			}
		}
	}
}

func TestMathOnOlderISAs(t *testing.T) {
	onISAs(t, []string{"avx2", "sse4", "neon"}, func(t *testing.T) {
		for _, s := range floats {
			checkMath(t, s, 1)
		}
	})
}

func TestMath(t *testing.T) {
	t.Parallel()
	for _, s := range floats {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			checkMath(t, s, 1)
		})
	}
}

func TestMathAtEachWidth(t *testing.T) {
	t.Parallel()
	for _, s := range floats {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			for _, width := range vectorWidths {
				checkMath(t, s, width)
			}
		})
	}
}

var fastFunctions = strings.Fields("cos divide exp exp2 exp10 log log2 log10 powr recip rsqrt sin sqrt tan")

// fastExpressions calls the half_ and then the native_ form of each of fastFunctions.
func fastExpressions() (expressions []expression) {
	for _, name := range fastFunctions {
		call := name + "(x)"
		if name == "divide" || name == "powr" {
			call = name + "(x, y)"
		}
		expressions = append(expressions, expression{float, "half_" + call}, expression{float, "native_" + call})
	}
	return expressions
}

func TestFastMath(t *testing.T) {
	onEachISA(t, func(t *testing.T) { checkFastMath(t, 1) })
}

func TestFastMathAtEachWidth(t *testing.T) {
	t.Parallel()
	for _, width := range vectorWidths {
		checkFastMath(t, width)
	}
}

// The native functions are held to the error that docs/builtins.md states, on
// arguments and results of ordinary size.
func checkFastMath(t *testing.T, width int) {
	e, columns := cltest.New(t), mathArguments(float)
	results := evaluate(e, width, columns, fastExpressions())
	for i, name := range fastFunctions {
		full, native := column{"", float, results[2*i]}, column{"", float, results[2*i+1]}
		if worst := slices.Max(errorsOf(t, name, columns, full)); worst > 16 {
			t.Errorf("half_%s at width %d is %v ulp off", name, width, worst)
		}
		for row, x := range columns[0].floats() {
			want, got := float.value(full.values[row]), float.value(native.values[row])
			allowed := 0x1p-16 * math.Abs(want)
			if name == "sin" || name == "cos" {
				allowed = 0x1p-20 * max(1, math.Abs(x))
			}
			ordinary := func(v float64) bool { return 0x1p-60 < math.Abs(v) && math.Abs(v) < 0x1p60 }
			if ordinary(x) && math.Abs(x) < 0x1p20 && ordinary(want) && !(math.Abs(got-want) <= allowed) {
				t.Errorf("native_%s at width %d with%s is %v, want %v", name, width, describe(columns, row), got, want)
				break
			}
		}
	}
}
