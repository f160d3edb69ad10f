package unroll_test

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/gpu/nvptx/nvptxtest"
)

// loop returns an entry with one loop, whose counter %i runs up to a bound.
func loop(bound, body, hint string) string {
	return `define void @heddle_entry(ptr addrspace(1) %p, i32 %n) {
		start:
			%own = alloca [100 x i32]
			br label %header
		header:
			%i = phi i32 [0, %start], [%next, %latch]
			%at = getelementptr i32, ptr addrspace(1) %p, i32 %i
			` + body + `
			br label %latch
		latch:
			%next = add nuw nsw i32 %i, 1
			%more = icmp slt i32 %next, ` + bound + `
			br i1 %more, label %header, label %end` + hint + `
		end:
			%last = getelementptr i32, ptr %own, i32 99
			%result = load i32, ptr %last
			store i32 %result, ptr addrspace(1) %p
			ret void
		}
		!0 = distinct !{!0, !1}
		!1 = !{!"llvm.loop.unroll.disable"}`
}

func TestStridedLoopsAreCounted(t *testing.T) {
	const body = "%v = load i32, ptr addrspace(1) %at\nstore volatile i32 %v, ptr addrspace(1) %p\n"
	strided := func(body string) string {
		return strings.Replace(loop("100000", body, ""), "add nuw nsw i32 %i, 1", "add i32 %i, %n", 1)
	}
	for name, c := range map[string]struct{ ir, want string }{
		"if they read memory":         {strided(body), `udiv i32 ..., %n` + "\n" + `"llvm.loop.unroll.count", i32 8`},
		"not if they only write":      {strided("store volatile i32 0, ptr addrspace(1) %at"), "NOT udiv"},
		"not if LLVM can count them":  {loop("%n", body, ""), "NOT udiv"},
		"not if they end on equality": {strings.Replace(strided(body), "icmp slt", "icmp ne", 1), "NOT udiv"},
	} {
		nvptxtest.Check(t, nvptxtest.Case{Name: name, Passes: "unroll", IR: c.ir, Want: c.want})
	}
}

func TestUnroll(t *testing.T) {
	const (
		store     = "store volatile i32 %i, ptr addrspace(1) %at\n"
		branching = "%v = load i32, ptr addrspace(1) %at\n%c = icmp eq i32 %v, 0\nbr i1 %c, label %then, label %latch\nthen:\n" + store
		array     = "%slot = getelementptr i32, ptr %own, i32 %i\nstore i32 %i, ptr %slot\n"
	)
	for name, c := range map[string]struct{ ir, want string }{
		"a short loop goes":                 {loop("200", store, ""), "store volatile i32 199\nNOT phi"},
		"a long one is unrolled by 16":      {loop("1000", store, ""), `phi` + "\n" + `"llvm.loop.unroll.count", i32 16`},
		"an open one by 8":                  {loop("%n", store, ""), `"llvm.loop.unroll.count", i32 8`},
		"one with a branch by 4":            {loop("%n", branching, ""), `"llvm.loop.unroll.count", i32 4`},
		"a large one by less":               {loop("%n", strings.Repeat(store, 100), ""), `"llvm.loop.unroll.count", i32 2`},
		"the source's pragma stands":        {loop("4", store, ", !llvm.loop !0"), "phi\nNOT unroll.count"},
		"one that indexes an array goes":    {loop("100", array+branching, ""), "NOT alloca"},
		"unless its trip count is unknown":  {loop("%n", array+branching, ""), "alloca\nNOT unroll.full\nNOT heddle.unroll"},
		"the same loop without it does not": {loop("100", branching, ""), "phi"},
	} {
		nvptxtest.Check(t, nvptxtest.Case{Name: name, Passes: "unroll", IR: c.ir, Want: c.want})
	}
}

// sum returns an entry whose loop of one block adds up words, up to a bound.
func sum(bound, more string) string {
	return `define void @heddle_entry(ptr addrspace(1) %p, i32 %n) {
		start:
			%rest = and i32 %n, 7
			br label %loop
		loop:
			%i = phi i32 [0, %start], [%next, %loop]
			%sum = phi i32 [0, %start], [%total, %loop]
			%at = getelementptr i32, ptr addrspace(1) %p, i32 %i
			%v = load i32, ptr addrspace(1) %at
			` + more + `
			%total = add i32 %sum, %v
			%next = add nuw nsw i32 %i, 1
			%more = icmp ult i32 %next, ` + bound + `
			br i1 %more, label %loop, label %end
		end:
			store i32 %total, ptr addrspace(1) %p
			ret void
		}`
}

const storeSum = "store i32 %sum, ptr addrspace(1) %at"

func TestRemaindersArePadded(t *testing.T) {
	for name, c := range map[string]struct{ ir, want string }{
		"if they only read":    {sum("%rest", ""), strings.Repeat("load i32\nselect i1\n", 3) + "%v = load\nbr i1 %more"},
		"not if they write":    {sum("%rest", storeSum), "NOT select"},
		"not if they poll":     {sum("%rest", "%flag = load volatile i32, ptr addrspace(1) %p"), "NOT select"},
		"not if they are long": {sum("%rest", strings.Repeat("load i32, ptr addrspace(1) %at\n", 100)), "NOT select"},
		"and other loops not":  {sum("%n", ""), "NOT select"},
	} {
		nvptxtest.Check(t, nvptxtest.Case{Name: name, Passes: "remainders", IR: c.ir, Want: c.want})
	}
}

func TestFewThreadsUnrollFurther(t *testing.T) {
	for name, c := range map[string]struct {
		width     uint32
		ir, count string
	}{
		"a loop that only reads":             {4096, sum("%n", ""), "32"},
		"a constant one that also writes":    {4096, sum("5000", storeSum), "64"},
		"not one that leaves writes over":    {4096, sum("%n", storeSum), "8"},
		"not with threads that fill the GPU": {1 << 20, sum("%n", ""), "8"},
	} {
		request := abi.Generate{Assumptions: nvptxtest.Grid(c.width, 1), Schedule: abi.Schedule{ComputeUnits: 132}}
		nvptxtest.Check(t, nvptxtest.Case{Name: name, Passes: "unroll", Request: request, IR: c.ir, Want: `"llvm.loop.unroll.count", i32 ` + c.count + "}"})
	}
}
