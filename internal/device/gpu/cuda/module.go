package cuda

import (
	"fmt"
	"runtime"
	"strings"
	"unsafe"
)

// Module is code loaded on a GPU.
type Module uintptr

// Function is a kernel in a module.
type Function uintptr

func terminated[T string | []byte](text T) *byte {
	return &append([]byte(text)[:len(text):len(text)], 0)[0]
}

// Load assembles PTX and loads the result. Assembling is a step of its own,
// since that step does not hold up other threads' launches.
func (c Context) Load(ptx []byte) (Module, error) {
	const errorLog, errorLogSize, inputPTX = 5, 6, 1
	// The linker keeps state in the thread that made it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	// The driver writes to these until the linker is destroyed.
	var pins runtime.Pinner
	defer pins.Unpin()
	log, options, values := new([4096]byte), &[2]int32{errorLog, errorLogSize}, new([2]uintptr)
	pins.Pin(log)
	pins.Pin(options)
	pins.Pin(values)
	*values = [2]uintptr{uintptr(unsafe.Pointer(log)), uintptr(len(log))}

	var linker uintptr
	err := c.call(&cuLinkCreate, uintptr(len(options)), uintptr(unsafe.Pointer(options)),
		uintptr(unsafe.Pointer(values)), uintptr(unsafe.Pointer(&linker)))
	if err != nil {
		return 0, err
	}
	defer func() { _ = c.call(&cuLinkDestroy, linker) }() // nothing depends on it

	var image, size uintptr
	err = c.call(&cuLinkAddData, linker, inputPTX, uintptr(unsafe.Pointer(terminated(ptx))), uintptr(len(ptx)+1),
		uintptr(unsafe.Pointer(terminated("kernel"))), 0, 0, 0)
	if err == nil {
		err = c.call(&cuLinkComplete, linker, uintptr(unsafe.Pointer(&image)), uintptr(unsafe.Pointer(&size)))
	}
	if err != nil {
		return 0, fmt.Errorf("%w: %s", err, strings.TrimSpace(cString(log[:])))
	}
	var m Module
	err = c.call(&cuModuleLoadData, uintptr(unsafe.Pointer(&m)), image)
	return m, err
}

// Unload releases a module. It may wait for all work on the GPU.
func (c Context) Unload(m Module) error { return c.call(&cuModuleUnload, uintptr(m)) }

// Function finds a kernel.
func (c Context) Function(m Module, name string) (Function, error) {
	var f Function
	err := c.call(&cuModuleGetFunction, uintptr(unsafe.Pointer(&f)), uintptr(m), uintptr(unsafe.Pointer(terminated(name))))
	return f, err
}

// Variable returns the address of a global variable.
func (c Context) Variable(m Module, name string) (uint64, error) {
	var address uint64
	err := c.call(&cuModuleGetGlobal, uintptr(unsafe.Pointer(&address)), 0, uintptr(m),
		uintptr(unsafe.Pointer(terminated(name))))
	return address, err
}

// FunctionAttribute is a CUfunction_attribute.
type FunctionAttribute int

// The attributes that Heddle uses.
const (
	StaticSharedBytes     FunctionAttribute = 1
	Registers             FunctionAttribute = 4
	MaxDynamicSharedBytes FunctionAttribute = 8
)

// Attribute reads a property of a kernel.
func (c Context) Attribute(f Function, a FunctionAttribute) (int, error) {
	var value int32
	err := c.call(&cuFuncGetAttribute, uintptr(unsafe.Pointer(&value)), uintptr(a), uintptr(f))
	return int(value), err
}

// ResidentBlocks returns how many blocks of a kernel one multiprocessor holds.
func (c Context) ResidentBlocks(f Function, threads uint32, sharedBytes uint64) (uint64, error) {
	var blocks int32
	err := c.call(&cuOccupancy, uintptr(unsafe.Pointer(&blocks)), uintptr(f), uintptr(threads), uintptr(sharedBytes))
	return uint64(blocks), err
}

// SetAttribute changes a property of a kernel.
func (c Context) SetAttribute(f Function, a FunctionAttribute, value int) error {
	return c.call(&cuFuncSetAttribute, uintptr(f), uintptr(a), uintptr(value))
}
