package ceiling

/*
#include "ceiling.h"
extern const struct kernel *const avx2_kernels, *const avx512_kernels;
extern const size_t avx2_count, avx512_count;
*/
import "C"

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

func kernels(width string) []C.struct_kernel {
	x := &cpu.X86
	switch {
	case (width == "" || width == "avx512") && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL:
		return unsafe.Slice(C.avx512_kernels, C.avx512_count)
	case (width == "" || width == "avx2") && x.HasAVX2 && x.HasFMA:
		return unsafe.Slice(C.avx2_kernels, C.avx2_count)
	}
	return nil
}
