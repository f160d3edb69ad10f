package loader

// #cgo CFLAGS: -Wall -Wextra -Werror
// #include <stdlib.h>
// #include "host.h"
import "C"

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/build"
)

// sleefLibrary is the file name of the vector math library.
const sleefLibrary = "libsleef.so.3"

// mathFunctions are those that LLVM may call for an intrinsic, each also with the suffix f.
var mathFunctions = []string{
	"acos", "asin", "atan", "atan2", "cbrt", "ceil", "copysign", "cos", "cosh", "exp", "exp10", "exp2",
	"fabs", "floor", "fma", "fmax", "fmaximum", "fmaximum_num", "fmin", "fminimum", "fminimum_num",
	"fmod", "frexp", "ldexp", "llrint", "llround", "log", "log10", "log2", "lrint", "lround", "modf",
	"nearbyint", "pow", "remainder", "rint", "round", "roundeven", "sin", "sincos", "sinh", "sqrt",
	"tan", "tanh", "trunc",
}

// The libraries load when a kernel first needs them, and stay.
var (
	libm  = sync.OnceValues(func() (unsafe.Pointer, error) { return openLibrary("libm.so.6") })
	sleef = sync.OnceValues(openSleef)
)

// hostSymbol finds a function that generated code may import.
func hostSymbol(name string) (uintptr, error) {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))

	var library unsafe.Pointer
	var err error
	switch {
	case strings.HasPrefix(name, "Sleef_"):
		library, err = sleef()
	case slices.Contains(mathFunctions, name), slices.Contains(mathFunctions, strings.TrimSuffix(name, "f")):
		library, err = libm()
	}
	if err != nil {
		return 0, err
	}
	if address := C.heddle_loader_symbol(library, cName); address != 0 {
		return uintptr(address), nil
	}
	return 0, fmt.Errorf("undefined symbol %q", name)
}

// openSleef prefers the copy that a relocatable installation carries to the system's.
func openSleef() (unsafe.Pointer, error) {
	if compiler, err := build.Compiler(); err == nil {
		if library, err := openLibrary(filepath.Join(filepath.Dir(compiler), sleefLibrary)); err == nil {
			return library, nil
		}
	}
	library, err := openLibrary(sleefLibrary)
	if err != nil {
		return nil, fmt.Errorf("vector math needs SLEEF (Debian's libsleef3): %w", err)
	}
	return library, nil
}

func openLibrary(path string) (unsafe.Pointer, error) {
	cPath := C.CString(path)
	defer C.free(unsafe.Pointer(cPath))
	var reason [512]C.char
	library := C.heddle_loader_open(cPath, &reason[0], C.size_t(len(reason)))
	if library == nil {
		return nil, errors.New(C.GoString(&reason[0]))
	}
	return library, nil
}
