package ptx

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

var floating = map[string]func(*translator){
	"fma": (*translator).rounded, "sqrt": (*translator).rounded, "rcp": (*translator).rounded,
	"rsqrt": (*translator).approximate, "ex2": (*translator).approximate, "lg2": (*translator).approximate,
	"sin": (*translator).approximate, "cos": (*translator).approximate, "tanh": (*translator).approximate,
	"cvt": (*translator).convert,
}

// openCL calls a function of OpenCL C whose arguments are all of one kind.
func (t *translator) openCL(name string, result, k kind, args ...llvm.Value) llvm.Value {
	letters := choose(k.float(), []string{"", "Dh", "f", "d"}, choose(k.signed(), []string{"c", "s", "i", "l"}, []string{"h", "t", "j", "m"}))
	return t.builtin(fmt.Sprintf("_Z%d%s%s", len(name), name, strings.Repeat(letters[widthIndex(k)], len(args))), t.typeOf(result), args...)
}

func widthIndex(k kind) int { return bits.Len(uint(k.bits)) - 4 }

// approximations names the functions that keep subnormal numbers, and those that need not.
var approximations = map[string][2]string{
	"rsqrt": {"rsqrt", "native_rsqrt"}, "ex2": {"exp2", "native_exp2"}, "lg2": {"log2", "native_log2"},
	"sin": {"native_sin", "native_sin"}, "cos": {"native_cos", "native_cos"}, "tanh": {"tanh", "tanh"},
	"sqrt": {"sqrt", "native_sqrt"}, "rcp": {"half_recip", "native_recip"}, "div": {"half_divide", "native_divide"},
}

func (t *translator) approximate() {
	t.need("approx")
	t.need("f32")
	names, found := approximations[t.name]
	require(found)
	args := []llvm.Value{t.read(1, f32)}
	if t.name == "div" {
		args = append(args, t.read(2, f32))
	}
	t.write(f32, t.openCL(names[choose(t.has("ftz"), 1, 0)], f32, f32, args...))
}

// flushed takes a subnormal number to zero, if asked to.
func (t *translator) flushed(x llvm.Value, flush bool) llvm.Value {
	if !flush || !x.Type().IsSingle() {
		return x
	}
	small := t.FCmp(llvm.Greater, llvm.ConstFloat(x.Type(), 0x1p-126), t.intrinsic("fabs", x))
	return t.Select(small, t.intrinsic("copysign", llvm.Zero(x.Type()), x), x)
}

func (t *translator) saturated(x llvm.Value) llvm.Value {
	if !t.has("sat") {
		return x
	}
	return t.intrinsic("minnum", t.intrinsic("maxnum", x, llvm.Zero(x.Type())), llvm.ConstFloat(x.Type(), 1))
}

// rounded does the arithmetic that takes a rounding mode.
func (t *translator) rounded() {
	if slices.Contains(t.modifiers, "approx") {
		t.approximate()
		return
	}
	k, flush := t.kind(), t.has("ftz")
	require(k == f32 || k == f64)
	var args []llvm.Value
	for i := range map[string]int{"sqrt": 1, "rcp": 1, "add": 2, "sub": 2, "mul": 2, "div": 2, "mad": 3, "fma": 3}[t.name] {
		args = append(args, t.flushed(t.read(i+1, k), flush))
	}
	name := t.name
	switch name {
	case "sub":
		name, args[1] = "add", t.FNeg(args[1])
	case "rcp":
		name, args = "div", []llvm.Value{llvm.ConstFloat(t.typeOf(k), 1), args[0]}
	case "mad":
		name = "fma"
	}
	mode := map[string]string{"": "rn", "full": "rn", "rn": "rn", "rz": "rz", "rp": "ru", "rm": "rd"}[t.take("full", "rn", "rz", "rp", "rm")]
	result := t.builtin("__hip_"+name+"_"+mode+choose(k == f32, "f", ""), t.typeOf(k), args...)
	t.write(k, t.saturated(t.flushed(result, flush)))
}

func (t *translator) convert() {
	to, from, flush := t.kind(), t.kind(), t.has("ftz")
	require(to != pred && from != pred)
	x := t.flushed(t.read(1, from), flush)
	name := "convert_" + choose(to.letter == 'u', "u", "") + choose(to.float(), []string{"", "half", "float", "double"}, []string{"char", "short", "int", "long"})[widthIndex(to)]
	modes := map[byte]string{'n': "_rte", 'z': "_rtz", 'p': "_rtp", 'm': "_rtn"}
	switch {
	case !to.float() && from.float():
		x = t.openCL(name+"_sat"+modes[t.need("rni", "rzi", "rpi", "rmi")[1]], to, from, x)
	case !to.float() && t.has("sat"):
		x = t.openCL(name+"_sat", to, from, x)
	case !to.float():
		x = t.IntCast(x, t.typeOf(to), from.signed())
	case to == from:
		if mode := t.take("rni", "rzi", "rpi", "rmi"); mode != "" {
			x = t.intrinsic(map[byte]string{'n': "roundeven", 'z': "trunc", 'p': "ceil", 'm': "floor"}[mode[1]], x)
		}
	case from.float() && to.bits > from.bits:
		x = t.Cast(llvm.FPExt, x, t.typeOf(to))
	default:
		x = t.openCL(name+modes[t.need("rn", "rz", "rp", "rm")[1]], to, from, x)
	}
	if to.float() {
		x = t.saturated(t.flushed(x, flush))
	}
	t.write(to, x)
}
