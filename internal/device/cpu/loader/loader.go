// Package loader maps ELF relocatables into the process, ready to run.
//
// It does the linker's job in microseconds, where running one takes tens of milliseconds.
// No page is ever writable and executable at once. Malformed input gives an error; what
// well-formed code does when it runs is not checked.
package loader

import (
	"debug/elf"
	"fmt"
	"syscall"
)

// Object is a loaded relocatable. Its addresses are valid until Close.
type Object struct {
	mapping  []byte
	exports  map[string]uintptr
	debugger debuggerEntry
}

// Load maps object and binds its imports, first to what resolve (which may be nil) knows,
// then to the C library, compiler support and SLEEF functions that generated code calls.
func Load(object []byte, resolve func(name string) (uintptr, bool)) (*Object, error) {
	o, err := load(object, resolve)
	if err != nil {
		return nil, fmt.Errorf("loading machine code: %w", err)
	}
	return o, nil
}

func load(object []byte, resolve func(string) (uintptr, bool)) (*Object, error) {
	f, err := parse(object)
	if err != nil {
		return nil, err
	}
	plan, err := layOut(f)
	if err != nil {
		return nil, err
	}
	img, err := mapImage(f, plan)
	if err != nil {
		return nil, err
	}
	if err := img.link(resolve); err != nil {
		_ = syscall.Munmap(img.mapping)
		return nil, err
	}
	tellPerf(img)
	o := &Object{mapping: img.mapping, exports: img.exports(), debugger: tellDebugger(img)}
	noteLines(o, img)
	return o, nil
}

func (img *image) exports() map[string]uintptr {
	exports := map[string]uintptr{}
	for i, sym := range img.file.symbols {
		if elf.ST_BIND(sym.Info) != elf.STB_LOCAL && img.defines(sym) {
			exports[sym.Name] = uintptr(img.addresses[i])
		}
	}
	return exports
}

// Symbol returns the address of a global function or variable that the object defines.
func (o *Object) Symbol(name string) (uintptr, bool) {
	address, ok := o.exports[name]
	return address, ok
}

// Close unmaps the object. None of its code may be running. A second Close does nothing.
func (o *Object) Close() {
	if o.mapping == nil {
		return
	}
	o.debugger.remove()
	described.Delete(o)
	_ = syscall.Munmap(o.mapping) // fails only for a range that is not mapped
	*o = Object{}
}
