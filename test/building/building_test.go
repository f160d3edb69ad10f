// Package building tests, through the loader, what happens between a program's source and its code.
package building

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// storing returns a kernel k that stores an expression's value.
func storing(expression string) string {
	return "kernel void k(global int *out) { *out = " + expression + "; }"
}

// expect runs a built program's kernel k, and checks what it stores.
func expect(e *cltest.Env, program cltest.Handle, want int32) {
	e.T.Helper()
	out := cltest.Buffer(e, []int32{-1, -1, -1, -1})
	e.Run(e.KernelOf(program, "k"), []uint64{1}, nil, out)
	if got := cltest.Read[int32](e, out)[0]; got != want {
		e.T.Errorf("the kernel stored %d, want %d", got, want)
	}
}

// buildCleanly builds a program that deserves an empty log.
func buildCleanly(e *cltest.Env, program cltest.Handle, options string) cltest.Handle {
	e.T.Helper()
	if code, log := e.TryBuild(program, options); code != cl.Success || log != "" {
		e.T.Fatalf("clBuildProgram: %v\n%s", code, log)
	}
	return program
}

// alone runs body in a process of its own, which must print nothing.
func alone(t *testing.T, settings []string, body func(e *cltest.Env)) {
	t.Helper()
	if output := cltest.InProcess(t, settings, func(t *testing.T) { body(cltest.New(t)) }); output != "" {
		t.Errorf("the application printed %q", output)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o700))
}
