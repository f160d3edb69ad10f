package simd

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/simdtest"
	"github.com/heddle-cl/heddle/internal/compiler/simd/transform"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
	"github.com/heddle-cl/heddle/internal/target"
)

// testJob is simdtest's, with a code generator.
func testJob(t *testing.T, change func(*abi.Generate), body string) *frame.Job {
	request := simdtest.Usual()
	if change != nil {
		change(&request)
	}
	bare := simdtest.Job(t, request, body)
	job, err := newJob(bare.Module, bare.Item, &bare.Generate)
	if err != nil {
		t.Fatal(err)
	}
	job.Structs = bare.Structs
	return job
}

func on(t target.Target) func(*abi.Generate) { return func(g *abi.Generate) { g.Target = t } }

func TestIrreducibleCycleGetsOneHeader(t *testing.T) {
	l := &lowering{Job: testJob(t, nil, `
		%c = icmp slt i32 %i, %n
		br i1 %c, label %a, label %b
	a:
		%again = load volatile i1, ptr addrspace(1) %src
		br i1 %again, label %b, label %exit
	b:
		store i32 1, ptr addrspace(1) %dst
		br label %a
	exit:`)}
	passtest.Run(t, importPasses, l, "reducible", "translate")
	if f := l.kernel.Func; f.Verify() != nil || len(f.Loops) != 1 {
		t.Errorf("%v in:\n%s", f.Verify(), f.Text(nil))
	}
}

// TestEmit checks the code of one full vector, or of one sub-group.
func TestEmit(t *testing.T) {
	const storeV = "\nstore i32 %v, ptr addrspace(1) %dst"
	loadAt := func(index string) string {
		return index + "\n%from = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %j\n%v = load i32, ptr addrspace(1) %from" + storeV
	}
	ifTrue := func(test, body string) string {
		return "%c = " + test + "\nbr i1 %c, label %then, label %exit\nthen:\n" + body + "\nbr label %exit\nexit:"
	}
	shuffle := func(source string) string {
		return "%lane = trunc i64 %x to i32\n%own = load i32, ptr addrspace(1) %src\n%source = " + source +
			"\n%v = call i32 @__heddle_sub_group_shuffle(i32 %own, i32 %source)" + storeV
	}
	wide := func(g *abi.Generate) { g.Kernel.SubGroupSize = 32 }
	const lookUp = `
		%j = load i32, ptr addrspace(1) %src
		%from = getelementptr inbounds i32, ptr addrspace(2) @table, i32 %j
		%v = load i32, ptr addrspace(2) %from` + storeV
	for name, c := range map[string]struct {
		change   func(*abi.Generate)
		in, want string
	}{
		"a uniform load":       {nil, "%v = load i32, ptr addrspace(1) %in" + storeV, "load i32\nstore <8 x i32>"},
		"a contiguous load":    {nil, loadAt("%j = add i64 %gid, 1"), "load <8 x i32>\nstore <8 x i32>\nNOT gather"},
		"a strided load":       {nil, loadAt("%j = mul i64 %gid, 2"), "masked.load.v16i32\nshufflevector\nNOT gather"},
		"a permuted load":      {nil, loadAt("%j = xor i64 %x, 1"), "load <8 x i32>\n<i32 1, i32 0, i32 3, i32 2\nNOT gather"},
		"a likely stride":      {nil, loadAt("%j = call i64 @llvm.umin.i64(i64 %gid, i64 %y)"), "icmp ule\nload <8 x i32>\nmasked.gather"},
		"a gather":             {nil, lookUp, "masked.gather.v8i32"},
		"single loads":         {on(target.SSE4()), lookUp, "insertelement <4 x i32>\nNOT gather"},
		"a table in registers": {on(target.AVX512()), lookUp, "vpermi2var\nNOT gather"},
		"a masked store":       {nil, ifTrue("icmp slt i32 %i, %n", "store i32 %i, ptr addrspace(1) %dst"), "masked.store.v8i32"},
		"a uniform branch":     {nil, ifTrue("icmp slt i32 %n, 0", "store i32 %i, ptr addrspace(1) %dst"), "store <8 x i32>\nNOT masked"},
		"one lane's store": {nil, ifTrue("icmp eq i32 %i, %n", `
			%j = lshr i64 %gid, 3
			%to = getelementptr i32, ptr addrspace(1) %out, i64 %j
			store i32 %i, ptr addrspace(1) %to`), "llvm.cttz\nstore i32"},
		"a division":      {nil, "%v = sdiv i32 %n, %i" + storeV, "fdiv <8 x double>\nNOT sdiv"},
		"a global atomic": {nil, "%v = atomicrmw add ptr addrspace(1) %in, i32 %i monotonic" + storeV, "atomicrmw add\nNOT llvm.cttz"},
		"a local atomic":  {nil, "%v = atomicrmw add ptr addrspace(3) %shared, i32 %i monotonic" + storeV, "NOT atomicrmw"},

		"a shuffle by constants": {wide, shuffle("xor i32 %lane, 9"), "<i32 9, i32 8, i32 11\nNOT permd"},
		"a shuffle by xor":       {wide, shuffle("xor i32 %lane, %n"), "select i1 ...<8 x i32>\npermd\nNOT select <8 x i1>"},
		"a shuffle down":         {wide, shuffle("add i32 %lane, %n"), "select i1 ...<8 x i32>\npermd\nselect <8 x i1>"},
		"any shuffle":            {wide, shuffle("mul i32 %lane, %own"), "permd\nselect <8 x i1>\nNOT select i1 ...<8 x i32>"},
		"a ballot": {wide, "%v = call i64 @__heddle_sub_group_ballot(i32 %i)\nstore i64 %v, ptr addrspace(1) %out",
			"shl i64 ..., 8\nshl i64 ..., 24"},
	} {
		t.Run(name, func(t *testing.T) {
			l := &lowering{Job: testJob(t, c.change, c.in)}
			l.Assumptions.LocalSize = [3]uint32{64, 1, 1}
			passtest.Run(t, importPasses, l, "translate")
			passtest.Run(t, transform.Passes, l.kernel, "ids", "addresses", "regions", "masked")
			passtest.Run(t, emitPasses, l, "vectors", "cleanup")
			passtest.Match(t, l.Module.Function(abi.CPUEntry).String(), c.want)
		})
	}
}

func TestMasksCrossBlocksAsIntegers(t *testing.T) {
	const text = `
		define <8 x i32> @f(<8 x i32> %x) {
			%mask = icmp slt <8 x i32> %x, splat (i32 5)
			br label %next
		next:
			%y = select <8 x i1> %mask, <8 x i32> %x, <8 x i32> zeroinitializer
			ret <8 x i32> %y
		}`
	for want, processor := range map[string]target.Target{"sext <8 x i1> %mask\nnext:\nicmp slt": target.AVX2(), "NOT sext": target.AVX512()} {
		m := passtest.Module(t, text)
		vector.WidenMasks(m, &processor)
		passtest.Match(t, m.String(), want)
	}
}

func TestScalarLowering(t *testing.T) {
	const sum = `
		br label %loop
	loop:
		%j = phi i32 [0, %entry], [%next, %loop]
		%total = phi i32 [0, %entry], [%more, %loop]
		%from = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %j
		%v = load i32, ptr addrspace(1) %from
		%more = add i32 %total, %v
		%next = add nsw i32 %j, 1
		%again = icmp slt i32 %next, %n
		br i1 %again, label %loop, label %exit
	exit:
		store i32 %more, ptr addrspace(1) %dst`
	const poll = "br label %loop\nloop:\n%again = load volatile i1, ptr addrspace(1) %in\nbr i1 %again, label %loop, label %exit\nexit:"
	for name, c := range map[string]struct {
		change   func(*abi.Generate)
		in, want string
	}{
		"a loop over work-items":       {nil, sum, "@heddle_entry\nNOT coroutine\nNOT <8 x i32>"},
		"a single work-item's loops":   {func(g *abi.Generate) { g.Schedule.TypicalSize = abi.SingleItem }, sum, "load <8 x i32>"},
		"coroutines for a barrier":     {nil, "call void @__heddle_barrier()", "coroutine.resume"},
		"coroutines for a polled flag": {nil, poll, "coroutine.resume"},
	} {
		t.Run(name, func(t *testing.T) {
			l := &lowering{Job: testJob(t, c.change, c.in)}
			l.Item.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
			if name != "coroutines for a barrier" {
				l.Module.Function(frame.Prefix + "barrier").DeleteFunction()
			}
			passtest.Match(t, passtest.Run(t, scalarLowering, l, "lower", "loops"), c.want)
		})
	}
}
