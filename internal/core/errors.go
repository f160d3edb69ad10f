package core

import (
	"errors"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/device"
)

// Every error of this package wraps one of these, or is a *device.FaultError, or is
// what the application gave to Event.Resolve.
var (
	ErrOutOfMemory = device.ErrOutOfMemory
	ErrResources   = device.ErrResources

	ErrValue          = errors.New("invalid value")
	ErrContext        = errors.New("objects of different contexts")
	ErrDevice         = errors.New("invalid device")
	ErrUnsupported    = errors.New("not supported by the device")
	ErrReleased       = errors.New("memory object already released")
	ErrOverlap        = errors.New("source and destination overlap")
	ErrPartitionCount = errors.New("invalid number of compute units")
	ErrNotMapped      = errors.New("pointer is not mapped")

	// ErrDependency is the error of a command that waited for one that failed.
	ErrDependency = errors.New("an earlier command failed")
	ErrResolved   = errors.New("user event already has its status")

	ErrBuild        = build.ErrFailed
	ErrOptions      = build.ErrOptions
	ErrBinary       = build.ErrInvalidBinary
	ErrNoCompiler   = build.ErrNoCompiler
	ErrSpecID       = errors.New("no such specialisation constant")
	ErrProgramState = errors.New("not allowed in the program's present state")
	ErrNotBuilt     = errors.New("program has no executable")

	ErrVariableName = errors.New("no such program-scope variable")
	ErrHostAccess   = errors.New("the variable does not allow this access by the host")

	ErrKernelName       = errors.New("no such kernel")
	ErrKernelDefinition = errors.New("kernel differs between devices")
	ErrArgIndex         = errors.New("no such argument")
	ErrArgSize          = errors.New("wrong argument size")
	ErrArgValue         = errors.New("wrong kind of argument")
	ErrArgsUnset        = errors.New("argument not set")

	ErrDimensions   = errors.New("invalid number of dimensions")
	ErrGlobalSize   = errors.New("invalid global size")
	ErrGlobalOffset = errors.New("invalid global offset")
	ErrGroupSize    = errors.New("invalid work-group size")
	ErrItemSize     = errors.New("invalid work-item size")
)
