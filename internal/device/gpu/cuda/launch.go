package cuda

// #include "calls.h"
import "C"

import "unsafe"

// Grid is a kernel and the threads that run it.
type Grid struct {
	Function    Function
	Groups      [3]uint32
	Size        [3]uint32
	SharedBytes uint32
	Mode        LaunchMode
}

// LaunchMode is a CUlaunchAttributeID, or 0.
type LaunchMode uint32

// The modes.
const (
	// Cooperative has all blocks resident at once.
	Cooperative LaunchMode = 2
	// Early lets blocks start before the previous kernel ends. They must wait for it themselves.
	Early LaunchMode = 6
)

// Launch is a grid with its parameters. The first is at Header, and the others are at Offsets in
// Block. The driver copies them all.
type Launch struct {
	Grid    *Grid
	Header  unsafe.Pointer
	Block   []byte
	Offsets []uint32
}

func (l *Launch) grid() *C.struct_heddle_cu_grid {
	return (*C.struct_heddle_cu_grid)(unsafe.Pointer(l.Grid))
}

func (l *Launch) block() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(l.Block)) }

func (l *Launch) offsets() *C.uint32_t { return (*C.uint32_t)(unsafe.SliceData(l.Offsets)) }

// Launch queues a kernel.
func (c Context) Launch(s Stream, l Launch) error {
	return check(&cuLaunchKernelEx, C.heddle_cu_launch(C.uintptr_t(c), C.uintptr_t(s),
		l.grid(), l.Header, l.block(), l.offsets(), C.uint32_t(len(l.Offsets))))
}
