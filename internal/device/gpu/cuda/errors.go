package cuda

import (
	"errors"
	"fmt"

	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/device/gpu"
)

// code is a CUresult.
type code int

const (
	outOfMemory        code = 2
	notReady           code = 600
	illegalAddress     code = 700
	peerAlreadyEnabled code = 704
	misalignedAddress  code = 716
)

// sticky holds the codes after which CUDA's documentation says that the context is beyond use.
// Unknown error (999) is not among them: if that one lasts, the driver goes on returning it.
var sticky = map[code]bool{
	4:   true, // the driver is shutting down
	214: true, // uncorrectable ECC error
	220: true, // uncorrectable NVLink error
	226: true, // contained error
	700: true, // illegal address
	702: true, // launch timed out
	709: true, // the context is destroyed
	710: true, // assertion failed
	714: true, // hardware stack error
	715: true, // illegal instruction
	716: true, // misaligned address
	717: true, // invalid address space
	718: true, // invalid program counter
	719: true, // launch failed
	810: true, // the MPS server has ended this client
	911: true, // error in an external device
}

// callError is a failed call into the driver.
type callError struct {
	call string
	code code
}

func (e *callError) Error() string {
	return fmt.Sprintf("CUDA error %d (%s) in %s", int(e.code), e.code, e.call)
}

func (e *callError) Is(target error) bool {
	return target == device.ErrOutOfMemory && e.code == outOfMemory || target == gpu.ErrLost && sticky[e.code] ||
		target == gpu.ErrAccess && (e.code == illegalAddress || e.code == misalignedAddress)
}

// codeOf returns the driver's code in err, or 0.
func codeOf(err error) code {
	if e, ok := errors.AsType[*callError](err); ok {
		return e.code
	}
	return 0
}
