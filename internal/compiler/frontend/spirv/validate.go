package spirv

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#cgo LDFLAGS: -l:libSPIRV-Tools.a -lstdc++ -lm
#include <spirv-tools/libspirv.h>
*/
import "C"

import (
	"fmt"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/spv"
)

// validate applies the rules of SPIR-V itself. The validator's OpenCL
// environments stop at SPIR-V 1.2, so the translator applies OpenCL's rules.
func validate(m *spv.Module) error {
	context := C.spvContextCreate(C.SPV_ENV_UNIVERSAL_1_6)
	defer C.spvContextDestroy(context)
	var diagnostic C.spv_diagnostic
	words := forValidator(m)
	result := C.spvValidateBinary(C.spv_const_context(context), (*C.uint32_t)(&words[0]), C.size_t(len(words)), &diagnostic)
	defer C.spvDiagnosticDestroy(diagnostic)
	switch {
	case result == C.SPV_SUCCESS:
		return nil
	case diagnostic == nil:
		return fmt.Errorf("invalid SPIR-V: validator error %d", int(result))
	}
	return fmt.Errorf("invalid SPIR-V: %s", strings.TrimSpace(C.GoString(diagnostic.error)))
}

// forValidator returns a copy of the module without four harmless mistakes of common producers.
// The validator would refuse them, and the translator understands them.
func forValidator(m *spv.Module) []uint32 {
	const lod = uint32(spv.ImageOperandsLod)
	lodMaskAt := map[spv.Op]int{spv.OpImageWrite: 3, spv.OpImageRead: 4}
	isWord := map[uint32]bool{}
	// holdsIntegers marks the types of integers and of their vectors, and the values of those types.
	holdsIntegers := map[uint32]bool{}
	words := append(make([]uint32, 0, len(m.Words)), m.Header()...)
	for in := range m.Instructions() {
		w := in.Operands
		if len(w) > 1 && holdsIntegers[w[0]] {
			holdsIntegers[w[1]] = true
		}
		switch in.Op {
		case spv.OpLoopMerge, spv.OpSelectionMerge:
			continue // only hints in a kernel, and the Khronos translator misplaces them
		case spv.OpTypeInt:
			if len(w) > 1 {
				isWord[w[0]], holdsIntegers[w[0]] = w[1] == 32, true
			}
		case spv.OpTypeVector:
			if len(w) > 1 {
				holdsIntegers[w[0]] = holdsIntegers[w[1]]
			}
		case spv.OpAny, spv.OpAll:
			if len(w) == 3 && holdsIntegers[w[2]] { // clang leaves out the test of the sign
				in.Op, in.Operands = spv.OpUndef, w[:2]
			}
		case spv.OpConstantNull:
			if len(w) == 2 && isWord[w[0]] { // clang indexes structs with it
				in.Op, in.Operands = spv.OpConstant, []uint32{w[0], w[1], 0}
			}
		case spv.OpImageRead, spv.OpImageWrite:
			if at := lodMaskAt[in.Op]; len(w) > at+1 && w[at]&lod != 0 { // allowed by cl_khr_mipmap_image
				in.Operands = slices.Concat(w[:at], []uint32{w[at] &^ lod}, w[at+2:])
			}
		}
		words = append(append(words, uint32(len(in.Operands)+1)<<16|uint32(in.Op)), in.Operands...)
	}
	return words
}
