package building

import (
	"regexp"
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

const suffixSums = `kernel void sums(global int *a, local int *copy) {
	int i = get_local_id(0);
	copy[i] = a[i];
	barrier(CLK_LOCAL_MEM_FENCE);
	for (int j = i + 1; j < get_local_size(0); j++) a[i] += copy[j];
}`

// Each case runs twice on one cache: a hit must not swallow a dump, nor serve code made with other passes.
func TestPassSettings(t *testing.T) {
	cache := "HEDDLE_CACHE_DIR=" + t.TempDir()
	for _, c := range []struct {
		name     string
		settings []string
		want     string
		fails    bool
	}{
		{name: "none"},
		{name: "skip-all", settings: []string{"HEDDLE_SKIP_PASSES=*"}},
		{name: "dump", settings: []string{"HEDDLE_DUMP_PASSES=normalise.link"}, want: `(?s)== sums after normalise.link\n.*define .*@sums`},
		{name: "time", settings: []string{"HEDDLE_TIME_PASSES=on"}, want: `(?s) ms  sums  normalise\.link\n.* ms  sums  simd\.`},
		{name: "other-kernel", settings: []string{"HEDDLE_TIME_PASSES=on", "HEDDLE_PASS_KERNELS=other"}},
		{name: "unknown", settings: []string{"HEDDLE_SKIP_PASSES=unrol", "HEDDLE_LOG=on"}, want: `"unrol" matches none .*gpu\.unroll`, fails: true},
	} {
		for _, round := range []string{"-cold", "-warm"} {
			t.Run(c.name+round, func(t *testing.T) {
				output := cltest.InProcess(t, append(c.settings, cache), func(t *testing.T) {
					e := cltest.NewOn(t, cl.DeviceTypeCPU)
					kernel, a := e.Kernel(suffixSums, "", "sums"), cltest.Buffer(e, []int32{1, 2, 3, 4})
					e.SetArgs(kernel, a, cltest.Local(16))
					if code := e.Launch(kernel, nil, []uint64{4}, []uint64{4}); (code != cl.Success) != c.fails {
						t.Fatalf("the launch gives %v", code)
					}
					if got := cltest.Read[int32](e, a); !c.fails && !slices.Equal(got, []int32{10, 9, 7, 4}) {
						t.Errorf("got %v", got)
					}
				})
				if !regexp.MustCompile(c.want).MatchString(output) || c.want == "" && output != "" {
					t.Errorf("the output does not match %q:\n%s", c.want, output)
				}
			})
		}
	}
}
