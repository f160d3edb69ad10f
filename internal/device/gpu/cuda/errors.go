package cuda

import (
	"errors"
	"fmt"
)

// Code is a CUresult.
type Code int

// The codes that callers tell apart.
const (
	OutOfMemory          Code = 2
	NoDevice             Code = 100
	notReady             Code = 600
	LaunchOutOfResources Code = 701
	peerAlreadyEnabled   Code = 704
)

// Error is a failed call into the driver.
type Error struct {
	Call string
	Code Code
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s: %s (CUDA error %d)", e.Call, e.Code, int(e.Code))
}

func (c Code) String() string { return describe(c) }

// Fatal reports whether the code is one after which every call in the context
// fails: a fault in a kernel, a hardware error, or the driver's shutdown.
func (c Code) Fatal() bool {
	switch c {
	case 4, 214, 220, 226, 700, 702, 709, 710, 714, 715, 716, 717, 718, 719, 999:
		return true
	default:
		return false
	}
}

// CodeOf returns the driver's code in err, or 0.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return 0
}
