package gpu

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/test/cltest"
)

// host is a C program that uses the first GPU.
type host struct {
	program  string
	settings []string
}

// buildHost compiles a program for a real GPU, or else for the stand-in.
func buildHost(t *testing.T, source string, realGPU bool, flags ...string) host {
	t.Helper()
	// Without pools and caches, the driver is called for everything.
	h := host{filepath.Join(t.TempDir(), "host"), []string{"HEDDLE_GPU_POOL=0", "HEDDLE_GPU_PINNED_POOL=0", "CUDA_CACHE_DISABLE=1"}}
	flags = append(flags, "-O1", "-Wall", "-Wextra", "-Werror", "-pthread", "-I../../include", "-I../api/testdata", "-DON_GPU")
	if !realGPU {
		flags, h.settings = append(flags, "-DKERNELS_DO_NOTHING"), withStandIn(t, h.settings...)
	}
	if output, err := exec.CommandContext(t.Context(), "cc", append(flags, source, "-lOpenCL", "-ldl", "-o", h.program)...).CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", source, err, output)
	}
	return h
}

// run checks that the program succeeds, and prints what is wanted and no more.
func (h host) run(t *testing.T, want string, args ...string) {
	t.Helper()
	var output strings.Builder
	command := cltest.Command(t, h.settings, h.program, args...)
	command.Stdout, command.Stderr, command.WaitDelay = &output, &output, time.Minute
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	hang, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	context.AfterFunc(hang, func() { _ = command.Process.Kill() })
	if err := command.Wait(); err != nil || output.String() != want {
		t.Errorf("%v: %v, and printed %q, want %q", args, err, &output, want)
	}
}

func TestMachineCodeIsCached(t *testing.T) {
	cltest.InProcess(t, withStandIn(t), func(t *testing.T) {
		t.Setenv("HEDDLE_CACHE", "on")
		t.Setenv("HEDDLE_CACHE_DIR", filepath.Join(t.TempDir(), "cache"))
		e := onGPU(t)
		for i, assembled := range []uintptr{1, 1, 2} {
			if i == 2 { // The driver refuses what is cached.
				cltest.Raw("stand_in_fail_once", "cuModuleLoadData", 200)
			}
			e.Run(e.Kernel("kernel void k(void) {}", "", "k"), []uint64{1}, nil)
			if got := cltest.Raw("stand_in_assembled"); got != assembled {
				t.Errorf("after program %d the assembler has run %d times, want %d", i, got, assembled)
			}
		}
	})
}

func TestHostsOwnUseOfTheDriver(t *testing.T) {
	h := buildHost(t, "testdata/own_cuda.c", hasGPU(t))
	for _, how := range []string{"capture_elsewhere", "capture_here", "synchronise"} {
		t.Run(how, func(t *testing.T) { h.run(t, "", how) })
	}
}

func TestHostDestroysThePrimaryContext(t *testing.T) {
	h := buildHost(t, "testdata/own_cuda.c", false)
	h.run(t, "", "reset")
	h.run(t, "", "reset_and_use")
}

func TestLifetimeOfAHost(t *testing.T) {
	h := buildHost(t, "testdata/lifetime.c", hasGPU(t))
	for _, how := range []string{"exit_handler", "small_thread", "with_child", "exit_while_busy", "print_in_order"} {
		t.Run(how, func(t *testing.T) {
			if how == "print_in_order" {
				onGPU(t)
			}
			h.run(t, "done\n", how)
		})
	}
}

// Other tests preload the stand-in. Here Heddle loads it, as it does the real driver.
func TestExitHandlersThatTheDriverRegistersAsItIsLoaded(t *testing.T) {
	h, folder := buildHost(t, "testdata/lifetime.c", false), t.TempDir()
	if err := os.Symlink(standInPath(), filepath.Join(folder, "libcuda.so.1")); err != nil {
		t.Fatal(err)
	}
	h.settings = append(h.settings, "LD_PRELOAD", "LD_LIBRARY_PATH="+folder+":"+os.Getenv("LD_LIBRARY_PATH"), "STAND_IN_LOADED_LATE=1")
	h.run(t, "done\n", "exit_handler")
}

// These are the programs that hold the promises of docs/reliability.md on the CPU.
func TestHostsSeeNothingOfTheRuntime(t *testing.T) {
	hosts := [][]string{{"signals", "first"}, {"stacks"}}
	if hasGPU(t) {
		hosts = append(hosts, [][]string{
			{"signals", "last"}, {"floating_point"}, {"no_children"}, {"threads"}, {"interrupts"}, {"limits"}, {"broken_pipes"},
		}...)
	}
	for _, args := range hosts {
		t.Run(filepath.Join(args...), func(t *testing.T) {
			t.Parallel()
			buildHost(t, "../api/testdata/"+args[0]+".c", hasGPU(t)).run(t, "", args[1:]...)
		})
	}
}

func TestKernelsInALibrarysConstructor(t *testing.T) {
	onGPU(t)
	library := buildHost(t, "../api/testdata/plugin.c", true, "-DLIBRARY", "-shared", "-fPIC")
	buildHost(t, "../api/testdata/plugin.c", true).run(t, "", library.program)
}

func TestHostsOwnCrashIsLeftAlone(t *testing.T) {
	onGPU(t)
	h := buildHost(t, "../api/testdata/crash.c", true)
	for _, where := range []string{"main", "callback"} {
		output, err := cltest.Command(t, h.settings, h.program, where).CombinedOutput()
		if !strings.HasPrefix(fmt.Sprint(err), "signal: segmentation fault") || len(output) > 0 {
			t.Errorf("a crash in %s ended with %v, and printed %q", where, err, output)
		}
	}
}

func TestMemoryStaysBounded(t *testing.T) {
	onGPU(t)
	if output, err := cltest.Command(t, nil, buildHost(t, "../api/testdata/growth.c", true).program).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func TestHostGetsNoCompilerLibraries(t *testing.T) {
	onGPU(t)
	h := buildHost(t, "../api/testdata/libraries.c", true)
	h.settings = append(h.settings, "LD_LIBRARY_PATH="+t.TempDir()+":"+os.Getenv("LD_LIBRARY_PATH"))
	h.run(t, "")
}
