package variants

import (
	"crypto/sha256"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// Each work-item counts its runs at a place that follows from all that it is told of the range.
const census = `
uint slow(uint x, int trips) { for (int i = 0; i < trips; i++) x = x * 1664525u + 1013904223u; return x; }
kernel void tiled(global uint *runs, int trips) {
	size_t i = 0;
	for (int d = 2; d >= 0; d--) i = i * get_global_size(d) + get_global_id(d) - get_global_offset(d);
	runs[i] += 1 + (slow(i, trips) == slow(i + 1, trips));
}
kernel void grouped(global uint *runs, int trips) {
	local uint places[64];
	uint own = get_local_linear_id(), size = get_local_size(0) * get_local_size(1) * get_local_size(2);
	places[own] = get_global_linear_id();
	barrier(CLK_LOCAL_MEM_FENCE);
	runs[places[size - 1 - own]] += 1 + (slow(own, trips) == slow(own + 1, trips));
}`

func TestEveryWorkItemRunsOnceAcrossTiers(t *testing.T) {
	for _, setting := range []string{"on", "switch", "switch HEDDLE_CPU_THREADS=1", "on HEDDLE_CPU_THREADS=5 HEDDLE_CPU_WAIT=sleep"} {
		t.Run(setting, func(t *testing.T) {
			cltest.InProcess(t, strings.Fields("HEDDLE_CACHE=off HEDDLE_CPU_TIERS="+setting), func(t *testing.T) {
				e := cltest.New(t)
				for _, c := range []struct {
					kernel          string
					global, local   []uint64
					trips, launches int
				}{
					{"tiled", []uint64{37, 11, 7}, nil, 1, 300},
					{"tiled", []uint64{37, 11, 7}, nil, 5000, 2},
					{"tiled", []uint64{1, 1, 999}, nil, 3, 1},
					{"grouped", []uint64{37, 29, 9}, []uint64{4, 3, 2}, 2000, 2},
				} {
					k := e.Kernel(census, "-cl-std=CL3.0", c.kernel)
					runs := cltest.Zeros[uint32](e, int(c.global[0]*c.global[1]*c.global[2]))
					e.SetArgs(k, runs, int32(c.trips))
					for range c.launches {
						cltest.Must(t, "clEnqueueNDRangeKernel", e.Queue, k, 3, []uint64{5, 6, 7}, c.global, c.local, 0, nil, nil)
					}
					for i, got := range cltest.Read[uint32](e, runs) {
						if int(got) != c.launches {
							t.Fatalf("%+v: work-item %d ran %d times", c, i, got)
						}
					}
				}
			})
		})
	}
}

func TestAProgramMayBeReleasedBeforeItsBestCodeComes(t *testing.T) {
	cltest.InProcess(t, []string{"HEDDLE_CACHE=off", "HEDDLE_CPU_TIERS=on"}, func(t *testing.T) {
		for i := range 12 {
			t.Run(fmt.Sprint(i), func(t *testing.T) {
				e := cltest.New(t)
				out := cltest.Zeros[int32](e, 64)
				e.Run(e.Kernel(fmt.Sprintf("kernel void k(global int *out) { out[get_global_id(0)] = %d; }", i), "", "k"), []uint64{64}, nil, out)
				if got := cltest.Read[int32](e, out)[63]; int(got) != i {
					t.Errorf("got %d", got)
				}
			})
		}
	})
}

func TestAFaultEndsALaunchInEitherTier(t *testing.T) {
	cltest.InProcess(t, []string{"HEDDLE_CACHE=off", "HEDDLE_CPU_TIERS=switch"}, func(t *testing.T) {
		for _, culprit := range []int32{3, 60, 99} {
			e := cltest.New(t)
			k := e.Kernel(`kernel void k(global int *out, int culprit, global int *none) {
				int i = get_global_linear_id();
				(i == culprit ? none : out)[i] = 1;
			}`, "-cl-std=CL3.0", "k")
			e.SetArgs(k, cltest.Zeros[int32](e, 100), culprit, cltest.Handle(0))
			var event cltest.Handle
			cltest.Must(t, "clEnqueueNDRangeKernel", e.Queue, k, 3, nil, []uint64{5, 5, 4}, nil, 0, nil, &event)
			if code := cltest.Call("clWaitForEvents", 1, &event); code != cl.ExecStatusErrorForEventsInWaitList {
				t.Errorf("a fault in work-item %d gives %v", culprit, code)
			}
			e.Own("clReleaseEvent", event)
		}
	})
}

func TestTiersGiveTheSameBits(t *testing.T) {
	const n, source = 4096, `
#define ALL(T, x, y) (T[]){x * y + x, x * 3 - y * y, x / y, x / 3, sqrt(fabs(x)), rsqrt(fabs(x)), sin(x), tan(x), exp(x / 9), log(fabs(x)), \
	pow(fabs(x), y / 9), pow(x, 2), pown(x, 3), atan2(x, y), hypot(x, y), fmod(x, y), erf(x), mad(x, y, x), mix(x, y, (T)0.3), cbrt(x), \
	dot((T##3)(x, y, x), (T##3)(y, y, x)), length((T##2)(x, y)), sin((T)1.5) * x, exp2((T)0.3) * x, round(x), fmin(x, y)}
kernel void k(global float *in, global float *floats, global double *doubles) {
	int i = get_global_id(0);
	float x = in[i], y = in[i ^ 1];
	for (int j = 0; j < 26; j++) {
		floats[32 * i + j] = ALL(float, x, y)[j];
		doubles[32 * i + j] = ALL(double, (double)x, (double)y)[j];
	}
	floats[32 * i + 26] = native_sin(x) + native_exp(y / 9) + native_recip(x) + half_log(fabs(y));
}`
	for _, options := range []string{"", "-cl-fast-relaxed-math"} {
		digests := map[string]bool{}
		for _, tier := range []string{"off", "quick"} {
			t.Run(tier+options, func(t *testing.T) {
				digests[cltest.InProcess(t, []string{"HEDDLE_CPU_TIERS=" + tier}, func(t *testing.T) {
					e, in := cltest.New(t), make([]float32, n)
					for i := range in {
						in[i] = float32(math.Tan(float64(i + 1)))
					}
					floats, doubles := cltest.Zeros[uint32](e, 32*n), cltest.Zeros[uint64](e, 32*n)
					e.Run(e.Kernel(source, options, "k"), []uint64{n}, nil, cltest.Buffer(e, in), floats, doubles)
					fmt.Printf("%x\n", sha256.Sum256(fmt.Append(nil, cltest.Read[uint32](e, floats), cltest.Read[uint64](e, doubles))))
				})] = true
			})
		}
		if len(digests) > 1 {
			t.Errorf("with options %q the tiers differ: %v", options, digests)
		}
	}
}

// A process that ends at once leaves only quick code. The next one must leave the best.
func TestShortProcessesFillTheCache(t *testing.T) {
	folder := t.TempDir()
	if err := os.Chmod(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	for i, tier := range []string{"on", "on", "off"} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			before, _ := os.ReadDir(folder)
			cltest.InProcess(t, []string{"HEDDLE_CACHE_DIR=" + folder, "HEDDLE_CPU_TIERS=" + tier}, func(t *testing.T) {
				e := cltest.New(t)
				e.Run(e.Kernel(census, "-cl-std=CL3.0", "tiled"), []uint64{1 << 14}, nil, cltest.Zeros[uint32](e, 1<<14), int32(0))
			})
			if after, _ := os.ReadDir(folder); tier == "off" && len(after) != len(before) {
				t.Error("the best code was not in the cache")
			}
		})
	}
}
