package frame

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// Expect is the primitive with which checked kernels report. Its arguments are a
// condition, the address of a record, and the words to put there if the condition fails.
const Expect = "expect"

// Record fills a record, unless another work-item has. The first word is never 0.
func (b *Builder) Record(address llvm.Value, words []llvm.Value) {
	record := b.Cast(llvm.IntToPtr, address, b.Ptr)
	first := b.Load(b.I64, record)
	first.SetVolatile(true)
	b.If(b.ICmp(llvm.EQ, first, b.Word(0)), func() {
		b.If(b.ExtractValue(b.CmpXchg(record, b.Word(0), words[0]), 1), func() {
			for i, word := range words[1:] {
				b.Store(word, b.Offset(record, b.Word(int64(8+8*i))))
			}
		})
	})
}

// Expect generates the primitive for one work-item.
func (b *Builder) Expect(args []llvm.Value) {
	b.IfElse(b.Intrinsic("llvm.expect", args[0], b.Bool(true)), func() {}, func() { b.Record(args[1], args[2:]) })
}

// DefineExpect gives the primitive a body for one work-item, if the module calls it.
func DefineExpect(m llvm.Module) {
	declared := m.Function(Prefix + Expect)
	if declared.IsNil() {
		return
	}
	function := m.AddFunction("heddle.expect", declared.ValueType())
	function.SetLinkage(llvm.Internal)
	function.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
	declared.ReplaceWith(function)
	b := NewBuilder(m, function)
	defer b.Close()
	b.Expect(function.Params())
	b.RetVoid()
}
