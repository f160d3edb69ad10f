package core

import (
	"runtime"
	"unsafe"
)

func addressOf(p unsafe.Pointer) uint64 { return uint64(uintptr(p)) }

// pointerTo is for addresses outside the Go heap.
func pointerTo(address uint64) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func bytesAt(p unsafe.Pointer, size uint64) []byte { return unsafe.Slice((*byte)(p), size) }

// pin keeps the address of some bytes valid until unpin is called.
func pin(bytes []byte) (unpin func()) {
	var pinner runtime.Pinner
	pinner.Pin(&bytes[0])
	return pinner.Unpin
}
