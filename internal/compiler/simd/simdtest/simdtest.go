// Package simdtest makes the input of the vectoriser's passes from a few lines of LLVM IR.
package simdtest

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/target"
)

const prologue = `
target datalayout = "e-i64:64-n8:16:32:64"
declare i64 @__heddle_global_id_x()
declare i64 @__heddle_local_id_x()
declare i64 @__heddle_local_id_y()
declare void @__heddle_barrier() convergent
declare i32 @__heddle_sub_group_shuffle(i32, i32) convergent
declare i64 @__heddle_sub_group_ballot(i32) convergent
@table = addrspace(2) global [16 x i32] zeroinitializer

define void @k(ptr addrspace(1) %in, ptr addrspace(1) %out, ptr addrspace(3) %shared, i32 %n) {
entry:
  %gid = call i64 @__heddle_global_id_x()
  %x = call i64 @__heddle_local_id_x()
  %y = call i64 @__heddle_local_id_y()
  %i = trunc i64 %gid to i32
  %src = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %gid
  %dst = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %gid
`

// Usual is a request for AVX2 with the assumptions that most launches allow.
func Usual() abi.Generate {
	return abi.Generate{Target: target.AVX2(), Assumptions: abi.Assumptions{SmallIDs: true, SmallBuffers: true, Disjoint: true}}
}

// Job wraps a body in a kernel k(in, out, shared, n), whose arguments print as arg0 to arg3. The body
// starts in the block "entry", and may use these values:
//
//	%gid, %i     the global id, as 64 and as 32 bits
//	%x, %y       the local ids
//	%src, %dst   the work-item's own words of in and out
func Job(t testing.TB, request abi.Generate, body string) *frame.Job {
	t.Helper()
	m := passtest.Module(t, prologue+body+"\n  ret void\n}")
	request.Kernel.Name = "k"
	request.Kernel.Args = []abi.Arg{
		{Kind: abi.ArgGlobal, Size: 8}, {Kind: abi.ArgGlobal, Offset: 8, Size: 8},
		{Kind: abi.ArgLocal, Offset: 16, Size: 8}, {Kind: abi.ArgValue, Offset: 24, Size: 4},
	}
	item := m.Function("k")
	return &frame.Job{Generate: request, Module: m, Item: item, Params: item.ValueType().Params(), Structs: make([]bool, len(request.Kernel.Args))}
}

// Import translates a job's kernel to the vectoriser's form.
func Import(t testing.TB, job *frame.Job) *ir.Func {
	t.Helper()
	f, err := ir.Import(job.Module, job.Item)
	if err == nil {
		err = f.Verify()
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}
