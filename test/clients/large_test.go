package clients

import (
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// onlyInFull skips a client that is too large to install and compile for every test run.
func onlyInFull(t *testing.T) {
	t.Helper()
	if !*full {
		t.Skip("runs under make test-clients")
	}
	t.Parallel()
}

func TestHashcat(t *testing.T) {
	onlyInFull(t)
	const password = "loom"
	for mode, hash := range map[string]string{
		"0":    fmt.Sprintf("%x", md5.Sum([]byte(password))),
		"1400": fmt.Sprintf("%x", sha256.Sum256([]byte(password))),
	} {
		for _, kernels := range []string{"--quiet", "--optimized-kernel-enable"} {
			home := t.TempDir()
			output, err := cltest.Command(t, []string{"XDG_DATA_HOME=" + home, "XDG_CACHE_HOME=" + home}, "hashcat", "--quiet", kernels,
				"--opencl-device-types=1", "--potfile-disable", "--hash-type="+mode, "--attack-mode=3", hash, "?l?l?l?l").CombinedOutput()
			if err != nil || strings.TrimSpace(string(output)) != hash+":"+password {
				t.Errorf("mode %s %s: %v\n%s", mode, kernels, err, output)
			}
		}
	}
}

func TestClFFT(t *testing.T) {
	onlyInFull(t)
	program := filepath.Join(t.TempDir(), "fft")
	run(t, "cc", "-O2", "-Wall", "-Wextra", "-Werror", "testdata/fft.c", "-lclFFT", "-lOpenCL", "-lm", "-o", program)
	if output := run(t, program); !strings.HasSuffix(output, "all transforms agree\n") {
		t.Error(output)
	}
}

func TestOpenCV(t *testing.T) {
	onlyInFull(t)
	settings := []string{"OPENCV_OPENCL_DEVICE=Heddle:CPU:", "OPENCV_OPENCL_CACHE_ENABLE=0", "OPENCV_OPENCL_RAISE_ERROR=1"}
	output, err := cltest.Command(t, settings, "/usr/bin/python3", "testdata/opencv_checks.py").CombinedOutput()
	if err != nil || !strings.HasSuffix(string(output), "all operations agree\n") {
		t.Errorf("%v\n%s", err, output)
	}
}
