package gpu

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
)

// Most GPUs compute in double at a thirty-second of their speed, or less.
func TestFloatFunctionsUseNoDoubles(t *testing.T) {
	t.Parallel()
	var calls []string
	for _, group := range [][2]string{
		{"(x)", `acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi degrees erf erfc exp exp2 exp10
			expm1 ilogb lgamma log log2 log10 log1p logb radians round rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma
			half_cos half_exp half_log half_tan convert_long_sat_rtp convert_ulong_rte`},
		{"(x, y)", "atan2 atan2pi fdim fmod hypot nextafter pow powr remainder half_powr"},
		{"(x, n)", "ldexp pown rootn"},
		{"(x, y, y)", "fma mad mix smoothstep"},
		{"(x, y, &n)", "remquo"},
		{"(x, &n)", "frexp lgamma_r"},
		{"(x, &y)", "fract modf sincos"},
		{"(v)", "length fast_length"},
		{"(v).x", "normalize fast_normalize"},
		{"(v, v.wzyx)", "distance dot"},
		{"(as_long(v.xy))", "convert_float convert_float_rtz convert_float_rtn"},
	} {
		for name := range strings.FieldsSeq(group[1]) {
			calls = append(calls, name+group[0])
		}
	}
	usesDoubles := func(calls ...string) bool {
		b := compile(t, "kernel void k(global float *out, float x, float y, int n, float4 v) { *out++ = "+strings.Join(calls, "; *out++ = ")+"; }")
		return strings.Contains(string(generate(t, b, &b.Program.Kernels[0], hopper, abi.Generate{}).Text), ".f64")
	}
	if !usesDoubles("exp((double)x)") {
		t.Fatal("the test does not recognise doubles")
	}
	if !usesDoubles(calls...) {
		return
	}
	t.Fail()
	for _, call := range calls {
		if usesDoubles(call) {
			t.Log(call, "computes in double")
		}
	}
}
