package gpu

import (
	"math/bits"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/round"
)

const (
	// A block has usualThreads, or fewThreads in a range that is too small to fill the GPU.
	usualThreads, fewThreads = 256, 64
	// fewestThreads still read whole sectors of the cache.
	fewestThreads = 8
	// usualWidth leaves a block of several dimensions some rows that share cache lines.
	usualWidth = 64
	maxDepth   = 64
	// residentThreads is about as many as one compute unit holds.
	residentThreads = 2048
	// coarsest is the most work-items that a thread runs in one dimension.
	coarsest = 4
)

// idealBlock returns a block whose sides are powers of two, and need not divide the range.
func (d *Device) idealBlock(global [3]uint64, mostThreads uint64) [3]uint64 {
	threads := uint64(usualThreads)
	if cappedVolume(global) < 4*uint64(d.info.ComputeUnits)*usualThreads {
		threads = fewThreads
	}
	threads = min(threads, 1<<(bits.Len64(mostThreads)-1))
	covering := func(dim int, limit uint64) uint64 { return 1 << bits.Len64(min(global[dim], limit)-1) }
	x := covering(0, min(usualWidth, threads))
	y := covering(1, threads/x)
	z := covering(2, min(threads/x/y, maxDepth))
	return [3]uint64{threads / y / z, y, z}
}

// cappedVolume is the number of work-items, or a large number if they are very many.
func cappedVolume(size [3]uint64) uint64 {
	const large = 1 << 31
	return min(min(size[0], large)*min(size[1], large), large) * min(size[2], large)
}

// isOneWave reports whether a launch has at most one block for each compute unit.
func (d *Device) isOneWave(r *abi.GPULaunch) bool {
	return cappedVolume(r.Groups) <= uint64(d.info.ComputeUnits)
}

// freeBlock returns the block for a kernel that does not depend on its work-group size. The
// application's choice stands if it fills whole warps, since its shape may suit the data.
//
// An atomic operation or a fence of work-group scope reaches only its own block, so for a kernel
// with atomics a block must be made of whole work-groups. Doubling a side keeps that.
func (d *Device) freeBlock(global, asked [3]uint64, hasAtomics bool) [3]uint64 {
	ideal, threads := d.idealBlock(global, usualThreads), volume(asked)
	fillsWarps := threads%uint64(d.target.SubGroupSize) == 0
	if threads == 0 || !fillsWarps && !hasAtomics {
		return ideal
	}
	grow := func(dim int, limit uint64) {
		for 2*volume(asked) < volume(ideal) && asked[dim] < limit {
			asked[dim] *= 2
		}
	}
	grow(0, global[0])
	if !fillsWarps {
		grow(1, global[1])
		grow(2, min(global[2], maxDepth/2+1))
	}
	return asked
}

// spread halves a block until every compute unit gets one, since each has its own cache and its own queue of
// loads. It is for a kernel with loops, and without atomics, that does not depend on its work-group size.
func (d *Device) spread(global, block [3]uint64) [3]uint64 {
	// A launch of one block may be tiny, and tells the host of its end sooner.
	for dim := 2; dim >= 0 && cappedVolume(blocksOf(global, block)) > 1; dim-- {
		for block[dim]%2 == 0 && volume(block)/2 >= fewestThreads && cappedVolume(blocksOf(global, block)) < uint64(d.info.ComputeUnits) {
			block[dim] /= 2
		}
	}
	return block
}

// otherBlock returns the block for abi.OtherBlock: the ideal one, or one of half its size.
func (d *Device) otherBlock(global, block [3]uint64) [3]uint64 {
	other := d.idealBlock(global, usualThreads)
	if other == block {
		return d.idealBlock(global, volume(block)/2)
	}
	return other
}

func blocksOf(global, block [3]uint64) (blocks [3]uint64) {
	for dim := range blocks {
		blocks[dim] = round.DivideUp(global[dim], block[dim])
	}
	return blocks
}

// dividingBlock returns a local size for a kernel that depends on it. It divides the range, unless
// that would make it small and the kernel allows a smaller last group.
func (d *Device) dividingBlock(global [3]uint64, uniform bool) [3]uint64 {
	block, spare := d.idealBlock(global, d.info.MaxGroupSize), uint64(1)
	for dim, ideal := range block {
		limit := min(ideal*spare, global[dim])
		if dim == 2 {
			limit = min(limit, maxDepth)
		}
		block[dim] = largestDivisor(global[dim], limit, uint64(d.target.SubGroupSize))
		if !uniform && 2*block[dim] < limit {
			block[dim] = limit
		}
		spare = ideal * spare / block[dim]
	}
	return block
}

// largestDivisor returns a divisor of n that is at most limit. It prefers several whole warps.
func largestDivisor(n, limit, warp uint64) uint64 {
	for d := limit / warp * warp; d > warp; d -= warp {
		if n%d == 0 {
			return d
		}
	}
	for n%limit != 0 {
		limit--
	}
	return limit
}

// maxCoarsening returns the most thread coarsening in x that leaves twice the threads that the GPU
// holds, and the most in y that leaves half of them.
func (d *Device) maxCoarsening(r *abi.GPULaunch) [2]uint32 {
	items, resident := cappedVolume(r.GlobalSize), uint64(d.info.ComputeUnits)*residentThreads
	x, y := uint64(coarsest), uint64(coarsest)
	for x > 1 && (items < 2*x*resident || r.Groups[0] < 2*x) {
		x /= 2
	}
	for y > 1 && (2*items < y*resident || r.GlobalSize[1]%y != 0 || r.Groups[1] < 2*y) {
		y /= 2
	}
	return [2]uint32{uint32(x), uint32(y)}
}

func widened(size [3]uint32) [3]uint64 {
	return [3]uint64{uint64(size[0]), uint64(size[1]), uint64(size[2])}
}
