package cpu

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/cpu/frame"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// applyKnown puts constants in place of the arguments that the variant knows.
func applyKnown(job *frame.Job, b llvm.Builder) {
	params := job.Item.Params()
	for known := range job.Variant.Known.All() {
		param := params[known.Arg]
		if param.Type().Kind() != llvm.IntegerKind {
			continue
		}
		bits := llvm.ConstInt(param.Type(), known.Bits)
		if job.Kernel.Args[known.Arg].Kind != abi.ArgImage {
			param.ReplaceWith(bits)
			continue
		}
		b.Before(job.Item.Blocks()[0].First())
		address := b.Binary(llvm.And, param, llvm.ConstInt(param.Type(), 1<<abi.ImageTagShift-1))
		param.ReplaceWith(b.Binary(llvm.Or, address, bits))
		address.SetOperand(0, param)
	}
}
