package specialise

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/unspecified"
)

// The runtime checks Disjoint and SmallBuffers against a launch's arguments alone. The back ends
// take them to hold for all memory that the kernel reaches. That is sound only if every pointer to
// global memory is derived from an argument or from a variable's address, and no variable is large.
// A foreign pointer, one that the kernel finds in memory or makes from an integer, may lead into an
// argument's buffer or into host memory of any size, and the application need not declare it.
//
// The test is made here, for each variant, so a stored program binary holds no fact about it.

// DropUnsoundAssumptions removes from a request what its kernel must not assume. The module holds
// that kernel alone, before the built-ins are linked and while handles still have opaque types:
// the built-ins follow pointers only from a handle to its own object.
func DropUnsoundAssumptions(m llvm.Module, r *abi.Generate) error {
	assumed := &r.Assumptions
	if !assumed.Disjoint && assumed.Separate == 0 && !assumed.SmallBuffers && !assumed.Padded {
		return nil
	}
	if hasLargeVariable(m) {
		assumed.SmallBuffers = false
	}
	foreign, err := hasForeignPointers(m)
	if foreign {
		assumed.Padded = false
		assumed.Disjoint, assumed.Separate, assumed.SmallBuffers, r.Schedule.Privatise = false, 0, false, abi.AtomicBuffers{}
	}
	return err
}

func hasLargeVariable(m llvm.Module) bool {
	isLarge := func(t llvm.Type) bool { return m.SizeOf(t) >= abi.SmallLimit }
	return slices.ContainsFunc(m.Globals(), func(global llvm.Value) bool { return isLarge(global.ValueType()) }) ||
		anyInstruction(m, func(v llvm.Value) bool { return v.Opcode() == llvm.Alloca && isLarge(v.AllocatedType()) })
}

// hasForeignPointers may say yes of a module that has none, but never no of one that has.
func hasForeignPointers(m llvm.Module) (bool, error) {
	if !anyInstruction(m, provenance{}.isForeign) {
		return false, nil
	}
	// The kernel may only be passing its own arguments around in structs, which inlining shows.
	flat := m.Clone()
	defer flat.Dispose()
	for _, f := range flat.Functions() {
		if !f.IsDeclaration() {
			f.RemoveAttribute(llvm.OnFunction, "optnone")
			f.RemoveAttribute(llvm.OnFunction, "noinline")
			f.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
			// Otherwise the simplification could delete code that the real kernel runs.
			unspecified.Define(f)
		}
	}
	const simplify = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,sroa,adce)"
	err := llvm.Machine{}.RunPasses(flat, "function(sroa),always-inline,globaldce,"+simplify)
	unspecified.DropFills(flat)
	return err != nil || anyInstruction(flat, provenance{}.isForeign), err
}

func anyInstruction(m llvm.Module, test func(llvm.Value) bool) bool {
	for _, f := range m.Functions() {
		for _, block := range f.Blocks() {
			if slices.ContainsFunc(block.Instructions(), test) {
				return true
			}
		}
	}
	return false
}

// provenance remembers which private variables hold nothing but pointers that the kernel put there.
type provenance map[llvm.Value]bool

// isForeign reports whether an instruction brings a foreign pointer into the kernel. If none
// does, those that only pass pointers on cannot have one either.
func (p provenance) isForeign(v llvm.Value) bool {
	for i := range v.NumOperands() {
		if isIntegerAddress(v.Operand(i)) {
			return true
		}
	}
	if !mayPointToGlobal(v.Type()) {
		return false
	}
	switch v.Opcode() {
	case llvm.GEP, llvm.AddrSpaceCast, llvm.BitCast, llvm.Select, llvm.Phi, llvm.Freeze:
		return false
	case llvm.Call:
		// The only built-ins that return a pointer, to_global and its kin, return their argument.
		return v.Callee().Kind() == llvm.InlineAsmValue
	case llvm.Load:
		return !p.isOwnPointer(v.Operand(0))
	}
	return true
}

// isOwnPointer reports whether a load from an address is sure to get a pointer that the kernel stored.
func (p provenance) isOwnPointer(address llvm.Value) bool {
	for address.Opcode() == llvm.GEP {
		address = address.Operand(0)
	}
	own, known := p[address]
	if !known {
		own = address.Opcode() == llvm.Alloca && onlyStoresPointers(address)
		p[address] = own
	}
	return own
}

// onlyStoresPointers reports whether all that is written through an address is pointers to global
// memory, and the address goes nowhere else.
func onlyStoresPointers(address llvm.Value) bool {
	return !slices.ContainsFunc(address.Users(), func(user llvm.Value) bool {
		switch user.Opcode() {
		case llvm.Load:
			return false
		case llvm.Store:
			return !mayPointToGlobal(user.Operand(0).Type())
		case llvm.GEP:
			return !onlyStoresPointers(user)
		}
		return !user.IsLifetimeMarker()
	})
}

// isIntegerAddress reports whether a value is a constant pointer that is made from an integer.
func isIntegerAddress(v llvm.Value) bool {
	if v.Kind() != llvm.ConstantExprValue {
		return false
	}
	return v.ConstOpcode() == llvm.IntToPtr && mayPointToGlobal(v.Type()) || isIntegerAddress(v.Operand(0))
}

func mayPointToGlobal(t llvm.Type) bool {
	if t.Kind() == llvm.VectorKind {
		t = t.Element()
	}
	return t.Kind() == llvm.PointerKind && t.AddressSpace() != llvm.PrivateSpace && t.AddressSpace() != llvm.LocalSpace
}
