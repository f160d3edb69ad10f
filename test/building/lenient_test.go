package building

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

const laneByAssembly = `uint lane(void) { uint r; __asm__ volatile("mov.u32 %0, %%laneid;" : "=r"(r)); return r; }`

// Each source stores 42, and builds on another runtime.
var beyondTheSpecification = map[string]struct{ source, warning string }{
	"chained comparison": {storing("41 + (-5 < *out <= 2)"), "chained comparison"},
	"half":               {"kernel void k(global int *out) { half h = *out; *out = h * -42; }", "as if cl_khr_fp16 were enabled"},
	"half and no address space": {
		"int twice(int *p) { half2 h = *p; return 2 * h.y; }" + storing("44 + twice(out)"), "as with -cl-std=CL3.0",
	},
	"no address spaces": {"const int table[2] = {5, 44};\nint at(const int *p) { return *p; }" + storing("at(table + 1) + 2 * at(out)"), "program.cl:1:11: warning"},
	"later built-in": {
		"#if __OPENCL_VERSION__ >= 200\n" + storing("work_group_reduce_add(__OPENCL_C_VERSION__ - 78)") + "\n#endif", "'work_group_reduce_add'",
	},
	"extension's built-in": {`kernel void k(global int *out) {
		float zero = 0;
		*out = as_int(zero);
		#ifdef cl_ext_float_atomics
		atomic_fetch_add_explicit((global atomic_float *)out, 42.0f, memory_order_relaxed, memory_scope_work_group);
		#endif
		*out = as_float(*out);
	}`, "as with -cl-std=CL3.0"},
	"64-bit atomic_cmpxchg": {`kernel void k(global int *out) {
		global ulong *wide = (global ulong *)out + 1;
		ulong old = atomic_cmpxchg(wide, ~0ul, 0xfffffffful);
		atomic_add(wide, 1);
		*out = (old >> 63) + 41 * (*wide >> 32);
	}`, "'atom_cmpxchg' for 64 bits"},
	"unused assembly":    {laneByAssembly + storing("42"), ""},
	"empty assembly":     {`kernel void k(global int *out) { *out = 42; __asm__ volatile("" ::: "memory"); }`, ""},
	"unreached assembly": {laneByAssembly + "int pick(bool gpu) { return gpu ? lane() : 42; }" + storing("pick(false)"), "never reached"},
	"unreached function": {"int absent(void); int pick(int n) { return n > 2 ? absent() : 42; }" + storing("pick(1) + pick(2) - 42"), "'absent', in code that is never"},
	"tail recursion":     {"int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }" + storing("gcd(126, 85 + *out)"), "'gcd' is recursive"},
	"recursion":          {"int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }" + storing("2 * fib(9 + *out)"), "a stack of 8 KiB"},
	"recursion with structs": {`typedef struct { int left, sum[3]; } State;
		State step(State s) { if (!s.left--) return s; s.sum[s.left % 3] += 7; State t = step(s); t.sum[0] += s.left < 0; return t; }
		kernel void k(global int *out) { State s = step((State){5 - *out}); *out = s.sum[0] + s.sum[1] + s.sum[2]; }`, "'step' is recursive"},
}

func TestSourceBeyondTheSpecification(t *testing.T) {
	for name, c := range beyondTheSpecification {
		t.Run(name, func(t *testing.T) {
			e := cltest.New(t)
			program := e.Build(c.source, "")
			if log := e.Log(program); !strings.Contains(log, c.warning) || c.warning == "" && log != "" || strings.Contains(log, "error") {
				t.Errorf("the log is %q, want %q in it", log, c.warning)
			}
			expect(e, program, 42)
			expect(e, buildCleanly(e, e.Source(c.source), "-w -g"), 42)
			expect(e, link(e, "", compile(e, c.source, "", nil)), 42)
			if code, log := e.TryBuild(e.Source(c.source), "-Werror"); (code == cl.Success) != (c.warning == "") {
				t.Errorf("under -Werror: %v\n%s", code, log)
			}
		})
	}
}

func TestWhatLeniencyStillRefuses(t *testing.T) {
	e := cltest.New(t)
	for _, c := range []struct{ source, options, want string }{
		{laneByAssembly + storing("*out ? lane() : 0"), "", "program.cl:1:27: error: inline assembly is not supported"},
		{`__asm__("nop");` + storing("1"), "", "assembly outside a function"},
		{`kernel void k() { __asm__ goto("" :::: end); end:; }`, "", "'asm goto' is not supported"},
		{"int absent(void) __attribute__((const));" + storing("*out ? absent() : 0"), "", "undefined function 'absent'"},
		{"const int table[1] = {1};" + storing("table[0]"), "-cl-std=CL1.2", "must reside in constant address space"},
		{"int f(int n) { return n ? sub_group_reduce_add(f(n - 1)) : 1; }" + storing("f(*out)"), "-cl-std=CL3.0", "'f' cannot use barriers"},
		{"int f(int n) { barrier(0); return n ? f(n - 1) % 7 : 1; }" + storing("f(*out)"), "", "'f' cannot use barriers"},
		// Of the dialects' logs, the one with only the real mistake is shown.
		{"const int table[1] = {1};\n" + storing("tabel[0]"), "", "program.cl:2:41: error: use of undeclared identifier 'tabel'\n"},
	} {
		if code, log := e.TryBuild(e.Source(c.source), c.options); code != cl.BuildProgramFailure || !strings.Contains(log, c.want) || strings.Count(log, "error: ") != 1 {
			t.Errorf("%s: %v\n%s\nwant %q", c.source, code, log, c.want)
		}
	}
}

func TestAProgramsOwnWideAtomicWins(t *testing.T) {
	e := cltest.New(t)
	source := "long __attribute__((overloadable)) atomic_add(volatile global long *p, long v) { return atom_add(p, v) + 43; }" +
		storing("atomic_add((global long *)out + 1, 1l)")
	expect(e, buildCleanly(e, e.Source(source), ""), 42)
}

// The function with the barrier ends in its own call, and the other goes to a different depth in each work-item.
func TestRecursionAroundBarriers(t *testing.T) {
	e := cltest.New(t)
	const items = 64
	out := cltest.Zeros[int32](e, 2*items)
	e.Run(e.Kernel(`int count(int n) { return n ? 1 + count(n - 1) % 1000 : 0; }
	int fold(local int *cells, int span, int detour) {
		if (span == 0) return cells[0];
		int i = get_local_id(0), extra = count(detour);
		if (i < span) cells[i] += cells[i + span];
		barrier(CLK_LOCAL_MEM_FENCE);
		return fold(cells, span / 2, detour) + extra;
	}
	kernel void k(global int *out) {
		local int cells[64];
		int i = get_local_id(0);
		cells[i] = i;
		barrier(CLK_LOCAL_MEM_FENCE);
		out[get_global_id(0)] = fold(cells, 32, i % 5);
	}`, "", "k"), []uint64{2 * items}, []uint64{items}, out)
	for i, got := range cltest.Read[int32](e, out) {
		if want := int32(items*(items-1)/2 + 6*(i%items%5)); got != want {
			t.Fatalf("work-item %d has %d, want %d", i, got, want)
		}
	}
}

func TestRecursionBeyondItsStackFailsTheLaunch(t *testing.T) {
	alone(t, nil, func(e *cltest.Env) {
		k := e.Kernel("int sum(int n) { return n ? (sum(n - 1) + n) % 1000000 : 0; }"+storing("sum(*out)"), "", "k")
		out := cltest.Buffer(e, []int32{1000})
		e.Run(k, []uint64{1}, nil, out)
		if got := cltest.Read[int32](e, out)[0]; got != 500500 {
			e.T.Errorf("got %d", got)
		}
		if code := e.Launch(k, nil, []uint64{1}, nil); code >= cl.Success {
			e.T.Errorf("at a depth of 500,500 the launch gave %v", code)
		}
	})
}

func TestOptionsOfOtherRuntimes(t *testing.T) {
	e := cltest.New(t)
	const options = `-x cl -s "my file.cl" -cl-std=CL2.0 -D N=42 -I . -cl-fast-relaxed-math -w`
	expect(e, link(e, options, compile(e, storing("N"), options, nil)), 42)
	if code, _ := e.TryBuild(e.Source(storing("1")), "-x c++"); code != cl.InvalidBuildOptions {
		t.Errorf("another language: %v", code)
	}
}
