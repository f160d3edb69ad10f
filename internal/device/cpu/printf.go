package cpu

import (
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/printf"
)

// printBuffer takes the printf records of one launch.
type printBuffer struct{ bytes []byte }

func newPrintBuffer() (*printBuffer, error) {
	bytes, err := unix.Mmap(-1, 0, printf.BufferBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("%w: for a printf buffer: %w", device.ErrOutOfMemory, err)
	}
	_ = unix.Madvise(bytes, unix.MADV_NOHUGEPAGE) // most launches fill less than a page
	printf.Reset(bytes, len(bytes))
	return &printBuffer{bytes}, nil
}

func (b *printBuffer) address() uint64 { return uint64(uintptr(unsafe.Pointer(&b.bytes[0]))) }

// flush prints the records and frees the buffer. Lost output does not fail the
// launch: the kernel's own calls have reported it. A failed assertion does.
func (b *printBuffer) flush(strings []string) error {
	_ = printf.Write(printf.Stdout{}, b.bytes, strings)
	err := printf.CheckAssertions(os.Stderr, b.bytes)
	_ = unix.Munmap(b.bytes)
	return err
}
