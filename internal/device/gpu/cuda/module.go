package cuda

// #include "exit.h"
import "C"

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device/gpu"
)

// openAssembler loads the assembler before the driver does, to postpone its exit handlers too. If it is
// missing, the driver says so.
var openAssembler = sync.OnceFunc(func() { _, _ = openForGood(assemblerLibrary) })

func terminated[T string | []byte](text T) *byte {
	return &append([]byte(text)[:len(text):len(text)], 0)[0]
}

// Assemble is a step of its own, since that does not hold up other threads' launches.
func (c *context) Assemble(ptx []byte) ([]byte, error) {
	const errorLog, errorLogSize, inputPTX = 5, 6, 1
	openAssembler()
	C.heddle_cu_renew_exit_guard() // the assembler may have loaded more libraries since the last time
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
	err := c.call(cuLinkCreate, uintptr(len(options)), uintptr(unsafe.Pointer(options)),
		uintptr(unsafe.Pointer(values)), uintptr(unsafe.Pointer(&linker)))
	if err != nil {
		return nil, err
	}
	defer func() { _ = c.call(cuLinkDestroy, linker) }() // nothing depends on it

	var image *byte
	var size uintptr
	err = c.call(cuLinkAddData, linker, inputPTX, uintptr(unsafe.Pointer(terminated(ptx))), uintptr(len(ptx)+1),
		uintptr(unsafe.Pointer(terminated("kernel"))), 0, 0, 0)
	if err == nil {
		err = c.call(cuLinkComplete, linker, uintptr(unsafe.Pointer(&image)), uintptr(unsafe.Pointer(&size)))
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, strings.TrimSpace(cString(log[:])))
	}
	return bytes.Clone(unsafe.Slice(image, size)), nil // The image is the linker's.
}

func (c *context) Load(cubin []byte) (gpu.Module, error) {
	C.heddle_cu_renew_exit_guard()
	var m gpu.Module
	err := c.call(cuModuleLoadData, uintptr(unsafe.Pointer(&m)), uintptr(unsafe.Pointer(unsafe.SliceData(cubin))))
	return m, err
}

func (c *context) Unload(m gpu.Module) error { return c.call(cuModuleUnload, uintptr(m)) }

func (c *context) Function(m gpu.Module, name string) (gpu.Function, error) {
	var f gpu.Function
	err := c.call(cuModuleGetFunction, uintptr(unsafe.Pointer(&f)), uintptr(m), uintptr(unsafe.Pointer(terminated(name))))
	return f, err
}

func (c *context) Variable(m gpu.Module, name string) (uint64, error) {
	var address uint64
	err := c.call(cuModuleGetGlobal, uintptr(unsafe.Pointer(&address)), 0, uintptr(m),
		uintptr(unsafe.Pointer(terminated(name))))
	return address, err
}

// These are CUfunction_attributes.
const (
	staticSharedBytes     = 1
	threadLocalBytes      = 3
	registers             = 4
	maxDynamicSharedBytes = 8
)

func (c *context) attribute(f gpu.Function, which uintptr) (uint64, error) {
	var value int32
	err := c.call(cuFuncGetAttribute, uintptr(unsafe.Pointer(&value)), which, uintptr(f))
	return uint64(value), err
}

func (c *context) Registers(f gpu.Function) (uint64, error) { return c.attribute(f, registers) }

func (c *context) PrivateBytes(f gpu.Function) (uint64, error) {
	return c.attribute(f, threadLocalBytes)
}

func (c *context) StaticSharedBytes(f gpu.Function) (uint64, error) {
	return c.attribute(f, staticSharedBytes)
}

func (c *context) AllowSharedBytes(f gpu.Function, size uint64) error {
	return c.call(cuFuncSetAttribute, uintptr(f), maxDynamicSharedBytes, uintptr(size))
}

func (c *context) ResidentBlocks(f gpu.Function, threads uint32, sharedBytes uint64) (uint64, error) {
	var blocks int32
	err := c.call(cuOccupancy, uintptr(unsafe.Pointer(&blocks)), uintptr(f), uintptr(threads), uintptr(sharedBytes))
	return uint64(blocks), err
}
