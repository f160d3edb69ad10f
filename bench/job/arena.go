package job

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// arenaBytes is address space only: pages exist once they are touched.
const arenaBytes = 64 << 30

const pageBytes = 4096

// Arena is memory that the runner shares with its workers.
type Arena struct {
	File  *os.File
	Bytes []byte
	used  int
}

// NewArena makes an empty arena.
func NewArena() (*Arena, error) {
	fd, err := unix.MemfdCreate("arena", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("creating shared memory: %w", err)
	}
	file := os.NewFile(uintptr(fd), "arena")
	if err := file.Truncate(arenaBytes); err != nil {
		return nil, fmt.Errorf("sizing shared memory: %w", err)
	}
	return OpenArena(file)
}

// OpenArena maps the arena that another process made.
func OpenArena(file *os.File) (*Arena, error) {
	bytes, err := unix.Mmap(int(file.Fd()), 0, arenaBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_NORESERVE)
	if err != nil {
		return nil, fmt.Errorf("mapping shared memory: %w", err)
	}
	return &Arena{File: file, Bytes: bytes, used: pageBytes}, nil
}

// Alloc returns the offset, never 0, of size zero bytes.
func (a *Arena) Alloc(size int) int {
	offset := a.used
	a.used += (size + pageBytes - 1) &^ (pageBytes - 1)
	clear(a.Bytes[offset:a.used])
	return offset
}

// Reset frees every allocation.
func (a *Arena) Reset() { a.used = pageBytes }
