package gpu

import (
	"errors"
	"math/bits"
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/round"
)

const (
	// smallestBlock is also the alignment that textures need.
	smallestBlock = 512
	// largestBlock is the largest allocation that shares a slab with others.
	largestBlock = 1 << 20
	slabGranule  = 2 << 20
	// slabPadding keeps a read a little past the end of a buffer from faulting.
	slabPadding = 256
)

// pool stands between Heddle and one of the driver's allocators, which take hundreds of
// microseconds to allocate and wait for the GPU to free. A block can be handed out again at once,
// because its owner frees it only after every command that used it has ended.
type pool struct {
	context Context
	alloc   func(size uint64) (uint64, error)
	free    func(address, size uint64) error
	// keep bounds idleBytes.
	keep uint64

	freeing sync.Mutex // held while slabs go back to the driver

	mu        sync.Mutex
	open      map[uint64][]*slab // those with a free block, by block size
	idle      []*slab            // those with no block in use, oldest first
	idleBytes uint64
	evicted   []*slab
}

// slab is one of the driver's allocations, cut into blocks of one size.
type slab struct {
	pool                     *pool
	address, size, blockSize uint64
	free                     []uint64
	used                     int
}

type block struct {
	slab    *slab
	address uint64
}

func (b block) Address() uint64 { return b.address }

func (d *Device) newPool(alloc func(uint64) (uint64, error), free func(uint64, uint64) error, keep uint64) *pool {
	return &pool{context: d.context, alloc: alloc, free: free, keep: keep, open: map[uint64][]*slab{}}
}

// sizes returns the size of the block that holds an allocation, and that of its slab.
func sizes(size uint64) (blockSize, slabSize uint64) {
	if size > largestBlock {
		slabSize = round.Up(min(size, 1<<62)+slabPadding, slabGranule)
		return slabSize - slabPadding, slabSize
	}
	blockSize = 1 << bits.Len64(max(size, smallestBlock)-1)
	return blockSize, max(slabGranule, 10*blockSize)
}

func (p *pool) take(size uint64) (block, error) {
	blockSize, slabSize := sizes(size)
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.open[blockSize]) == 0 {
		p.mu.Unlock()
		s, err := p.newSlab(blockSize, slabSize)
		p.mu.Lock()
		if err != nil {
			return block{}, err
		}
		p.open[blockSize] = append(p.open[blockSize], s)
	}
	open := p.open[blockSize]
	s := open[len(open)-1]
	s.used++
	if s.used == 1 && slices.Contains(p.idle, s) {
		p.idle = without(p.idle, s)
		p.idleBytes -= s.size
	}
	address := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	if len(s.free) == 0 {
		p.open[blockSize] = open[:len(open)-1]
	}
	return block{s, address}, nil
}

func (p *pool) newSlab(blockSize, size uint64) (*slab, error) {
	address, err := p.alloc(size)
	if errors.Is(err, device.ErrOutOfMemory) {
		p.trim()
		address, err = p.alloc(size)
	}
	if err != nil {
		return nil, err
	}
	s := &slab{pool: p, address: address, size: size, blockSize: blockSize}
	for i := (size - slabPadding) / blockSize; i > 0; i-- {
		s.free = append(s.free, address+(i-1)*blockSize)
	}
	return s, nil
}

// Free never waits for the GPU.
func (b block) Free() {
	s, p := b.slab, b.slab.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	s.free = append(s.free, b.address)
	if len(s.free) == 1 {
		p.open[s.blockSize] = append(p.open[s.blockSize], s)
	}
	s.used--
	if s.used > 0 {
		return
	}
	p.idle = append(p.idle, s)
	p.idleBytes += s.size
	if p.idleBytes > p.keep {
		p.evict(p.keep)
		inBackground(func() { p.context.UnlessExiting(p.freeEvicted) })
	}
}

// trim gives every idle slab back to the driver.
func (p *pool) trim() {
	p.mu.Lock()
	p.evict(0)
	p.mu.Unlock()
	p.freeEvicted()
}

func (p *pool) freeEvicted() {
	p.freeing.Lock()
	defer p.freeing.Unlock()
	p.mu.Lock()
	evicted := p.evicted
	p.evicted = nil
	p.mu.Unlock()
	for _, s := range evicted {
		_ = p.free(s.address, s.size) // fails only on a lost GPU
	}
}

func (p *pool) idleSize() uint64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.idleBytes
}

// evict lists the oldest idle slabs for freeEvicted, until only so many bytes are idle. It needs mu.
func (p *pool) evict(keep uint64) {
	for p.idleBytes > keep {
		s := p.idle[0]
		p.idle, p.idleBytes = p.idle[1:], p.idleBytes-s.size
		p.open[s.blockSize] = without(p.open[s.blockSize], s)
		if len(p.open[s.blockSize]) == 0 {
			delete(p.open, s.blockSize)
		}
		p.evicted = append(p.evicted, s)
	}
}

func without(slabs []*slab, s *slab) []*slab {
	i := slices.Index(slabs, s)
	return slices.Delete(slabs, i, i+1)
}
