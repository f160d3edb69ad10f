package cpu

import (
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/round"
)

const reserving = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE

func pointerTo(address uint64) unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&address)) }

func mapPages(file int, address, size uint64, flags int) (uint64, error) {
	start, err := unix.MmapPtr(file, 0, pointerTo(address), uintptr(size), unix.PROT_NONE, flags)
	if err != nil {
		return 0, fmt.Errorf("%w: mapping %d bytes: %w", device.ErrOutOfMemory, size, err)
	}
	return uint64(uintptr(start)), nil
}

// Granularity is a page.
func (*Device) Granularity() (uint64, error) { return uint64(os.Getpagesize()), nil }

// Reserve maps pages that cannot be accessed.
func (d *Device) Reserve(size, alignment, hint uint64) (uint64, error) {
	alignment = max(alignment, uint64(os.Getpagesize()))
	spare := alignment - uint64(os.Getpagesize())
	start, err := mapPages(-1, hint, size+spare, reserving)
	if err != nil {
		return 0, err
	}
	aligned := round.Up(start, alignment)
	_ = d.Unreserve(start, aligned-start) // Either spare end may be empty.
	_ = d.Unreserve(aligned+size, start+spare-aligned)
	return aligned, nil
}

// Unreserve unmaps them.
func (*Device) Unreserve(address, size uint64) error {
	return unix.MunmapPtr(pointerTo(address), uintptr(size))
}

// Protect binds the host as well as kernels.
func (*Device) Protect(address, size uint64, access device.Access) error {
	protection := map[device.Access]int{device.ReadOnly: unix.PROT_READ, device.ReadWrite: unix.PROT_READ | unix.PROT_WRITE}[access]
	return unix.Mprotect(unsafe.Slice((*byte)(pointerTo(address)), size), protection)
}

// physical is the descriptor of a file in memory.
type physical int

// NewPhysical makes a file in memory.
func (d *Device) NewPhysical(size uint64) (device.Physical, error) {
	if size > d.info.GlobalBytes {
		return nil, fmt.Errorf("%w: %s has %d bytes", device.ErrOutOfMemory, d.info.Name, d.info.GlobalBytes)
	}
	file, err := unix.MemfdCreate("heddle", unix.MFD_CLOEXEC)
	if err == nil {
		if err = unix.Ftruncate(file, int64(size)); err == nil {
			return physical(file), nil
		}
		physical(file).Free()
	}
	return nil, fmt.Errorf("%w: %w", device.ErrOutOfMemory, err)
}

func (p physical) Map(address, size uint64) error {
	_, err := mapPages(int(p), address, size, unix.MAP_SHARED|unix.MAP_FIXED)
	return err
}

func (physical) Unmap(address, size uint64) error {
	_, err := mapPages(-1, address, size, reserving|unix.MAP_FIXED)
	return err
}

func (p physical) Free() { _ = unix.Close(int(p)) }
