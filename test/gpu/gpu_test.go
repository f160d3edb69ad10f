package gpu

import (
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// onGPU skips the test on a machine without a GPU.
func onGPU(t *testing.T) *cltest.Env {
	t.Helper()
	return cltest.NewOn(t, cl.DeviceTypeGPU)
}

var buildStandIn = sync.OnceValues(func() ([]byte, error) {
	// GCC takes an atomic update before a comma for an unused value.
	return exec.Command("cc", "-O1", "-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter", "-Wno-unused-value",
		"-pthread", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1",
		"-o", standInPath(), "testdata/driver.c").CombinedOutput()
})

func standInPath() string { return cltest.InBuild("obj/stand-in-cuda.so") }

// withStandIn adds the setting that makes testdata/driver.c a process's NVIDIA driver.
func withStandIn(t *testing.T, settings ...string) []string {
	t.Helper()
	if os.Getenv("LD_PRELOAD") != standInPath() {
		if output, err := buildStandIn(); err != nil {
			t.Fatalf("building the stand-in: %v\n%s", err, output)
		}
	}
	return append(settings, "LD_PRELOAD="+standInPath())
}

// onStandIn runs body in a process with the stand-in, and returns what it printed.
func onStandIn(t *testing.T, body func(e *cltest.Env), settings ...string) string {
	t.Helper()
	return cltest.InProcess(t, withStandIn(t, settings...), func(t *testing.T) {
		if len(devices(t, cl.DeviceTypeGPU)) != 2 {
			t.Fatal("the stand-in's GPUs are missing")
		}
		body(onGPU(t))
	})
}

func hasGPU(t *testing.T) bool { return len(devices(t, cl.DeviceTypeGPU)) > 0 }

// onEither is for tests that run no kernel on the GPU. It prefers a real one.
func onEither(t *testing.T, body func(e *cltest.Env)) {
	t.Helper()
	if hasGPU(t) {
		body(onGPU(t))
	} else {
		onStandIn(t, body)
	}
}

func devices(t testing.TB, kind cl.DeviceTypeBits) []cltest.Handle {
	t.Helper()
	found, count := make([]cltest.Handle, 64), uint32(0)
	if code := cltest.Call("clGetDeviceIDs", cltest.Platform(), kind, len(found), found, &count); code != cl.Success && code != cl.DeviceNotFound {
		t.Fatal("clGetDeviceIDs:", code)
	}
	return found[:count]
}

// together returns an Env for each device, all in one context.
func together(t testing.TB, members ...cltest.Handle) []*cltest.Env {
	t.Helper()
	context := cltest.MustCreate(t, "clCreateContext", nil, len(members), members, nil, nil)
	t.Cleanup(func() { cltest.Must(t, "clReleaseContext", context) })
	var envs []*cltest.Env
	for _, member := range members {
		e := &cltest.Env{T: t, Device: member, Context: context}
		e.Queue = e.NewQueue(0)
		envs = append(envs, e)
	}
	return envs
}

func sequence[T int32 | uint8](n int, value func(i int) int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(value(i))
	}
	return values
}

func noise(n int) []uint8 { return sequence[uint8](n, func(i int) int { return i * 2654435761 >> 13 }) }

func same[T comparable](t testing.TB, what string, got, want []T) {
	t.Helper()
	if slices.Equal(got, want) {
		return
	}
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%s: element %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
		}
	}
	t.Fatalf("%s: %d elements, want %d", what, len(got), len(want))
}
