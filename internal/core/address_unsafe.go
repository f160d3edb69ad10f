package core

import "unsafe"

func addressOf(p unsafe.Pointer) uint64 { return uint64(uintptr(p)) }

// pointerTo is for addresses outside the Go heap.
func pointerTo(address uint64) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func bytesAt(p unsafe.Pointer, size uint64) []byte { return unsafe.Slice((*byte)(p), size) }

func startOf(bytes []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(bytes)) }
