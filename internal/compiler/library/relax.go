package library

import (
	"github.com/heddle-cl/heddle/internal/compiler/library/archive"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// relaxedPrefix marks the form of a function that meets only the limits of -cl-fast-relaxed-math.
const relaxedPrefix = "__relaxed_"

// relax redirects the calls that may be approximate. It goes by each call's own
// afn flag, because a linked program may hold parts built with and without it. Clang sets that flag
// only under the options for which the specification relaxes the accuracy.
func (l *Library) relax(m llvm.Module, overlay string) {
	for _, f := range m.Functions() {
		if !f.IsDeclaration() {
			continue
		}
		for _, call := range f.Users() {
			if call.Opcode() != llvm.Call || call.Callee() != f || call.FastMath()&llvm.ApproxFunc == 0 {
				continue
			}
			symbol := archive.WithPrefix(relaxedPrefix, f.Name())
			if _, found := l.archive.Resolve(symbol, overlay); !found {
				break
			}
			call.SetOperand(len(call.Args()), m.Declare(symbol, f.ValueType()))
		}
	}
}
