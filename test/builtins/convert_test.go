package builtins

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

var roundings = []string{"", "_rte", "_rtz", "_rtp", "_rtn"}

// toInteger is a conversion's result, if the specification defines it.
func toInteger(from, to scalar, bits uint64, saturate bool, mode string) (uint64, bool) {
	if from.fraction == 0 {
		return pick(saturate, to.saturate, to.wrap)(from.integer(bits)), true
	}
	x := from.value(bits)
	if math.IsNaN(x) {
		return 0, saturate
	}
	switch x = max(min(x, 1e30), -1e30); mode {
	case "_rte":
		x = math.RoundToEven(x)
	case "_rtp":
		x = math.Ceil(x)
	case "_rtn":
		x = math.Floor(x)
	}
	n, _ := big.NewFloat(x).Int(nil)
	return to.saturate(n), saturate || to.integer(to.wrap(n)).Cmp(n) == 0
}

// toFloat chooses between the two neighbours of the exact value.
func toFloat(from, to scalar, bits uint64, mode string) uint64 {
	if x := from.value(bits); x == 0 || math.IsNaN(x) || math.IsInf(x, 0) {
		return to.below(x)
	}
	x := new(big.Float).SetPrec(128).SetFloat64(from.value(bits))
	if from.fraction == 0 {
		x.SetInt(from.integer(bits))
	}
	cut, _ := new(big.Float).SetMode(big.ToZero).SetPrec(53).Set(x).Float64()
	inner := to.below(cut)
	if x.Cmp(big.NewFloat(to.value(inner))) == 0 {
		return inner
	}
	// The gap beyond the largest number counts as the one before it.
	gap := to.value(inner+1) - to.value(inner)
	if math.IsInf(gap, 0) {
		gap = to.value(inner) - to.value(inner-1)
	}
	negative := x.Signbit()
	excess := x.Sub(x, big.NewFloat(to.value(inner)))
	side := excess.Abs(excess).Cmp(big.NewFloat(math.Abs(gap) / 2))
	switch mode {
	case "_rtz":
		return inner
	case "_rtp", "_rtn":
		return pick(negative == (mode == "_rtn"), inner+1, inner)
	}
	return pick(side > 0 || side == 0 && inner%2 == 1, inner+1, inner)
}

func checkConversions(e *cltest.Env, from scalar, width int, modes []string) {
	x, _, _ := arguments(from)
	var cases []exact
	for _, to := range scalars {
		for _, mode := range modes {
			if to.fraction != 0 {
				cases = append(cases, exact{expression{to, "convert_" + to.name + "#" + mode + "(x)"}, func(row int) (uint64, bool) {
					return toFloat(from, to, x.values[row], mode), true
				}})
				continue
			}
			for _, saturate := range []string{"", "_sat"} {
				cases = append(cases, exact{expression{to, "convert_" + to.name + "#" + saturate + mode + "(x)"}, func(row int) (uint64, bool) {
					return toInteger(from, to, x.values[row], saturate != "", mode)
				}})
			}
		}
	}
	for some := range slices.Chunk(cases, 32) {
		checkExact(e, width, []column{x}, some)
	}
}

func TestConversions(t *testing.T) {
	forEachType(t, scalars, func(e *cltest.Env, from scalar, width int) {
		checkConversions(e, from, width, pick(width == 1, roundings, []string{roundings[width%len(roundings)]}))
	})
}

// These are the conversions for which the instruction sets differ most.
func TestConversionsOnEachISA(t *testing.T) {
	onEachISA(t, func(t *testing.T) {
		for _, from := range []scalar{ulong, float, double} {
			checkConversions(cltest.New(t), from, 1, []string{"_rte", "_rtn"})
		}
	})
}

// Just beside the middle of two halves, a cast that went through the nearest float would round twice.
func TestCastsFromDoubleToHalfRoundOnce(t *testing.T) {
	onEachISA(t, func(t *testing.T) {
		x, _, _ := arguments(double)
		for bits := uint64(0); bits < 0x7bff; bits += 7 {
			middle := (half.value(bits) + half.value(bits+1)) / 2
			for _, near := range []float64{middle, math.Nextafter(middle, 0), math.Nextafter(middle, 1e9)} {
				x.values = append(x.values, math.Float64bits(near), math.Float64bits(-near))
			}
		}
		checkExact(cltest.New(t), 1, []column{x}, []exact{{expression{half, "(half)x"}, func(row int) (uint64, bool) {
			return toFloat(double, half, x.values[row], ""), true
		}}})
	})
}

func TestHalfStorage(t *testing.T) {
	t.Parallel()
	e := cltest.New(t)
	for i, width := range append([]int{1}, vectorWidths...) {
		s, mode := floats[1+i%2], roundings[i%len(roundings)]
		x, _, _ := arguments(s)
		suffix, room, items := s.vector(width)[len(s.name):], pick(width == 3, 4, width), len(x.values)/width
		kernel := e.Kernel(fmt.Sprintf(`kernel void k(global double *in, global half *packed, global half *aligned, global float *out) {
			size_t i = get_global_id(0);
			union { %[1]s%[2]s vector; %[1]s lanes[16]; } data;
			for (int j = 0; j < %[4]d; j++) data.lanes[j] = in[i * %[4]d + j];
			vstore_half%[2]s%[3]s(data.vector, i, packed);
			%[5]s_half%[2]s%[3]s(data.vector, i, aligned);
			union { float%[2]s vector; float lanes[16]; } back = {fmax(vload_half%[2]s(i, packed), %[6]s_half%[2]s(i, aligned))};
			for (int j = 0; j < %[4]d; j++) out[i * %[4]d + j] = back.lanes[j];
		}`, s.name, suffix, mode, width, pick(width == 1, "vstore", "vstorea"), pick(width == 1, "vload", "vloada")), "", "k")
		packed, aligned, out := cltest.Zeros[uint16](e, items*width), cltest.Zeros[uint16](e, items*room), cltest.Zeros[uint32](e, items*width)
		e.Run(kernel, []uint64{uint64(items)}, nil, cltest.Buffer(e, x.floats()), packed, aligned, out)
		gotPacked, gotAligned, gotBack := cltest.Read[uint16](e, packed), cltest.Read[uint16](e, aligned), cltest.Read[uint32](e, out)
		for row, bits := range x.values {
			want := half.value(toFloat(s, half, bits, mode))
			for _, got := range []float64{
				half.value(uint64(gotPacked[row])), half.value(uint64(gotAligned[row/width*room+row%width])), float.value(uint64(gotBack[row])),
			} {
				if half.below(got) != half.below(want) {
					t.Fatalf("vstore_half%s%s of %s %v gives %v, want %v", suffix, mode, s.name, s.value(bits), got, want)
				}
			}
		}
	}
}
