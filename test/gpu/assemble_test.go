// Package gpu tests the NVIDIA device. Without a GPU, its kernels are still compiled to PTX and
// assembled.
package gpu

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/heddle-cl/heddle/bench/kernels"
	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/device/gpu"
	"github.com/heddle-cl/heddle/internal/target"
	"github.com/heddle-cl/heddle/test/cltest"
)

var keepPTX = flag.String("ptx", "", "keep the PTX in this folder")

var (
	hopper = target.NVIDIA(90, 80)
	volta  = target.NVIDIA(70, 80)
)

var findAssembler = sync.OnceValues(func() ([]byte, error) {
	return exec.Command(filepath.Join(cltest.Root(), "scripts/install-ptxas")).Output()
})

func TestMain(m *testing.M) {
	build.SetHome(filepath.Join(cltest.Root(), "build/lib/heddle"))
	_ = os.Setenv("HEDDLE_CACHE", "off") // the names are valid
	_ = os.Setenv("HEDDLE_VERIFY_PASSES", "on")
	os.Exit(m.Run())
}

func assemble(t *testing.T, name string, gpu target.Target, text []byte) {
	t.Helper()
	path, err := findAssembler()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && failure.ExitCode() == 3 {
		t.Skipf("%s", failure.Stderr)
	} else if err != nil {
		t.Fatal("installing ptxas:", err)
	}
	folder := *keepPTX
	if folder == "" {
		folder = t.TempDir()
	}
	file := filepath.Join(folder, name+".ptx")
	if err := os.WriteFile(file, text, 0o600); err != nil {
		t.Fatal(err)
	}
	assembler := exec.Command(strings.TrimSpace(string(path)), "-arch="+gpu.Name, "-O1", "-o", os.DevNull, file)
	if output, err := assembler.CombinedOutput(); err != nil {
		t.Errorf("ptxas on %s: %v\n%s", name, err, output)
	}
}

func compile(t *testing.T, source string) *build.Binary {
	t.Helper()
	binary, log, err := build.Build(build.Input{Source: source}, build.Options{Standard: "CL3.0"}, *gpu.Language())
	if err != nil {
		t.Fatal(log)
	}
	return binary
}

func generate(t *testing.T, b *build.Binary, k *abi.Kernel, gpu target.Target, variant abi.Generate) abi.GPUCode {
	t.Helper()
	variant.Kernel, variant.Target = *k, gpu
	if b.Program.VariableBytes != 0 {
		code, err := b.Variables(&gpu)
		if err != nil {
			t.Fatal(err)
		}
		assemble(t, "variables", gpu, code.GPU.Text)
		for i, name := range code.GPU.Variables {
			variant.Variables = append(variant.Variables, abi.Variable{Name: name, Address: uint64(i+1) << 40})
		}
	}
	code, err := b.Generate(&variant)
	if err != nil {
		t.Fatal(err)
	}
	return code.GPU
}

func tunedVariant(k *abi.Kernel) abi.Generate {
	var values []abi.KnownValue
	for i, arg := range k.Args {
		if arg.TypeName == "int" || arg.TypeName == "uint" {
			values = append(values, abi.KnownValue{Arg: uint32(i), Bits: 4096})
		}
	}
	return abi.Generate{
		Assumptions: abi.Assumptions{
			LocalSize: [3]uint32{16, 16, 1}, OneGrid: true, Dims: 2, GlobalSize: [3]uint32{4096, 4096, 1},
			Disjoint: true, Aligned: true, Known: abi.Know(values),
		},
		Schedule: abi.Schedule{MaxCoarsening: [2]uint32{4, 4}, DependentLaunch: true},
	}
}

func TestKernelsAssemble(t *testing.T) {
	for _, files := range []fs.FS{kernels.Files, os.DirFS("testdata")} {
		names, _ := fs.Glob(files, "*.cl") // the pattern is valid
		for _, name := range names {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				source, err := fs.ReadFile(files, name)
				if err != nil {
					t.Fatal(err)
				}
				b := compile(t, string(source))
				for i := range b.Program.Kernels {
					k := &b.Program.Kernels[i]
					assemble(t, k.Name+".generic", volta, generate(t, b, k, volta, abi.Generate{}).Text)
					assemble(t, k.Name+".tuned", hopper, generate(t, b, k, hopper, tunedVariant(k)).Text)
				}
			})
		}
	}
}

// A miscompile is bisected by skipping passes, so the code must still be valid without them.
func TestOptionalPassesCanBeSkipped(t *testing.T) {
	cltest.InProcess(t, []string{"HEDDLE_SKIP_PASSES=gpu.*"}, func(t *testing.T) {
		for _, source := range []string{rowKernel(rowCases[0].body), laneKernel(laneCases[3]), localPointerKernel(localPointerCases[4])} {
			b := compile(t, source)
			k := &b.Program.Kernels[0]
			code := generate(t, b, k, hopper, tunedVariant(k))
			if code.Coarsening != [2]uint32{1, 1} || code.Signals {
				t.Errorf("coarsened by %d; signals: %t", code.Coarsening, code.Signals)
			}
			assemble(t, "plain", hopper, code.Text)
		}
	})
}

func TestGeneratedCode(t *testing.T) {
	const head = "kernel void k(global float *out, global const float *in, int n) { int i = get_global_id(0);\n"
	for _, c := range []struct {
		name, body       string
		generic          bool
		wanted, unwanted string
	}{
		{name: "disjoint input uses the read-only cache", body: "out[i] = in[i];", wanted: "ld.global.nc"},
		{name: "also beside an atomic load of another buffer", body: "out[i] = in[i] + atomic_load((global atomic_int *)out);", wanted: "ld.global.nc"},
		{name: "input that may overlap does not", body: "out[i] = in[i];", generic: true, unwanted: ".nc"},
		{name: "a load stays behind a barrier", body: "out[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); out[i] += 1;", wanted: "ld.global.b32"},
		{name: "a known size removes the guard", body: "if (i < n) out[i] = 1;", unwanted: "setp"},
		{name: "aligned loads merge", body: "out[i] = in[4 * i] + in[4 * i + 1] + in[4 * i + 2] + in[4 * i + 3];", wanted: ".v4."},
		{name: "division is the quick kind", body: "out[i] = sqrt(in[i]) / n;", wanted: "div.full.f32", unwanted: "sqrt.rn"},
		{name: "separate statements never fuse", body: "float p = in[i] * in[i]; out[i] = p + 1;", wanted: "mul.rn.f32"},
		{name: "atomics stay on the GPU", body: "atomic_inc((global int *)out);", unwanted: ".sys"},
		{name: "an array that loops index lives in registers", body: "float a[40]; for (int j = 0; j < 40; j++) a[j] = in[j] * i;" +
			"for (int j = 0; j < 40; j++) out[i] += a[j] * a[39 - j];", unwanted: ".local"},
		{name: "a long loop takes several trips at once", body: "float s = 0; for (int j = 0; j < n; j++) s += in[j * n + i]; out[i] = s;", wanted: "262144;"},
		{name: "a whole warp is named", body: "out[i] = sub_group_shuffle(in[i], 3);", wanted: "shfl", unwanted: "activemask"},
		{name: "a part of a warp votes", body: "if (in[i] > 0) out[i] = sub_group_broadcast_first(in[i]);", wanted: "vote.sync.ballot", unwanted: "activemask"},
		{name: "bytes of a word become floats by arithmetic", body: "out[i] = (as_uint(in[i]) >> 8 & 255) * 0.3f;", wanted: "fma.rn", unwanted: "cvt.rn"},
		{name: "a loaded byte converts as a word", body: "out[i] = ((global const uchar *)in)[i];", wanted: "cvt.rn.f32.u32", unwanted: "f32.u16"},
		{name: "saturation is one instruction", body: "((global uchar *)out)[i] = convert_uchar_sat_rte(in[i]);", wanted: "cvt.rni.u8.f32", unwanted: "max"},
		{name: "a hash function adds on the multiplier", body: "uint h = as_uint(in[i]); for (int j = 0; j < 32; j++) h += rotate(h, 5u) ^ h >> 3;" +
			"out[i] = as_float(h);", wanted: "mad.lo.s32"},
		{name: "strings are not rewritten", body: `out[i] = ((constant char *)"addrspace(2)")[i];`, wanted: "40, 50, 41"},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := compile(t, head+c.body+"}")
			k := &b.Program.Kernels[0]
			variant := tunedVariant(k)
			variant.Schedule.DependentLaunch = false // which adds a branch of its own
			if c.generic {
				variant = abi.Generate{}
			}
			text := string(generate(t, b, k, hopper, variant).Text)
			if !strings.Contains(text, c.wanted) || c.unwanted != "" && strings.Contains(text, c.unwanted) {
				t.Errorf("wanted %q and not %q in:\n%s", c.wanted, c.unwanted, text)
			}
		})
	}
}
