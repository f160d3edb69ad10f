package compiler

import (
	"maps"
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// shareEscapingConstants makes a program-scope variable of each constant whose address is kept in
// global memory. Any other is copied into each kernel that uses it, where the optimiser can read it,
// and a pointer to one copy neither equals nor bounds a pointer to another.
func shareEscapingConstants(g *graph) {
	harmless := map[lead]bool{}
	for _, constant := range g.module.Globals() {
		if !constant.IsReadOnly() || constant.IsDeclaration() {
			continue
		}
		search := escapeSearch{harmless: harmless, seen: map[lead]bool{}}
		if !search.escapes(lead{constant, 0}) {
			maps.Copy(harmless, search.seen)
			continue
		}
		// The variables' module has no functions, so a block's literal must stay with its kernel.
		if !slices.ContainsFunc(g.reach(constant), func(symbol llvm.Value) bool { return symbol.Kind() == llvm.FunctionValue }) {
			constant.SetWritable()
			constant.SetLinkage(llvm.Internal)
		}
	}
}

// A lead is a value from which so many loads give a constant's address.
type lead struct {
	value llvm.Value
	loads int
}

// maxLeadLoads ends the search in structures that point to themselves.
const maxLeadLoads = 4

// escapeSearch follows an address through variables and calls. It loses one that is stored through
// a generic pointer of unknown origin. That still reads the right values, since the copies last as long
// as the program.
type escapeSearch struct{ harmless, seen map[lead]bool }

func (s escapeSearch) escapes(l lead) bool {
	l.loads = min(l.loads, maxLeadLoads)
	if s.harmless[l] || s.seen[l] {
		return false
	}
	s.seen[l] = true
	return slices.ContainsFunc(l.value.Users(), func(user llvm.Value) bool { return s.escapesBy(user, l) })
}

func (s escapeSearch) escapesBy(user llvm.Value, l lead) bool {
	switch {
	case user.Kind() == llvm.GlobalValue:
		return isProgramVariable(user) || s.escapes(lead{user, l.loads + 1})
	case user.Kind() != llvm.InstructionValue:
		return s.escapes(lead{user, l.loads})
	}
	switch user.Opcode() {
	case llvm.GEP, llvm.AddrSpaceCast, llvm.BitCast, llvm.PtrToInt, llvm.Select, llvm.Phi, llvm.InsertValue, llvm.ExtractValue:
		return s.escapes(lead{user, l.loads})
	case llvm.Load:
		kind := user.Type().Kind()
		return l.loads > 0 && (kind == llvm.PointerKind || kind == llvm.StructKind) && s.escapes(lead{user, l.loads - 1})
	case llvm.Store:
		return user.Operand(0) == l.value && s.escapesInto(user.Operand(1), l.loads+1)
	case llvm.Ret:
		return slices.ContainsFunc(user.Block().Function().Users(), func(call llvm.Value) bool { return s.escapes(lead{call, l.loads}) })
	case llvm.Call:
		return s.escapesByCall(user, l)
	}
	return false
}

func (s escapeSearch) escapesByCall(call llvm.Value, l lead) bool {
	callee, args := call.Callee(), call.Args()
	if name := callee.IntrinsicName(); name == "llvm.memcpy" || name == "llvm.memmove" {
		return l.loads > 0 && args[1] == l.value && s.escapesInto(args[0], l.loads)
	}
	for i, param := range callee.Params() {
		if i < len(args) && args[i] == l.value && s.escapes(lead{param, l.loads}) {
			return true
		}
	}
	return false
}

func (s escapeSearch) escapesInto(address llvm.Value, loads int) bool {
	if object := analysis.UnderlyingObject(address); !object.IsNil() {
		address = object
	}
	return address.Type().AddressSpace() == llvm.GlobalSpace || s.escapes(lead{address, loads})
}
