// Package memory allocates buffers in the host's memory, apart from the heaps of
// Go and of the C library: a kernel that overruns a buffer damages only other
// buffers, or faults.
package memory

import (
	"fmt"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/settings"
)

const (
	page     = 4 << 10
	hugePage = 2 << 20
	// Padding is how far a kernel can stray past either end of a block without a fault.
	Padding = abi.ArgBlockAlign
	// guardBytes is the least inaccessible range around each mapping.
	guardBytes = 64 << 10
	// keptMappings bounds the search among freed large blocks.
	keptMappings = 32
	// Blocks from pagedBytes on are whole pages.
	pagedBytes = 4 * page
	// Large blocks start at different multiples of staggerBytes, so that the same
	// index of several buffers does not fall in one cache set.
	staggerBytes = page + 5*Padding
	staggers     = 16
	largest      = 1 << 46
)

// Freed blocks keep up to keptBytes of pages, because faulting them in again
// costs more than most kernels.
var keptBytes = sync.OnceValue(func() uint64 { return uint64(settings.CPUPoolSize.Get()) })

// Block is one allocation.
type Block struct {
	address uint64
	body    []byte // what the size class reserves
	mapping []byte // with its guards; nil for a part of a slab
	kept    bool   // counted in heap.kept
}

var heap = struct {
	sync.Mutex
	slabs    map[uint64][]byte   // by size class, the part not yet handed out
	free     map[uint64][]*Block // by size class
	mappings []*Block            // freed large blocks, oldest first
	kept     uint64
	stagger  uint64
}{slabs: map[uint64][]byte{}, free: map[uint64][]*Block{}}

// Alloc returns a block that is aligned to abi.ArgBlockAlign. Its content is arbitrary.
func Alloc(size uint64) (*Block, error) {
	var b *Block
	var err error = unix.ENOMEM
	if size+Padding <= hugePage/2 && size < largest {
		b, err = allocSmall(size)
	} else if size < largest {
		b, err = allocLarge(size)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %d bytes: %w", device.ErrOutOfMemory, size, err)
	}
	return b, nil
}

// Address returns the address of the block's first byte.
func (b *Block) Address() uint64 { return b.address }

// sizeClass rounds up to one of four sizes for each doubling.
func sizeClass(size uint64) uint64 {
	step := max(uint64(1)<<bits.Len64(size-1)/8, Padding)
	return (size + step - 1) / step * step
}

func allocSmall(size uint64) (*Block, error) {
	class := sizeClass(size + Padding)
	heap.Lock()
	defer heap.Unlock()
	// Where the class leaves room, blocks start at different places within a page.
	offset := heap.stagger * (staggerBytes % page) % min(page, (class-size)&^(Padding-1))
	heap.stagger++
	if free := heap.free[class]; len(free) > 0 {
		b := free[len(free)-1]
		heap.free[class] = free[:len(free)-1]
		b.revive()
		b.address = addressOf(b.body) + offset
		return b, nil
	}
	slab := heap.slabs[class]
	if uint64(len(slab)) < class {
		_, body, err := mapGuarded(page+max(16*class, hugePage/2), page)
		if err != nil {
			return nil, err
		}
		slab = body[page:]
	}
	heap.slabs[class] = slab[class:]
	return &Block{address: addressOf(slab) + offset, body: slab[:class]}, nil
}

func allocLarge(size uint64) (*Block, error) {
	heap.Lock()
	offset := Padding + heap.stagger%staggers*staggerBytes
	heap.stagger++
	need := (size + 2*Padding + staggers*staggerBytes + page - 1) &^ (page - 1)
	for i, b := range slices.Backward(heap.mappings) {
		if have := uint64(len(b.body)); have >= need && have-need <= need/8 {
			heap.mappings = slices.Delete(heap.mappings, i, i+1)
			b.revive()
			heap.Unlock()
			return b, nil
		}
	}
	heap.Unlock()
	mapping, body, err := mapGuarded(need, hugePage)
	if err != nil && trim(0) {
		mapping, body, err = mapGuarded(need, hugePage)
	}
	if err != nil {
		return nil, err
	}
	_ = unix.Madvise(body, unix.MADV_HUGEPAGE) // only a wish
	return &Block{address: addressOf(body) + offset, body: body, mapping: mapping}, nil
}

// revive needs the heap's lock.
func (b *Block) revive() {
	if b.kept {
		heap.kept -= uint64(len(b.body))
		b.kept = false
	}
}

// Free ends the block's use.
func (b *Block) Free() {
	size := uint64(len(b.body))
	if b.mapping != nil && size > keptBytes() {
		_ = unix.Munmap(b.mapping) // it is mapped
		return
	}
	heap.Lock()
	if b.kept = b.mapping != nil || size >= pagedBytes && heap.kept+size <= keptBytes(); b.kept {
		heap.kept += size
	} else if size >= pagedBytes {
		_ = unix.Madvise(b.body, unix.MADV_DONTNEED) // locked pages stay
	}
	if b.mapping == nil {
		heap.free[size] = append(heap.free[size], b)
		heap.Unlock()
		return
	}
	heap.mappings = append(heap.mappings, b)
	heap.Unlock()
	trim(keptBytes())
}

// trim unmaps the oldest freed blocks until few enough bytes are kept, and
// reports whether there were any.
func trim(most uint64) (trimmed bool) {
	for {
		heap.Lock()
		if len(heap.mappings) == 0 || heap.kept <= most && len(heap.mappings) <= keptMappings {
			heap.Unlock()
			return trimmed
		}
		b := heap.mappings[0]
		heap.mappings = slices.Delete(heap.mappings, 0, 1)
		b.revive()
		heap.Unlock()
		_ = unix.Munmap(b.mapping) // it is mapped
		trimmed = true
	}
}

func mapGuarded(size, align uint64) (mapping, body []byte, err error) {
	mapping, err = unix.Mmap(-1, 0, int(size+align+2*guardBytes), unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, nil, err
	}
	start := guardBytes + -(addressOf(mapping)+guardBytes)&(align-1)
	body = mapping[start : start+size]
	if err := unix.Mprotect(body, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		_ = unix.Munmap(mapping) // it is mapped
		return nil, nil, err
	}
	return mapping, body, nil
}

func addressOf(bytes []byte) uint64 { return uint64(uintptr(unsafe.Pointer(&bytes[0]))) }
