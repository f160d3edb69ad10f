package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

var copies int

// copier returns a kernel that copies integers. Each has a name of its own, so that each is reported.
func (f *fixture) copier() cltest.Handle {
	copies++
	name := fmt.Sprint("copy", copies)
	return f.Kernel("kernel void "+name+"(global int *to, global int *from) { to[get_global_id(0)] = from[get_global_id(0)]; }", "", name)
}

func (f *fixture) part(whole cltest.Handle, origin, size uint64) cltest.Handle {
	return f.Own("clReleaseMemObject", cltest.MustCreate(f.T, "clCreateSubBuffer", whole, 0, cl.BufferCreateTypeRegion, []uint64{origin, size}))
}

func (f *fixture) mapRange(buffer cltest.Handle, flags cl.MapBits, offset, size uint64) (unmap func()) {
	address := cltest.MustCreate(f.T, "clEnqueueMapBuffer", f.Queue, buffer, true, flags, offset, size, 0, nil, nil)
	return func() { cltest.Must(f.T, "clEnqueueUnmapMemObject", f.Queue, buffer, address, 0, nil, nil) }
}

func TestMappedBuffers(t *testing.T) {
	checked(t, "bounds", func(f *fixture) {
		to, from, k := cltest.Zeros[int32](f.Env, 64), cltest.Zeros[int32](f.Env, 64), f.copier()
		unmap := f.mapRange(to, cl.MapRead, 160, 4)
		f.Run(k, []uint64{40}, nil, to, from)
		f.Run(k, []uint64{64}, nil, from, to)
		f.expect("writes beside a mapping, and reads of it", "")
		f.Run(f.copier(), []uint64{64}, nil, to, from)
		f.expect("a write", `write to mapped memory.*work-item \(40\).*offset 160 of argument 'to', which is mapped from 160 to 164`)
		f.Run(f.copier(), []uint64{32}, nil, f.part(to, 128, 128), from)
		f.expect("a write through a sub-buffer", `write to mapped memory.*offset 32 of`)
		unmap()
		f.Run(k, []uint64{64}, nil, to, from)
		f.expect("after unmapping", "")
	})
}

func TestEveryWayToFillABuffer(t *testing.T) {
	checked(t, "all", func(f *fixture) {
		zeros, k := cltest.Zeros[int32](f.Env, 64), f.copier()
		for name, fillHalf := range map[string]func(b cltest.Handle){
			"write":      func(b cltest.Handle) { cltest.Write(f.Env, b, make([]int32, 32)) },
			"sub-buffer": func(b cltest.Handle) { cltest.Write(f.Env, f.part(b, 0, 128), make([]int32, 32)) },
			"kernel":     func(b cltest.Handle) { f.Run(k, []uint64{32}, nil, b, zeros) },
			"map":        func(b cltest.Handle) { f.mapRange(b, cl.MapWrite, 0, 128)() },
			"copy": func(b cltest.Handle) {
				cltest.Must(f.T, "clEnqueueCopyBuffer", f.Queue, zeros, b, 0, 0, 128, 0, nil, nil)
			},
			"fill": func(b cltest.Handle) {
				cltest.Must(f.T, "clEnqueueFillBuffer", f.Queue, b, []byte{1}, 1, 0, 128, 0, nil, nil)
			},
		} {
			buffer := f.unset(0)
			fillHalf(buffer)
			f.Run(f.copier(), []uint64{33}, nil, zeros, buffer)
			f.expect(name, `uninitialised read.*work-item \(32\).*offset 128 of argument 'from'`)
		}
	})
}

func TestRaceBetweenViewsOfOneBuffer(t *testing.T) {
	checked(t, "all", func(f *fixture) {
		whole := cltest.Buffer(f.Env, counting())
		f.Run(f.copier(), []uint64{32}, nil, f.part(whole, 128, 128), whole)
		f.Run(f.copier(), []uint64{64}, nil, whole, whole)
		f.expect("apart, and in place", "")
		k := f.Kernel("kernel void k(global int *x, global int *y) { get_global_id(0) ? (x[0] = 1) : (y[32] = 2); }", "", "k")
		f.Run(k, []uint64{2}, nil, f.part(whole, 128, 128), whole)
		f.expect("overlapping", "data race.*offset 0 of argument 'x'")
	})
}

func TestUseAfterRelease(t *testing.T) {
	checked(t, "bounds", func(f *fixture) {
		gone := cltest.MustCreate(f.T, "clCreateBuffer", f.Context, 0, 256, nil)
		k, idle := f.copier(), f.Kernel("kernel void idle(global int *a) {}", "", "idle")
		f.SetArgs(k, f.unset(0), gone)
		f.SetArgs(idle, gone)
		cltest.Must(f.T, "clReleaseMemObject", gone)
		f.Run(k, []uint64{1}, nil)
		f.expect("a kernel", `^program.cl:1:\d+: use after release.*work-item \(0\).*offset 0 of argument 'from'`)
		f.Run(idle, []uint64{1}, nil)
		f.expect("an unused argument", "use after release: argument 'a' of kernel idle")
		if code := cltest.Call("clReleaseMemObject", gone); code != cl.InvalidMemObject {
			f.T.Errorf("a second release: %v", code)
		}
		f.expect("a call", `use after release: clReleaseMemObject`)
	})
}

func TestSharedVirtualMemory(t *testing.T) {
	checked(t, "all", func(f *fixture) {
		shared := cltest.Handle(cltest.Raw("clSVMAlloc", f.Context, 0, 256, 0))
		run := func(pointer cltest.Handle, items uint64) {
			k := f.copier()
			f.SetArgs(k, f.unset(0))
			cltest.Must(f.T, "clSetKernelArgSVMPointer", k, 1, pointer)
			f.Run(k, []uint64{items}, nil)
		}
		run(shared+16, 60)
		f.expect("up to the end", "")
		run(shared+16, 61)
		f.expect("past the end", "out-of-bounds read.*offset 256 of argument 'from', which has 256 bytes")
		cltest.Raw("clSVMFree", f.Context, shared)
		run(shared+16, 1)
		f.expect("freed", "use after release.*offset 16 of argument 'from'")
	})
}

func TestEnqueuedBlocks(t *testing.T) {
	checked(t, "all", func(f *fixture) {
		properties := []uint64{uint64(cl.QueueProperties), uint64(cl.QueueOnDevice | cl.QueueOnDeviceDefault | cl.QueueOutOfOrderExecModeEnable), 0}
		f.Own("clReleaseCommandQueue", cltest.MustCreate(f.T, "clCreateCommandQueueWithProperties", f.Context, f.Device, properties))
		f.Run(f.Kernel(`kernel void k(global int *a) {
			a[0] = 1;
			enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(64), ^{
				a[get_global_id(0) + 1] = a[0];
			});
		}`, "-cl-std=CL2.0", "k"), []uint64{1}, nil, f.unset(0))
		f.expect("a block", `^program.cl:4:\d+: out-of-bounds write.*a block enqueued by kernel k, work-item \(63\).*argument 'a'`)
	})
}

func TestExitStatus(t *testing.T) {
	t.Parallel()
	tool, file := filepath.Join(cltest.Root(), "build/bin/heddle"), filepath.Join(t.TempDir(), "k.cl")
	const source = "kernel void k(global int *a) { a[get_global_id(0)] = 1; }"
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	const script = `import pyopencl as cl, sys
c = cl.create_some_context(False); q = cl.CommandQueue(c)
cl.Program(c, sys.argv[1]).build().k(q, (3,), None, cl.Buffer(c, 0, 8)).wait()`
	for _, c := range []struct {
		command []string
		status  int
		output  string
	}{
		{[]string{tool, "check", tool, "run", file, "zeros:8"}, 0, "no mistakes found"},
		{[]string{tool, "check", "--bounds", tool, "run", "-g", "9", file, "zeros:8"}, 1, "1 mistake found"},
		{[]string{tool, "check", "sh", "-c", "exit 7"}, 7, "no mistakes found"},
		{[]string{"env", "HEDDLE_CHECK=bounds", "/usr/bin/python3", "-c", script, source}, 1, "1 | " + source},
	} {
		cmd := cltest.Command(t, nil, c.command[0], c.command[1:]...)
		output, _ := cmd.CombinedOutput() // The status is looked at below.
		if status := cmd.ProcessState.ExitCode(); status != c.status || !strings.Contains(string(output), c.output) {
			t.Errorf("%v: status %d\n%s", c.command, status, output)
		}
	}
}
