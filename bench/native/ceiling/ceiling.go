// Package ceiling has some of the benchmark's kernels written by hand for a CPU, with vector
// intrinsics and threads. They show how fast the machine can do a kernel's work.
//
// Each does the work of its OpenCL kernel, with the same arguments, but is free to order and
// lay out that work otherwise, sums included. It may rely on the workload's sizes being round.
package ceiling

/*
#cgo CFLAGS: -O2 -Wall -Wextra -Werror -Wno-unused-parameter
#include <stdlib.h>
#include "ceiling.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/bench/job"
)

// Kernel is one kernel at one vector width.
type Kernel struct{ function *C.kernel_function }

// Find returns the kernel of that name, or nil. The width is a name that heddle-bench's
// --width takes, or empty for the processor's widest.
func Find(name, width string) *Kernel {
	for _, k := range kernels(width) {
		if C.GoString(k.name) == name {
			return &Kernel{k.function}
		}
	}
	return nil
}

// Task is a kernel with its own copy of a job's buffers.
type Task struct {
	*Kernel
	job     *job.Job
	threads C.unsigned
	memory  []byte
	buffers [][]byte
	launch  C.struct_launch
}

const (
	hugePage = 2 << 20
	margin   = C.CEILING_MARGIN
	// stagger keeps buffers from starting in the same set of a cache.
	stagger = 17 * 64
)

// Prepare makes a task of a job of one launch.
func (k *Kernel) Prepare(j *job.Job, threads int) (*Task, error) {
	room := func(size int) int { return (size+2*margin-1)/margin*margin + stagger }
	size := 2*hugePage + margin
	for _, b := range j.Buffers {
		size += room(b.Size)
	}
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, fmt.Errorf("mapping buffers: %w", err)
	}
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // small pages do as well, only slower
	t := &Task{Kernel: k, job: j, threads: C.unsigned(threads), memory: memory}
	values := memory[-uintptr(unsafe.Pointer(&memory[0]))%hugePage:]
	free := values[margin:]
	for _, b := range j.Buffers {
		t.buffers, free = append(t.buffers, free[:b.Size]), free[room(b.Size):]
	}
	step := j.Steps[0]
	for i, arg := range step.Args {
		if arg.Value != nil {
			t.launch.argument[i] = unsafe.Pointer(&values[8*i])
			copy(values[8*i:], arg.Value)
		} else if arg.Local == 0 {
			t.launch.argument[i] = unsafe.Pointer(&t.buffers[arg.Buffer][0])
		}
	}
	for i, n := range step.Global {
		t.launch.global[i] = C.size_t(n)
	}
	for i, n := range step.Local {
		t.launch.local[i] = C.size_t(n)
	}
	return t, nil
}

// WithThreads gives body a function that runs passes. The threads poll until body returns.
func (t *Task) WithThreads(body func(run func(passes int) error) error) error {
	team := C.team_new(t.function, &t.launch, t.threads)
	if team == nil {
		return errors.New("no memory for the threads")
	}
	defer C.free(unsafe.Pointer(team))
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer C.team_stop(team)
	for thread := range t.threads - 1 {
		helpers.Go(func() { C.team_help(team, thread+1) })
	}
	return body(func(passes int) error {
		for range passes {
			C.team_run(team)
		}
		return nil
	})
}

// RunChecked runs one pass from the initial contents in the arena, and leaves the results there.
func (t *Task) RunChecked(arena []byte) error {
	for i, b := range t.job.Buffers {
		copy(t.buffers[i], arena[b.Offset:])
	}
	err := t.WithThreads(func(run func(int) error) error { return run(1) })
	for i, b := range t.job.Buffers {
		if b.Result != 0 {
			copy(arena[b.Result:], t.buffers[i])
		}
	}
	return err
}

// Release frees the buffers.
func (t *Task) Release() error { return unix.Munmap(t.memory) }
