package checker

import (
	"fmt"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapZeros returns memory that costs only the pages that are touched.
func mapZeros(size uint64) ([]byte, error) {
	memory, err := syscall.Mmap(-1, 0, int(size), syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("no memory for checking: %w", err)
	}
	return memory, nil
}

// unmap ignores errors: unmapping a whole mapping cannot fail.
func unmap(memory []byte) { _ = syscall.Munmap(memory) }

func addressOf(memory []byte) uint64 { return uint64(uintptr(unsafe.Pointer(&memory[0]))) }

// textAt reads a string literal of a kernel.
func textAt(address uint64) string { return unix.BytePtrToString(*(**byte)(unsafe.Pointer(&address))) }
