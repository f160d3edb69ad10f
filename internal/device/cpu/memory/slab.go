package memory

import (
	"math/bits"
	"slices"

	"github.com/heddle-cl/heddle/internal/round"
)

const (
	// Blocks from pagedBytes on give their whole pages back to the system.
	pagedBytes = 4 * page
	// A new slab adds 1/slabGrowth to its class, so the number of slabs grows with the
	// logarithm of the memory in use, until they reach maxSlabBytes.
	slabGrowth    = 4
	minSlabBlocks = 16
	minSlabBytes  = 1 << 20
	maxSlabBytes  = 2 * hugeBytes
)

// A sizeClass holds the slabs whose blocks have one size. The heap's lock guards it.
type sizeClass struct {
	blockBytes  uint64
	mappedBytes uint64
	newest      *slab
	unused      []byte // the part of the newest slab that no block has had yet
	free        []*Block
}

// A slab is one mapping that many blocks share.
type slab struct {
	class   *sizeClass
	mapping []byte
	bytes   uint64 // for blocks
	inUse   int    // blocks
}

// classBytes rounds up to one of four sizes for each doubling.
func classBytes(size uint64) uint64 {
	return round.Up(size, max(uint64(1)<<bits.Len64(size-1)/8, padding))
}

func allocInSlab(size uint64) (*Block, error) {
	blockBytes := classBytes(size + padding)
	heap.Lock()
	defer heap.Unlock()
	class := heap.classes[blockBytes]
	if class == nil {
		class = &sizeClass{blockBytes: blockBytes}
		heap.classes[blockBytes] = class
	}
	b, err := class.take()
	if err != nil {
		return nil, err
	}
	// Where the class leaves room, blocks start at different places within a page.
	room := min(page, (blockBytes-size)&^(padding-1))
	b.address = addressOf(b.body) + heap.allocations*(staggerBytes%page)%room
	heap.allocations++
	b.slab.inUse++
	return b, nil
}

func (c *sizeClass) take() (*Block, error) {
	if last := len(c.free) - 1; last >= 0 {
		b := c.free[last]
		c.free = c.free[:last]
		b.uncache()
		return b, nil
	}
	if len(c.unused) == 0 {
		if err := c.grow(); err != nil {
			return nil, err
		}
	}
	b := &Block{body: c.unused[:c.blockBytes], slab: c.newest}
	c.unused = c.unused[c.blockBytes:]
	return b, nil
}

func (c *sizeClass) grow() error {
	bytes := min(max(c.mappedBytes/slabGrowth, minSlabBlocks*c.blockBytes, minSlabBytes), maxSlabBytes)
	bytes -= bytes % c.blockBytes
	// The first page is the padding in front of the first block.
	mapping, body, err := mapGuarded(page+bytes, page)
	if err != nil {
		return err
	}
	if c.blockBytes >= 2*hugePage {
		preferHugePages(body)
	}
	c.newest, c.unused = &slab{class: c, mapping: mapping, bytes: bytes}, body[page:page+bytes]
	c.mappedBytes += bytes
	return nil
}

func (b *Block) freeInSlab() {
	heap.Lock()
	defer heap.Unlock()
	class := b.slab.class
	b.slab.inUse--
	// Slabs of small blocks stay, since programs often free many and make as many again.
	if b.slab.inUse == 0 && b.slab != class.newest && class.blockBytes >= largeBytes {
		class.drop(b.slab)
		return
	}
	switch {
	case class.blockBytes < pagedBytes:
	case heap.cachedBytes+class.blockBytes <= cacheBytes():
		b.cache()
	default:
		discard(b.body)
	}
	class.free = append(class.free, b)
}

// drop unmaps a slab that has no block in use.
func (c *sizeClass) drop(s *slab) {
	c.free = slices.DeleteFunc(c.free, func(b *Block) bool {
		if b.slab == s {
			b.uncache()
		}
		return b.slab == s
	})
	c.mappedBytes -= s.bytes
	unmap(s.mapping)
}
