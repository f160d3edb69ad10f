package simd

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// applyKnown puts constants in place of the arguments that the variant knows.
func applyKnown(job *frame.Job) {
	params := job.Item.Params()
	for known := range job.Assumptions.Known.All() {
		if param := params[known.Arg]; param.Type().Kind() == llvm.IntegerKind {
			param.ReplaceWith(llvm.ConstInt(param.Type(), known.Bits))
		}
	}
}
