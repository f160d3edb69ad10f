package protocol

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
)

// The encoding is a value's exported fields in order, as varints and counted runs. Equal values
// have equal encodings, which cache keys rely on; gob promises no such thing, and takes
// longer to start than a warm build does.

// ErrMalformed reports bytes that are not the encoding of a value.
var ErrMalformed = errors.New("malformed message")

// Append appends the encoding of what pointer points to.
func Append(out []byte, pointer any) []byte {
	return appendValue(out, reflect.ValueOf(pointer).Elem())
}

func appendValue(out []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case v.CanUint():
		return binary.AppendUvarint(out, v.Uint())
	case v.CanInt():
		return binary.AppendUvarint(out, uint64(v.Int()))
	case v.CanFloat():
		return binary.AppendUvarint(out, math.Float64bits(v.Float()))
	case kind == reflect.Bool:
		if v.Bool() {
			return append(out, 1)
		}
		return append(out, 0)
	case kind == reflect.String:
		return append(binary.AppendUvarint(out, uint64(v.Len())), v.String()...)
	case kind == reflect.Pointer:
		if v.IsNil() {
			return append(out, 0)
		}
		return appendValue(append(out, 1), v.Elem())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			out = appendValue(out, v.Field(i))
		}
		return out
	case kind == reflect.Slice:
		out = binary.AppendUvarint(out, uint64(v.Len()))
	}
	if v.Type().Elem().Kind() == reflect.Uint8 {
		return append(out, v.Bytes()...)
	}
	for i := range v.Len() {
		out = appendValue(out, v.Index(i))
	}
	return out
}

// Decode fills the zero value that pointer points to. Its byte slices share memory with data.
func Decode(data []byte, pointer any) error {
	d := decoder{rest: data}
	d.value(reflect.ValueOf(pointer).Elem())
	if d.failed || len(d.rest) > 0 {
		return ErrMalformed
	}
	return nil
}

type decoder struct {
	rest   []byte
	failed bool
}

func (d *decoder) fail() { d.rest, d.failed = nil, true }

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.rest)) {
		d.fail()
		return nil
	}
	taken := d.rest[:n:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanUint():
		v.SetUint(d.number())
	case v.CanInt():
		v.SetInt(int64(d.number()))
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(d.number()))
	case kind == reflect.Bool:
		v.SetBool(d.number() != 0)
	case kind == reflect.String:
		v.SetString(string(d.take(d.number())))
	case kind == reflect.Pointer:
		if d.number() != 0 {
			v.Set(reflect.New(v.Type().Elem()))
			d.value(v.Elem())
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			d.value(v.Field(i))
		}
	case kind == reflect.Slice:
		d.slice(v)
	case v.Type().Elem().Kind() == reflect.Uint8:
		copy(v.Bytes(), d.take(uint64(v.Len())))
	default:
		for i := range v.Len() {
			d.value(v.Index(i))
		}
	}
}

// slice grows v as its elements arrive, so that a false count allocates nothing.
func (d *decoder) slice(v reflect.Value) {
	count := d.number()
	if count > 0 && v.Type().Elem().Kind() == reflect.Uint8 {
		v.SetBytes(d.take(count))
		return
	}
	for i := 0; uint64(i) < count && !d.failed; i++ {
		v.Grow(1)
		v.SetLen(i + 1)
		d.value(v.Index(i))
	}
}

// fingerprint mixes the layout of t into hash.
func fingerprint(t reflect.Type, hash uint32) uint32 {
	const prime = 16777619
	hash = (hash ^ uint32(t.Kind())) * prime
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			hash = fingerprint(field.Type, hash)
		}
		return (hash ^ uint32(t.NumField())) * prime
	case reflect.Array:
		return fingerprint(t.Elem(), hash^uint32(t.Len()))
	case reflect.Slice, reflect.Pointer:
		return fingerprint(t.Elem(), hash)
	default:
		return hash
	}
}
