package tool

import (
	"strings"
	"testing"
)

func TestBuildMakesABinaryThatRuns(t *testing.T) {
	s := newShell(t)
	s.write("k.cl", "kernel void k(global int *a) { *a = N; }")
	s.run(tool, "build", "k.cl", "-D", "N=7")
	s.run("rm", "k.cl")
	s.expect("a = [7]\n", "run", "k.bin", "0")
	s.refuse("the output would replace k.bin", "build", "k.bin")
	s.run("truncate", "-s", "-1", "k.bin")
	s.refuse("damaged or cut short", "run", "k.bin", "0")
}

func TestBuildReportsErrorsInTheFile(t *testing.T) {
	s := newShell(t)
	s.write("k.cl", "\r\nkernel void k() { oops; }")
	s.refuse("k.cl:2:19: error", "build", "k.cl")
	s.run("test", "!", "-e", "k.bin")
}

func TestBuildShowsCode(t *testing.T) {
	s := newShell(t, "HEDDLE_CPU_WIDTH=sse4")
	s.write("k.cl", "global float total; kernel void k(global float *a) { a[get_global_id(0)] *= total; } kernel void set() { total = 2; }")
	s.expect("@saxpy(", "build", saxpy, "--emit", "ir")
	s.expect("; stride 4", "build", saxpy, "--emit", "passes")
	s.expect("@heddle_entry(", "build", saxpy, "--emit", "vector-ir")
	s.expect("heddle_entry:", "build", saxpy, "--emit", "asm", "--local", "64")
	s.expect(".target sm_80", "build", saxpy, "--emit", "ptx", "--arch", "80", "--local", "128")
	s.run(tool, "build", "k.cl", "--options", "-cl-std=CL3.0", "-k", "k", "--emit", "ptx", "-o", "k.ptx")
	expectLines(t, s.read("k.ptx"), `mul\.\S*f32`)
	s.refuse("expected one of ir, passes, vector-ir, asm, ptx", "build", saxpy, "--emit", "c")
	s.refuse("--arch 35: expected one of [70", "build", saxpy, "--emit", "ptx", "--arch", "35")
	s.refuse("at most 1024 work-items", "build", saxpy, "--emit", "ptx", "--local", "64,64")
	s.refuse("up to three sizes", "build", saxpy, "--emit", "asm", "--local", "0")
}

func TestBuildNeedsNoGPU(t *testing.T) {
	s := newShell(t, "HEDDLE_DEVICES=cpu")
	s.write("k.cl", "#ifdef __opencl_c_device_enqueue\n#error this is the CPU\n#endif\nkernel void k(global int *a) { *a = 7; }")
	s.expect(".entry", "build", "k.cl", "-d", "gpu", "--emit", "ptx", "--options", "-cl-std=CL3.0")
	s.run(tool, "build", "k.cl", "-d", "gpu", "--options", "-cl-std=CL3.0")
	s.expect("a = [7]\n", "run", "k.bin", "0")
	s.refuse("found no gpu", "run", "k.bin", "-d", "gpu", "0")

	s.write("narrow.cl", "__attribute__((intel_reqd_sub_group_size(8))) kernel void k() {}")
	s.refuse("requires sub-groups of 8, and the device's sizes are [32]", "build", "narrow.cl", "-d", "gpu")
	s.refuse("requires sub-groups of 8", "build", "narrow.cl", "--emit", "ptx")
	s.write("enqueue.spvasm", "OpCapability Addresses OpCapability Kernel OpCapability Linkage OpCapability DeviceEnqueue OpMemoryModel Physical64 OpenCL")
	s.run("spirv-as", "enqueue.spvasm", "-o", "enqueue.spv")
	s.run(tool, "build", "enqueue.spv")
	s.refuse("does not support capability DeviceEnqueue", "build", "enqueue.spv", "-d", "gpu")
}

func TestHalfMultiplyAddCallsNothing(t *testing.T) {
	s := newShell(t)
	s.write("k.cl", `#pragma OPENCL EXTENSION cl_khr_fp16 : enable
		kernel void k(global half *a, global half4 *b) {
			size_t i = get_global_id(0);
			a[i] = mad(a[i], a[i], a[i]);
			b[i] += b[i] * b[i];
		}`)
	if code := s.run(tool, "build", "k.cl", "--emit", "asm"); strings.Contains(code, "__truncdfhf2") {
		t.Errorf("halves are rounded from doubles by a library call:\n%s", code)
	}
}
