package build

import (
	"fmt"
	"slices"
)

// CheckSubGroupSizes refuses an executable in which a kernel requires a sub-group size that the
// device lacks. The compiler cannot do this, since a program binary may come from another device.
func (b *Binary) CheckSubGroupSizes(language *Language) error {
	for i := range b.Program.Kernels {
		kernel := &b.Program.Kernels[i]
		if kernel.SubGroupSize != 0 && !slices.Contains(language.SubGroupSizes, kernel.SubGroupSize) {
			return fmt.Errorf("%w: kernel '%s' requires sub-groups of %d, and the device's sizes are %v",
				ErrFailed, kernel.Name, kernel.SubGroupSize, language.SubGroupSizes)
		}
	}
	return nil
}
