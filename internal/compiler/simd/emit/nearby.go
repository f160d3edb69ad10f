package emit

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/vector"
)

// Many gathers turn out to read elements that lie close together, as in a resampled row or beside a
// clamped edge. A test at run time finds those, and two loads and a permutation then do the work. That
// is sound because the two loads lie in one page, and an active lane reads there. What else they read is not used.

const (
	// nearbyRegisters is how much memory is loaded.
	nearbyRegisters = 2
	// nearbyLead is the part of that which lies before the first lane's element.
	nearbyLead = 8
	// maxNearbyTests bounds the tests in one version of a region, and maxNearbyMembers the loads behind each.
	maxNearbyTests, maxNearbyMembers = 32, 4
	wordBytes                        = 4
)

// mayBeNearby leaves out variables whose size LLVM knows, since it lets no load be larger.
func (e memory) mayBeNearby(t transfer, at *vector.Addresses) bool {
	if !e.Target.NearbyGathers || e.a.Fallback || e.nearbyTests >= maxNearbyTests || e.kernel.Job.Schedule.Deviations.Has(abi.OtherGathers) {
		return false
	}
	if t.stores() || len(t.members) > maxNearbyMembers || t.size*int64(e.Lanes) > int64(nearbyRegisters*e.Target.VectorBytes) {
		return false
	}
	return !at.Indices.IsNil() && !e.a.Class(t.address()).IsScalar() && access.IsComputed(e.a.Analysis, t.address()) &&
		(t.address().Object().Op == ir.Param || t.members[0].Is(ir.InLocal) && !e.kernel.Func.Has(llvm.Alloca))
}

// loadNearbyOr makes a transfer from registers if it can, and else in the other way.
func (e memory) loadNearbyOr(t transfer, at *vector.Addresses, otherwise func() []llvm.Value) []llvm.Value {
	e.nearbyTests++
	bytes := int64(nearbyRegisters * e.Target.VectorBytes)
	step := max(t.size, at.Unit)
	indices, lead := e.Freeze(at.Indices), bytes/nearbyLead/step*step/at.Unit
	anchor := e.ExtractElement(indices, e.Word(0))
	distances := e.Add(e.Binary(llvm.Sub, indices, e.Splat(anchor, e.Lanes)), e.Like(indices, lead))
	// A distance must have no bit that is too high, nor one that is too low for a whole element.
	stray := e.Binary(llvm.And, distances, e.Like(distances, ^((bytes-step)/at.Unit)))
	isFar := e.Any(e.Both(t.mask, e.ICmp(llvm.NE, stray, llvm.Zero(stray.Type()))))

	first, last := t.members[0].Aux, t.members[len(t.members)-1].Aux
	words := e.Wide(e.Context.Int(8 * int(max(t.size, wordBytes)))) // Narrower ones would be widened again.
	results := make([]llvm.Value, len(t.members))
	for i := range results {
		results[i] = e.Variable(words)
	}
	far, done := e.Function.AddBlock(), e.Function.AddBlock()
	near := e.Function.AddBlock()
	e.CondBr(isFar, far, near)
	e.AtEnd(near)
	start := e.Advance(e.ScaledOffset(at.Base, anchor, at.Unit), first-lead*at.Unit)
	inPage := e.fitsInPage(start, bytes+last-first)
	// The first lane may be idle, and so far off that its distance has wrapped.
	isSane := e.ICmp(llvm.ULT, e.Advance(anchor, 1<<31-bytes), e.Like(anchor, -2*bytes))
	e.Require(e.Freeze(e.Both(e.Any(t.mask), e.Both(isSane, inPage))), far)
	offsets := e.Mul(distances, e.Like(distances, at.Unit))
	for m, v := range t.members {
		registers := make([]llvm.Value, nearbyRegisters)
		for i := range registers {
			address := e.Advance(start, v.Aux-first+int64(i*e.Target.VectorBytes))
			registers[i] = e.Load(llvm.VectorOf(e.I32, e.Target.Lanes()), address).SetAlignment(1)
		}
		e.Store(e.IntCast(e.elementsAt(registers, offsets, t.size), words, false), results[m])
	}
	e.Br(done)

	e.AtEnd(far)
	narrow := e.Context.Int(8 * int(t.size))
	for m, x := range otherwise() {
		e.Store(e.IntCast(e.Retype(x, narrow), words, false), results[m])
	}
	e.Br(done)

	e.AtEnd(done)
	for m, v := range t.members {
		results[m] = e.Retype(e.IntCast(e.Get(results[m]), e.Wide(narrow), false), v.Type)
	}
	return results
}
