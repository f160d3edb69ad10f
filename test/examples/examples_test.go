// Package examples runs the programs under examples/.
package examples

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

func inRoot(path string) string { return filepath.Join(cltest.Root(), path) }

// run returns the output of a program that must succeed.
func run(t *testing.T, settings []string, program string, args ...string) string {
	t.Helper()
	output, err := cltest.Command(t, settings, program, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

func expect(t *testing.T, output, pattern string) {
	t.Helper()
	if !regexp.MustCompile(pattern).MatchString(output) {
		t.Errorf("no match for %s in:\n%s", pattern, output)
	}
}

func compile(t *testing.T, compiler, source string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "example")
	run(t, nil, compiler, "-O2", "-Wall", "-Wextra", "-Werror", source, "-lOpenCL", "-o", program)
	return program
}

func TestC(t *testing.T) {
	t.Parallel()
	expect(t, run(t, nil, compile(t, "cc", inRoot("examples/c/mandelbrot.c"))), `(?s)@{20}.*Computed by Heddle on `)
}

func TestPython(t *testing.T) {
	t.Parallel()
	expect(t, run(t, nil, "/usr/bin/python3", inRoot("examples/python/softmax.py")), `^Heddle agrees with NumPy`)
}

func TestGoFromAnotherModule(t *testing.T) {
	t.Parallel()
	module := t.TempDir()
	const path = "github.com/heddle-cl/heddle"
	manifest := fmt.Sprintf("module example\nrequire %s v0.0.0\nreplace %[1]s => %q\n", path, cltest.Root())
	if err := os.WriteFile(filepath.Join(module, "go.mod"), []byte(manifest), 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, nil, "cp", inRoot("examples/go/main.go"), inRoot("go.sum"), module)
	run(t, nil, "go", "-C", module, "build", "-mod=mod")

	program := filepath.Join(module, "example")
	expect(t, run(t, []string{"PATH=" + inRoot("build/bin")}, program), `^pi is about 3\.1416\n$`)
	nowhere := []string{"HEDDLE_COMPILER_DIR=" + module}
	output, _ := cltest.Command(t, nowhere, program).CombinedOutput()
	expect(t, string(output), `install Heddle.*or set HEDDLE_COMPILER_DIR`)
}
