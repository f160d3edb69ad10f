// Package memory allocates buffers in the host's memory, apart from the heaps of
// Go and of the C library: a kernel that overruns a buffer damages only other
// buffers, or faults.
//
// Linux allows a process about 65,000 mappings, which the application needs too, and a
// mapping between guard pages takes two. So only a bounded number of large blocks get a
// mapping of their own. All other blocks share slabs, which grow as they are used up.
package memory

import (
	"fmt"
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/round"
	"github.com/heddle-cl/heddle/internal/settings"
)

const (
	// page is the smallest that a system has, and the span of a first-level cache's sets.
	page     = 4 << 10
	hugePage = 2 << 20
	// padding is how far a kernel can stray past either end of a block without a fault.
	padding = abi.ArgBlockAlign
	// guardBytes is the least inaccessible range around each mapping.
	guardBytes = 64 << 10
	// Successive blocks start at different multiples of staggerBytes, so that the same
	// index of several buffers does not fall in one cache set.
	staggerBytes = page + 5*padding
	staggers     = 16

	// A block is large from largeBytes on, with its padding. From hugeBytes on it always has a
	// mapping of its own: memory runs out long before the mappings do.
	largeBytes = hugePage/2 + 1
	hugeBytes  = 512 << 20
	maxBytes   = 1 << 46
)

// Freed blocks keep up to cacheBytes of pages, because faulting them in again
// costs more than most kernels.
var cacheBytes = sync.OnceValue(func() uint64 { return uint64(settings.CPUPoolSize.Get()) })

var systemPage = uint64(os.Getpagesize())

// Block is one allocation.
type Block struct {
	address uint64
	body    []byte // all that the block may use
	mapping []byte // its own, with the guards; nil for a part of a slab
	slab    *slab  // nil if it has a mapping of its own
	cached  bool   // it is free, and counted in heap.cachedBytes
}

var heap = struct {
	sync.Mutex
	classes     map[uint64]*sizeClass // by the size of their blocks
	ownMappings int                   // of blocks in use or cached
	cachedLarge []*Block              // freed blocks with a mapping of their own, oldest first
	cachedBytes uint64
	allocations uint64
}{classes: map[uint64]*sizeClass{}}

// Alloc returns a block that is aligned to abi.ArgBlockAlign. Its content is arbitrary.
func Alloc(size uint64) (*Block, error) {
	b, err := alloc(size)
	if err != nil && trimCache(0) {
		b, err = alloc(size)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %d bytes: %w", device.ErrOutOfMemory, size, err)
	}
	return b, nil
}

func alloc(size uint64) (*Block, error) {
	switch {
	case size >= maxBytes:
		return nil, unix.ENOMEM
	case size+padding >= largeBytes:
		return allocLarge(size)
	}
	return allocInSlab(size)
}

// Address returns the address of the block's first byte.
func (b *Block) Address() uint64 { return b.address }

// IsPadded makes the block a device.Padded.
func (*Block) IsPadded() {}

// Free ends the block's use.
func (b *Block) Free() {
	if b.slab != nil {
		b.freeInSlab()
	} else {
		b.freeLarge()
	}
}

// cache and uncache need the heap's lock.
func (b *Block) cache() {
	heap.cachedBytes += uint64(len(b.body))
	b.cached = true
}

func (b *Block) uncache() {
	if b.cached {
		heap.cachedBytes -= uint64(len(b.body))
		b.cached = false
	}
}

// mapGuarded maps size usable bytes, aligned to a power of two, between inaccessible ranges.
func mapGuarded(size, align uint64) (mapping, body []byte, err error) {
	align = max(align, systemPage)
	size = round.Up(size, systemPage)
	mapping, err = unix.Mmap(-1, 0, int(size+align+2*guardBytes), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, nil, err
	}
	start := guardBytes + -(addressOf(mapping)+guardBytes)&(align-1)
	body = mapping[start : start+size]
	if err := unix.Mprotect(body, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		unmap(mapping)
		return nil, nil, err
	}
	return mapping, body, nil
}

func unmap(mapping []byte) { _ = unix.Munmap(mapping) } // unmapping a whole mapping cannot fail

// discard gives back the whole pages within a range. The system would round its end up, into the next block.
func discard(body []byte) {
	start, end := round.Up(addressOf(body), systemPage), (addressOf(body)+uint64(len(body)))&^(systemPage-1)
	if start < end {
		_ = unix.Madvise(body[start-addressOf(body):end-addressOf(body)], unix.MADV_DONTNEED) // it fails for locked pages, which may stay
	}
}

func preferHugePages(body []byte) { _ = unix.Madvise(body, unix.MADV_HUGEPAGE) } // only a hint

func addressOf(bytes []byte) uint64 { return uint64(uintptr(unsafe.Pointer(&bytes[0]))) }
