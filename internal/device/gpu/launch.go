package gpu

import (
	"fmt"
	"iter"
	"os"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/printf"
	"github.com/heddle-cl/heddle/internal/round"
)

// plan is how to launch a kernel over one range, with one set of images. It never changes.
type plan struct {
	*code
	record abi.GPULaunch
	// descriptors are those of the kernel's GPUDescriptors.
	descriptors []abi.GPUDescriptor
	// maxGrid is the most blocks that a grid has in each dimension.
	maxGrid [3]uint32
	// padded says that the kernel ignores threads beyond the range.
	padded bool
	prints bool
	// chainable says that a launch is one grid, and prints nothing.
	chainable bool
	// brief says that a launch is over in a few microseconds, whatever its arguments.
	brief bool
}

func (p *plan) setBlock(block [3]uint64) {
	p.record.Groups = blocksOf(p.record.GlobalSize, block)
	for dim, size := range block {
		p.record.LocalSize[dim] = uint32(size)
	}
}

// signals reports whether a launch can tell the host of its own end.
func (p *plan) signals() bool { return p.canSignal && p.record.Groups == [3]uint64{1, 1, 1} }

// isOneGrid reports whether a single grid covers the range.
func (p *plan) isOneGrid() bool {
	for dim, groups := range p.record.Groups {
		if groups > uint64(p.maxGrid[dim]) || !p.padded && groups > 1 && p.record.GlobalSize[dim]%uint64(p.record.LocalSize[dim]) != 0 {
			return false
		}
	}
	return true
}

func (p *plan) onlyGrid() (grid [3]gridPart) {
	for dim := range grid {
		for grid[dim] = range p.parts(dim) {
			break
		}
	}
	return grid
}

// gridPart is some neighbouring blocks of one size, in one dimension.
type gridPart struct {
	first        uint64
	blocks, size uint32
}

// parts cuts one dimension of the range into what grids can hold.
func (p *plan) parts(dim int) iter.Seq[gridPart] {
	return func(yield func(gridPart) bool) {
		size := uint64(p.record.LocalSize[dim])
		full, rest := p.record.GlobalSize[dim]/size, p.record.GlobalSize[dim]%size
		if p.padded {
			full, rest = p.record.Groups[dim], 0
		}
		if p.coarsening[dim] > 1 {
			full = round.DivideUp(full, uint64(p.coarsening[dim]))
		}
		most := uint64(p.maxGrid[dim])
		for first := uint64(0); first < full; first += most {
			if !yield(gridPart{first, uint32(min(full-first, most)), uint32(size)}) {
				return
			}
		}
		if rest > 0 {
			yield(gridPart{full, 1, uint32(rest)})
		}
	}
}

// launch reports whether the kernel has ended as well as begun.
func (e *executor) launch(l *device.Launch, r *receipt) (finished bool, err error) {
	p := l.Code.(*plan)
	e.record = p.record
	if r.signal != 0 {
		e.record.Signal, e.record.Ticket = r.signal, uint64(r.ticket)
	}
	if l.Concurrent {
		e.record.Arrivals, err = e.newCounter(r)
		if err != nil {
			return false, err
		}
	}
	if !p.prints {
		return false, e.launchGrids(p, l)
	}
	if e.printfBuffer.slab == nil {
		e.printfBuffer, err = e.device.pinned.take(printf.BufferBytes)
		if err != nil {
			return false, err
		}
	}
	buffer := hostBytes(e.printfBuffer.address, printf.BufferBytes)
	printf.Reset(buffer, len(buffer))
	e.record.Printf = e.printfBuffer.address
	if err := e.launchGrids(p, l); err != nil {
		return false, err
	}
	if err := e.device.drain(e.stream, e.spinTime); err != nil {
		return false, err
	}
	_ = printf.Write(printf.Stdout{}, buffer, p.strings) // output that nobody reads does not fail the launch
	if err := printf.CheckAssertions(os.Stderr, buffer); err != nil {
		return false, fmt.Errorf("%w: %w", device.ErrResources, err)
	}
	return true, nil
}

// newCounter returns the address of 64 bits that are zero when the next command starts.
func (e *executor) newCounter(r *receipt) (uint64, error) {
	const words = 2
	counter, err := r.borrow(e.device.memory, 4*words)
	if err != nil {
		return 0, err
	}
	return counter.address, e.work.FillWords(counter.address, 0, words)
}

// counters returns nil if the driver does not answer.
func (d *Device) counters(l *device.Launch) *device.Counters {
	p := l.Code.(*plan)
	threads := p.record.LocalSize[0] * p.record.LocalSize[1] * p.record.LocalSize[2]
	registers, registersErr := d.context.Registers(p.function)
	blocks, blocksErr := d.context.ResidentBlocks(p.function, threads, uint64(p.sharedBytes)+l.ArgLocalBytes)
	if registersErr != nil || blocksErr != nil {
		return nil
	}
	c := &device.Counters{Offered: 1<<device.Registers | 1<<device.Occupancy}
	c.Values[device.Registers] = registers
	c.Values[device.Occupancy] = 100 * blocks * round.Up(uint64(threads), uint64(d.target.SubGroupSize)) / d.properties.ResidentThreads
	return c
}

func (e *executor) launchGrids(p *plan, l *device.Launch) error {
	for z := range p.parts(2) {
		for y := range p.parts(1) {
			for x := range p.parts(0) {
				if err := e.work.Launch(p.describe(l, [3]gridPart{x, y, z}, e.parameters)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// describe completes the parameters for one of a launch's grids.
//
// A programmatic dependent launch keeps the stream's order because every thread of such code waits for
// the previous kernel before it touches memory or exits. So when this kernel ends the previous one has
// too, which is all that the next one relies on. No kernel lets its successor start before its own end.
func (p *plan) describe(l *device.Launch, grid [3]gridPart, into *parameters) Launch {
	into.grid = Grid{Function: p.function, SharedBytes: p.sharedBytes + uint32(l.ArgLocalBytes)}
	copy(into.descriptors[:], p.descriptors)
	for dim, part := range grid {
		into.record.FirstGroup[dim], into.grid.Blocks[dim], into.grid.BlockSize[dim] = part.first, part.blocks, part.size
	}
	if l.Concurrent {
		into.grid.Mode = Cooperative
	} else if p.dependent {
		into.grid.Mode = Dependent
	}
	return Launch{Grid: &into.grid, Header: unsafe.Pointer(&into.record), Args: l.Args, Offsets: p.offsets}
}
