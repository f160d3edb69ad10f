package hiptwin

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdlib.h>

// Each of the twin's functions takes some of these, in this order.
static int call(void *function, void *a, void *b, size_t c) { return ((int (*)(void *, void *, size_t))function)(a, b, c); }
static int call_with_size(void *function, void *a, size_t b) { return ((int (*)(void *, size_t))function)(a, b); }
*/
import "C"

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"unsafe"

	"github.com/heddle-cl/heddle/bench/job"
)

// CompilerVariable, in a worker's environment, holds the command that builds a shared library from
// the source that follows it.
const CompilerVariable = "BENCH_HIP_COMPILER"

// Task is a job's twin, loaded and with its memory.
type Task struct {
	job     job.Job
	library unsafe.Pointer
	run     unsafe.Pointer
	buffers []unsafe.Pointer
}

// Prepare builds and loads the twin. The library stays, since some runtimes cannot be unloaded.
func Prepare(j job.Job) (*Task, error) {
	folder, err := os.MkdirTemp("", "heddle-twin-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	source, library := filepath.Join(folder, "twin.cu"), filepath.Join(folder, "twin.so")
	if err := os.WriteFile(source, []byte(Source(&j)), 0o600); err != nil {
		return nil, err
	}
	command := append(strings.Fields(os.Getenv(CompilerVariable)), "-shared", "-o", library, source)
	if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", command[0], err, output)
	}
	path := C.CString(library)
	defer C.free(unsafe.Pointer(path))
	t := &Task{job: j, library: C.dlopen(path, C.RTLD_NOW), buffers: make([]unsafe.Pointer, len(j.Buffers)+1)}
	if t.library == nil {
		return nil, errors.New(C.GoString(C.dlerror()))
	}
	t.run = t.function("twin_run")
	for i, buffer := range j.Buffers {
		if err := check("allocating", C.call_with_size(t.function("twin_alloc"), unsafe.Pointer(&t.buffers[i]), C.size_t(buffer.Size))); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// DeviceName is that of the first device, on which twins run.
func DeviceName() (string, error) {
	t, err := Prepare(job.Job{})
	if err != nil {
		return "", err
	}
	name := make([]byte, 256)
	err = check("finding the device", C.call(t.function("twin_name"), unsafe.Pointer(&name[0]), nil, 0))
	return string(bytes.TrimRight(name, "\x00")), err
}

func (t *Task) function(name string) unsafe.Pointer {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return C.dlsym(t.library, text)
}

func check(what string, code C.int) error {
	if code != 0 {
		return fmt.Errorf("%s: error %d", what, code)
	}
	return nil
}

// Restore gives the buffers their initial contents.
func (t *Task) Restore(arena []byte) (err error) {
	for i, b := range t.job.Buffers {
		err = errors.Join(err, check("writing", C.call(t.function("twin_write"), t.buffers[i], unsafe.Pointer(&arena[b.Offset]), C.size_t(b.Size))))
	}
	return err
}

// RunChecked runs one pass from the initial contents in the arena, and leaves the results there.
func (t *Task) RunChecked(arena []byte) error {
	err := errors.Join(t.Restore(arena), t.Run(1))
	for i, b := range t.job.Buffers {
		if b.Result != 0 && err == nil {
			err = check("reading", C.call(t.function("twin_read"), unsafe.Pointer(&arena[b.Result]), t.buffers[i], C.size_t(b.Size)))
		}
	}
	return err
}

// Run launches some passes and waits for them.
func (t *Task) Run(passes int) error {
	return check("running", C.call_with_size(t.run, unsafe.Pointer(&t.buffers[0]), C.size_t(passes)))
}

// Release frees the memory.
func (t *Task) Release() {
	for i := range t.job.Buffers {
		C.call(t.function("twin_free"), t.buffers[i], nil, 0)
	}
}
