package transform

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// narrowCounters does in 32 bits what is only used as 32 bits, such as an int
// that steps by a size_t. Its stride is then plain to see. The low half of a sum or product
// depends only on the low halves of its terms, and the new operations have no flags.
func narrowCounters(k *Kernel) {
	users, half := k.Func.Users(), k.Func.IntType(32)
	wide := func(user *ir.Value) bool { return user.Op != llvm.Trunc || user.Bits() > 32 }
	for _, l := range k.Func.Loops {
		for _, phi := range l.Header.Phis {
			if phi.Type != k.Func.IntType(64) || slices.ContainsFunc(users[phi.ID], wide) {
				continue
			}
			phi.Type = half
			for i, arg := range phi.Args {
				phi.Args[i] = l.Header.Preds[i].Append(k.Func.New(ir.Value{Op: llvm.Trunc, Type: half, Args: []*ir.Value{arg}}))
			}
		}
	}
	k.Func.Rewrite(func(b *ir.Builder, v *ir.Value) *ir.Value {
		switch {
		case v.Op != llvm.Trunc:
		case v.Args[0].Type == v.Type:
			return v.Args[0]
		case v.Bits() == 32 && startsNarrow(v.Args[0], 3):
			return lowHalf(b, v.Args[0])
		}
		return v
	})
}

// startsNarrow reports whether a value is a sum or product of which a term is an extension.
func startsNarrow(v *ir.Value, depth int) bool {
	switch v.Op {
	case llvm.SExt, llvm.ZExt:
		return v.Args[0].Bits() <= 32
	case llvm.Add, llvm.Sub, llvm.Mul:
		return depth > 0 && (startsNarrow(v.Args[0], depth-1) || startsNarrow(v.Args[1], depth-1))
	}
	return false
}

func lowHalf(b *ir.Builder, v *ir.Value) *ir.Value {
	if len(v.Args) == 2 && startsNarrow(v, 3) {
		return b.Binary(v.Op, lowHalf(b, v.Args[0]), lowHalf(b, v.Args[1]))
	}
	return b.Resize(v, 32, llvm.SExt)
}
