package opencl

import (
	"github.com/heddle-cl/heddle/internal/api/foreign"
	"github.com/heddle-cl/heddle/internal/cl"
)

// lastingStrings is an array of pointers to strings that stay valid for ever.
func lastingStrings(texts []string) value {
	pointers := make([]uintptr, len(texts))
	for i, text := range texts {
		pointers[i] = foreign.Lasting(text)
	}
	return bytesOf(pointers)
}

// call passes the arguments and then user_data, unless the function is NULL.
func (c callback) call(args ...uintptr) {
	if c.function != 0 {
		foreign.Call(uintptr(c.function), append(args, uintptr(c.userData))...)
	}
}

func (c callback) checkOptional() error {
	if c.function == 0 && c.userData != 0 {
		return fail(cl.InvalidValue, "user_data is set, but pfn_notify is NULL")
	}
	return nil
}

func (c callback) checkRequired() error {
	if c.function == 0 {
		return fail(cl.InvalidValue, "pfn_notify is NULL")
	}
	return nil
}
