package library

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// Clang's header spells out every overload, so none can be forgotten unnoticed.
func TestEveryDeclaredFunctionIsDefined(t *testing.T) {
	library, err := Open("../../../build/lib/heddle/" + FileName)
	if err != nil {
		t.Fatal(err)
	}
	// These belong to extensions that no device offers.
	foreign := regexp.MustCompile(`^_Z\d+(intel_|arm_)|_msaa_`)
	for _, generic := range []string{"+__opencl_c_generic_address_space", "-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue"} {
		tree, err := exec.CommandContext(t.Context(), "/usr/lib/llvm-22/bin/clang", "-cc1", "-triple", "spir64", "-xcl", "-cl-std=CL3.0",
			"-cl-ext="+generic, "-internal-isystem", "/usr/lib/llvm-22/lib/clang/22/include", "-finclude-default-header",
			"-Dcl_khr_async_work_group_copy_fence", "-Dcl_khr_extended_async_copies", "-Dcl_khr_work_group_uniform_arithmetic",
			"-ast-dump=json", "declarations.h").Output()
		if err != nil {
			t.Fatalf("clang: %v", err)
		}
		var declared int
		var missing []string
		for _, rest := range strings.Split(string(tree), `"mangledName": "`)[1:] {
			symbol, _, _ := strings.Cut(rest, `"`)
			if !isMangled(symbol) || foreign.MatchString(symbol) {
				continue
			}
			if declared++; !library.Has(symbol) {
				missing = append(missing, symbol)
			}
		}
		if declared < 10000 || len(missing) > 0 {
			t.Errorf("of %d overloads with %s, these are missing: %s", declared, generic, missing)
		}
	}
}
