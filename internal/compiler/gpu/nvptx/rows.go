package nvptx

import (
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// A thread may run the work-items of several rows that follow each other. In a stencil these read
// and decode mostly the same values, which the optimiser then does once.

// work measures a thread's optimised code.
type work struct {
	// loads counts those whose address follows the thread's place.
	loads, size int64
	// straight says that it has no loop, and waits for no other thread.
	straight bool
}

// keep names a function that uses a value and does nothing. The inliner would drop LLVM's own.
const keep = "heddle.keep"

// keepPixels has a pixel computed before the test of whether it lies in the image. Behind that
// test, one row could not load for the next.
func (c *compilation) keepPixels() error {
	const pixelParam, inaccessibleMemory = 3, 3 << 2
	if store := c.module.Function("__heddle_image_store"); c.code.Rows > 1 && !store.IsNil() {
		pixel := store.Params()[pixelParam]
		use := c.module.AddFunction(keep, llvm.FunctionType(c.module.Context().Void(), pixel.Type()))
		use.AddAttribute(llvm.OnFunction, "memory", inaccessibleMemory)
		use.AddAttribute(llvm.OnFunction, "nounwind", 0)
		use.AddAttribute(llvm.OnFunction, "willreturn", 0)
		c.Before(store.Blocks()[0].First())
		c.Call(use, pixel)
	}
	return nil
}

// splitVectors lets the optimiser see that the rows' coordinates have lanes in common.
func (c *compilation) splitVectors() error {
	if c.code.Rows == 1 {
		return nil
	}
	return c.machine.RunPasses(c.module, "function(scalarizer<min-bits=32>)")
}

func (c *compilation) measure() error {
	for _, call := range c.callsOf(keep) {
		call.Erase()
	}
	entry := c.module.Function(abi.GPUEntry)
	c.work.straight = len(flowOf(entry).innerLoops()) == 0 && !c.synchronises
	for _, block := range entry.Blocks() {
		c.work.size += sizeOf(block)
	}
	for _, value := range dependants(append(c.callsOf("llvm.nvvm.read.ptx.sreg.tid.x"), c.callsOf("llvm.nvvm.read.ptx.sreg.tid.y")...)) {
		for _, user := range value.Users() {
			if user.Opcode() == llvm.Load && value.Type().AddressSpace() == globalSpace {
				c.work.loads++
			}
		}
	}
	return nil
}

// mayShareRows reports whether a compilation with one row is worth repeating with more.
func (c *compilation) mayShareRows() bool {
	const fewestLoads, largest = 4, 1500
	return c.schedule.MaxCoarsening[1] > 1 && !c.kernel.Uses.Has(abi.UsesGroups) && c.tables == nil &&
		c.work.straight && c.work.loads >= fewestLoads && c.work.size <= largest
}

// saves reports whether several rows take at most two thirds of the loads that they would alone.
func (several work) saves(one work, rows uint32) bool {
	return several.straight && 3*several.loads <= 2*one.loads*int64(rows)
}
