package tool

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/spv/spvtest"
)

// inlinedStore has the debug records that DPC++ writes for a store in a library's header, inlined
// at line 12 of the user's file. The store goes far past its buffer.
var inlinedStore = strings.Replace(spvtest.Kernel(`%own = OpString "own.cpp"
	%header = OpString "/opt/include/sycl/accessor.hpp"
	%name = OpString "f"
	OpDecorate %id BuiltIn GlobalLinearId`, `%input = OpTypePointer Input %long
	%id = OpVariable %input Input
	%twelve = OpConstant %int 12
	%far = OpConstant %long 0x10000000000
	%ownSource = OpExtInst %void %debug 35 %own
	%headerSource = OpExtInst %void %debug 35 %header
	%caller = OpExtInst %void %debug 20 %name %zero %ownSource %one %one %zero %name %zero %one
	%callee = OpExtInst %void %debug 20 %name %zero %headerSource %one %one %zero %name %zero %one
	%block = OpExtInst %void %debug 21 %headerSource %one %one %callee
	%call = OpExtInst %void %debug 25 %twelve %three %caller`, `%scope = OpExtInst %void %debug 23 %block %call
	%line = OpExtInst %void %debug 103 %headerSource %three %three %one %one
	%i = OpLoad %long %id
	%square = OpIMul %long %i %i
	%index = OpIAdd %long %square %far
	%at = OpPtrAccessChain %pointer %out %index
	OpStore %at %one`), "%std =", "OpExtension \"SPV_KHR_non_semantic_info\"\n%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.200\"\n%std =", 1)

func TestToolsNameTheLinesOfAModule(t *testing.T) {
	s := newShell(t)
	s.write("k.spv", string(spvtest.Assemble(t, "1.4", inlinedStore)))
	s.expect("own.cpp:12", "explain", "k.spv")
	s.refuse(" at own.cpp:12 ", "run", "k.spv", "zeros:64")
	if _, report, _ := s.try(tool, "check", "--", tool, "run", "k.spv", "zeros:64"); !strings.Contains(report, "own.cpp:12:3") {
		t.Errorf("heddle check says:\n%s", report)
	}
}

func TestSYCLProgramsAreLetToSeeHeddle(t *testing.T) {
	s := newShell(t, "SYCL_DEVICE_ALLOWLIST")
	s.expect("export SYCL_DEVICE_ALLOWLIST=''\n", "env")
	s.expect("DPC++ hides every OpenCL driver but Intel's", "doctor")
	if list, _, _ := s.try(tool, "trace", "--", "sh", "-c", "echo ${SYCL_DEVICE_ALLOWLIST-unset}."); list != ".\n" {
		t.Errorf("a wrapped program has the list %q", list)
	}
	s.settings = []string{"SYCL_DEVICE_ALLOWLIST=DeviceType:gpu"}
	s.expect("export SYCL_DEVICE_ALLOWLIST='DeviceType:gpu'\n", "env")
	s.expect("does not name Heddle", "doctor")
}
