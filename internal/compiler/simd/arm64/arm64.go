// Package arm64 generates what only arm64's own intrinsics can express, for NEON and for SVE.
//
// The vectoriser's vectors have a fixed length for SVE too. LLVM is told the processor's, and puts
// them in SVE's registers. Masks and calls get SVE's own types at the very end.
package arm64

import (
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/target"
)

// instructions is the frame.Instructions of arm64.
type instructions struct{ *target.Target }

// For returns the instructions of one of arm64's targets.
func For(t *target.Target) frame.Instructions { return instructions{t} }

// Configure chooses the scheduling model, and fixes the length of SVE's registers.
func (t instructions) Configure(function llvm.Value) {
	if t.Tune != "" {
		function.SetOption("tune-cpu", t.Tune)
	}
	if t.Scalable {
		scale := uint64(t.VectorBytes / target.NEONBytes)
		function.AddAttribute(llvm.OnFunction, "vscale_range", scale<<32|scale)
	}
}

// Permute is tbl, which in NEON picks bytes.
func (t instructions) Permute(b *frame.Builder, x, indices llvm.Value) llvm.Value {
	words := func(n int) llvm.Value { return b.Splat(llvm.ConstInt(b.I32, uint64(n)), t.Lanes()) }
	indices = b.Binary(llvm.And, indices, words(t.Lanes()-1))
	if t.Scalable {
		return t.fixed(b, b.Intrinsic("llvm.aarch64.sve.tbl", t.scalable(b, x), t.scalable(b, indices)))
	}
	indices = b.Add(b.Mul(indices, words(0x04040404)), words(0x03020100))
	return b.Cast(llvm.BitCast, b.Intrinsic("llvm.aarch64.neon.tbl1", asBytes(b, x), asBytes(b, indices)), x.Type())
}

// PermuteTwo is never asked for: constant shuffles and single loads beat tbl on two registers.
func (instructions) PermuteTwo(*frame.Builder, llvm.Value, llvm.Value, llvm.Value) llvm.Value {
	panic("no arm64 target has TwoSourcePermute")
}

// Math has the dot products, which are sdot and udot.
func (t instructions) Math(b *frame.Builder, name string, args []llvm.Value) llvm.Value {
	instruction := strings.TrimPrefix(name, frame.MathPrefix+"dot_")[:1] + "dot"
	return b.ByRegister(t.Lanes(), args, func(operands []llvm.Value) llvm.Value {
		x, y, sum := asBytes(b, operands[0]), asBytes(b, operands[1]), operands[2]
		if t.VectorBytes > target.NEONBytes {
			return t.fixed(b, b.Intrinsic("llvm.aarch64.sve."+instruction, t.scalable(b, sum), t.scalable(b, x), t.scalable(b, y)))
		}
		return b.Call(b.Module.Intrinsic("llvm.aarch64.neon."+instruction, sum.Type(), x.Type()), sum, x, y)
	})
}

func asBytes(b *frame.Builder, words llvm.Value) llvm.Value {
	return b.Cast(llvm.BitCast, words, llvm.VectorOf(b.I8, 4*words.Type().Len()))
}

// Legalise replaces some calls, and puts masks in the form that the processor has.
func (t instructions) Legalise(m llvm.Module) error {
	t.replaceCalls(m)
	for _, function := range m.Functions() {
		if function.IsDeclaration() {
			continue
		}
		if t.Scalable {
			t.Configure(function) // Scalable types need the length, in the vectoriser's own small functions too.
			t.usePredicates(function)
		} else {
			t.widenMaskLogic(function)
			shiftLongs(function)
		}
		if t.VectorBytes > target.NEONBytes {
			hidePacking(function)
			t.hideShuffles(function)
		}
		keepComparisons(function)
		if err := function.RunPasses("adce"); err != nil {
			return err
		}
	}
	return nil
}

func (t instructions) replaceCalls(m llvm.Module) {
	for _, callee := range m.Functions() {
		replace := t.replacementFor(callee)
		if replace == nil {
			continue
		}
		for _, call := range callee.Users() {
			b := frame.Within(m, call.Block().Function())
			b.Before(call)
			if result := replace(b, call.Args()); call.Type().Kind() != llvm.VoidKind {
				call.ReplaceWith(result)
			}
			call.Erase()
			b.Close()
		}
		callee.DeleteFunction()
	}
}

// A replacement generates what stands for a call with some arguments.
type replacement func(b *frame.Builder, args []llvm.Value) llvm.Value

func (t instructions) replacementFor(callee llvm.Value) replacement {
	switch name := callee.IntrinsicName(); {
	case name == "llvm.trap":
		// LLVM's brk would raise SIGTRAP, which belongs to debuggers.
		return func(b *frame.Builder, _ []llvm.Value) llvm.Value {
			return b.AssemblyWithEffects(b.Context.Void(), "udf #0", "~{memory}")
		}
	case ignoringNaNs[name] != "":
		return func(b *frame.Builder, args []llvm.Value) llvm.Value { return b.Intrinsic(ignoringNaNs[name], args...) }
	case t.Scalable && strings.HasPrefix(callee.Name(), "Sleef_"):
		return t.sleefCall(callee.Name())
	}
	return nil
}
