package core

import (
	"fmt"

	"github.com/heddle-cl/heddle/internal/round"
)

// checkSubGroupCount refuses a local size that does not give the kernel its required number of sub-groups.
func (t *kernelTarget) checkSubGroupCount(local [3]uint64) error {
	required := uint64(t.description.SubGroupCount)
	if required == 0 {
		return nil
	}
	size := t.SubGroupSize(local)
	if count := round.Up(local[0]*local[1]*local[2], size) / size; count != required {
		return fmt.Errorf("%w: %v makes %d sub-groups of %d, and the kernel requires %d", ErrGroupSize, local, count, size, required)
	}
	return nil
}

// fitSubGroupCount chooses the local size of a kernel that requires a number of sub-groups: the
// largest that divides the range or, where work-groups may differ, one row of full sub-groups.
func (t *kernelTarget) fitSubGroupCount(r *Range) error {
	limits := t.device.Info().MaxItemSizes
	count, size := uint64(t.description.SubGroupCount), t.SubGroupSize([3]uint64{limits[0], 1, 1})
	most := min(count*size, t.Limits().MaxGroupSize)
	least := (count-1)*size + 1
	for _, x := range divisors(r.Global[0], min(most, limits[0])) {
		for _, y := range divisors(r.Global[1], min(most/x, limits[1])) {
			for _, z := range divisors(r.Global[2], min(most/x/y, limits[2])) {
				if x*y*z >= least {
					least, r.Local = x*y*z, [3]uint64{x, y, z} // of equals, the last has the longest rows
				}
			}
		}
	}
	if r.Local[0] != 0 {
		return nil
	}
	if t.uniformGroups() {
		return fmt.Errorf("%w: no local size with the kernel's %d sub-groups of %d divides %v", ErrGroupSize, count, size, r.Global)
	}
	r.Local = [3]uint64{most, 1, 1}
	return t.checkLocal(r)
}

// divisors lists those of n up to most, in rising order.
func divisors(n, most uint64) (list []uint64) {
	for d := uint64(1); d <= most; d++ {
		if n%d == 0 {
			list = append(list, d)
		}
	}
	return list
}
