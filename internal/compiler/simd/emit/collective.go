package emit

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
)

// reductionOf reads the end of a primitive's name, such as min_u32.
func reductionOf(name string) vector.Reduction {
	operation, t, _ := strings.Cut(name, "_")
	ops := map[string]llvm.Opcode{"add": llvm.Add, "mul": llvm.Mul, "and": llvm.And, "or": llvm.Or, "xor": llvm.Xor}
	if t[0] == 'f' {
		ops = map[string]llvm.Opcode{"add": llvm.FAdd, "mul": llvm.FMul}
	}
	if op, ok := ops[operation]; ok {
		return vector.Reduction{Op: op}
	}
	extremes := map[byte]string{'i': "llvm.s" + operation, 'u': "llvm.u" + operation, 'f': "llvm." + operation + "imumnum"}
	return vector.Reduction{Intrinsic: extremes[t[0]]}
}

// collective generates a sub-group primitive. The vector is then the sub-group.
func (e *values) collective(v *ir.Value) {
	if v.Type.IsNil() {
		return
	}
	e.define(v, func(p part) llvm.Value {
		x, mask := e.vector(v.Args[0], p), e.maskOf(e.active, p)
		switch kind, operation, _ := strings.Cut(v.Name, "_"); kind {
		case "ballot":
			return e.IntCast(e.Pack(e.Both(mask, e.ICmp(llvm.NE, x, llvm.Zero(x.Type())))), v.Type, false)
		case "shuffle":
			source := e.as(e.a.Class(v), v.Args[1], p)
			x, source = e.Freeze(x), e.Binary(llvm.And, e.Freeze(source), e.Like(source, int64(e.Lanes-1)))
			if e.a.Class(v).IsScalar() {
				return e.ExtractElement(x, source)
			}
			return e.Permute(x, source)
		case "scan":
			return e.Scan(reductionOf(operation), e.OrIdentity(reductionOf(operation), x, mask))
		default:
			return e.Reduce(reductionOf(operation), e.OrIdentity(reductionOf(operation), x, mask))
		}
	})
}
