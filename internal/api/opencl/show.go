package opencl

import (
	"fmt"
	"reflect"
	"strings"
)

// An argument is one argument of a call, with the name that the entry point gives it.
type argument struct {
	name  string
	value any
}

// show renders a call. It follows no pointer, since one may be why the call failed.
func (e *entry) show(f *Frame) string {
	var parts []string
	for _, a := range e.arguments(f) {
		parts = append(parts, a.name+"="+showValue(reflect.ValueOf(a.value)))
	}
	return e.name + "(" + strings.Join(parts, ", ") + ")"
}

func showValue(v reflect.Value) string {
	switch {
	case v.Kind() == reflect.Pointer:
		return showAddress(v.Pointer())
	case v.Kind() == reflect.Uintptr:
		return showAddress(uintptr(v.Uint()))
	case v.Kind() != reflect.Struct:
		return fmt.Sprint(v)
	case v.NumField() == 1:
		return showValue(v.Field(0))
	}
	fields := make([]string, v.NumField())
	for i := range fields {
		fields[i] = showValue(v.Field(i))
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

func showAddress(a uintptr) string {
	if a == 0 {
		return "NULL"
	}
	return fmt.Sprintf("%#x", a)
}
