package ir

import (
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

var opNames = map[Op]string{
	llvm.FNeg: "fneg", llvm.Add: "add", llvm.FAdd: "fadd", llvm.Sub: "sub", llvm.FSub: "fsub", llvm.Mul: "mul",
	llvm.FMul: "fmul", llvm.UDiv: "udiv", llvm.SDiv: "sdiv", llvm.FDiv: "fdiv", llvm.URem: "urem", llvm.SRem: "srem",
	llvm.FRem: "frem", llvm.Shl: "shl", llvm.LShr: "lshr", llvm.AShr: "ashr", llvm.And: "and", llvm.Or: "or",
	llvm.Xor: "xor", llvm.Alloca: "alloca", llvm.Load: "load", llvm.Store: "store", llvm.Trunc: "trunc",
	llvm.ZExt: "zext", llvm.SExt: "sext", llvm.FPToUI: "fptoui", llvm.FPToSI: "fptosi", llvm.UIToFP: "uitofp",
	llvm.SIToFP: "sitofp", llvm.FPTrunc: "fptrunc", llvm.FPExt: "fpext", llvm.PtrToInt: "ptrtoint",
	llvm.IntToPtr: "inttoptr", llvm.BitCast: "bitcast", llvm.ICmp: "icmp", llvm.FCmp: "fcmp", llvm.Phi: "phi",
	llvm.Select: "select", llvm.ExtractValue: "extract", llvm.Freeze: "freeze", llvm.Fence: "fence",
	llvm.CmpXchg: "cmpxchg", llvm.AtomicRMW: "atomicrmw",
	PtrAdd: "ptradd", Intrinsic: "intrinsic", Sleef: "sleef", Collective: "collective", Barrier: "barrier", Expect: "expect",
	Yield: "yield", Private: "private", LoadPrivate: "load.private", StorePrivate: "store.private", Spill: "spill",
	Reload: "reload", Next: "next", Assume: "assume", Limit: "limit", LiveOut: "liveout", Helper: "helper",
}

// flagNames is in the order of the flags' bits.
var flagNames = [...]string{"nsw", "nuw", "bounded", "inbounds", "nneg", "ordered", "local", "rare", "owned", "streaming"}

// String names a value as an argument.
func (v *Value) String() string {
	switch v.Op {
	case Const:
		if n, ok := v.Int(); ok {
			return fmt.Sprint(n)
		}
		if v.LLVM.Kind() == llvm.GlobalValue {
			return "@" + v.LLVM.Name()
		}
		return v.LLVM.String()
	case Param:
		return fmt.Sprint("arg", v.Aux)
	case Query:
		return v.Name
	case LocalID:
		return fmt.Sprint("local_id", v.Aux)
	}
	return fmt.Sprint("v", v.ID)
}

// Definition spells out a value's operation.
func (v *Value) Definition() string {
	var words []string
	if !v.Type.IsNil() {
		words = append(words, v.String(), "=", v.Type.String())
	}
	words = append(words, opNames[v.Op])
	if v.Name != "" {
		words = append(words, v.Name)
	}
	if v.Op == llvm.ICmp {
		words = append(words, Comparisons[v.Predicate()].Name)
	}
	for _, arg := range v.Args {
		words = append(words, arg.String())
	}
	if v.Aux != 0 && v.Op != llvm.ICmp {
		words = append(words, fmt.Sprintf("[%d]", v.Aux))
	}
	for bit, name := range flagNames {
		if v.Is(1 << bit) {
			words = append(words, name)
		}
	}
	return strings.Join(words, " ")
}

func (b *Block) String() string { return fmt.Sprint("b", b.ID) }

// Text prints the function, with a note, if note is not nil, beside each value.
func (f *Func) Text(note func(*Value) string) string {
	var out strings.Builder
	for _, b := range f.Blocks {
		fmt.Fprintf(&out, "%v: from %v\n", b, b.Preds)
		for _, values := range [...][]*Value{b.Phis, b.Values} {
			for _, v := range values {
				out.WriteString("  " + v.Definition())
				if note != nil && !v.Type.IsNil() {
					out.WriteString("  ; " + note(v))
				}
				out.WriteString("\n")
			}
		}
		if b.Cond != nil {
			fmt.Fprintf(&out, "  if %v %v\n", b.Cond, b.Succs)
		} else if len(b.Succs) > 0 {
			fmt.Fprintf(&out, "  goto %v\n", b.Succs[0])
		}
	}
	return out.String()
}
