package examples

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestHIP(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "histogram")
	run(t, nil, inRoot("build/bin/heddle"), "hipcc", "-Wall", "-Wextra", "-Werror", inRoot("examples/hip/histogram.hip"), "-o", program)
	expect(t, run(t, nil, program), `^40000 times 'o' and 100000 other signs, counted on `)
}

func TestCUDAUnderMPI(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "pi")
	flags := strings.Fields(run(t, nil, "mpicxx", "--showme:compile") + run(t, nil, "mpicxx", "--showme:link"))
	run(t, nil, inRoot("build/bin/heddle"), slices.Concat([]string{"nvcc", inRoot("examples/cuda/pi.cu")}, flags, []string{"-o", program})...)
	expect(t, mpirun(t, nil, 3, program), `^pi is about 3\.1415926536\n$`)
}
