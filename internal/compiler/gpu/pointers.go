package gpu

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// FixPointers gives pointers to local and private memory the meaning that they have in C. In their
// own address spaces they are small offsets that can start at zero, and a cast only adds a base.
//
//   - A null pointer stays null on its way into and out of the local space.
//   - A generic pointer that may be null stays generic, whatever the code generator infers.
//   - Comparisons become signed, so that a pointer before the start of such memory is still the
//     lesser. That changes nothing else, since no address has its top bit set.
//
// PlaceLocals keeps local objects off the address zero.
func (u *Unit) FixPointers() error {
	u.hideGenericNulls()
	if len(u.localVariables()) > 0 || !u.Module.Global(localArguments).IsNil() {
		// The code generator would remove these casts too, but not once they test for null.
		if err := u.RunPasses("function(infer-address-spaces)"); err != nil {
			return err
		}
	}
	for _, instruction := range u.Instructions() {
		for i := range instruction.NumOperands() {
			operand := instruction.Operand(i)
			if isCastNull(operand) {
				instruction.SetOperand(i, llvm.Zero(operand.Type()))
			}
		}
		switch op := instruction.Opcode(); {
		case op == llvm.AddrSpaceCast && (u.IsLocal(instruction) || u.IsLocal(instruction.Operand(0))):
			u.keepNull(instruction)
		case op == llvm.ICmp:
			u.compareSigned(instruction)
		}
	}
	return nil
}

// hideGenericNulls freezes them where inference would cast them to the space of another operand.
func (u *Unit) hideGenericNulls() {
	null := llvm.Zero(u.Module.Context().Pointer(u.Target.Spaces.Generic))
	for _, instruction := range u.Instructions() {
		op := instruction.Opcode()
		if op != llvm.Select && op != llvm.Phi && op != llvm.ICmp {
			continue
		}
		for i := range instruction.NumOperands() {
			operand := instruction.Operand(i)
			if operand == null || operand.Type() == null.Type() && isCastNull(operand) {
				u.Before(instruction.Block().Function().EntryBlock().First())
				instruction.SetOperand(i, u.Freeze(null))
			}
		}
	}
}

var signedPredicates = map[llvm.IntPredicate]llvm.IntPredicate{llvm.ULT: llvm.SLT, llvm.ULE: llvm.SLE, llvm.UGT: llvm.SGT, llvm.UGE: llvm.SGE}

func (u *Unit) compareSigned(comparison llvm.Value) {
	left, right := comparison.Operand(0), comparison.Operand(1)
	predicate, unsigned := signedPredicates[comparison.IntPredicate()]
	if unsigned && left.Type().Kind() == llvm.PointerKind && left.Type().AddressSpace() != u.Target.Spaces.Global {
		u.Before(comparison)
		Replace(comparison, u.ICmp(predicate, left, right))
	}
}

func (u *Unit) keepNull(cast llvm.Value) {
	from, to := cast.Operand(0), cast.Type()
	u.Before(cast)
	isNull := u.ICmp(llvm.EQ, from, llvm.Zero(from.Type()))
	// The freeze keeps the code generator from moving the cast back outside the choice.
	Replace(cast, u.Select(isNull, u.Freeze(llvm.Zero(to)), u.Cast(llvm.AddrSpaceCast, from, to)))
}

func isCastNull(v llvm.Value) bool {
	return v.Kind() == llvm.ConstantExprValue && v.ConstOpcode() == llvm.AddrSpaceCast &&
		(v.Operand(0).Kind() == llvm.NullPointerValue || isCastNull(v.Operand(0)))
}
