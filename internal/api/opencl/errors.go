package opencl

import (
	"errors"
	"fmt"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/gl"
	"github.com/heddle-cl/heddle/internal/image"
)

// A failure is an error that has its code already.
type failure struct {
	code   cl.Code
	reason string
}

func (f *failure) Error() string { return f.reason }

// fail makes an error. The reason is what HEDDLE_LOG prints.
func fail(code cl.Code, format string, args ...any) error {
	return &failure{code, fmt.Sprintf(format, args...)}
}

// staleHandle is the failure of a call that was given an object after its release.
type staleHandle struct{ error } //nolint:errname // It is named for its cause.

func (s staleHandle) Unwrap() error { return s.error }

func isUseAfterRelease(err error) bool {
	return errors.As(err, new(staleHandle)) || errors.Is(err, core.ErrReleased)
}

// recode gives an error of the core another code than its usual one.
func recode(err, kind error, code cl.Code) error {
	if errors.Is(err, kind) {
		return &failure{code, err.Error()}
	}
	return err
}

var coreCodes = []struct {
	kind error
	code cl.Code
}{
	{core.ErrOutOfMemory, cl.MemObjectAllocationFailure},
	{core.ErrValue, cl.InvalidValue},
	{core.ErrContext, cl.InvalidContext},
	{core.ErrDevice, cl.InvalidDevice},
	{core.ErrUnsupported, cl.InvalidOperation},
	{core.ErrReleased, cl.InvalidMemObject},
	{core.ErrOverlap, cl.MemCopyOverlap},
	{core.ErrNotMapped, cl.InvalidValue},
	{core.ErrDependency, cl.ExecStatusErrorForEventsInWaitList},
	{core.ErrResolved, cl.InvalidOperation},
	{core.ErrBuild, cl.BuildProgramFailure},
	{core.ErrOptions, cl.InvalidBuildOptions},
	{core.ErrBinary, cl.InvalidBinary},
	{core.ErrNoCompiler, cl.CompilerNotAvailable},
	{core.ErrPartitionCount, cl.InvalidDevicePartitionCount},
	{core.ErrSpecID, cl.InvalidSpecID},
	{core.ErrProgramState, cl.InvalidOperation},
	{core.ErrNotBuilt, cl.InvalidProgramExecutable},
	{core.ErrVariableName, cl.InvalidArgValue},
	{core.ErrHostAccess, cl.InvalidOperation},
	{core.ErrKernelName, cl.InvalidKernelName},
	{core.ErrKernelDefinition, cl.InvalidKernelDefinition},
	{core.ErrArgIndex, cl.InvalidArgIndex},
	{core.ErrArgSize, cl.InvalidArgSize},
	{core.ErrArgValue, cl.InvalidArgValue},
	{core.ErrArgsUnset, cl.InvalidKernelArgs},
	{core.ErrDimensions, cl.InvalidWorkDimension},
	{core.ErrGlobalSize, cl.InvalidGlobalWorkSize},
	{core.ErrGlobalOffset, cl.InvalidGlobalOffset},
	{core.ErrGroupSize, cl.InvalidWorkGroupSize},
	{core.ErrItemSize, cl.InvalidWorkItemSize},
	{gl.ErrContext, cl.InvalidGLSharegroupReferenceKHR},
	{gl.ErrObject, cl.InvalidGLObject},
	{gl.ErrTarget, cl.InvalidValue},
	{gl.ErrUnsupported, cl.InvalidOperation},
	{image.ErrFormat, cl.InvalidImageFormatDescriptor},
	{image.ErrUnsupported, cl.ImageFormatNotSupported},
	{image.ErrShape, cl.InvalidImageDescriptor},
	{image.ErrTooLarge, cl.InvalidImageSize},
	{image.ErrLevel, cl.InvalidMipLevel},
	{image.ErrRegion, cl.InvalidValue},
}

// codeOf gives CL_OUT_OF_RESOURCES for whatever has no better code, faults included.
func codeOf(err error) cl.Code {
	if err == nil {
		return cl.Success
	}
	if f, ok := errors.AsType[*failure](err); ok {
		return f.code
	}
	for _, row := range coreCodes {
		if errors.Is(err, row.kind) {
			return row.code
		}
	}
	return cl.OutOfResources
}

func isNull(name string) error { return fail(cl.InvalidValue, "%s is NULL", name) }

func inconsistent(code cl.Code, name string) error {
	return fail(code, "%s must be NULL exactly when its count is 0", name)
}

func emptyList(name string) error {
	return fail(cl.InvalidValue, "%s is NULL, or its count is 0", name)
}
