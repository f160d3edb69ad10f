package heddle

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
)

// Local, as an argument, is that many bytes of memory for each work-group.
type Local int

// goTypes gives the Go type of each scalar type. A half is passed as its bits.
var goTypes = map[string]reflect.Type{
	"char": reflect.TypeFor[int8](), "uchar": reflect.TypeFor[uint8](),
	"short": reflect.TypeFor[int16](), "ushort": reflect.TypeFor[uint16](),
	"int": reflect.TypeFor[int32](), "uint": reflect.TypeFor[uint32](),
	"long": reflect.TypeFor[int64](), "ulong": reflect.TypeFor[uint64](),
	"float": reflect.TypeFor[float32](), "double": reflect.TypeFor[float64](),
	"half": reflect.TypeFor[uint16](),
}

// set needs group.mu. It adds the argument's memory to uses.
func (k *Kernel) set(index int, arg any, uses *[]use) error {
	typeName := k.kernel.Description().Args[index].TypeName
	switch arg := arg.(type) {
	case nil:
		return k.kernel.SetMem(index, nil)
	case anyBuffer:
		return k.setBuffer(index, arg, false, uses)
	case ReadOnly:
		return k.setBuffer(index, arg.buffer, true, uses)
	case *Image:
		return k.setImage(index, arg, uses)
	case Sampler:
		bits, err := arg.argument()
		if err != nil {
			return err
		}
		return k.kernel.SetSampler(index, bits)
	case Local:
		if arg < 1 {
			return fmt.Errorf("local memory cannot have %d bytes", arg)
		}
		return k.kernel.SetLocal(index, uint64(arg))
	case []byte:
		return k.kernel.SetValue(index, arg)
	}
	value, err := valueFor(typeName, reflect.ValueOf(arg))
	if err != nil {
		return err
	}
	copied := reflect.New(value.Type())
	copied.Elem().Set(value)
	return k.kernel.SetValue(index, unsafe.Slice((*byte)(copied.UnsafePointer()), value.Type().Size()))
}

func (k *Kernel) setBuffer(index int, b anyBuffer, readOnly bool, uses *[]use) error {
	if b == nil {
		return k.kernel.SetMem(index, nil)
	}
	param := &k.kernel.Description().Args[index]
	m, element := b.parts()
	if m == nil {
		return k.kernel.SetMem(index, nil)
	}
	if err := m.checkFor(k.queue); err != nil {
		return err
	}
	if element.Kind() != reflect.Uint8 && !agrees(param.TypeName, element) {
		return fmt.Errorf("cannot take a buffer of %v", element)
	}
	if readOnly && !isConst(param) {
		return errors.New("cannot take a read-only buffer, since it is not const")
	}
	*uses = append(*uses, use{m.history, !readOnly && param.Kind != abi.ArgConstant})
	if readOnly {
		return k.kernel.SetMem(index, m.readOnlyView)
	}
	return k.kernel.SetMem(index, m.mem)
}

func (k *Kernel) setImage(index int, i *Image, uses *[]use) error {
	if i == nil || i.mem == nil {
		return errors.New("the image is nil")
	}
	if err := i.checkFor(k.queue); err != nil {
		return err
	}
	param := &k.kernel.Description().Args[index]
	if own := fmt.Sprintf("image%dd_t", i.mem.Layout().Kind.Dimensions()); own != param.TypeName {
		return fmt.Errorf("cannot take an %s", own)
	}
	*uses = append(*uses, use{i.history, param.Access != abi.AccessRead})
	return k.kernel.SetMem(index, i.mem)
}

func isConst(param *abi.Arg) bool {
	return param.Qualifiers&abi.Const != 0 || param.Kind == abi.ArgConstant || param.Access == abi.AccessRead
}

// valueFor checks a value against a parameter's type. The types of Go's untyped constants are
// converted, if nothing but a real's precision is lost.
func valueFor(typeName string, v reflect.Value) (reflect.Value, error) {
	want, isScalar := goTypes[typeName]
	if isScalar && typeName != "half" && (v.Kind() == reflect.Int || v.Kind() == reflect.Float64) {
		converted := v.Convert(want)
		switch {
		case v.CanFloat() && converted.CanFloat() && !converted.OverflowFloat(v.Float()):
			return converted, nil
		case v.CanInt() && converted.Convert(v.Type()).Equal(v) && (v.Int() >= 0 || !converted.CanUint()):
			return converted, nil
		}
		return v, fmt.Errorf("cannot take the %v %v", v.Type(), v)
	}
	if !isPlain(v.Type()) || !agrees(typeName, v.Type()) {
		return v, fmt.Errorf("cannot take a value of type %v", v.Type())
	}
	return v, nil
}

// agrees reports whether two types are made of the same scalars. Structs and typedefs pass.
func agrees(typeName string, t reflect.Type) bool {
	for t.Kind() == reflect.Array {
		t = t.Elem()
	}
	want, known := goTypes[strings.TrimRight(typeName, "*0123456789")]
	if !known || t.Kind() == reflect.Struct {
		return true
	}
	sameAs := map[reflect.Kind]reflect.Kind{
		reflect.Int: reflect.Int64, reflect.Uint: reflect.Uint64,
		reflect.Complex64: reflect.Float32, reflect.Complex128: reflect.Float64,
	}
	return t.Kind() == want.Kind() || sameAs[t.Kind()] == want.Kind()
}

// isPlain reports whether a type is made of numbers alone, and so may be given to a device.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() > 0 && isPlain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Type.Size() > 0 && !isPlain(field.Type) {
				return false
			}
		}
		return t.Size() > 0
	}
	return reflect.Int <= t.Kind() && t.Kind() <= reflect.Complex128 && t.Kind() != reflect.Uintptr
}
