// Package hosts runs Heddle inside programs whose languages have runtimes of their own.
package hosts

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

// expect runs a program that must succeed and print exactly want.
func expect(t *testing.T, want string, settings []string, program string, args ...string) {
	t.Helper()
	output, err := cltest.Command(t, settings, program, args...).CombinedOutput()
	if err != nil || string(output) != want {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

func TestPython(t *testing.T) {
	t.Parallel()
	// OpenBLAS's threads would take the signals that a habit blocks.
	settings := []string{"OPENBLAS_NUM_THREADS=1", "PYOPENCL_NO_CACHE=1", "HEDDLE_CACHE=off"}
	for _, habit := range []string{
		"threads", "fork", "spawn", "faulthandler-before", "faulthandler-after",
		"interrupt", "blocked-signal", "children-ignored",
	} {
		t.Run(habit, func(t *testing.T) {
			t.Parallel()
			expect(t, "ok\n", settings, "/usr/bin/python3", "testdata/host.py", habit)
		})
	}
}

func TestPythonReportsItsOwnCrash(t *testing.T) {
	t.Parallel()
	output, err := cltest.Command(t, nil, "/usr/bin/python3", "testdata/host.py", "own-crash").CombinedOutput()
	if err == nil || !strings.Contains(err.Error(), "segmentation fault") ||
		!strings.HasPrefix(string(output), "Fatal Python error: Segmentation fault") {
		t.Errorf("got %v\n%s", err, output)
	}
}

func TestJava(t *testing.T) {
	t.Parallel()
	javac, err := exec.LookPath("javac")
	if err == nil {
		javac, err = filepath.EvalSymlinks(javac)
	}
	if err != nil {
		t.Fatal(err)
	}
	include := filepath.Join(filepath.Dir(javac), "../include")
	library := filepath.Join(t.TempDir(), "libnative.so")
	expect(t, "", nil, "cc", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-I"+include, "-I"+include+"/linux",
		"testdata/java/native.c", "-lOpenCL", "-o", library)
	expect(t, "ok\n", []string{"JAVA_TOOL_OPTIONS"}, "java", "-XX:TieredStopAtLevel=1", "-XX:ErrorFile="+library+".log",
		"testdata/java/Host.java", library)
}

func TestCPlusPlus(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "host")
	expect(t, "", nil, "c++", "-Wall", "-Wextra", "-Werror", "testdata/host.cpp", "-lOpenCL", "-o", program)
	expect(t, "ok\n", nil, program)
}

func TestGo(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "host")
	expect(t, "", nil, "go", "build", "-o", program, "./testdata/go")
	expect(t, "ok\n", nil, "timeout", "-sKILL", "120", program)
}
