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
