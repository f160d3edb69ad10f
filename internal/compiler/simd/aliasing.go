package simd

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

const (
	// piecesPerSpace bounds the metadata. Objects beyond it share pieces.
	piecesPerSpace = 16
)

// declareAliasing says which pointer arguments reach memory of their own. LLVM takes
// noalias to mean that no other work-item changes the memory either, so a kernel that
// synchronises has it said of each access instead, which leaves barriers their effect.
func declareAliasing(job *frame.Job) {
	var accesses []llvm.Value
	synchronises := false
	for _, block := range job.Item.Blocks() {
		for _, instruction := range block.Instructions() {
			synchronises = synchronises || ordersMemory(instruction)
			if op := instruction.Opcode(); op == llvm.Load || op == llvm.Store {
				accesses = append(accesses, instruction)
			}
		}
	}
	objects := map[llvm.Value]int{}
	for i, arg := range job.Kernel.Args {
		if arg.Kind != abi.ArgGlobal && arg.Kind != abi.ArgConstant && arg.Kind != abi.ArgLocal {
			continue
		}
		if job.Assumptions.Disjoint || arg.Kind == abi.ArgLocal {
			objects[job.Item.Params()[i]] = len(objects)
		}
		if synchronises {
			job.Item.RemoveAttribute(llvm.OnParam(i), "noalias")
		} else if job.Assumptions.Disjoint {
			job.Item.AddAttribute(llvm.OnParam(i), "noalias", 0)
		}
	}
	if !synchronises {
		return
	}
	for _, variable := range job.Module.Globals() {
		if variable.Type().AddressSpace() == llvm.LocalSpace {
			objects[variable] = len(objects)
		}
	}
	confineAccesses(job.Module.Context(), accesses, objects)
}

func ordersMemory(instruction llvm.Value) bool {
	switch instruction.Opcode() {
	case llvm.Call:
		return strings.HasSuffix(frame.Primitive(instruction), "barrier")
	case llvm.Fence, llvm.Load, llvm.Store, llvm.AtomicRMW, llvm.CmpXchg:
		return instruction.Ordering() > llvm.Monotonic
	}
	return false
}

// confineAccesses ties each access to its object if that is one of those numbered, and else to its address space.
func confineAccesses(c llvm.Context, accesses []llvm.Value, objects map[llvm.Value]int) {
	type pieces struct{ first, count int }
	made := map[pieces]llvm.Scopes{}
	for _, access := range accesses {
		address := access.Operand(access.NumOperands() - 1)
		source := sourceOf(address)
		if !source.IsNil() {
			address = source
		}
		reach := pieces{0, piecesPerSpace}
		switch address.Type().AddressSpace() {
		case llvm.GlobalSpace, llvm.ConstantSpace:
		case llvm.LocalSpace:
			reach.first = piecesPerSpace
		default:
			continue
		}
		if number, known := objects[source]; known {
			reach = pieces{reach.first + number%piecesPerSpace, 1}
		}
		if _, known := made[reach]; !known {
			reached := make([]bool, 2*piecesPerSpace)
			copy(reached[reach.first:], slices.Repeat([]bool{true}, reach.count))
			made[reach] = c.Scopes(reached)
		}
		access.Confine(made[reach])
	}
}

// sourceOf returns the one pointer that another is made from, or nil if there may be several.
func sourceOf(pointer llvm.Value) (source llvm.Value) {
	const patience = 32
	list := []llvm.Value{pointer}
	for i := 0; i < len(list) && i < patience; i++ {
		v, from := list[i], []llvm.Value(nil)
		op := v.Opcode()
		if v.Kind() == llvm.ConstantExprValue {
			op = v.ConstOpcode()
		}
		switch {
		case op == llvm.GEP || op == llvm.AddrSpaceCast:
			from = append(from, v.Operand(0))
		case op == llvm.Select:
			from = append(from, v.Operand(1), v.Operand(2))
		case op == llvm.Phi:
			for j := range v.NumOperands() {
				from = append(from, v.Operand(j))
			}
		case source.IsNil():
			source = v
		default:
			return llvm.Value{}
		}
		for _, next := range from {
			if !slices.Contains(list, next) {
				list = append(list, next)
			}
		}
	}
	if len(list) > patience {
		return llvm.Value{}
	}
	return source
}
