package arm64

import "github.com/heddle-cl/heddle/internal/compiler/llvm"

// LLVM's masked accesses, of any length, become SVE's on one register each. At NEON's length LLVM
// itself would make them one lane at a time.

// maskedAccess replaces a call if it is one.
func (p *predicates) maskedAccess(call llvm.Value) {
	name, args := call.Callee().IntrinsicName(), call.Args()
	a := access{predicates: p, call: call}
	switch name {
	case "llvm.masked.load", "llvm.masked.gather":
		a.at, a.mask, a.data = args[0], args[1], args[2]
	case "llvm.masked.store", "llvm.masked.scatter":
		a.data, a.at, a.mask = args[0], args[1], args[2]
	default:
		return
	}
	if !isMask(a.mask) { // LLVM's loop vectoriser has made it, with SVE's own types.
		return
	}
	a.lanes = p.VectorBytes / a.laneBytes()
	var loaded []llvm.Value
	length := a.data.Type().Len()
	for ; a.first < length; a.first += a.lanes {
		loaded = append(loaded, a.move(name))
	}
	if call.Type().Kind() != llvm.VoidKind {
		all := p.Slice(p.Concat(loaded), 0, length)
		if a.data != llvm.Zero(a.data.Type()) {
			all = p.Select(a.mask, all, a.data)
		}
		call.ReplaceWith(all)
	}
	call.Erase()
}

// access is a masked access, of which one instruction makes so many lanes from the first.
type access struct {
	*predicates
	// data is what a store writes, or what the idle lanes of a load get.
	call, at, mask, data llvm.Value
	first, lanes         int
}

// laneBytes is the wider of an element and of what addresses it.
func (a access) laneBytes() int {
	size := int(a.Module.SizeOf(a.data.Type().Element()))
	switch {
	case a.at.Type().Kind() != llvm.VectorKind:
		return size
	case isIndexed(a.at):
		return max(4, size)
	}
	return 8
}

// isIndexed reports whether addresses are a scalar base with 32-bit indices, as the instructions can take them.
func isIndexed(pointers llvm.Value) bool {
	if pointers.Opcode() != llvm.GEP || pointers.NumOperands() != 2 || pointers.Operand(0).Type().Kind() == llvm.VectorKind {
		return false
	}
	return pointers.Operand(1).Type().Element().Bits() == 32
}

// part returns the instruction's lanes of a vector. Those past its end are zero.
func (a access) part(x llvm.Value) llvm.Value {
	if x.Type().Len() == a.lanes {
		return x
	}
	choices := make([]int, a.lanes)
	for i := range choices {
		choices[i] = min(a.first+i, x.Type().Len())
	}
	return a.Shuffle(x, llvm.Zero(x.Type()), choices)
}

func (a access) place() llvm.Value {
	switch {
	case a.at.Type().Kind() != llvm.VectorKind:
		return a.GEP(a.data.Type().Element(), a.at, a.Word(int64(a.first)))
	case isIndexed(a.at):
		return a.GEP(a.at.SourceType(), a.at.Operand(0), a.scalable(a.Builder, a.part(a.at.Operand(1))))
	}
	return a.scalable(a.Builder, a.part(a.at))
}

// move makes one instruction, and returns what that loads.
func (a access) move(intrinsic string) llvm.Value {
	a.Before(a.call)
	predicate := a.of(a.part(a.mask))
	a.Before(a.call)
	at, t := a.place(), llvm.ScalableVectorOf(a.data.Type().Element(), predicate.Type().Len())
	function := a.Module.Intrinsic(intrinsic, t, at.Type())
	if a.call.Type().Kind() == llvm.VoidKind {
		return a.Call(function, a.scalable(a.Builder, a.part(a.data)), at, predicate)
	}
	return a.packed(a.Call(function, at, predicate, llvm.Zero(t)))
}

// packed gives what was loaded a fixed length. Narrow integers stay in their wide lanes until then:
// LLVM cannot select an extension of those that it has packed itself.
func (a access) packed(loaded llvm.Value) llvm.Value {
	element, lane := loaded.Type().Element(), a.Context.Int(8*a.laneBytes())
	if element.Kind() != llvm.IntegerKind || element == lane {
		return a.fixed(a.Builder, loaded)
	}
	wide := a.fixed(a.Builder, a.Cast(llvm.ZExt, loaded, llvm.ScalableVectorOf(lane, loaded.Type().Len())))
	return a.Cast(llvm.Trunc, wide, llvm.VectorOf(element, a.lanes))
}
