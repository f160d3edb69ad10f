package library

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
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

func TestUsesComeFromWhatABuiltInReaches(t *testing.T) {
	library, err := Open("../../../build/lib/heddle/" + FileName)
	if err != nil {
		t.Fatal(err)
	}
	const subGroups = abi.UsesGroups | abi.UsesSubGroups
	for symbol, want := range map[string]abi.Uses{
		"_Z13get_global_idj":                0,
		"_Z4fmodDv4_dS_":                    0,
		"_Z6sincosfPf":                      0,
		"_Z6remquoffPi":                     0,
		"_Z11atomic_initPU3AS1VU7_Atomicii": 0,
		"_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_f":   0,
		"_Z19get_local_linear_idv":                            abi.UsesGroups,
		"_Z17wait_group_eventsiPU3AS49ocl_event":              abi.UsesGroups | abi.UsesCollectives,
		"_Z22get_max_sub_group_sizev":                         subGroups,
		"_Z14work_group_anyi":                                 subGroups | abi.UsesLoops | abi.UsesCollectives,
		"_Z10atomic_incPU3AS1Vi":                              abi.UsesAtomics,
		"_Z21async_work_group_copyPU3AS3fPU3AS1Kfm9ocl_event": abi.UsesGroups | abi.UsesLoops,
		"_Z17get_default_queuev":                              abi.UsesEnqueue,
		"printf":                                              abi.UsesPrintf,
	} {
		if got := library.Uses(symbol); got != want || !library.Has(symbol) {
			t.Errorf("%s uses %06b, want %06b", symbol, got, want)
		}
	}
}
