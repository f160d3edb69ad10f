package gpu

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/heddle-cl/heddle/internal/round"
)

// orderParameters decides the order in which the entry takes the arguments. It is the source's
// unless padding would then pass the target's limit. In order of falling alignment there is no
// padding, since each size is a multiple of its alignment.
func (u *Unit) orderParameters() error {
	args := u.Kernel.Args
	order := make([]int, len(args))
	for i := range order {
		order[i] = i
	}
	excess := func() int64 {
		end := descriptorOffset(len(u.Kernel.GPUDescriptors()))
		for _, i := range order {
			end = round.Up(end, u.alignmentFor(args[i].Size)) + uint64(max(args[i].Size, 1))
		}
		return int64(end) - int64(u.Target.SIMTLimits.MaxParameterBytes)
	}
	if excess() > 0 {
		slices.SortStableFunc(order, func(a, b int) int {
			return cmp.Compare(u.alignmentFor(args[b].Size), u.alignmentFor(args[a].Size))
		})
	}
	if excess() > 0 {
		return fmt.Errorf("its arguments take %d bytes more than the GPU has room for", excess())
	}
	u.parameterOf = make([]int, len(args))
	for place, i := range order {
		u.parameterOf[i] = 1 + place
		u.Code.ArgOffsets = append(u.Code.ArgOffsets, args[i].Offset)
	}
	return nil
}

// alignmentFor is the greatest useful alignment that a value of a size can have.
func (u *Unit) alignmentFor(size uint32) uint64 {
	size = max(size, 1) | uint32(u.Target.VectorBytes)
	return uint64(size & -size)
}
