package api_test

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/test/cltest"
)

// hangTime only turns a hang into a failure.
const hangTime = 3 * time.Minute

func tool(t *testing.T, name string, args ...string) {
	t.Helper()
	if output, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", name, err, output)
	}
}

func buildHost(t *testing.T, name string, flags ...string) (program string) {
	t.Helper()
	program = filepath.Join(t.TempDir(), name)
	tool(t, "cc", append([]string{"-O1", "-Wall", "-Wextra", "-Werror", "-pthread", "-I../../include", "testdata/" + name + ".c", "-lOpenCL", "-o", program}, flags...)...)
	return program
}

// runHost builds and runs a C program of testdata, and returns what it printed.
func runHost(t *testing.T, name string, settings []string, wantStatus int, args ...string) (stdout, stderr string) {
	t.Helper()
	return runProgram(t, buildHost(t, name), settings, wantStatus, args...)
}

func runProgram(t *testing.T, program string, settings []string, wantStatus int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, problems bytes.Buffer
	cmd := cltest.Command(t, settings, program, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out, &problems, hangTime
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	limit, cancel := context.WithTimeout(t.Context(), hangTime)
	defer cancel()
	context.AfterFunc(limit, func() { _ = cmd.Process.Kill() })
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != wantStatus {
		t.Fatalf("%s: %v, want status %d\n%s%s", program, err, wantStatus, &out, &problems)
	}
	return out.String(), problems.String()
}

func TestHostsSeeNothingOfTheRuntime(t *testing.T) {
	for _, host := range [][]string{
		{"floating_point"}, {"signals", "first"}, {"signals", "last"}, {"no_children"}, {"threads"}, {"fork"},
		{"interrupts"}, {"stacks"}, {"limits"}, {"masked"}, {"broken_pipes"},
	} {
		t.Run(filepath.Join(host...), func(t *testing.T) {
			t.Parallel()
			if stdout, stderr := runHost(t, host[0], []string{"HEDDLE_CACHE=off"}, 0, host[1:]...); stdout+stderr != "" {
				t.Errorf("printed %q and %q", stdout, stderr)
			}
		})
	}
}

func TestMemoryStaysBounded(t *testing.T) {
	_, report := runHost(t, "growth", nil, 0)
	t.Log(report)
}

func TestExitWithWorkRunningAndBlocked(t *testing.T) {
	if _, stderr := runHost(t, "exit", nil, 7); stderr != "" {
		t.Errorf("printed %q", stderr)
	}
}

func TestPrintfIgnoresTheLocale(t *testing.T) {
	locales := t.TempDir()
	tool(t, "localedef", "-i", "de_DE", "-f", "ISO-8859-1", filepath.Join(locales, "comma"))
	const want = "1.5,2.0,-3.5,4.0 0.25\n"
	if got, _ := runHost(t, "locale", []string{"LOCPATH=" + locales, "LC_ALL=comma"}, 0); got != want {
		t.Errorf("printed %q, want %q", got, want)
	}
}

func TestHostWithRivalLibraries(t *testing.T) {
	folder := t.TempDir()
	rival := filepath.Join(folder, "libstdc++.so.6")
	tool(t, "cc", "-shared", "-fPIC", "-Wl,-soname,libstdc++.so.6", "testdata/rival.c", "-o", rival)
	runHost(t, "libraries", []string{"HEDDLE_CACHE=off", "LD_LIBRARY_PATH=" + folder, "LD_PRELOAD=" + rival}, 0)
}

func TestTooLittleAddressSpaceHidesThePlatform(t *testing.T) {
	program := buildHost(t, "limits")
	// Otherwise each of Go's threads takes 72 MiB, and their number varies.
	fewThreads := []string{"GOMAXPROCS=2", "MALLOC_ARENA_MAX=1"}
	for mebibytes, platforms := range map[string]int{"300": 0, "1300": 0, "1700": 1} {
		_, message := runProgram(t, program, fewThreads, platforms, mebibytes)
		same(t, "a word of ulimit at "+mebibytes, strings.Contains(message, "ulimit -v"), platforms == 0)
	}
}

func TestHostsOwnCrashIsLeftAlone(t *testing.T) {
	program := buildHost(t, "crash")
	for _, where := range []string{"main", "callback"} {
		output, err := cltest.Command(t, nil, program, where).CombinedOutput()
		if cltest.Emulated() {
			output, _, _ = bytes.Cut(output, []byte("qemu: uncaught target signal 11"))
		}
		same(t, "the end of a crash in "+where, strings.TrimSuffix(fmt.Sprint(err), " (core dumped)")+string(output), "signal: segmentation fault")
	}
}

func TestKernelsInALibrarysConstructor(t *testing.T) {
	runHost(t, "plugin", []string{"HEDDLE_CACHE=off"}, 0, buildHost(t, "plugin", "-DLIBRARY", "-shared", "-fPIC"))
}
