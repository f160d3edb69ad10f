package emit

import (
	"slices"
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

// collective generates a sub-group primitive. The parts are then one row, which is the sub-group.
func (e *values) collective(v *ir.Value) {
	if v.Type.IsNil() {
		return
	}
	var row []llvm.Value
	for _, p := range e.allParts() {
		row = append(row, e.vector(v.Args[0], p))
	}
	switch kind, operation, _ := strings.Cut(v.Name, "_"); kind {
	case "ballot":
		e.copies[v.ID] = []llvm.Value{e.ballot(row, v.Type)}
	case "shuffle":
		e.copies[v.ID] = e.shuffle(row, v.Args[1])
	case "scan":
		r := reductionOf(operation)
		e.copies[v.ID] = e.scan(r, e.withoutIdleLanes(r, row))
	default:
		r := reductionOf(operation)
		e.copies[v.ID] = []llvm.Value{e.Reduce(r, e.Concat(e.withoutIdleLanes(r, row)))}
	}
}

func (e *values) withoutIdleLanes(r vector.Reduction, row []llvm.Value) []llvm.Value {
	for k, p := range e.allParts() {
		row[k] = e.OrIdentity(r, row[k], e.maskOf(e.active, p))
	}
	return row
}

func (e *values) ballot(row []llvm.Value, t llvm.Type) (bits llvm.Value) {
	for k, p := range e.allParts() {
		votes := e.Both(e.maskOf(e.active, p), e.ICmp(llvm.NE, row[k], llvm.Zero(row[k].Type())))
		bits = e.Accumulate(bits, e.Binary(llvm.Shl, e.IntCast(e.Pack(votes), t, false), llvm.ConstInt(t, uint64(k*e.Lanes))))
	}
	return bits
}

func (e *values) scan(r vector.Reduction, row []llvm.Value) []llvm.Value {
	for k := range row {
		row[k] = e.Scan(r, row[k])
		if k > 0 {
			row[k] = e.Combine(r, e.SplatLast(row[k-1]), row[k])
		}
	}
	return row
}

// shuffle uses what the analysis knows of the source lanes. A lane that is idle or does not exist may
// give any value, so values are frozen and indices count modulo the sub-group's size.
func (e *values) shuffle(row []llvm.Value, source *ir.Value) []llvm.Value {
	for k := range row {
		row[k] = e.Freeze(row[k])
	}
	last := int64(e.a.Interleaving.Span() - 1)
	if e.a.Class(source).IsUniform() {
		lane := e.Freeze(e.own(source, part{}))
		return []llvm.Value{e.ExtractElement(e.Concat(row), e.Binary(llvm.And, lane, e.Like(lane, last)))}
	}
	for source.Op == llvm.And {
		if mask, constant := source.Args[1].Int(); !constant || mask&last != last {
			break
		}
		source = source.Args[0]
	}
	lanes, swap := e.a.SourceLanes(source)
	switch c := e.a.Class(source); {
	case lanes != nil && swap == nil:
		return e.ShuffleByConstants(row, func(i int) int { return lanes[i] })
	case lanes != nil && slices.IsSorted(lanes) && len(slices.Compact(lanes)) == e.a.Interleaving.Span():
		by := e.firstInPattern(swap, part{}, nil, map[*ir.Value]llvm.Value{})
		return e.ShuffleXor(row, e.Freeze(e.IntCast(by, e.I32, false)))
	case c.IsScalar() && c.Stride == 1:
		return e.ShuffleDown(row, e.Freeze(e.own(source, part{})))
	}
	var indices []llvm.Value
	for _, p := range e.allParts() {
		indices = append(indices, e.Freeze(e.vector(source, p)))
	}
	return e.ShuffleAny(row, indices)
}
