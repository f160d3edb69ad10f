package builtins

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

func TestPrintfFormats(t *testing.T) {
	t.Parallel()
	var source, want strings.Builder
	for _, c := range [][2]string{
		{`"%d %5i|%-5u|%05x %#X %#o", -1, 2, 3, 255, 255, 8`, `-1     2|3    |000ff 0XFF 010`},
		{`"%hhd %hu %ld %lx %zu", (char)-3, (ushort)65535, LONG_MIN, ULONG_MAX, sizeof(int)`, `-3 65535 -9223372036854775808 ffffffffffffffff 4`},
		{`"%f %.2e %g %G %a %+.0f", 1.5f, 12345.678, 1e-5, 1e20, 0.75f, 2.5`, `1.500000 1.23e+04 1e-05 1E+20 0x1.8p-1 +2`},
		{`"%f %F %6f %.1f", INFINITY, -INFINITY, NAN, (half)0.5f`, `inf -INF    nan 0.5`},
		{`"%v4hhd %v2hx %v3hld %v2ld", (char4)(-1, 2, 3, 4), (ushort2)(10, 11), (int3)(1, 2, 3), (long2)(-5, 6)`, `-1,2,3,4 a,b 1,2,3 -5,6`},
		{`"%.1v2hlf %v2lg %.2v2hf", (float2)(1, 2), (double2)(0.5, 1e10), (half2)(0.25h, 3.0h)`, `1.0,2.0 0.5,1e+10 0.25,3.00`},
		{`"%s|%5s|%.2s|%c|%%|%s", "é%d", "ab", "xyz", 'q', ""`, `é%d|   ab|xy|q|%|`},
		{`"%s %s", get_global_id(0) ? "no" : "yes", &"skipped"[get_global_id(0) + 4]`, `yes ped`},
		{`"%p", (global void *)0x1234`, `0x1234`},
		{`"%d %y %d", 1`, `1 %y %d`},
	} {
		fmt.Fprintf(&source, "printf(%s); printf(\"\\n\");\n", c[0])
		want.WriteString(c[1] + "\n")
	}
	got := cltest.InProcess(t, nil, func(t *testing.T) {
		e := cltest.New(t)
		e.Run(e.Kernel(extensions+"kernel void k() {\n"+source.String()+"}", "", "k"), []uint64{1}, nil)
	})
	if got != want.String() {
		t.Errorf("got\n%s\nwant\n%s", got, &want)
	}
}

func TestPrintfFromDivergentWorkItems(t *testing.T) {
	t.Parallel()
	const items = 3000
	got := strings.Fields(cltest.InProcess(t, nil, func(t *testing.T) {
		e := cltest.New(t)
		results := cltest.Zeros[int32](e, items)
		e.Run(e.Kernel(`kernel void k(global int *results) {
			int i = get_global_id(0);
			results[i] = i % 3 == 0 ? printf("%s-%d\n", i % 2 ? "odd" : "even", i) : 0;
		}`, "", "k"), []uint64{items}, nil, results)
		if slices.ContainsFunc(cltest.Read[int32](e, results), func(result int32) bool { return result != 0 }) {
			t.Error("printf reported a failure")
		}
	}))
	var want []string
	for i := 0; i < items; i += 3 {
		want = append(want, fmt.Sprintf("%s-%d", pick(i%2 == 1, "odd", "even"), i))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("got %d lines, want %d: %.80q", len(got), len(want), got[:min(len(got), 10)])
	}
}

func TestPrintfStringsInEveryAddressSpace(t *testing.T) {
	t.Parallel()
	got := cltest.InProcess(t, nil, func(t *testing.T) {
		e := cltest.New(t)
		e.Run(e.Kernel(`global char word[] = "variable";
		void say(constant char *format, const char *text) { printf(format, 1, (global void *)8, text); }
		kernel void k(global char *given, constant char *fixed) {
			local char shared[16];
			char own[3] = {'o', 'w', 'n'};
			for (int i = 0; i < 16; i++) shared[i] = i < 8 ? '0' + i : 0;
			printf("%s %s %s %s %.3s %% %-5.2s| %s\n", word, given, fixed + 1, shared, own, own + 1, (char *)0);
			word[0] = 'V';
			say(given[0] ? "%d %p %s\n" : "", word);
		}`, "-cl-std=CL3.0 -w", "k"), []uint64{1}, nil, cltest.Buffer(e, []byte("buffer\x00")), cltest.Buffer(e, []byte("constant\x00")))
	})
	if want := "variable buffer onstant 01234567 own % wn   | (null)\n1 0x8 Variable\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
