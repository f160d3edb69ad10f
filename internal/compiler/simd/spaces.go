package simd

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// defineSpaceTests defines the primitives that tell a generic pointer's address
// space. Local memory starts the scratch; private memory is the rest of the
// scratch, and the stack.
func defineSpaceTests(m llvm.Module) {
	for _, name := range []string{"is_local", "is_private"} {
		function := m.Function(frame.Prefix + name)
		if function.IsNil() {
			continue
		}
		b := frame.NewBuilder(m, function)
		address := b.Cast(llvm.PtrToInt, function.Params()[0], b.I64)
		query := func(name string) llvm.Value { return b.Call(m.Declare(frame.Prefix+name, llvm.FunctionType(b.I64))) }
		between := func(start, end llvm.Value) llvm.Value {
			return b.ICmp(llvm.ULT, b.Binary(llvm.Sub, address, start), b.Binary(llvm.Sub, end, start))
		}
		if name == "is_local" {
			b.Ret(between(query("local_start"), query("local_end")))
		} else {
			top := query("stack_end")
			b.Ret(b.Binary(llvm.Or, between(query("local_end"), query("scratch_end")),
				between(b.Add(top, b.Word(-abi.CPUStackBytes)), top)))
		}
		b.Close()
	}
}
