package simd

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/target"
)

func TestOnlyBlindUpdatesGetATable(t *testing.T) {
	const tableBytes = 1024
	kernel := abi.Kernel{Name: "k", Args: []abi.Arg{{Kind: abi.ArgGlobal, Size: 8}, {Kind: abi.ArgGlobal, Offset: 8, Size: 8}}, ArgBytes: 16}
	schedule := abi.Schedule{Privatise: abi.AtomicBuffers{{Arg: 0, Bytes: tableBytes}}}
	for body, want := range map[string]bool{
		"atomicrmw add ptr addrspace(1) %bins, i32 1 monotonic":                                                 true,
		"atomicrmw add ptr addrspace(1) %bins, i32 1 seq_cst":                                                   false,
		"atomicrmw add ptr addrspace(1) %other, i32 1 monotonic":                                                false,
		"%old = atomicrmw add ptr addrspace(1) %bins, i32 1 monotonic\nstore i32 %old, ptr addrspace(1) %other": false,
	} {
		context := llvm.NewContext()
		t.Cleanup(context.Dispose)
		m, err := context.ParseText("define void @k(ptr addrspace(1) %bins, ptr addrspace(1) %other) {\n" + body + "\nret void\n}")
		if err != nil {
			t.Fatal(err)
		}
		code, err := Compile(m, &abi.Generate{Kernel: kernel, Target: target.SSE4(), Assumptions: abi.Assumptions{Disjoint: true}, Schedule: schedule}, new(Memo), pass.Driver{})
		if err != nil || code.ScratchBytes >= tableBytes != want {
			t.Errorf("%s: %d bytes of scratch, error %v; want a table: %v", body, code.ScratchBytes, err, want)
		}
	}
}
