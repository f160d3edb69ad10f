package simd

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/simdtest"
	"github.com/heddle-cl/heddle/internal/target"
)

func runPrepare(t *testing.T, job *frame.Job, passes ...string) string {
	p := &preparation{Job: job, builder: job.Module.Context().NewBuilder()}
	defer p.builder.Dispose()
	return passtest.Run(t, preparePasses, p, passes...)
}

func addBySwap(between string) string {
	return `
		%old = load float, ptr addrspace(1) %in
		%sum = fadd float %old, 2.0
		%expected = bitcast float %old to i32
		%wanted = bitcast float %sum to i32
		` + between + `
		%pair = cmpxchg ptr addrspace(1) %in, i32 %expected, i32 %wanted monotonic monotonic`
}

func TestPrepare(t *testing.T) {
	const multiplyAdd = `
		%v = load float, ptr addrspace(1) %src
		%w = call fast float @llvm.fmuladd.f32(float %v, float %v, float %v)
		store float %w, ptr addrspace(1) %dst`
	for _, c := range []struct {
		pass     string
		change   func(*abi.Generate)
		in, want string
	}{
		{"arguments", func(g *abi.Generate) { g.Assumptions.Known = abi.Know([]abi.KnownValue{{Arg: 3, Bits: 7}}) },
			"store i32 %n, ptr addrspace(1) %dst", "store i32 7"},
		{"queries", func(g *abi.Generate) { g.Assumptions.LocalSize = [3]uint32{64, 1, 1} },
			"store i64 %y, ptr addrspace(1) %dst", "range(i64 0, 2147483648)...global_id_x\nrange(i64 0, 64)...local_id_x\nstore i64 0"},
		{"contraction", nil, multiplyAdd, "call float @llvm.fma.f32\nNOT fast"},
		{"contraction", on(target.SSE4()), multiplyAdd, "fmul float\nfadd float\nNOT fast"},
		{"volatile", nil, "%p = alloca i32\nstore volatile i32 1, ptr %p\nstore volatile i32 2, ptr addrspace(1) %dst", "store i32 1\nstore volatile i32 2"},
		{"scopes", nil, `%v = atomicrmw add ptr addrspace(1) %in, i32 1 syncscope("workgroup") monotonic`, "atomicrmw\nNOT syncscope"},
		{"aliasing", nil, "store i32 1, ptr addrspace(1) %dst", "noalias %in"},
		{"aliasing", nil, "call void @__heddle_barrier()\nstore i32 1, ptr addrspace(1) %dst", "!alias.scope\nNOT noalias %out"},
		{"alignment", nil, "store <4 x i32> zeroinitializer, ptr addrspace(1) %dst, align 16\nstore <4 x i32> zeroinitializer, ptr addrspace(3) %shared, align 16",
			"%dst, align 4\n%shared, align 16"},
		{"optimise", nil, "%v = mul i32 %n, 8\nstore i32 %v, ptr addrspace(1) %dst", "shl i32 %n, 3"},
		{"swaps", nil, addBySwap(""), "atomicrmw fadd\nNOT cmpxchg"},
		{"swaps", nil, addBySwap("store i32 1, ptr addrspace(1) %dst"), "cmpxchg\nNOT atomicrmw"},
		{"halves", nil, "%v = sitofp i32 %n to double\n%w = fptrunc double %v to half\nstore half %w, ptr addrspace(1) %dst",
			"fptrunc double ... to float\nor i32\nfptrunc float ... to half"},
	} {
		t.Run(c.pass, func(t *testing.T) { passtest.Match(t, runPrepare(t, testJob(t, c.change, c.in), c.pass), c.want) })
	}
}

func TestPrepareEntry(t *testing.T) {
	const text = `
		@first = internal addrspace(3) global i32 undef
		@second = internal addrspace(3) global i32 undef
		define void @helper(i32 %v) noinline {
			store i32 %v, ptr addrspace(3) @first
			store i32 %v, ptr addrspace(3) @second
			ret void
		}
		define void @k(ptr byval({i32, i32}) %pair) {
			%v = load i32, ptr %pair
			call void @helper(i32 %v)
			ret void
		}`
	for passes, want := range map[string]string{
		"promote inline":        "void @heddle.item\nstore i32 %v\nNOT @helper",
		"structs":               "@k(ptr noalias readonly dereferenceable(8) %pair)\nalloca { i32, i32 }\nllvm.memcpy\nNOT byval",
		"promote inline locals": "@__heddle_local_base()\ngetelementptr ... i64 0\ngetelementptr ... i64 64\nNOT store i32 %v, ptr addrspace(3) @",
	} {
		t.Run(passes, func(t *testing.T) {
			m, request := passtest.Module(t, text), simdtest.Usual()
			job, err := newJob(m, m.Function("k"), &request)
			if err != nil {
				t.Fatal(err)
			}
			passtest.Match(t, runPrepare(t, job, strings.Fields(passes)...), want)
		})
	}
}
