package library

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/compiler/library/archive"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// adapt gives the declaration f a body that calls the definition, unless linking
// will supply f as it is. The body makes pointers generic and calls a scalar function for each
// element. That is sound because a built-in treats all address spaces and all elements alike, unless
// the library has a definition for that space, that vector type or one element (__lane_), which wins.
func adapt(m llvm.Module, builder llvm.Builder, f llvm.Value, definition archive.Definition, signature llvm.Type) error {
	name := f.Name()
	if name == definition.Symbol && f.ValueType() == signature {
		return nil
	}
	// The name may be taken by a declaration of another type, or by the program's own function.
	if other := m.Function(definition.Symbol); !other.IsNil() && (other.ValueType() != signature || other.Linkage() == llvm.Internal) {
		other.SetName(definition.Symbol + ".program")
		if other != f && other.IsDeclaration() {
			if err := adapt(m, builder, other, archive.Definition{Symbol: definition.Symbol}, signature); err != nil {
				return err
			}
		}
	}
	a := adapter{Builder: builder, context: m.Context(), callee: m.Declare(definition.Symbol, signature)}
	a.AtEnd(f.AddBlock())
	f.SetLinkage(llvm.LinkOnceODR)
	var result llvm.Value
	if definition.Lanes == 0 {
		result = a.call(f.Params(), f.ValueType().Result())
	} else {
		result = a.callPerLane(f.Params(), f.ValueType().Result(), definition)
	}
	switch {
	case a.mismatch:
		return fmt.Errorf("%s is declared as %s, which is not the built-in function's type", name, f.ValueType())
	case result.Type().Kind() == llvm.VoidKind:
		a.RetVoid()
	default:
		a.Ret(result)
	}
	return nil
}

type adapter struct {
	llvm.Builder
	context  llvm.Context
	callee   llvm.Value
	mismatch bool
}

func (a *adapter) fail() llvm.Value {
	a.mismatch = true
	return llvm.Value{}
}

func (a *adapter) call(args []llvm.Value, result llvm.Type) llvm.Value {
	params := a.callee.ValueType().Params()
	if len(params) != len(args) {
		return a.fail()
	}
	for i, param := range params {
		args[i] = a.coerce(args[i], param)
	}
	if a.mismatch {
		return a.fail()
	}
	return a.coerce(a.Call(a.callee, args...), result)
}

func (a *adapter) callPerLane(params []llvm.Value, result llvm.Type, definition archive.Definition) llvm.Value {
	if result.Kind() != llvm.VectorKind || result.Len() != definition.Lanes || len(params) != len(definition.Params) {
		return a.fail()
	}
	vector := llvm.Poison(result)
	args := make([]llvm.Value, len(params))
	for lane := range uint64(definition.Lanes) {
		index := llvm.ConstInt(a.context.Int(32), lane)
		for i, param := range params {
			switch declared := definition.Params[i]; {
			case param.Type().Kind() == llvm.VectorKind:
				args[i] = a.ExtractElement(param, index)
			case param.Type().Kind() == llvm.PointerKind && declared.Lanes != 0:
				args[i] = a.GEP(a.context.Int(8), param, llvm.ConstInt(a.context.Int(64), lane*uint64(declared.ElementBytes())))
			default:
				args[i] = param
			}
		}
		element := a.call(args, result.Element())
		if a.mismatch {
			return element
		}
		vector = a.InsertElement(vector, element, index)
	}
	return vector
}

// coerce converts between address spaces, and between the forms that an opaque type takes.
func (a *adapter) coerce(value llvm.Value, to llvm.Type) llvm.Value {
	if value.Type() == to {
		return value
	}
	switch [2]llvm.TypeKind{value.Type().Kind(), to.Kind()} {
	case [2]llvm.TypeKind{llvm.PointerKind, llvm.PointerKind}:
		return a.Cast(llvm.AddrSpaceCast, value, to)
	case [2]llvm.TypeKind{llvm.PointerKind, llvm.IntegerKind}:
		return a.Cast(llvm.PtrToInt, value, to)
	case [2]llvm.TypeKind{llvm.IntegerKind, llvm.PointerKind}:
		return a.Cast(llvm.IntToPtr, value, to)
	case [2]llvm.TypeKind{llvm.IntegerKind, llvm.IntegerKind}:
		return a.IntCast(value, to, false)
	}
	return a.fail()
}
