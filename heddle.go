// Package heddle runs OpenCL C kernels from Go, on the CPU or on an NVIDIA GPU. It stands on
// Heddle's runtime directly, so it needs no OpenCL loader or headers.
//
// [Open] gives a [Queue], which runs commands on one device in order. Programs and buffers are
// made on a queue, and closing it frees them. [OpenShared] gives several that share their buffers.
// Everything is safe for concurrent use.
//
// Building needs heddle-compiler, which comes with Heddle's packages; see [ErrNoCompiler].
//
// A cancelled context ends a wait. It does not stop a kernel that has been launched.
package heddle

import (
	"context"
	"errors"
	"fmt"

	"github.com/heddle-cl/heddle/internal/build"
)

var (
	// ErrClosed reports the use of a closed queue, program or buffer.
	ErrClosed = errors.New("use after Close")
	// ErrNoDevice reports that the machine has no device of the kind asked for.
	ErrNoDevice = errors.New("no such device")
	// ErrNoCompiler reports that heddle-compiler was not found. It is looked for in the folder
	// HEDDLE_COMPILER_DIR, beside the program, and in the installations of the heddle command on
	// PATH, in /usr/local and in /usr.
	ErrNoCompiler = build.ErrNoCompiler
)

// BuildError is the error of a program that does not compile.
type BuildError struct {
	// Log holds the compiler's messages, with file, line and column.
	Log string
}

func (e *BuildError) Error() string { return fmt.Sprintf("the build failed:\n%s", e.Log) }

// await returns the result of wait, or the context's error if that comes first. Wait then
// goes on by itself.
func await(ctx context.Context, wait func() error) error {
	if ctx.Done() == nil {
		return wait()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- wait() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
