// Package cpu_test runs, through the loader, the kernels and launches that test the CPU device hardest.
// The kernels also run on a GPU, if there is one.
package cpu_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

var eachLowering = cltest.ForThisMachine(
	"WIDTH=avx512", "WIDTH=avx2", "WIDTH=sse4", "WIDTH=sve", "WIDTH=neon", "WIDTH=scalar", "SPECIALISE=eager", "TIERS=quick", "TIERS=switch")

// TestHardKernels gives each width a process of its own, since a process chooses once.
func TestHardKernels(t *testing.T) {
	for _, setting := range eachLowering {
		t.Run(setting, func(t *testing.T) {
			cltest.InProcess(t, []string{"HEDDLE_CPU_" + setting}, func(t *testing.T) {
				for name, test := range hardKernels {
					t.Run(name, func(t *testing.T) { test(t, cltest.New(t)) })
				}
			})
		})
	}
}

// Each kernel has a process of its own, since a fault would cost the others the GPU.
func TestHardKernelsOnTheGPU(t *testing.T) {
	cltest.NewOn(t, cl.DeviceTypeGPU)
	kernels := maps.Clone(hardKernels)
	maps.Copy(kernels, lockstepKernels)
	kernels["four billion work-items"] = fourBillionWorkItems
	for name, test := range kernels {
		for _, mode := range []string{"auto", "eager"} {
			t.Run(name+", "+mode, func(t *testing.T) {
				t.Parallel()
				cltest.InProcess(t, []string{"HEDDLE_GPU_SPECIALISE=" + mode}, func(t *testing.T) { test(t, cltest.NewOn(t, cl.DeviceTypeGPU)) })
			})
		}
	}
}

var hardKernels = map[string]func(*testing.T, *cltest.Env){
	"tree reduction":           treeReduction,
	"barriers in shared trips": barriersInSharedTrips,
	"private across a barrier": privateAcrossBarrier,
	"huge private array":       hugePrivateArray,
	"structs by value":         structsByValue,
	"untaken hazards":          untakenHazards,
	"divisions that overflow":  overflowingDivisions,
	"far offset":               farOffset,
	"indices past 4 GiB":       indicesPast4GiB,
	"read past the end":        readPastTheEnd,
	"non-uniform groups":       nonUniformGroups,
	"waiting for a group":      waitingForEarlierGroups,
}

func sizes(s ...uint64) []uint64 { return s }

func generate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func wantEach[T comparable](t *testing.T, what string, got []T, want func(i int) T) {
	t.Helper()
	for i := range got {
		if got[i] != want(i) {
			t.Fatalf("%s: element %d is %v, want %v", what, i, got[i], want(i))
		}
	}
}

func treeReduction(t *testing.T, e *cltest.Env) {
	k := e.Kernel(`kernel void reduce(global const int *in, global int2 *out, local int *most, local int *sum) {
		uint me = get_local_id(0), n = get_local_size(0);
		most[me] = sum[me] = in[get_global_id(0)];
		while (n > 1) {
			uint upper = (n + 1) / 2;
			barrier(CLK_LOCAL_MEM_FENCE);
			if (me + upper < n) {
				most[me] = max(most[me], most[me + upper]);
				sum[me] += sum[me + upper];
			}
			n = upper;
		}
		if (me == 0) out[get_group_id(0)] = (int2)(most[0], sum[0]);
	}`, "", "reduce")
	const groups = 9
	for _, size := range []int{256, 37, 1} {
		in := generate(groups*size, func(i int) int32 { return int32(i*7919%1009 - 500) })
		out, scratch := cltest.Zeros[[2]int32](e, groups), cltest.Local(4*size)
		e.Run(k, sizes(uint64(len(in))), sizes(uint64(size)), cltest.Buffer(e, in), out, scratch, scratch)
		wantEach(t, fmt.Sprint("groups of ", size), cltest.Read[[2]int32](e, out), func(g int) [2]int32 {
			own, sum := in[g*size:][:size], int32(0)
			for _, value := range own {
				sum += value
			}
			return [2]int32{slices.Max(own), sum}
		})
	}
}

func barriersInSharedTrips(t *testing.T, e *cltest.Env) {
	k := e.Kernel(`kernel void exchange(global int *out, int shared) {
		local int slots[64];
		int me = get_local_id(0), value = get_global_id(0);
		for (int trip = 0; trip < shared + me % 5; trip++) {
			if (trip < shared) {
				slots[me] = value;
				barrier(CLK_LOCAL_MEM_FENCE);
				value = slots[(me + 1) % get_local_size(0)];
				barrier(CLK_LOCAL_MEM_FENCE);
			} else {
				value += 1000;
			}
		}
		out[get_global_id(0)] = value;
	}`, "", "exchange")
	for _, size := range []int{64, 23} {
		out := cltest.Zeros[int32](e, 3*size)
		e.Run(k, sizes(uint64(3*size)), sizes(uint64(size)), out, int32(3))
		wantEach(t, fmt.Sprint("groups of ", size), cltest.Read[int32](e, out), func(i int) int32 {
			return int32(i/size*size + (i+3)%size + i%size%5*1000)
		})
	}
}

func privateAcrossBarrier(t *testing.T, e *cltest.Env) {
	k := e.Kernel(`kernel void keep(global uint *out, uint step) {
		local uint picks[1024];
		uint own[4096], me = get_local_id(0), id = get_global_id(0);
		for (uint i = 0; i < 4096; i++) own[i * step % 4096] = id * 4096 + i;
		picks[me] = me * 3;
		barrier(CLK_LOCAL_MEM_FENCE);
		out[id] = own[picks[get_local_size(0) - 1 - me] * step % 4096];
	}`, "", "keep")
	for _, size := range []int{1024, 100} {
		out := cltest.Zeros[uint32](e, 3*size)
		e.Run(k, sizes(uint64(3*size)), sizes(uint64(size)), out, uint32(5))
		wantEach(t, fmt.Sprint("groups of ", size), cltest.Read[uint32](e, out), func(i int) uint32 { return uint32(i*4096 + (size-1-i%size)*3) })
	}
}

func hugePrivateArray(t *testing.T, e *cltest.Env) {
	k := e.Kernel(`kernel void huge(global uint *out, uint step) {
		uint own[16 << 20], id = get_global_id(0);
		for (uint i = 0; i < 16 << 20; i += step) own[i] = i + id;
		out[id] = own[(id + 12) * step];
	}`, "", "huge")
	const step = 1 << 20
	out := cltest.Zeros[uint32](e, 4)
	e.SetArgs(k, out, uint32(step))
	switch code := e.Launch(k, nil, sizes(4), nil); code {
	case cl.Success:
		wantEach(t, "values", cltest.Read[uint32](e, out), func(i int) uint32 { return uint32((i+12)*step + i) })
	case cl.OutOfResources: // on a GPU, or a machine with little memory
		wantWorking(t, e)
	default:
		t.Errorf("the launch gave %v", code)
	}
}

func structsByValue(t *testing.T, e *cltest.Env) {
	k := e.Kernel(`typedef struct { char tag; double weight; short counts[3]; } Wide;
	typedef struct { uchar a, b, c; } Narrow;
	kernel void mix(char first, Wide wide, short second, Narrow narrow, long third, float4 fourth, global long *out) {
		int id = get_global_id(0);
		wide.counts[id % 3] += id;
		narrow.b += id % 2;
		barrier(CLK_GLOBAL_MEM_FENCE);
		out[id] = first + wide.tag + (long)wide.weight + wide.counts[0] + 2 * wide.counts[1] + 3 * wide.counts[2] +
			second + narrow.a + 1000 * narrow.b + narrow.c + third + (long)fourth.w;
	}`, "", "mix")
	type wide struct {
		Tag    int8
		_      [7]byte
		Weight float64
		Counts [3]int16
		_      [2]byte
	}
	out := cltest.Zeros[int64](e, 120)
	e.Run(k, sizes(120), sizes(40), int8(-1), wide{Tag: 2, Weight: 30, Counts: [3]int16{1, 2, 3}}, int16(400), [3]uint8{5, 6, 7},
		int64(1<<40), [4]float32{3: 50000}, out)
	wantEach(t, "sums", cltest.Read[int64](e, out), func(i int) int64 {
		return int64(-1 + 2 + 30 + 14 + (i%3+1)*i + 400 + 5 + 1000*(6+i%2) + 7 + 1<<40 + 50000)
	})
}

func untakenHazards(t *testing.T, e *cltest.Env) {
	k := e.Kernel(`kernel void careful(global int *out, global const int *divisors, global const int *absent, int least) {
		int id = get_global_id(0), d = divisors[id], result = 0;
		if (d > 0) result += least / d + least % d;
		if (d == 7) result += absent[0] + absent[id];
		if (d > 0) result += divisors[d > 1 ? id : id + ((long)(1 - d) << 40)];
		if (d == 2) result += divisors[(long)(d - 2) * 0x1000000000];
		out[id] = result;
	}`, "", "careful")
	divisors := generate(101, func(i int) int32 { return int32(i%4 - 1) })
	out := cltest.Zeros[int32](e, len(divisors))
	e.Run(k, sizes(101), nil, out, cltest.Buffer(e, divisors), nil, int32(math.MinInt32))
	wantEach(t, "results", cltest.Read[int32](e, out), func(i int) int32 { return []int32{0, 0, math.MinInt32 + 1, math.MinInt32/2 + 2 - 1}[i%4] })
}

func overflowingDivisions(t *testing.T, e *cltest.Env) {
	k := e.Kernel(`kernel void divide(global long4 *out, global const int *divisors, int least, long longest, int zero) {
		int id = get_global_id(0), d = divisors[id];
		out[id] = (long4)(least / d + least % d, longest / d + longest % d, (uint)id / (uint)d, id == 0 ? least / zero : 1);
	}`, "", "divide")
	divisors := generate(99, func(i int) int32 { return []int32{0, -1, 5}[i%3] })
	out := cltest.Zeros[[4]int64](e, len(divisors))
	e.Run(k, sizes(99), nil, out, cltest.Buffer(e, divisors), int32(math.MinInt32), int64(math.MinInt64), int32(0))
	for i, got := range cltest.Read[[4]int64](e, out) {
		if want := [4]int64{math.MinInt32/5 + math.MinInt32%5, math.MinInt64/5 + math.MinInt64%5, int64(i / 5), 1}; i%3 == 2 && got != want {
			t.Fatalf("work-item %d has %v, want %v", i, got, want)
		}
	}
}

func farOffset(t *testing.T, e *cltest.Env) {
	k := e.Kernel(`kernel void ids(global ulong *out) { out[get_global_id(0) - get_global_offset(0)] = get_global_id(0); }`, "", "ids")
	out := cltest.Zeros[uint64](e, 100)
	e.SetArgs(k, out)
	// The first launch gets code for small ids, which the others must not use.
	for _, offset := range []uint64{5, 1<<31 - 50, 1<<32 - 50, 1<<40 - 50} {
		if code := e.Launch(k, sizes(offset), sizes(100), nil); code != cl.Success {
			t.Fatal(code)
		}
		wantEach(t, "ids", cltest.Read[uint64](e, out), func(i int) uint64 { return offset + uint64(i) })
	}
}

func indicesPast4GiB(t *testing.T, e *cltest.Env) {
	const first, count = 1<<30 - 20, 40
	if cltest.Info[uint64](t, "clGetDeviceInfo", e.Device, cl.DeviceMaxMemAllocSize) < 4*(first+count) {
		t.Skip("the machine has too little memory")
	}
	k := e.Kernel(`kernel void mark(global uint *words, uint first, uint step) {
		uint index = first + (uint)get_global_id(0) * step;
		words[index] = index;
	}`, "", "mark")
	words := e.Own("clReleaseMemObject", cltest.MustCreate(t, "clCreateBuffer", e.Context, 0, uint64(4*(first+count)), nil))
	e.Run(k, sizes(count), nil, words, uint32(first), uint32(1))
	got := make([]uint32, count)
	cltest.Must(t, "clEnqueueReadBuffer", e.Queue, words, true, uint64(4*first), 4*count, got, 0, nil, nil)
	wantEach(t, "words", got, func(i int) uint32 { return uint32(first + i) })
}

func readPastTheEnd(t *testing.T, e *cltest.Env) {
	k := e.Kernel(`kernel void last(global uchar *pixels, ulong size, global uchar16 *out) { *out = vload16(0, pixels + size - 1); }`, "", "last")
	out := cltest.Zeros[byte](e, 16)
	for _, size := range []int{3, 4096, 64 << 10, 1 << 20, 2 << 20} {
		e.Run(k, sizes(1), nil, cltest.Buffer(e, generate(size, func(int) byte { return 9 })), uint64(size), out)
		wantEach(t, "the last byte", cltest.Read[byte](e, out)[:1], func(int) byte { return 9 })
	}
}

func nonUniformGroups(t *testing.T, e *cltest.Env) {
	k := e.Kernel(`kernel void count(global int *out) {
		local int members;
		if (get_local_linear_id() == 0) members = 0;
		barrier(CLK_LOCAL_MEM_FENCE);
		atomic_inc(&members);
		barrier(CLK_LOCAL_MEM_FENCE);
		out[get_global_linear_id()] = members * 100 + get_local_size(0);
	}`, "-cl-std=CL3.0", "count")
	out := cltest.Zeros[int32](e, 45*7)
	e.Run(k, sizes(45, 7), sizes(20, 3), out)
	wantEach(t, "members", cltest.Read[int32](e, out), func(i int) int32 {
		width, height := min(20, 45-i%45/20*20), min(3, 7-i/45/3*3)
		return int32(width*height*100 + width)
	})
}

// Single-pass scans have each group spin until the one before it has published its total.
func waitingForEarlierGroups(t *testing.T, e *cltest.Env) {
	k := e.Kernel(`kernel void chain(global int *totals) {
		int group = get_group_id(0), before = 0;
		if (get_local_id(0) != 0) return;
		while (group > 0 && (before = atomic_add(&totals[group - 1], 0)) == 0) {}
		atomic_xchg(&totals[group], before + 1);
	}`, "", "chain")
	totals := cltest.Zeros[int32](e, 500)
	e.Run(k, sizes(500*32), sizes(32), totals)
	wantEach(t, "totals", cltest.Read[int32](e, totals), func(i int) int32 { return int32(i + 1) })
}

func TestMoreThanFourBillionWorkItems(t *testing.T) { fourBillionWorkItems(t, cltest.New(t)) }

func fourBillionWorkItems(t *testing.T, e *cltest.Env) {
	k := e.Kernel(`kernel void sparse(global ulong *out) {
		size_t id = get_global_id(0);
		if ((id & 0xfffffff) == 5) out[id >> 28] = id;
	}`, "", "sparse")
	out := cltest.Zeros[uint64](e, 17)
	e.Run(k, sizes(1<<32+64), nil, out)
	wantEach(t, "ids", cltest.Read[uint64](e, out), func(i int) uint64 { return uint64(i)<<28 + 5 })
}
