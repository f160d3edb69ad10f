package gpu

import (
	"fmt"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// mixed is the struct of that name in structKernel.
type mixed struct {
	_    [32]byte // tag and v
	tail [5]int16
	_    [6]byte
	p    int64
	_    [8]byte
}

// structCases are bodies that compute r from the struct m, whose tail holds 1 to 5.
var structCases = []struct {
	name, body string
	want       func(i int) int
}{
	{"changed", "m.tail[i % 5] += i; r = m.tail[0] + m.tail[1] + m.tail[2] + m.tail[3] + m.tail[4];", func(i int) int { return 15 + i }},
	{"only read", "r = m.tail[i % 5] + m.p;", func(i int) int { return i%5 + 101 }},
	{"copied", "mixed n = m; n.tail[i % 5] = i; r = n.tail[i % 5] + m.tail[i % 5];", func(i int) int { return i + i%5 + 1 }},
	{"passed on", "r = bump(m, i) + m.tail[i % 5];", func(i int) int { return i + 2*(i%5+1) }},
	{"changed in a loop", "for (int j = 0; j < i % 7; j++) m.tail[j % 5]++; r = m.tail[0];", func(i int) int { return 1 + (i%7+4)/5 }},
	{"changed across a barrier", "m.tail[i % 5] = i; barrier(CLK_LOCAL_MEM_FENCE); r = m.tail[(i + o[i]) % 5];", func(i int) int { return i }},
	{"one of two pointers", "short own[5] = {i, i, i, i, i}; r = (i & 1 ? own : m.tail)[i % 5];", func(i int) int { return []int{i%5 + 1, i}[i&1] }},
	{"a copy is private", "mixed n = m; r = n.tail[i % 5] + is_private(n.tail + o[i]);", func(i int) int { return i%5 + 2 }},
	{"is private", "short *p = i & 1 ? (short *)(o + i) : (short *)m.tail; r = is_private(p) + 2 * is_private(m.tail);", func(i int) int { return 3 - i&1 }},
}

func structKernel(body string) string {
	return `typedef struct { char tag; float3 v; short tail[5]; long p; } mixed;
	int bump(mixed m, int i) { m.tail[i % 5] += i; return m.tail[i % 5]; }
	int is_private(short *p) { return to_private(p) != 0; }
	kernel void k(mixed m, global int *o) { int i = get_global_id(0), r;` + body + "o[i] = r; }"
}

// eachVariant visits the PTX of a source's first kernel with no assumptions and with many.
func eachVariant(t *testing.T, source string, visit func(text string)) {
	t.Helper()
	b := compile(t, source)
	k := &b.Program.Kernels[0]
	visit(string(generate(t, b, k, volta, abi.Generate{}).Text))
	visit(string(generate(t, b, k, hopper, tunedVariant(k)).Text))
}

func TestParametersAreNotTakenForPrivateMemory(t *testing.T) {
	for _, c := range structCases {
		eachVariant(t, structKernel(c.body), func(text string) {
			if strings.Contains(text, "cvta.param") && (strings.Contains(text, "cvta.to.local") || strings.Contains(text, "isspacep.local")) {
				t.Errorf("%s:\n%s", c.name, text)
			}
		})
	}
}

func TestEachWorkItemHasItsOwnStruct(t *testing.T) {
	e := onGPU(t)
	const items = 4096
	for _, c := range structCases {
		out := cltest.Zeros[int32](e, items)
		e.Run(e.Kernel(structKernel(c.body), "-cl-std=CL3.0", "k"), []uint64{items}, nil, mixed{tail: [5]int16{1, 2, 3, 4, 5}, p: 100}, out)
		same(t, c.name, cltest.Read[int32](e, out), sequence[int32](items, c.want))
	}
}

// paddedPairs of a char and an int4, with a pointer, come within the advertised size. In the
// source's order they would take almost twice as much.
const paddedPairs = 225

func paddedKernel(pairs int) string {
	var params, body strings.Builder
	for i := range pairs {
		fmt.Fprintf(&params, "char c%d, int4 v%[1]d, ", i)
		fmt.Fprintf(&body, "o[%d] = c%[1]d + v%[1]d.w;", i)
	}
	return "kernel void k(" + params.String() + "global int *o) {" + body.String() + "}"
}

func TestPaddingDoesNotCountTowardsTheArgumentLimit(t *testing.T) {
	eachVariant(t, paddedKernel(paddedPairs), func(text string) { assemble(t, "padded", hopper, []byte(text)) })
	b := compile(t, paddedKernel(250))
	_, err := b.Generate(&abi.Generate{Kernel: b.Program.Kernels[0], Target: hopper})
	if want := "its arguments take 306 bytes more"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestArgumentsOfTheAdvertisedSizeArrive(t *testing.T) {
	e := onGPU(t)
	if limit := cltest.Info[uint64](t, "clGetDeviceInfo", e.Device, cl.DeviceMaxParameterSize); (limit-8)/17 != paddedPairs {
		t.Fatalf("the arguments do not fill the limit of %d bytes", limit)
	}
	var args []any
	for i := range int32(paddedPairs) {
		args = append(args, int8(i%100), [4]int32{3: 1000 * i})
	}
	out := cltest.Zeros[int32](e, paddedPairs)
	e.Run(e.Kernel(paddedKernel(paddedPairs), "", "k"), []uint64{1}, nil, append(args, out)...)
	same(t, "the sums", cltest.Read[int32](e, out), sequence[int32](paddedPairs, func(i int) int { return i%100 + 1000*i }))
}
