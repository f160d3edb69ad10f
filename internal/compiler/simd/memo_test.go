package simd

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/target"
)

func TestMemoHoldsOneCodeForEachMeaning(t *testing.T) {
	kernel := abi.Kernel{Name: "k", Args: []abi.Arg{{Kind: abi.ArgGlobal, Size: 8}}, ArgBytes: 8}
	var memo Memo
	for _, step := range []struct {
		value       string
		assumptions abi.Assumptions
		entries     int
	}{
		{"add i32 2, 4", abi.Assumptions{}, 1},
		{"mul i32 2, 3", abi.Assumptions{}, 1},
		{"mul i32 2, 4", abi.Assumptions{}, 2},
		{"mul i32 2, 4", abi.Assumptions{LocalSize: [3]uint32{64, 1, 1}}, 3},
		{"add i32 3, 3", abi.Assumptions{}, 3},
	} {
		context := llvm.NewContext()
		t.Cleanup(context.Dispose)
		m, err := context.ParseText("define void @k(ptr addrspace(1) %out) {\n%v = " + step.value + "\nstore i32 %v, ptr addrspace(1) %out\nret void\n}")
		if err != nil {
			t.Fatal(err)
		}
		code, err := Compile(m, &abi.Generate{Kernel: kernel, Target: target.SSE4(), Assumptions: step.assumptions}, &memo, pass.Driver{})
		if err != nil || len(code.Object) == 0 || len(memo.code) != step.entries {
			t.Errorf("%s: %d bytes of code, %d entries, error %v; want %d entries", step.value, len(code.Object), len(memo.code), err, step.entries)
		}
	}
}
