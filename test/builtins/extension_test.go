package builtins

import (
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// wordCase is an expression on the uints x, y and z, and its value.
type wordCase struct {
	text string
	want func(x, y, z uint32) uint32
}

func checkWords(e *cltest.Env, width int, table []wordCase) {
	x, y, z := arguments(u32)
	cases := make([]exact, len(table))
	for i, c := range table {
		cases[i] = exact{expression{u32, "as_uint#(" + c.text + ")"}, func(row int) (uint64, bool) {
			return uint64(c.want(uint32(x.values[row]), uint32(y.values[row]), uint32(z.values[row]))), true
		}}
	}
	checkExact(e, width, []column{x, y, z}, cases)
}

func TestIntegerDotProduct(t *testing.T) {
	t.Parallel()
	var table []wordCase
	for _, form := range []struct {
		letters     string
		left, right scalar
	}{{"uu", uchar, uchar}, {"ss", char, char}, {"us", uchar, char}, {"su", char, uchar}} {
		result := pick(form.letters == "uu", u32, i32)
		dot := func(x, y, z uint32) uint32 {
			total := result.integer(uint64(z))
			for shift := 0; shift < 32; shift += 8 {
				total.Add(total, product(form.left.integer(uint64(x>>shift&0xff)), form.right.integer(uint64(y>>shift&0xff))))
			}
			return uint32(result.saturate(total))
		}
		plain := func(x, y, _ uint32) uint32 { return dot(x, y, 0) }
		vectors, packed := "(as_"+form.left.name+"4(x), as_"+form.right.name+"4(y)", "_4x8packed_"+form.letters+"_"+result.name+"(x, y"
		third := ", (" + result.name + ")z)"
		table = append(table, wordCase{"dot" + vectors + ")", plain}, wordCase{"dot" + packed + ")", plain},
			wordCase{"dot_acc_sat" + vectors + third, dot}, wordCase{"dot_acc_sat" + packed + third, dot})
	}
	checkWords(cltest.New(t), 1, table)
}

func distanceOf(a, b uint32) uint32 { return max(a, b) - min(a, b) }

func byteDistances(a, b uint32, masked bool) (total uint32) {
	for ; a != 0 || b != 0; a, b = a>>8, b>>8 {
		total += pick(masked && b&0xff == 0, 0, distanceOf(a&0xff, b&0xff))
	}
	return total
}

func median[T int32 | uint32](values ...T) uint32 {
	slices.Sort(values)
	return uint32(values[1])
}

func TestAMDMediaOps(t *testing.T) {
	t.Parallel()
	joined := func(high, low uint32) uint64 { return uint64(high)<<32 | uint64(low) }
	// The last two of the four sums, when each starts from z's low half.
	sliding := func(masked bool) func(x, y, z uint32) uint32 {
		return func(x, y, z uint32) uint32 {
			at := func(shift int) uint32 { return (z + byteDistances(uint32(joined(x, z)>>shift), y, masked)) & 0xffff }
			return at(24)<<16 | at(16)
		}
	}
	const slidingArguments = "(upsample(x, z), y, convert_ulong#(z & 0xffff) * 0x0001000100010001UL) >> 32)"
	table := []wordCase{
		{"convert_uint#(amd_unpack0(x) + 2 * amd_unpack1(x) + 4 * amd_unpack2(x) + 8 * amd_unpack3(x))", func(x, _, _ uint32) uint32 {
			return x&0xff + 2*(x>>8&0xff) + 4*(x>>16&0xff) + 8*(x>>24)
		}},
		{"amd_bitalign(x, y, z)", func(x, y, z uint32) uint32 { return uint32(joined(x, y) >> (z % 32)) }},
		{"amd_bytealign(x, y, z)", func(x, y, z uint32) uint32 { return uint32(joined(x, y) >> (z % 4 * 8)) }},
		{"amd_lerp(x, y, z)", func(x, y, z uint32) (mean uint32) {
			for shift := 0; shift < 32; shift += 8 {
				mean |= (x>>shift&0xff + y>>shift&0xff + z>>shift&1) / 2 << shift
			}
			return mean
		}},
		{"amd_sad(x, y, z)", func(x, y, z uint32) uint32 { return z + byteDistances(x, y, false) }},
		{"amd_msad(x, y, z)", func(x, y, z uint32) uint32 { return z + byteDistances(x, y, true) }},
		{"amd_sadhi(x, y, z)", func(x, y, z uint32) uint32 { return z + byteDistances(x, y, false)<<16 }},
		{"amd_sadw(x, y, z)", func(x, y, z uint32) uint32 { return z + distanceOf(x>>16, y>>16) + distanceOf(x&0xffff, y&0xffff) }},
		{"amd_sadd(x, y, z)", func(x, y, z uint32) uint32 { return z + distanceOf(x, y) }},
		{"convert_uint#(amd_qsad" + slidingArguments, sliding(false)},
		{"convert_uint#(amd_mqsad" + slidingArguments, sliding(true)},
		{"amd_bfm(x, y)", func(x, y, _ uint32) uint32 { return (1<<(x%32) - 1) << (y % 32) }},
		{"amd_bfe(x, y, z)", func(x, y, z uint32) uint32 { return x >> (y % 32) % (1 << (z % 32)) }},
		{"amd_bfe(as_int#(x), y, z)", func(x, y, z uint32) uint32 {
			return uint32(int64(int32(x)) >> (y % 32) << (64 - z%32) >> (64 - z%32))
		}},
		{"amd_min3(x, y, z)", func(x, y, z uint32) uint32 { return min(x, y, z) }},
		{"amd_max3(x, y, z)", func(x, y, z uint32) uint32 { return max(x, y, z) }},
		{"amd_median3(x, y, z)", func(x, y, z uint32) uint32 { return median(x, y, z) }},
		{"amd_median3(as_int#(x), as_int#(y), as_int#(z))", func(x, y, z uint32) uint32 { return median(int32(x), int32(y), int32(z)) }},
		{"convert_uint#(amd_median3(amd_unpack0(x), amd_unpack0(y), amd_unpack0(z)))", func(x, y, z uint32) uint32 {
			return median(x&0xff, y&0xff, z&0xff)
		}},
	}
	e := cltest.New(t)
	checkWords(e, 4, table)
	checkWords(e, 1, append(table,
		wordCase{"amd_pack(convert_float4(as_uchar4(x)) + 256.5f)", func(x, _, _ uint32) uint32 { return x }},
		wordCase{"amd_sad4((uint4)(x, y, z, x), (uint4)(y, z, x, 0), z)", func(x, y, z uint32) uint32 {
			return z + byteDistances(x, y, false) + byteDistances(y, z, false) + byteDistances(z, x, false) + byteDistances(x, 0, false)
		}}))
}

func TestKernelClockAdvances(t *testing.T) {
	t.Parallel()
	e := cltest.New(t)
	kernel := e.Kernel(`kernel void k(global ulong *out) {
		out[0] = clock_read_device(), out[1] = clock_read_work_group(), out[2] = clock_read_sub_group();
		uint2 halves = clock_read_hilo_device();
		out[3] = upsample(halves.y, halves.x);
	}`, "-cl-std=CL3.0", "k")
	var readings []uint64
	for range 2 {
		out := cltest.Zeros[uint64](e, 4)
		e.Run(kernel, []uint64{1}, nil, out)
		readings = append(readings, cltest.Read[uint64](e, out)...)
	}
	if !slices.IsSorted(readings) || readings[0] == readings[4] {
		t.Errorf("the clock reads %v", readings)
	}
}

func TestHintsKeepValues(t *testing.T) {
	t.Parallel()
	checkWords(cltest.New(t), 1, []wordCase{
		{"(uint)__builtin_expect(x, 1)", func(x, _, _ uint32) uint32 { return x }},
		{"(__builtin_assume((x | 1) != 0), y)", func(_, y, _ uint32) uint32 { return y }},
	})
}
