package builtins

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

func norm(v []float64) (length float64) {
	for _, x := range v {
		length = math.Hypot(length, x)
	}
	return length
}

// near is an expression, and its value in a lane for the vectors x and y.
type near struct {
	text string
	want func(x, y []float64, lane int) float64
}

// checkNear allows a few rounding errors at the size of the result or of 1. If
// wide, the vectors have sizes from all over the type's range, and 1 does not count.
func checkNear(e *cltest.Env, s scalar, width int, wide bool, cases []near) {
	r, x, y := rand.New(rand.NewPCG(4, 5)), column{"x", s, nil}, column{"y", s, nil}
	for range 480 {
		size := pick(wide, math.Ldexp(1, r.IntN(2*s.bias()-6)-s.bias()+4), 1)
		for range width {
			x.values, y.values = append(x.values, s.below(size*(2*r.Float64()-1))), append(y.values, s.below(size*(2*r.Float64()-1)))
		}
	}
	expressions := make([]expression, len(cases))
	for i, c := range cases {
		expressions[i] = expression{s, "(" + s.name + "#)(" + c.text + ")"}
	}
	xs, ys := x.floats(), y.floats()
	for i, results := range evaluate(e, width, []column{x, y}, expressions) {
		for row, bits := range results {
			start := row / width * width
			want := cases[i].want(xs[start:start+width], ys[start:start+width], row-start)
			allowed := math.Ldexp(max(math.Abs(want), pick(wide, s.value(1<<s.fraction), 1)), 2-s.fraction)
			if got := s.value(bits); !(math.Abs(got-want) <= allowed) {
				e.T.Errorf("%s with x=%v y=%v is %v, want %v", expressions[i].text, xs[start:start+width], ys[start:start+width], got, want)
				break
			}
		}
	}
}

func geometry(prefix string) []near {
	return []near{
		{prefix + "length(x)", func(x, _ []float64, _ int) float64 { return norm(x) }},
		{prefix + "normalize(x)", func(x, _ []float64, lane int) float64 { return x[lane] / norm(x) }},
		{prefix + "distance(x, y)", func(x, y []float64, _ int) (length float64) {
			for i := range x {
				length = math.Hypot(length, x[i]-y[i])
			}
			return length
		}},
	}
}

func TestGeometricAndCommon(t *testing.T) {
	t.Parallel()
	e := cltest.New(t)
	for _, s := range floats {
		for width := 1; width <= 4; width++ {
			checkNear(e, s, width, true, geometry(""))
			constant := func(value string) string { return "(" + s.name + ")" + value }
			cases := []near{
				{"dot(x, y)", func(x, y []float64, _ int) (sum float64) {
					for i := range x {
						sum += x[i] * y[i]
					}
					return sum
				}},
				{"mad(x, y, x)", func(x, y []float64, i int) float64 { return x[i]*y[i] + x[i] }},
				{"max(x, y) - min(x, y)", func(x, y []float64, i int) float64 { return math.Abs(x[i] - y[i]) }},
				{"mix(x, y, " + constant("0.25") + ")", func(x, y []float64, i int) float64 { return 0.75*x[i] + 0.25*y[i] }},
				{"clamp(x, " + constant("0") + ", " + constant("0.5") + ")", func(x, _ []float64, i int) float64 { return min(max(x[i], 0), 0.5) }},
				{"smoothstep(" + constant("0") + ", " + constant("0.5") + ", x)", func(x, _ []float64, i int) float64 {
					t := min(max(2*x[i], 0), 1)
					return t * t * (3 - 2*t)
				}},
			}
			if width >= 3 {
				cases = append(cases, near{"cross(x, y)", func(x, y []float64, i int) float64 {
					return pick(i == 3, 0, x[(i+1)%3]*y[(i+2)%3]-x[(i+2)%3]*y[(i+1)%3])
				}})
			}
			if s == float {
				cases = append(cases, geometry("fast_")...)
			}
			checkNear(e, s, width, false, cases)
		}
	}
}

func TestNormalizeEdges(t *testing.T) {
	t.Parallel()
	e := cltest.New(t)
	inf, nan, tiny := float32(math.Inf(1)), float32(math.NaN()), float32(math.SmallestNonzeroFloat32)
	data := cltest.Buffer(e, []float32{0, 0, -inf, 5, 1, nan, inf, nan, 0, tiny, math.MaxFloat32, 0})
	e.Run(e.Kernel(`kernel void k(global float2 *v) { v[get_global_id(0)] = normalize(v[get_global_id(0)]); }`, "", "k"), []uint64{6}, nil, data)
	got := cltest.Read[float32](e, data)
	for i, want := range []float32{0, 0, -1, 0, nan, nan, nan, nan, 0, 1, 1, 0} {
		if math.IsNaN(float64(got[i])) != math.IsNaN(float64(want)) || math.Abs(float64(got[i]-want)) > 1e-6 {
			t.Errorf("element %d is %v, want %v", i, got[i], want)
		}
	}
}

// The sums of squares overflow, and one result is subnormal.
func TestNormalizeHugeVectors(t *testing.T) {
	t.Parallel()
	e := cltest.New(t)
	const most = math.MaxFloat32
	data := cltest.Buffer(e, []float32{most, most, -most, most, 0x1p64, 0x1.9ebep-70, 0, 0})
	e.Run(e.Kernel(`kernel void k(global float4 *v) { v[get_global_id(0)] = normalize(v[get_global_id(0)]); }`, "", "k"), []uint64{2}, nil, data)
	got := cltest.Read[float32](e, data)
	for i, want := range []float64{0.5, 0.5, -0.5, 0.5, 1, 0x1.9ebep-134, 0, 0} {
		if !(math.Abs(float64(got[i])-want) <= max(0x1p-22*math.Abs(want), 0x1p-148)) {
			t.Errorf("element %d is %x, want %x", i, got[i], want)
		}
	}
}
