package printf

// #include <stdio.h>
// static size_t print(const void *text, size_t size) {
//     size = fwrite(text, 1, size, stdout);
//     fflush(stdout);
//     return size;
// }
import "C"

import (
	"io"
	"unsafe"
)

// Stdout writes through the C library, to keep its place among the host's own output.
type Stdout struct{}

func (Stdout) Write(text []byte) (int, error) {
	if n := int(C.print(unsafe.Pointer(unsafe.SliceData(text)), C.size_t(len(text)))); n < len(text) {
		return n, io.ErrShortWrite
	}
	return len(text), nil
}
