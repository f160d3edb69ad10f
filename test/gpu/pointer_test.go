package gpu

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/test/cltest"
)

// localPointerCases are expressions that are true. The array a holds 0 to 63, as does the argument
// b; zero and one are what they say, which the compiler cannot know.
var localPointerCases = []string{
	"a + zero != NULL && b + zero != NULL",
	"(l & 1 ? a : NULL) == NULL != (l & 1)",
	"(uintptr_t)(a + zero) != 0",
	"*(l & 1 ? (int *)(a + zero) : (int *)(o + l)) == 0",
	"first_or(l & 1 ? b + zero : NULL, 7) == (l & 1 ? 0 : 7)",
	"to_local(l & 1 ? (int *)a : (int *)o) != NULL == (l & 1)",
	"sum_down(a, 63 * one, 1) == 2016 && sum_down(b, 63 * one, 1) == 2016",
	"sum_down(a, 63 * one, 2000 * one) == 63",
}

func localPointerKernel(condition string) string {
	return `int first_or(int *p, int otherwise) {
		int *volatile kept = p;
		return (p ? *p : otherwise) | (kept ? *kept : otherwise);
	}
	int sum_down(local int *start, int last, int step) {
		int sum = 0;
		for (local int *p = start + last; p >= start; p -= step) sum += *p;
		return sum;
	}
	kernel void k(global int *o, local int *b) {
		local int a[64];
		int l = get_local_id(0), zero = o[l], one = zero + 1;
		a[l] = b[l] = l;
		barrier(CLK_LOCAL_MEM_FENCE);
		o[l] = ` + condition + "; }"
}

// Before compute capability 9.0, shared memory starts at the address zero.
func TestNoLocalObjectHasTheNullAddress(t *testing.T) {
	for _, condition := range localPointerCases {
		b := compile(t, localPointerKernel(condition))
		code := generate(t, b, &b.Program.Kernels[0], volta, abi.Generate{})
		text := string(code.Text)
		if strings.Contains(text, "\t.shared") || strings.Contains(text, "setp.ge.u64") {
			t.Errorf("%s:\n%s", condition, text)
		}
		assemble(t, "local", volta, code.Text)
	}
}

func TestLocalPointersCompareAsInC(t *testing.T) {
	e := onGPU(t)
	for _, condition := range localPointerCases {
		out := cltest.Zeros[int32](e, 64)
		e.Run(e.Kernel(localPointerKernel(condition), "-cl-std=CL3.0", "k"), []uint64{64}, []uint64{64}, out, cltest.Local(256))
		same(t, condition, cltest.Read[int32](e, out), slices.Repeat([]int32{1}, 64))
	}
}

// privatePointerCases are statements that make r 1. The assembler keeps so small an array in
// registers, and gives it the address zero.
var privatePointerCases = []string{
	"for (short *p = own; p >= own; p -= 1 + (l & 1)) r += *p;",
	"for (private short *p = own + zero; p >= own; p -= 2) r += *p;",
	"short *p = l & 1 ? own + zero : NULL; r = p ? *p == (l & 1) : !(l & 1);",
	"short two[2] = {1, 1 + zero}, *p = l & 1 ? two : NULL; while (p && zero < 1) r += p[zero++]; r += p == NULL;",
	"short *p = l & 1 ? own + zero : NULL, *volatile kept = p; r = (p ? *p : 0) == (l & 1) && (kept != NULL) == (l & 1);",
}

func privatePointerKernel(body string) string {
	return `kernel void k(global int *o) {
		int l = get_global_id(0), zero = o[l], r = 0;
		short own[1];
		own[zero] = 1 + zero;
		` + body + "o[l] = r; }"
}

func TestPrivatePointersDoNotWrap(t *testing.T) {
	unsigned := regexp.MustCompile(`setp\.(lt|le|gt|ge)\.u64`)
	for _, body := range privatePointerCases {
		b := compile(t, privatePointerKernel(body))
		k := &b.Program.Kernels[0]
		if text := generate(t, b, k, hopper, tunedVariant(k)).Text; unsigned.Match(text) {
			t.Errorf("%s:\n%s", body, text)
		}
	}
}

func TestPrivatePointersCompareAsInC(t *testing.T) {
	e := onGPU(t)
	for _, body := range privatePointerCases {
		out := cltest.Zeros[int32](e, 64)
		e.Run(e.Kernel(privatePointerKernel(body), "-cl-std=CL3.0", "k"), []uint64{64}, nil, out)
		same(t, body, cltest.Read[int32](e, out), slices.Repeat([]int32{1}, 64))
	}
}
