package uniformity_test

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
	"github.com/heddle-cl/heddle/internal/compiler/simd/simdtest"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

func contextOf(t *testing.T, body string) uniformity.Context {
	return uniformity.Context{Job: simdtest.Job(t, simdtest.Usual(), body), Order: [3]int{0, 1, 2}}
}

func TestClasses(t *testing.T) {
	for name, c := range map[string]struct{ in, want string }{
		"sums and products": {`
			%v = mul i32 %i, 3
			%w = sub i32 %n, %v
			store i32 %w, ptr addrspace(1) %dst`, `
			ptradd arg1 ... ; stride 4
			mul ... ; stride 3
			sub ... ; stride -3`},
		"rows": {`
			store i64 %y, ptr addrspace(1) %dst
			%v = add i64 %y, 1
			store i64 %v, ptr addrspace(1) %src`, `
			add local_id1 1  ; uniform, by row`},
		"bits of an aligned id": {`
			%v = lshr i64 %x, 3
			%w = and i64 %x, 15
			%z = lshr i64 %x, 2
			store i64 %v, ptr addrspace(1) %dst
			store i64 %w, ptr addrspace(1) %dst
			store i64 %z, ptr addrspace(1) %dst`, `
			lshr local_id0 3  ; uniform
			and local_id0 15  ; stride 1
			lshr local_id0 2  ; varying`},
		"a clamp is likely to keep its stride": {`
			%v = call i32 @llvm.smin.i32(i32 %i, i32 %n)
			store i32 %v, ptr addrspace(1) %dst`, `
			llvm.smin ... ; likely stride 1`},
		"nsw holds where all lanes use the result": {`
			%v = add nsw i32 %i, %n
			%w = sext i32 %v to i64
			store i64 %w, ptr addrspace(1) %dst`, `
			sext ... ; stride 1`},
		"nsw holds behind a uniform branch": {`
			%v = add nsw i32 %i, %n
			%w = sext i32 %v to i64
			%c = icmp sgt i32 %n, 0
			br i1 %c, label %then, label %exit
		then:
			store i64 %w, ptr addrspace(1) %dst
			br label %exit
		exit:`, `
			sext ... ; stride 1`},
		"nsw fails for what is hoisted out of a divergent branch": {`
			%v = add nsw i32 %i, %n
			%w = sext i32 %v to i64
			%c = icmp sgt i32 %i, 2
			br i1 %c, label %then, label %exit
		then:
			store i64 %w, ptr addrspace(1) %dst
			br label %exit
		exit:`, `
			sext ... ; likely stride 1`},
		"nsw fails for the arm of a select": {`
			%v = add nsw i32 %i, %n
			%w = sext i32 %v to i64
			%c = icmp sgt i32 %i, 2
			%z = select i1 %c, i64 %w, i64 0
			store i64 %z, ptr addrspace(1) %dst`, `
			sext ... ; likely stride 1`},
		"a phi varies where divergent paths join": {`
			%c = icmp eq i32 %i, %n
			br i1 %c, label %then, label %join
		then:
			br label %join
		join:
			%v = phi i32 [1, %entry], [2, %then]
			store i32 %v, ptr addrspace(1) %dst`, `
			phi ... ; varying`},
		"a counter is uniform in a divergent loop and varies after it": {`
			br label %loop
		loop:
			%j = phi i32 [0, %entry], [%next, %loop]
			%next = add i32 %j, 1
			%c = icmp slt i32 %next, %i
			br i1 %c, label %loop, label %exit
		exit:
			store i32 %next, ptr addrspace(1) %dst`, `
			phi ... ; uniform
			liveout ... ; varying`},
	} {
		t.Run(name, func(t *testing.T) {
			context := contextOf(t, c.in)
			f := simdtest.Import(t, context.Job).WithLiveOuts()
			passtest.Match(t, context.Analyse(f, uniformity.Interleaving{Lanes: 8, Across: 1, Rows: 1, Full: true}).Text(), c.want)
		})
	}
}

func TestLoadsAcrossTheGroup(t *testing.T) {
	const first, some = "%c = icmp eq i64 %x, 0\n", "\n%w = select i1 %c, i32 %v, i32 0\nstore i32 %w, ptr addrspace(1) %dst"
	const load, overwrite = "%v = load i32, ptr addrspace(3) %shared\n", "store i32 1, ptr addrspace(3) %shared\n"
	for name, c := range map[string]struct{ in, want string }{
		"nothing writes it":         {first + load + some, "uniform"},
		"written after a barrier":   {first + load + "call void @__heddle_barrier()\n" + overwrite + some, "uniform"},
		"written, and used by all":  {load + overwrite + "store i32 %v, ptr addrspace(1) %dst", "uniform"},
		"written, and used by some": {first + load + overwrite + some, "likely stride 0"},
		"volatile, and used by all": {"%v = load volatile i32, ptr addrspace(3) %shared\nstore i32 %v, ptr addrspace(1) %dst", "likely stride 0"},
	} {
		t.Run(name, func(t *testing.T) {
			context := contextOf(t, c.in)
			passtest.Match(t, context.AnalyseGroup(simdtest.Import(t, context.Job), 8).Text(), "load arg2 ... ; "+c.want)
		})
	}
}
