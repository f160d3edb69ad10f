package spirv

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#cgo LDFLAGS: -l:libSPIRV-Tools.a -lstdc++ -lm
#include <spirv-tools/libspirv.h>
*/
import "C"

import (
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/spv"
)

// validate applies the rules of SPIR-V itself. The validator's OpenCL
// environments stop at SPIR-V 1.2, so the translator applies OpenCL's rules.
func validate(m *spv.Module) error {
	context := C.spvContextCreate(C.SPV_ENV_UNIVERSAL_1_6)
	defer C.spvContextDestroy(context)
	var diagnostic C.spv_diagnostic
	result := C.spvValidateBinary(C.spv_const_context(context), (*C.uint32_t)(&m.Words[0]), C.size_t(len(m.Words)), &diagnostic)
	defer C.spvDiagnosticDestroy(diagnostic)
	switch {
	case result == C.SPV_SUCCESS:
		return nil
	case diagnostic == nil:
		return fmt.Errorf("invalid SPIR-V: validator error %d", int(result))
	}
	return fmt.Errorf("invalid SPIR-V: %s", strings.TrimSpace(C.GoString(diagnostic.error)))
}
