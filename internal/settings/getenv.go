package settings

// #include <stdlib.h>
import "C"

import "unsafe"

// Getenv reads the C library's environment, or returns "". Unlike os.Getenv, it sees what
// the host program set after Go started.
func Getenv(name string) string {
	terminated := append([]byte(name), 0)
	return C.GoString(C.getenv((*C.char)(unsafe.Pointer(&terminated[0]))))
}
