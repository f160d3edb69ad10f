package arm64

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/target"
)

// These make LLVM's masked accesses, of any length, from SVE's on registers of 16 bytes.

// piece is the part of an access that one instruction makes.
type piece struct {
	instructions
	*frame.Builder
	first, lanes int
}

// of returns the piece's lanes of a vector. Those past its end are zero.
func (p piece) of(x llvm.Value) llvm.Value {
	choices := make([]int, p.lanes)
	for i := range choices {
		choices[i] = min(p.first+i, x.Type().Len())
	}
	return p.Shuffle(x, llvm.Zero(x.Type()), choices)
}

// predicate goes through whole lanes, which is how NEON's comparisons leave a mask.
func (p piece) predicate(mask llvm.Value) llvm.Value {
	if mask = p.of(mask); mask == llvm.AllOnes(mask.Type()) {
		return llvm.AllOnes(llvm.ScalableVectorOf(p.I1, p.lanes))
	}
	wide := p.scalable(p.Builder, p.Cast(llvm.SExt, mask, llvm.VectorOf(p.Context.Int(8*target.NEONBytes/p.lanes), p.lanes)))
	return p.ICmp(llvm.NE, wide, llvm.Zero(wide.Type()))
}

// addresses keeps a scalar base and its indices apart, as the instructions take them.
func (p piece) addresses(pointers llvm.Value) llvm.Value {
	if isIndexed(pointers) {
		return p.GEP(pointers.SourceType(), pointers.Operand(0), p.scalable(p.Builder, p.of(pointers.Operand(1))))
	}
	return p.scalable(p.Builder, p.of(pointers))
}

func isIndexed(pointers llvm.Value) bool {
	if pointers.IsConstant() || pointers.Opcode() != llvm.GEP || pointers.NumOperands() != 2 || pointers.Operand(0).Type().Kind() == llvm.VectorKind {
		return false
	}
	return pointers.Operand(1).Type().Element().Bits() == 32
}

// laneBytes is the wider of an element and of what addresses it.
func laneBytes(b *frame.Builder, data llvm.Type, pointers llvm.Value) int {
	if isIndexed(pointers) {
		return max(4, int(b.Module.SizeOf(data.Element())))
	}
	return 8
}

// storeInPieces stores x with lanes of so many bytes, each piece at what place returns.
func (t instructions) storeInPieces(b *frame.Builder, intrinsic string, x, mask llvm.Value, bytes int, place func(piece) llvm.Value) {
	for p := (piece{t, b, 0, target.NEONBytes / bytes}); p.first < x.Type().Len(); p.first += p.lanes {
		data, at := t.scalable(b, p.of(x)), place(p)
		b.Call(b.Module.Intrinsic(intrinsic, data.Type(), at.Type()), data, at, p.predicate(mask))
	}
}

// loadInPieces is the inverse. Idle lanes get those of otherwise.
func (t instructions) loadInPieces(b *frame.Builder, intrinsic string, otherwise, mask llvm.Value, bytes int, place func(piece) llvm.Value) llvm.Value {
	var loaded []llvm.Value
	length := otherwise.Type().Len()
	for p := (piece{t, b, 0, target.NEONBytes / bytes}); p.first < length; p.first += p.lanes {
		data, at := llvm.ScalableVectorOf(otherwise.Type().Element(), p.lanes), place(p)
		loaded = append(loaded, t.fixed(b, b.Call(b.Module.Intrinsic(intrinsic, data, at.Type()), at, p.predicate(mask), llvm.Zero(data))))
	}
	all := b.Slice(b.Concat(loaded), 0, length)
	if otherwise == llvm.Zero(otherwise.Type()) {
		return all
	}
	return b.Select(mask, all, otherwise)
}

func (t instructions) maskedLoad(b *frame.Builder, args []llvm.Value) llvm.Value {
	element := args[2].Type().Element()
	return t.loadInPieces(b, "llvm.masked.load", args[2], args[1], int(b.Module.SizeOf(element)), following(args[0], element))
}

func (t instructions) maskedStore(b *frame.Builder, args []llvm.Value) llvm.Value {
	element := args[0].Type().Element()
	t.storeInPieces(b, "llvm.masked.store", args[0], args[2], int(b.Module.SizeOf(element)), following(args[1], element))
	return llvm.Value{}
}

func following(address llvm.Value, element llvm.Type) func(piece) llvm.Value {
	return func(p piece) llvm.Value { return p.GEP(element, address, p.Word(int64(p.first))) }
}

func (t instructions) gather(b *frame.Builder, args []llvm.Value) llvm.Value {
	place := func(p piece) llvm.Value { return p.addresses(args[0]) }
	return t.loadInPieces(b, "llvm.masked.gather", args[2], args[1], laneBytes(b, args[2].Type(), args[0]), place)
}

func (t instructions) scatter(b *frame.Builder, args []llvm.Value) llvm.Value {
	place := func(p piece) llvm.Value { return p.addresses(args[1]) }
	t.storeInPieces(b, "llvm.masked.scatter", args[0], args[2], laneBytes(b, args[0].Type(), args[1]), place)
	return llvm.Value{}
}
