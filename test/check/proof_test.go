package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// Each body stays inside a, which has 64 integers, while n is 64 or less. With 65 it leaves a by a little.
var provable = []string{
	`a[i + n - 64] = 1;`,
	`if (i + 32 < n) a[i + 32] = 1;`,
	`if (i > 0 && 2 * i < n) a[2 * i] = 1;`,
	`for (int j = i; j < n; j += get_global_size(0)) a[j] = 1;`,
	`for (uint j = n; j > 0; j--) a[j - 1] = 1;`,
	`for (int y = 0; y < 8; y++) for (int x = 0; x < n - 56; x++) a[8 * y + x] = 1;`,
	`for (int d = 1; d < 16; d *= 2) { if (l >= d) a[64 - n + l - d] = 1; barrier(CLK_LOCAL_MEM_FENCE); }`,
	`a[clamp(3 * i - 7, 0, n - 1)] = 1;`,
	`a[((uint)a[i] + 64 * i) % n] = 1;`,
	`switch (n) { case 64: a[63] = 1; break; case 65: a[64] = 1; break; default: a[65] = 1; }`,
	`global int *p = a + n - 4; for (int j = 0; j < 4; j++) *p++ = 1;`,
	`((global struct { int x, y[3]; } *)a)[15].y[n - 62] = 1;`,
	`a[get_group_id(0) * get_local_size(0) + l + n - 64] = 1;`,
	`a[i - (i & 7) + n - 57] = 1;`,
}

// A launch that has been proven must not let a later one through, and its code must hold no checks.
func TestProofsHoldForOneLaunchAlone(t *testing.T) {
	t.Parallel()
	settings := append(checkSettings(t, "bounds"), "HEDDLE_DUMP_PASSES=normalise.link", "HEDDLE_CPU_SPECIALISE=off")
	dump := cltest.InProcess(t, settings, func(t *testing.T) {
		f := newFixture(t)
		for i, body := range provable {
			name := fmt.Sprint("k", i)
			k := f.Kernel("kernel void "+name+"(global int *a, int n) { int i = get_global_id(0), l = get_local_id(0); "+body+"}", "-w", name)
			whole := cltest.Zeros[int32](f.Env, 128)
			for n, want := range []string{"", "out-of-bounds write.*argument 'a'"} {
				f.Run(k, []uint64{64}, []uint64{16}, f.part(whole, 0, 256), int32(64+n))
				f.expect(body, want)
			}
			if got := cltest.Read[int32](f.Env, whole); !slices.Contains(got, 1) || slices.Contains(got[64:], 1) {
				t.Errorf("%s: got %v", body, got)
			}
		}
	})
	for i, body := range provable {
		var checks []bool // in the indexing's module, in the proven launch's and in the other's
		for _, module := range strings.Split(dump, fmt.Sprintf("== k%d after", i))[1:] {
			module, _, _ = strings.Cut(module, "\n== ")
			checks = append(checks, strings.Contains(module, "__check_bounds"))
		}
		if !slices.Equal(checks, []bool{true, false, true}) {
			t.Errorf("%s: its modules have checks: %v", body, checks)
		}
	}
}
