package replay

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/capture"
	"github.com/heddle-cl/heddle/internal/cl"
)

// Build returns the executable of one unit, or of several that it links.
func (d Device) Build(units []capture.LoadedUnit) (Handle, error) {
	if len(units) == 1 {
		return d.translate(&units[0], "clBuildProgram")
	}
	var objects []Handle
	for i := range units {
		object, err := d.translate(&units[i], "clCompileProgram")
		if err != nil {
			return 0, err
		}
		defer object.release("clReleaseProgram")
		objects = append(objects, object)
	}
	return d.logged(d.Context.create("clLinkProgram", 0, nil, terminated(""), len(objects), objects, nil, nil))
}

// translate calls a function that takes options, and after them only what may be NULL.
func (d Device) translate(u *capture.LoadedUnit, function string) (Handle, error) {
	program, err := d.newProgram(u)
	if err != nil {
		return 0, err
	}
	for _, constant := range u.Constants {
		value, _ := hex.DecodeString(constant.Bytes) // Load has checked it.
		if err := program.call("clSetProgramSpecializationConstant", constant.ID, len(value), value); err != nil {
			return d.logged(program, err)
		}
	}
	return d.logged(program, program.call(function, 0, nil, terminated(Options(u.Include, u.Options))))
}

func (d Device) newProgram(u *capture.LoadedUnit) (Handle, error) {
	if u.IsIL() {
		return d.Context.create("clCreateProgramWithIL", u.Content, len(u.Content))
	}
	var pin runtime.Pinner
	defer pin.Unpin()
	pin.Pin(&u.Content[0])
	contents, sizes := []uintptr{uintptr(unsafe.Pointer(&u.Content[0]))}, []int{len(u.Content)}
	if !u.IsBinary() {
		return d.Context.create("clCreateProgramWithSource", 1, contents, sizes)
	}
	program, err := d.Context.create("clCreateProgramWithBinary", 1, []Handle{d.ID}, sizes, contents, nil)
	if err != nil {
		return 0, fmt.Errorf("%s is a program binary, which only Heddle runs: %w", u.Source, err)
	}
	return program, nil
}

// Options adds a folder of headers, which may be "", to build options.
func Options(include, options string) string {
	switch {
	case include == "":
		return options
	case strings.Contains(include, " "): // Not every runtime takes quotes.
		return `-I "` + include + `" ` + options
	}
	return "-I " + include + " " + options
}

// logged releases a program that has failed, and adds its log to the error.
func (d Device) logged(program Handle, err error) (Handle, error) {
	if err == nil || program == 0 {
		return program, err
	}
	defer program.release("clReleaseProgram")
	log := make([]byte, 1<<20)
	_ = program.call("clGetProgramBuildInfo", d.ID, cl.ProgramBuildLog, len(log), log, nil) // The log is then empty.
	return 0, fmt.Errorf("%w\n%s", err, bytes.TrimRight(log, "\x00\n"))
}
