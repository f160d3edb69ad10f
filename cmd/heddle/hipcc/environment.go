package hipcc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/build"
)

// Environment returns the variables by which make and CMake find the compilers.
func Environment() []string {
	sdk := build.SDK()
	bin := filepath.Join(sdk, "bin")
	return []string{
		prepend("PATH", bin), prepend("CMAKE_PREFIX_PATH", sdk),
		// CMake links CUDA programs with g++ itself, which records no path to the runtime. It also
		// cuts a folder that it learns from g++ at the first blank.
		prepend("LD_LIBRARY_PATH", filepath.Join(sdk, "lib")), prepend("LIBRARY_PATH", filepath.Join(sdk, "lib")),
		"HIP_PATH=" + sdk, "ROCM_PATH=" + sdk, "CUDA_PATH=" + sdk, "CUDA_HOME=" + sdk,
		"HIPCXX=" + filepath.Join(bin, "heddle-clang++"), "CUDACXX=" + filepath.Join(bin, "nvcc"),
	}
}

func prepend(variable, folder string) string {
	others := slices.DeleteFunc(filepath.SplitList(os.Getenv(variable)), func(other string) bool { return other == folder })
	return variable + "=" + strings.Join(append([]string{folder}, others...), ":")
}
