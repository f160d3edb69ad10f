package builtins

import (
	"math"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// The limits allow these to be a little off, but programs truncate them to integers.
func TestWholeResultsAreWhole(t *testing.T) {
	onEachISA(t, func(t *testing.T) {
		e := cltest.New(t)
		for _, s := range []scalar{float, double} {
			base, exponent, power := column{"x", s, nil}, column{"y", s, nil}, column{"z", s, nil}
			for x := 2.0; x <= 100; x++ {
				for y, z := 0.0, 1.0; z < math.Ldexp(1, s.fraction); y, z = y+1, z*x {
					base.values = append(base.values, s.below(x))
					exponent.values = append(exponent.values, s.below(y))
					power.values = append(power.values, s.below(z))
				}
			}
			where := func(text string, want, given column, value float64) exact {
				return exact{expression{s, text}, func(row int) (uint64, bool) {
					return want.values[row], math.IsNaN(value) || s.value(given.values[row]) == value
				}}
			}
			checkExact(e, 1, []column{base, exponent, power}, []exact{
				where("pow(x, y)", power, base, math.NaN()),
				where("pown(x, (int)y)", power, base, math.NaN()),
				where("exp2(y)", power, base, 2),
				where("log2(z)", exponent, base, 2),
				where("log10(z)", exponent, base, 10),
				where("cbrt(z)", base, exponent, 3),
			})
		}
	})
}

func TestRelaxedMathHoldsItsLimits(t *testing.T) {
	t.Parallel()
	const count = 4096
	e := cltest.New(t)
	kernel := e.Kernel(`kernel void k(global float *angles, global float4 *out) {
		float x = angles[get_global_id(0)], cosine, sine = sincos(x, &cosine);
		out[get_global_id(0)] = (float4)(sin((float2)x).y, cosine, sine - cos(x), pow(x, 5));
	}`, "-cl-fast-relaxed-math", "k")
	angles, out := make([]float32, count), cltest.Zeros[[4]float32](e, count)
	for i := range angles {
		angles[i] = math.Pi * (2*float32(i)/count - 1)
	}
	e.Run(kernel, []uint64{count}, nil, cltest.Buffer(e, angles), out)
	for i, got := range cltest.Read[[4]float32](e, out) {
		x := float64(angles[i])
		for j, want := range []float64{math.Sin(x), math.Cos(x), math.Sin(x) - math.Cos(x), math.Pow(x, 5)} {
			if !(math.Abs(float64(got[j])-want) <= 0x1p-18*max(1, math.Abs(want))) {
				t.Fatalf("result %d for %v is %v, want %v", j, x, got[j], want)
			}
		}
	}
}
