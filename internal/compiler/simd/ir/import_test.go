package ir_test

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/simdtest"
)

func TestImport(t *testing.T) {
	for name, c := range map[string]struct{ in, want string }{
		"a vector becomes its components": {`
			%v = load <2 x float>, ptr addrspace(1) %src
			%w = shufflevector <2 x float> %v, <2 x float> poison, <2 x i32> <i32 1, i32 0>
			store <2 x float> %w, ptr addrspace(1) %dst`, `
			v11 = float load v9
			v12 = float load v9 [4]
			store v10 v12
			store v10 v11 [4]`},
		"a disjoint or is a sum": {`
			%v = or disjoint i32 %i, %n
			store i32 %v, ptr addrspace(1) %dst`, `
			i32 add ... arg3 nsw nuw`},
		"equal values keep only the flags of both": {`
			%v = add nsw nuw i32 %i, 1
			%w = add nuw i32 %i, 1
			store i32 %v, ptr addrspace(1) %dst
			store i32 %w, ptr addrspace(1) %src`, `
			i32 add ... 1 nuw
			NOT nsw`},
		"a copy of unknown length becomes a loop": {`
			call void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) %dst, ptr addrspace(1) %src, i32 %n, i1 false)`, `
			i64 phi 0
			i8 load
			store`},
		"a select on the condition of the edge is resolved": {`
			br label %head
		head:
			%j = phi i32 [%i, %entry], [%chosen, %head]
			store i32 %j, ptr addrspace(1) %dst
			%next = add i32 %j, 7
			%done = icmp uge i32 %next, %n
			%chosen = select i1 %done, i32 %i, i32 %next
			br i1 %done, label %exit, label %head
		exit:`, `
			i32 phi
			NOT select`},
		"a loop gets one preheader and one latch": {`
			br label %head
		head:
			%j = phi i32 [0, %entry], [1, %head], [2, %second]
			%v = load volatile i1, ptr addrspace(1) %src
			br i1 %v, label %head, label %second
		second:
			store i32 %j, ptr addrspace(1) %dst
			br i1 %v, label %head, label %exit
		exit:`, `
			b1: from [b0 b3]
			b3: from [b1 b2]
			i32 phi 1 2`},
	} {
		t.Run(name, func(t *testing.T) {
			passtest.Match(t, simdtest.Import(t, simdtest.Job(t, simdtest.Usual(), c.in)).Text(nil), c.want)
		})
	}
}

func TestVerifyFindsAUseBeforeItsDefinition(t *testing.T) {
	f := simdtest.Import(t, simdtest.Job(t, simdtest.Usual(), "store i32 %i, ptr addrspace(1) %dst"))
	values := f.Blocks[0].Values
	last := len(values) - 1
	if values[last].Op != llvm.Store {
		t.Fatal(f.Text(nil))
	}
	f.Blocks[0].Values = append([]*ir.Value{values[last]}, values[:last]...)
	if err := f.Verify(); err == nil || !strings.Contains(err.Error(), "is misplaced") {
		t.Errorf("got %v", err)
	}
}
