// Package variants tries to break what the variants of a kernel assume. With CLTEST_DEVICE=gpu it
// does so on a GPU.
package variants

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

const items = 64

var oneRow = []uint64{items}

// foreignPointers lists ways in which a kernel gets a pointer p that is none of its buffer
// arguments. The address is in table[0], in the argument address, in byValue and in variable.
var foreignPointers = []struct{ name, statements string }{
	{"loaded", "p = *(global pointer *)table;"},
	{"integer", "p = (pointer)address;"},
	{"struct", "p = byValue.p;"},
	{"variable", "p = variable;"},
	{"union", "union { ulong bits; pointer p; } u = {table[0]}; p = u.p;"},
	{"copied", "struct box own = *(global struct box *)table; p = unbox(&own);"},
	{"array", "pointer some[2] = {0, 0}; ((ulong *)some)[table[1]] = address; p = some[table[1]];"},
	{"atomic", "p = (pointer)atomic_load_explicit((global atomic_ulong *)table, memory_order_relaxed, memory_scope_device);"},
}

// foreignProgram has a kernel for each of foreignPointers, which gets p and then runs body.
func foreignProgram(e *cltest.Env, body string) cltest.Handle {
	source := `typedef global int *pointer;
		struct box { pointer p; };
		global pointer variable;
		pointer unbox(struct box *b) { return b->p; }
		kernel void remember(ulong address) { variable = (pointer)address; }
		kernel void address_of(global ulong *table, global int *a) { table[0] = (ulong)a; }
	`
	for _, way := range foreignPointers {
		source += fmt.Sprintf(`kernel void %s_(global int *out, global int *a, global ulong *table, ulong address, struct box byValue, uint first) {
			uint i = get_global_id(0); pointer p; %s %s }`, way.name, way.statements, body)
	}
	return e.Build(source, "-cl-std=CL3.0")
}

// eachForeignPointer runs the kernels of a foreignProgram, and expects a result in out.
func eachForeignPointer(e *cltest.Env, program, a cltest.Handle, address uint64, first uint32, want func(i int) int32) {
	e.Run(e.KernelOf(program, "remember"), []uint64{1}, nil, address)
	table := cltest.Buffer(e, []uint64{address, 0})
	for _, way := range foreignPointers {
		out := cltest.Zeros[int32](e, items)
		e.Run(e.KernelOf(program, way.name+"_"), oneRow, nil, out, a, table, address, address, first)
		expect(e, way.name, out, want)
	}
}

func expect(e *cltest.Env, what string, buffer cltest.Handle, want func(i int) int32) {
	e.T.Helper()
	for i, got := range cltest.Read[int32](e, buffer) {
		if got != want(i) {
			e.T.Errorf("%s: element %d is %d, want %d", what, i, got, want(i))
			return
		}
	}
}

func TestForeignPointerIntoAnArgument(t *testing.T) {
	e := cltest.New(t)
	program := foreignProgram(e, "a[i] = -1; p[i] = i; out[i] = a[i];")
	a, table := cltest.Zeros[int32](e, items), cltest.Zeros[uint64](e, 1)
	e.Run(e.KernelOf(program, "address_of"), []uint64{1}, nil, table, a)
	eachForeignPointer(e, program, a, cltest.Read[uint64](e, table)[0], 0, func(i int) int32 { return int32(i) })
}

// farWords returns host memory in which the words from index 2^31 on count from 1. It is mapped
// 2^31 words before its start too, so that an index taken as negative reads 0.
func farWords(t *testing.T) (address uint64) {
	const half = 4 << 31
	memory, err := syscall.Mmap(-1, 0, 2*half+4*items, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE)
	if err != nil {
		t.Skip("no room for 16 GiB of addresses:", err)
	}
	t.Cleanup(func() { _ = syscall.Munmap(memory) })
	for i := range items {
		memory[2*half+4*i] = byte(i + 1)
	}
	return uint64(uintptr(unsafe.Pointer(&memory[half])))
}

// CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM is true by default, so nothing is declared here.
func TestForeignPointerIntoLargeHostMemory(t *testing.T) {
	e := cltest.NewOn(t, cl.DeviceTypeCPU)
	program := foreignProgram(e, "out[i] = p[first + i];")
	eachForeignPointer(e, program, cltest.Zeros[int32](e, 1), farWords(t), 1<<31, func(i int) int32 { return int32(i + 1) })
}

func TestForeignPointerInAnEnqueuedBlock(t *testing.T) {
	e := cltest.NewOn(t, cl.DeviceTypeCPU)
	properties := []uint64{uint64(cl.QueueProperties), uint64(cl.QueueOnDevice | cl.QueueOnDeviceDefault | cl.QueueOutOfOrderExecModeEnable), 0}
	e.Own("clReleaseCommandQueue", cltest.MustCreate(t, "clCreateCommandQueueWithProperties", e.Context, e.Device, properties))
	k := e.Kernel(`kernel void k(global int *out, ulong address, uint first, uint n) {
		global int *p = (global int *)address;
		enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(n), ^{
			uint i = get_global_id(0);
			out[i] = p[first + i];
		});
	}`, "-cl-std=CL3.0", "k")
	out := cltest.Zeros[int32](e, items)
	e.Run(k, []uint64{1}, nil, out, farWords(t), uint32(1<<31), uint32(items))
	expect(e, "block", out, func(i int) int32 { return int32(i + 1) })
}

// A stored binary says nothing of foreign pointers, and must be as safe as a new build.
func TestForeignPointerInAStoredBinary(t *testing.T) {
	e := cltest.New(t)
	binary, err := os.ReadFile("testdata/format-1.bin")
	if err != nil {
		t.Fatal(err)
	}
	program := e.Own("clReleaseProgram", cltest.MustCreate(t, "clCreateProgramWithBinary", e.Context, 1, &e.Device, []int{len(binary)}, []*byte{&binary[0]}, nil))
	if code, log := e.TryBuild(program, ""); code != cl.Success {
		t.Fatal(code, log)
	}
	out, a, table := cltest.Zeros[int32](e, items), cltest.Zeros[int32](e, items), cltest.Zeros[uint64](e, 1)
	e.Run(e.KernelOf(program, "address_of"), []uint64{1}, nil, table, a)
	e.Run(e.KernelOf(program, "aliased"), oneRow, nil, out, a, table)
	expect(e, "aliased", out, func(i int) int32 { return int32(i) })
}
