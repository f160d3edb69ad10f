package memory

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/round"
)

const (
	// maxOwnMappings bounds the large blocks that have guard pages to themselves.
	maxOwnMappings = 2048
	// maxCachedLarge bounds the search among freed large blocks.
	maxCachedLarge = 32
)

func allocLarge(size uint64) (*Block, error) {
	need := round.Up(size+2*padding+staggers*staggerBytes, page)
	heap.Lock()
	if b := takeCachedLarge(need); b != nil {
		heap.Unlock()
		return b, nil
	}
	if heap.ownMappings >= maxOwnMappings && size < hugeBytes {
		heap.Unlock()
		return allocInSlab(size)
	}
	offset := padding + heap.allocations%staggers*staggerBytes
	heap.allocations++
	heap.ownMappings++
	heap.Unlock()

	mapping, body, err := mapGuarded(need, hugePage)
	if err != nil {
		forgetOwnMapping()
		return nil, err
	}
	preferHugePages(body)
	return &Block{address: addressOf(body) + offset, body: body, mapping: mapping}, nil
}

// takeCachedLarge returns a freed block that is little larger than needed, or nil. It needs the heap's lock.
func takeCachedLarge(need uint64) *Block {
	for i, b := range slices.Backward(heap.cachedLarge) {
		if have := uint64(len(b.body)); have >= need && have-need <= need/8 {
			heap.cachedLarge = slices.Delete(heap.cachedLarge, i, i+1)
			b.uncache()
			return b
		}
	}
	return nil
}

func forgetOwnMapping() {
	heap.Lock()
	defer heap.Unlock()
	heap.ownMappings--
}

func (b *Block) freeLarge() {
	if uint64(len(b.body)) > cacheBytes() {
		unmap(b.mapping)
		forgetOwnMapping()
		return
	}
	heap.Lock()
	b.cache()
	heap.cachedLarge = append(heap.cachedLarge, b)
	heap.Unlock()
	trimCache(cacheBytes())
}

// trimCache unmaps the oldest freed large blocks until the cache holds at most so many
// bytes, and reports whether it unmapped any.
func trimCache(most uint64) (trimmed bool) {
	for {
		heap.Lock()
		if len(heap.cachedLarge) == 0 || heap.cachedBytes <= most && len(heap.cachedLarge) <= maxCachedLarge {
			heap.Unlock()
			return trimmed
		}
		b := heap.cachedLarge[0]
		heap.cachedLarge = slices.Delete(heap.cachedLarge, 0, 1)
		b.uncache()
		heap.ownMappings--
		heap.Unlock()
		unmap(b.mapping)
		trimmed = true
	}
}
