package nvptx

import (
	"unsafe"

	"github.com/heddle-cl/heddle/internal/compiler/gpu"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// balanceAdditions gives the additions of a hash function or a cipher to the multiplier, which is idle
// there. They would otherwise share one unit with all the shifts and logic, and that takes a warp every
// other cycle. a × 1 + b wraps as a + b does, so results do not change.
func (u *Unit) balanceAdditions() {
	var one llvm.Value
	for _, block := range u.Entry().Blocks() {
		for _, sum := range u.additionsAmongLogic(block) {
			if one.IsNil() {
				one = u.hiddenOne()
			}
			u.Before(sum)
			gpu.Replace(sum, u.Assembly(u.I32, "mad.lo.s32 $0, $1, $2, $3;", "=r,r,r,r", sum.Operand(0), one, sum.Operand(1)))
		}
	}
}

// additionsAmongLogic returns a block's additions if they are many, and its shifts and logic still more.
func (u *Unit) additionsAmongLogic(block llvm.Block) (sums []llvm.Value) {
	const fewest = 16
	logic, others := 0, 0
	for _, v := range block.Instructions() {
		switch op := v.Opcode(); {
		case op == llvm.Phi:
		case v.Type() != u.I32 || op == llvm.Mul:
			others++
		case op == llvm.Add:
			sums = append(sums, v)
		case op == llvm.Xor || op == llvm.And || op == llvm.Or || op == llvm.Shl || op == llvm.LShr,
			op == llvm.Call && (v.Callee().IntrinsicName() == "llvm.fshl" || v.Callee().IntrinsicName() == "llvm.fshr"):
			logic++
		default:
			others++
		}
	}
	if len(sums) < fewest || 2*logic < 3*len(sums) || 4*others > logic {
		return nil
	}
	return sums
}

// hiddenOne is a 1 that the assembler cannot fold, since it does not know that a range has dimensions.
func (u *Unit) hiddenOne() llvm.Value {
	u.Before(u.Entry().EntryBlock().First())
	return u.Assembly(u.I32, "min.u32 $0, $1, 1;", "=r,r", u.LaunchField(unsafe.Offsetof(launch.WorkDim), u.I32))
}
