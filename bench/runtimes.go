package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/abi"
)

// icd is an OpenCL runtime, and the environment that selects it.
type icd struct {
	name string
	env  []string
	// cxxEnv is what a C++ client needs besides.
	cxxEnv []string
}

// condaPeers are the runtimes that the benchmark installs for itself.
var condaPeers = map[string]struct{ spec, library string }{
	"pocl":  {"pocl-cpu=7.1", "lib/libpocl.so.2"},
	"intel": {"intel-opencl-rt", "lib/intel-ocl-cpu/libintelocl.so"},
}

// widths holds the settings that force a vector width on Heddle, PoCL and
// Intel's runtime. Each ignores the others'.
var widths = map[string][]string{
	"":       nil,
	"scalar": {"HEDDLE_CPU_WIDTH=scalar"},
	"neon":   {"HEDDLE_CPU_WIDTH=neon"},
	"sse4":   {"HEDDLE_CPU_WIDTH=sse4", "POCL_KERNELLIB_NAME=sse41", "POCL_LLVM_CPU_NAME=penryn", "CL_CONFIG_CPU_TARGET_ARCH=corei7"},
	"avx2":   {"HEDDLE_CPU_WIDTH=avx2", "POCL_KERNELLIB_NAME=avx2", "POCL_LLVM_CPU_NAME=haswell", "CL_CONFIG_CPU_TARGET_ARCH=core-avx2"},
	"avx512": {"HEDDLE_CPU_WIDTH=avx512", "POCL_KERNELLIB_NAME=avx512", "CL_CONFIG_CPU_TARGET_ARCH=skx"},
}

// modes holds Heddle's other ways to run. With the checks, Oclgrind looks for the same mistakes.
var modes = map[string][]string{
	"bounds": {"HEDDLE_CHECK=bounds"},
	"check":  {"HEDDLE_CHECK=all", "OCLGRIND_DATA_RACES=1", "OCLGRIND_UNINITIALIZED=1"},
}

// viaSPIRV, after a runtime's name and an @, gives it modules in place of sources.
const viaSPIRV = "spirv"

// oneThread holds the settings that leave each runtime one thread for kernels.
var oneThread = []string{"HEDDLE_CPU_THREADS=1", "POCL_CPU_MAX_CU_COUNT=1", "DPCPP_CPU_NUM_CUS=1", "OCLGRIND_NUM_THREADS=1"}

// findICD resolves one element of --runtimes. It keeps the runtime's vendor
// file and caches in folder.
func findICD(spec, width, folder string) (icd, error) {
	name, library, _ := strings.Cut(spec, "=")
	kind, ownWidth, _ := strings.Cut(name, "@")
	mode := modes[ownWidth]
	if _, err := abi.ParseDeviations(ownWidth); err == nil {
		mode = []string{"HEDDLE_SCHEDULE=" + ownWidth}
	}
	if mode == nil && ownWidth != viaSPIRV {
		width = cmp.Or(ownWidth, width)
	}
	forced, ok := widths[width]
	if !ok {
		return icd{}, fmt.Errorf("unknown width %q: expected avx512, avx2, sse4, neon or scalar", width)
	}
	if library == "" {
		var err error
		library, err = findLibrary(kind)
		if err != nil {
			return icd{}, err
		}
	}
	if strings.Contains(library, "/") {
		if _, err := os.Stat(library); err != nil {
			return icd{}, fmt.Errorf("runtime %s: %w", name, err)
		}
	}
	vendors := filepath.Join(folder, "vendors")
	if err := os.MkdirAll(vendors, 0o700); err != nil {
		return icd{}, err
	}
	if err := os.WriteFile(filepath.Join(vendors, "runtime.icd"), []byte(library+"\n"), 0o600); err != nil {
		return icd{}, err
	}
	env := append(cacheSettings(filepath.Join(folder, "cache")), "OCL_ICD_VENDORS="+vendors+"/", "OCL_ICD_FILENAMES=")
	found := icd{name: name, env: slices.Concat(env, forced, mode)}
	if folder := filepath.Join(filepath.Dir(library), ".."); kind == "intel" && !strings.Contains(spec, "=") {
		// It does not load beside the system's older C++ library.
		found.cxxEnv = []string{"LD_PRELOAD=" + folder + "/libstdc++.so.6:" + folder + "/libtbb.so.12"}
	}
	return found, nil
}

// cacheSettings keeps every runtime's compiled kernels under one folder.
func cacheSettings(folder string) []string {
	return []string{"HEDDLE_CACHE_DIR=" + folder, "POCL_CACHE_DIR=" + folder, "CUDA_CACHE_PATH=" + folder + "-cuda"}
}

func findLibrary(kind string) (string, error) {
	switch kind {
	case "heddle":
		self, err := os.Executable()
		return filepath.Join(filepath.Dir(self), "../lib/libheddle.so"), err
	case "oclgrind":
		return "/usr/lib/oclgrind/liboclgrind-rt-icd.so", nil
	case "nvidia":
		return "libnvidia-opencl.so.1", nil
	}
	peer, ok := condaPeers[kind]
	if !ok {
		return "", fmt.Errorf("unknown runtime %q: expected heddle, pocl, intel, nvidia, oclgrind or NAME=LIBRARY", kind)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "heddle-bench", kind)
	library := filepath.Join(prefix, peer.library)
	if _, err := os.Stat(library); errors.Is(err, os.ErrNotExist) {
		return library, install(peer.spec, prefix)
	}
	return library, nil
}

func install(spec, prefix string) error {
	fmt.Fprintf(os.Stderr, "installing %s from conda-forge into %s\n", spec, prefix)
	command := exec.Command("micromamba", "create", "--quiet", "--yes", "--prefix", prefix, "--channel", "conda-forge", spec)
	command.Stdout, command.Stderr = os.Stderr, os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("installing %s needs micromamba (or name an installed runtime with NAME=LIBRARY): %w", spec, err)
	}
	return nil
}
