package heddle

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unsafe"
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

// set needs Queue.mu.
func (k *Kernel) set(index int, arg any) error {
	typeName := k.kernel.Description().Args[index].TypeName
	switch arg := arg.(type) {
	case nil:
		return k.kernel.SetMem(index, nil)
	case anyBuffer:
		return k.setBuffer(index, typeName, arg)
	case *Image:
		return k.setImage(index, typeName, arg)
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

func (k *Kernel) setBuffer(index int, typeName string, b anyBuffer) error {
	queue, mem, element := b.parts()
	switch {
	case mem == nil:
	case queue != k.queue:
		return errors.New("the buffer belongs to another queue")
	case !queue.owns(mem):
		return ErrClosed
	case element.Kind() != reflect.Uint8 && !agrees(typeName, element):
		return fmt.Errorf("cannot take a buffer of %v", element)
	}
	return k.kernel.SetMem(index, mem)
}

func (k *Kernel) setImage(index int, typeName string, i *Image) error {
	switch {
	case i == nil || i.queue != k.queue:
		return errors.New("the image is not of this queue")
	case !i.queue.owns(i.mem):
		return ErrClosed
	}
	if own := fmt.Sprintf("image%dd_t", i.mem.Layout().Kind.Dimensions()); own != typeName {
		return fmt.Errorf("cannot take an %s", own)
	}
	return k.kernel.SetMem(index, i.mem)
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
