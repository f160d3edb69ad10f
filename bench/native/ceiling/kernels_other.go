//go:build !amd64

package ceiling

// #include "ceiling.h"
import "C"

func kernels(string) []C.struct_kernel { return nil }
