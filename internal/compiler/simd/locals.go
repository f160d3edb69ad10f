package simd

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/round"
)

const (
	cacheLine = 64
)

// placeLocals moves the local variables of those names into the scratch.
func placeLocals(job *frame.Job, b llvm.Builder, names []string) {
	m, c := job.Module, job.Module.Context()
	b.Before(job.Item.Blocks()[0].First())
	var base llvm.Value
	r := relocation{b: b, index: c.Int(32), values: map[llvm.Value]llvm.Value{}}
	var variables []llvm.Value
	stackRoom := stackRoomForLocals(job)
	for _, name := range names {
		variable := m.Global(name)
		if variable.IsNil() {
			continue
		}
		variables = append(variables, variable)
		if size := m.SizeOf(variable.ValueType()); size <= stackRoom {
			stackRoom -= size
			r.values[variable] = b.Cast(llvm.AddrSpaceCast, b.Alloca(variable.ValueType()).SetAlignment(max(variable.Alignment(), cacheLine)), variable.Type())
			continue
		}
		if base.IsNil() {
			base = askLocalBase(m, b)
		}
		offset := round.Up(job.LocalBytes, uint64(max(variable.Alignment(), cacheLine)))
		job.LocalBytes = offset + m.SizeOf(variable.ValueType())
		r.values[variable] = b.GEP(c.Int(8), base, llvm.ConstInt(c.Int(64), offset)).SetInBounds()
	}
	for _, variable := range variables {
		r.replaceUses(variable)
	}
	job.LocalBytes = round.Up(job.LocalBytes, abi.ArgBlockAlign)
}

// stackRoomForLocals is how many bytes of local variables may become private ones, which passes can tell
// apart. That needs a group of one work-item, and a kernel that never asks where a pointer leads.
func stackRoomForLocals(job *frame.Job) uint64 {
	const most = 32 << 10
	asks := func(query string) bool {
		f := job.Module.Function(frame.Prefix + query)
		return !f.IsNil() && len(f.Users()) > 0
	}
	if job.Assumptions.LocalSize != abi.SingleItem || !mayVectoriseTrips(job) || asks("local_end") {
		return 0
	}
	return most
}

func askLocalBase(m llvm.Module, b llvm.Builder) llvm.Value {
	query := m.Declare(frame.Prefix+"local_base", llvm.FunctionType(m.Context().Pointer(llvm.LocalSpace)))
	frame.Pure(query)
	return b.Call(query)
}

// relocation turns the constants that are built on local variables into instructions.
type relocation struct {
	b      llvm.Builder
	index  llvm.Type
	values map[llvm.Value]llvm.Value
}

func (r relocation) replaceUses(constant llvm.Value) {
	for _, user := range constant.Users() {
		if user.Kind() != llvm.InstructionValue {
			r.replaceUses(user)
			continue
		}
		for i := range user.NumOperands() {
			if user.Operand(i) == constant {
				user.SetOperand(i, r.value(constant))
			}
		}
	}
}

func (r relocation) value(constant llvm.Value) llvm.Value {
	if value, ok := r.values[constant]; ok {
		return value
	}
	if constant.Kind() == llvm.GlobalValue || constant.NumOperands() == 0 {
		return constant
	}
	operands := make([]llvm.Value, constant.NumOperands())
	for i := range operands {
		operands[i] = r.value(constant.Operand(i))
	}
	r.values[constant] = r.rebuild(constant, operands)
	return r.values[constant]
}

func (r relocation) rebuild(constant llvm.Value, operands []llvm.Value) llvm.Value {
	t := constant.Type()
	if constant.Kind() != llvm.ConstantExprValue {
		aggregate := llvm.Poison(t)
		for i, operand := range operands {
			if t.Kind() == llvm.VectorKind {
				aggregate = r.b.InsertElement(aggregate, operand, llvm.ConstInt(r.index, uint64(i)))
			} else {
				aggregate = r.b.InsertValue(aggregate, operand, i)
			}
		}
		return aggregate
	}
	switch op := constant.ConstOpcode(); {
	case op == llvm.GEP:
		return r.b.GEP(constant.SourceType(), operands[0], operands[1:]...).SetInBounds()
	case len(operands) == 1:
		return r.b.Cast(op, operands[0], t)
	default:
		return r.b.Binary(op, operands[0], operands[1])
	}
}
