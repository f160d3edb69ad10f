package hipcc

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/kballard/go-shellquote"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/release"
)

// Usage is the help of both compilers.
const Usage = `Compile and link HIP or CUDA sources, with the usual flags of hipcc or nvcc. The program runs on
the CPU and on NVIDIA GPUs, whatever architecture the flags name. It needs the system's g++.

  -c, -S, -E, -M, -shared, -o FILE   as for g++; so are -I, -D, -L, -l, -std=, -O, -W and -MD
  -Xcompiler FLAGS                   flags for host code
  -rdc=true, -fgpu-rdc, -dc          let device code refer to that of other files
  --use_fast_math, -ffast-math       quicker, less accurate functions of floats
  -arch=sm_NN, -gencode ...          the value of __CUDA_ARCH__; the default is 750
  -g                                 let 'heddle debug' and 'heddle check' see kernels' variables
  --genco, -fatbin                   write only the device code, for hipModuleLoad or cuModuleLoad
  -v                                 print each step

docs/hip.md has the rest.
`

// version has the phrases by which CMake and other build tools recognise a compiler.
func version(cuda bool) string {
	if cuda {
		return fmt.Sprintf("Heddle %s, in place of nvcc: NVIDIA (R) Cuda compiler driver\nCuda compilation tools, release 12.4, V12.4.0\n", release.Version)
	}
	return fmt.Sprintf("Heddle %s, in place of hipcc\nHIP version: 6.2.0\nclang version 22\n", release.Version)
}

// printInstallation says where things are, in the forms that CMake reads from -v.
func (d *driver) printInstallation() {
	sdk := build.SDK()
	if !d.Offload.CUDA {
		fmt.Fprintf(os.Stderr, "Found HIP installation: %s, version 6.2.0\n", sdk)
		return
	}
	fmt.Fprintf(os.Stderr, "#$ TOP=%s\n#$ PATH=%s\n#$ INCLUDES=%s\n#$ LIBRARIES=%s\n",
		sdk, os.Getenv("PATH"), shellquote.Join("-I"+filepath.Join(sdk, "include")), shellquote.Join(libraryFlags()))
}
