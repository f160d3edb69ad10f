package hip

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var onCPU = []string{"HEDDLE_DEVICES=cpu"}

// copyProject returns a folder with the sample project in it. Its name has a blank.
func copyProject(t *testing.T) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "my project")
	if err := os.CopyFS(folder, os.DirFS("testdata/project")); err != nil {
		t.Fatal(err)
	}
	return folder
}

func write(t *testing.T, folder, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// withCompilers runs a script in a shell that has taken `heddle env --compilers`.
func withCompilers(t *testing.T, folder, script string) string {
	t.Helper()
	return run(t, folder, onCPU, "sh", "-ec", `eval "$("$0" env --compilers)"; `+script, heddle)
}

const projectResult = `(?m)^149$`

func TestCMake(t *testing.T) {
	for _, language := range []string{"HIP", "CUDA"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			output := withCompilers(t, copyProject(t), "cmake -B out -DLANGUAGE="+language+" -DCMAKE_BUILD_TYPE=Release; cmake --build out; out/main")
			expect(t, output, projectResult)
		})
	}
}

// Only device code needs the helper, and the linker must still take it from the archive.
func TestMakeWithAnArchiveOfDeviceCode(t *testing.T) {
	t.Parallel()
	folder := copyProject(t)
	write(t, folder, "Makefile", `
main: main.cpp scale.o libhelper.a
	$(CC) -DUSE_CUDA main.cpp scale.o -L. -lhelper -lcudart -o $@
libhelper.a: helper.o
	$(CC) -lib $< -o $@
%.o: %.cu
	$(CC) -dc -MMD -O2 -std=c++17 -gencode arch=compute_80,code=sm_80 -Xcompiler -Wall,-Wextra --use_fast_math -Xptxas=-v $<
-include *.d
`)
	expect(t, withCompilers(t, folder, "make CC=nvcc; ./main"), projectResult)
	expect(t, withCompilers(t, folder, "make CC=nvcc -q; make CC=nvcc -n -W api.h"), `helper\.cu`)
	output, _ := try(t, folder, nil, heddle, "nvcc", "-DUSE_CUDA", "main.cpp", "scale.o")
	expect(t, output, `undefined reference to .scaled\(int\)`)
}

func TestSharedLibrary(t *testing.T) {
	t.Parallel()
	expect(t, withCompilers(t, copyProject(t), `
		hipcc -fgpu-rdc -fPIC -shared --offload-arch=gfx90a scale.cu helper.cu -o libkernels.so
		g++ main.cpp -I"$HIP_PATH/include" -L. -L"$HIP_PATH/lib" -lkernels -lamdhip64 -Wl,-rpath,. -o main
		./main`), projectResult)
}

func TestAnArchiveBeforeItsUser(t *testing.T) {
	t.Parallel()
	expect(t, withCompilers(t, copyProject(t), `
		hipcc -fgpu-rdc --emit-static-lib scale.cu helper.cu -o libkernels.a
		hipcc libkernels.a main.cpp; ./a.out`), projectResult)
}

// Each object was compiled from testdata/stored/sample.hip by the first release that wrote its format.
// They are never made anew: executables hold the same device images, calls and structs.
func TestObjectsOfEveryFormatStillRun(t *testing.T) {
	t.Parallel()
	objects, _ := filepath.Glob("testdata/stored/format-*.o")
	if len(objects) == 0 {
		t.Fatal("no samples")
	}
	for _, object := range objects {
		program := filepath.Join(t.TempDir(), "program")
		run(t, "", nil, heddle, "hipcc", object, "-o", program)
		onEachDevice(t, func(t *testing.T, settings []string) {
			expect(t, run(t, "", settings, program), `^kernel: 6304\nhost: 6304 2 32\n$`)
		})
	}
}

func TestAFileOfDeviceFunctionsAlone(t *testing.T) {
	t.Parallel()
	folder := copyProject(t)
	write(t, folder, "functions.cu", "__device__ int scaled(int x) { return x * 6 + 1; }")
	write(t, folder, "variables.cu", "__device__ int factor = 6;")
	expect(t, withCompilers(t, folder, "nvcc -rdc=true -DUSE_CUDA main.cpp scale.cu functions.cu variables.cu; ./a.out"), projectResult)
}

func TestScopesOnTheGPU(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	write(t, folder, "scopes.cu", `__global__ void k(int *p) {
		__threadfence(); p[3] = atomicOr(p, 2); __threadfence_system(); p[4] = atomicMax_system(p + 1, 3); p[5] = atomicCAS_system(p + 2, 4, 5);
		p[6] = atomicAdd_system((float *)p + 7, 1); p[8] = atomicAdd_system((double *)p + 5, 1);
	}`)
	ptx := run(t, folder, nil, heddle, "build", "scopes.cu", "--emit", "ptx")
	expect(t, ptx, `(?s)sc\.gpu;.*atom\.global\.or.*sc\.sys;.*\.sys\S*\.max.*\.sys\S*\.cas.*\.sys\S*\.add\.f32.*\.sys\S*\.add\.f64`)
}

func TestHostCode(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	write(t, folder, "host.cu", "\uFEFF#include <omp.h>\r\n#include <immintrin.h>\r\n#include <iostream>\r\nint main() {\r\nint threads = 0;\r\n"+
		"#pragma omp parallel num_threads(3) reduction(+:threads)\r\nthreads++;\r\n"+
		`asm volatile("pause"); try { throw threads; } catch (int n) { std::cout << n << WORD << __CUDA_ARCH_LIST__; } }`)
	write(t, folder, "flags", "\uFEFF-Xcompiler=-fopenmp\r\n'-DWORD=\" of \"'\r\n")
	expect(t, run(t, folder, nil, heddle, "nvcc", "--options-file", "flags", "-arch=sm_86", "-run", "host.cu"), `^3 of 860$`)
	expect(t, run(t, folder, nil, heddle, "nvcc", "-E", "-DWORD=marker", "host.cu"), `<< marker << 750`)
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	for _, c := range []struct{ source, flags, message string }{
		{"int main() { cudaIpcGetMemHandle(0, 0); }", "", `cudaIpcGetMemHandle`},
		{"#include <mma.h>", "", `(?i)tensor cores`},
		{"#include <cublas_v2.h>", "", `<cublas_v2\.h>: Heddle does not have`},
		{"__global__ void k() {\n asm volatile(\"wgmma.fence.sync.aligned;\"); }", "", `a\.cu:2:\d+: error: inline assembly .*wgmma\.fence`},
		{"__global__ void k() { asm volatile(\"wgmma.fence.sync.aligned;\"); }", "-rdc=true", `wgmma\.fence`},
		{"__device__ int f();\n__global__ void k(int *p) { *p = f(); }", "", `a\.cu:2:\d+: error: undefined function 'f\(\)'`},
		{"__global__ void k() { unknown(); }", "", `a\.cu:1:\d+: error: .*'unknown'`},
		{"", "--no-such-flag", `--no-such-flag`},
		{"", "-rdc=maybe", `-rdc must be true or false`},
		{"", "-o a.cu", `both the source and the output`},
		{"", "absent.cu", `absent\.cu`},
	} {
		t.Run(c.message, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			write(t, folder, "a.cu", c.source)
			output, err := try(t, folder, nil, append([]string{heddle, "nvcc", "-c", "a.cu"}, strings.Fields(c.flags)...)...)
			if err == nil {
				t.Error("it compiled")
			}
			expect(t, output, c.message)
		})
	}
}

func TestOpenCLInTheSameProcess(t *testing.T) {
	t.Parallel()
	program := compile(t, "testdata/with_opencl.hip", "-lOpenCL")
	onEachDevice(t, func(t *testing.T, settings []string) { run(t, "", settings, program) })
}
