package gpu

import (
	"math/bits"

	"github.com/heddle-cl/heddle/internal/abi"
)

const (
	usualThreads = 256
	fewThreads   = 64
	// usualWidth leaves a block of several dimensions some rows that share cache lines.
	usualWidth = 64
	maxDepth   = 64
	// residentThreads is about as many as one multiprocessor holds.
	residentThreads = 2048
)

// idealBlock returns a block of powers of two that need not divide the range. It is smaller when
// the range would otherwise leave multiprocessors idle.
func idealBlock(global [3]uint64, processors, mostThreads uint64) [3]uint64 {
	threads := uint64(usualThreads)
	if cappedVolume(global) < 4*processors*usualThreads {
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

// freeBlock returns the block for a kernel that cannot tell. The application's choice stands if it
// suits the hardware, since its shape may suit the data.
func freeBlock(global, asked [3]uint64, processors uint64) [3]uint64 {
	ideal := idealBlock(global, processors, usualThreads)
	if threads := volume(asked); threads%abi.WarpSize != 0 || threads < abi.WarpSize {
		return ideal
	}
	for 2*volume(asked) < volume(ideal) && asked[0] < global[0] {
		asked[0] *= 2
	}
	return asked
}

// dividingBlock returns a local size for a kernel that can tell. It divides the range, unless that
// would make it small and the kernel allows a smaller last group.
func dividingBlock(global [3]uint64, processors, mostThreads uint64, uniform bool) [3]uint64 {
	block, spare := idealBlock(global, processors, mostThreads), uint64(1)
	for dim, ideal := range block {
		limit := min(ideal*spare, global[dim])
		if dim == 2 {
			limit = min(limit, maxDepth)
		}
		block[dim] = largestDivisor(global[dim], limit)
		if !uniform && 2*block[dim] < limit {
			block[dim] = limit
		}
		spare = ideal * spare / block[dim]
	}
	return block
}

// largestDivisor prefers whole warps.
func largestDivisor(n, limit uint64) uint64 {
	for d := limit / abi.WarpSize * abi.WarpSize; d > abi.WarpSize; d -= abi.WarpSize {
		if n%d == 0 {
			return d
		}
	}
	for n%limit != 0 {
		limit--
	}
	return limit
}

// affordableRepeat is the most blocks that one may stand for while the GPU stays full.
func affordableRepeat(r *abi.GPULaunch, processors uint64) uint32 {
	repeat := uint64(4)
	for repeat > 1 && (cappedVolume(r.GlobalSize) < 2*repeat*processors*residentThreads || r.Groups[0] < 2*repeat) {
		repeat /= 2
	}
	return uint32(repeat)
}

// affordableRows is the most rows that a thread may run while the GPU stays half full.
func affordableRows(r *abi.GPULaunch, processors uint64) uint32 {
	rows := uint64(4)
	for rows > 1 && (2*cappedVolume(r.GlobalSize) < rows*processors*residentThreads || r.GlobalSize[1]%rows != 0 || r.Groups[1] < 2*rows) {
		rows /= 2
	}
	return uint32(rows)
}
