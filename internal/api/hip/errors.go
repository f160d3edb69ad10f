package hip

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/heddle-cl/heddle/internal/api/foreign"
	"github.com/heddle-cl/heddle/internal/core"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/printf"
)

// codedError is a mistake that the API has found itself.
type codedError[Code hipError_t | hiprtcResult] struct {
	code   Code
	reason string
}

func (e *codedError[Code]) Error() string { return e.reason }

func fail[Code hipError_t | hiprtcResult](code Code, format string, args ...any) error {
	return &codedError[Code]{code, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error { return fail(hipErrorInvalidValue, format, args...) }

func isNull(name string) error { return invalid("%s is NULL", name) }

func checkFlags[T uint32 | uint64](flags, allowed T) error {
	if flags&^allowed != 0 {
		return invalid("the flags %#x are not valid here", flags&^allowed)
	}
	return nil
}

func checkEnum[T ~int32](value, first, last T) error {
	if value < first || value > last {
		return invalid("%d is not a valid choice", value)
	}
	return nil
}

var errNotReady = fail(hipErrorNotReady, "the work has not ended")

var coreCodes = []struct {
	err  error
	code hipError_t
}{
	{core.ErrOutOfMemory, hipErrorOutOfMemory},
	{core.ErrGlobalSize, hipErrorCooperativeLaunchTooLarge},
	{core.ErrGroupSize, hipErrorInvalidConfiguration},
	{core.ErrItemSize, hipErrorInvalidConfiguration},
	{core.ErrKernelName, hipErrorInvalidDeviceFunction},
	{core.ErrBinary, hipErrorInvalidImage},
	{core.ErrBuild, hipErrorNoBinaryForGpu},
	{core.ErrNoCompiler, hipErrorNoBinaryForGpu},
	{core.ErrUnsupported, hipErrorNotSupported},
	{core.ErrDependency, hipErrorLaunchFailure},
	{core.ErrResources, hipErrorLaunchOutOfResources},
	{core.ErrValue, hipErrorInvalidValue},
	{core.ErrReleased, hipErrorInvalidValue},
}

func codeOf(err error) hipError_t {
	if coded, ok := errors.AsType[*codedError[hipError_t]](err); ok {
		return coded.code
	}
	if _, ok := errors.AsType[printf.AssertionError](err); ok {
		return hipErrorAssert
	}
	if fault, ok := errors.AsType[*device.FaultError](err); ok && fault.BadAccess {
		return hipErrorIllegalAddress
	} else if ok {
		return hipErrorLaunchFailure
	}
	for _, row := range coreCodes {
		if errors.Is(err, row.err) {
			return row.code
		}
	}
	return hipErrorUnknown
}

// An enumerator is a constant of the API, with its name in each dialect.
type enumerator struct {
	value any
	names [dialectDriver + 1]string
}

func nameOf(value any, d dialect) (name string, known bool) {
	for i := range enumerators {
		if enumerators[i].value == value {
			return enumerators[i].names[d], true
		}
	}
	return fmt.Sprint(value), false
}

func (s *symbol) codeName(err error) string {
	var code any = codeOf(err)
	if s.result == givesRTCCode {
		code = rtcCodeOf(err)
	}
	name, _ := nameOf(code, s.dialect)
	return name
}

var (
	wordStart = regexp.MustCompile(`([a-z])([A-Z])|([A-Z])([A-Z][a-z])`)
	// descriptions has the codes whose names do not say it.
	descriptions = map[hipError_t]string{
		hipSuccess: "no error", hipErrorInvalidValue: "invalid argument", hipErrorUnknown: "unknown error",
		hipErrorIllegalAddress: "illegal memory access", hipErrorAssert: "device-side assertion failed",
		hipErrorNoBinaryForGpu: "no code for the device",
	}
)

func describe(code hipError_t) (text string, known bool) {
	if descriptions[code] != "" {
		return descriptions[code], true
	}
	name, known := nameOf(code, dialectHIP)
	if !known {
		return descriptions[hipErrorUnknown], false
	}
	_, words, _ := strings.Cut(name, "Error")
	return strings.ToLower(wordStart.ReplaceAllString(words, "$1$3 $2$4")), true
}

func lasting(text string) cString { return cString(foreign.Lasting(text)) }

func hipGetErrorName(c *call, code hipError_t) cString {
	name, known := nameOf(code, c.dialect)
	if !known {
		name, _ = nameOf(hipErrorUnknown, c.dialect)
	}
	return lasting(name)
}

func hipGetErrorString(_ *call, code hipError_t) cString {
	text, _ := describe(code)
	return lasting(text)
}

//api:only cuGetErrorName
func hipDrvGetErrorName(c *call, code hipError_t, text out[cString]) error {
	if _, known := describe(code); !known {
		return invalid("%d is no error code", code)
	}
	return text.give(hipGetErrorName(c, code))
}

//api:only cuGetErrorString
func hipDrvGetErrorString(c *call, code hipError_t, text out[cString]) error {
	if _, known := describe(code); !known {
		return invalid("%d is no error code", code)
	}
	return text.give(hipGetErrorString(c, code))
}

func hipGetLastError(c *call) hipError_t {
	last := c.lastError
	c.lastError = hipSuccess
	return last
}

//api:only
func hipExtGetLastError(c *call) hipError_t { return hipGetLastError(c) }

func hipPeekAtLastError(c *call) hipError_t { return c.lastError }
