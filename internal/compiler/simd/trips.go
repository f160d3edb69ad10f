package simd

import (
	"errors"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/pass"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
	"github.com/heddle-cl/heddle/internal/compiler/simd/transform"
)

// mayVectoriseTrips reports whether work-items run one at a time only because there are too few of
// them, or timing says so. The trips of their loops may then fill the lanes.
func mayVectoriseTrips(job *frame.Job) bool {
	s := &job.Schedule
	few := s.TypicalSize == abi.SingleItem && !s.Scalar
	return (few || s.Deviations.Has(abi.OneLane)) && !s.Deviations.Has(abi.OtherLoopForm) && !s.Quick &&
		!job.Kernel.Debug && job.Checks == 0 && !job.InLockStep && !needsLanes(job.Module)
}

// lowerScalarly runs one work-item at a time. Where LLVM's loop vectoriser would fail on a loop that
// ours can take, the kernel goes through the vectoriser's form.
func (l *lowering) lowerScalarly(driver pass.Driver, explanation *abi.Explanation) error {
	if !mayVectoriseTrips(l.Job) {
		return scalarLowering.Run(driver, l)
	}
	err := importPasses.Run(driver, l)
	if err == nil {
		err = transform.TripPasses.Run(driver, l.kernel)
	}
	if _, refused := errors.AsType[transform.RefusalError](err); refused {
		return scalarLowering.Run(driver, l)
	} else if err != nil {
		return err
	}
	if explanation != nil {
		explainTrips(l.kernel, explanation)
	}
	return emitPasses.Run(driver, l)
}
