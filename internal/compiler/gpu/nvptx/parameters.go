package nvptx

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/round"
)

// maxParameterBytes is the room for a kernel's parameters in PTX 8.0.
const maxParameterBytes = 4096

// orderParameters decides the order in which the entry takes the arguments. It is the source's
// unless padding would then pass the limit. In order of falling alignment there is no padding, since
// each size is a multiple of its alignment.
func (c *compilation) orderParameters() error {
	args := c.kernel.Args
	order := make([]int, len(args))
	for i := range order {
		order[i] = i
	}
	size := func() uint64 {
		end := uint64(unsafe.Sizeof(layout))
		for _, i := range order {
			end = round.Up(end, uint64(byteAlign(args[i].Size))) + uint64(args[i].Size)
		}
		return end
	}
	if size() > maxParameterBytes {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(byteAlign(args[b].Size), byteAlign(args[a].Size)) })
	}
	if excess := int64(size()) - maxParameterBytes; excess > 0 {
		return fmt.Errorf("its arguments take %d bytes more than the GPU has room for", excess)
	}
	c.parameterOf = make([]int, len(args))
	for place, i := range order {
		c.parameterOf[i] = 1 + place
		c.code.ArgOffsets = append(c.code.ArgOffsets, args[i].Offset)
	}
	return nil
}

// byteAlign is the greatest useful alignment that a value of that size can have.
func byteAlign(size uint32) int {
	size = max(size, 1) | abi.PTXBufferAlign
	return int(size & -size)
}
