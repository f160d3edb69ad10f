package groups_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/spv/spvtest"
	"github.com/heddle-cl/heddle/test/cltest"
)

var exhaustive = flag.Bool("exhaustive", false, "run every function of every type at every required size")

func sizesOf(e *cltest.Env) []uint64 {
	return cltest.InfoSlice[uint64](e.T, "clGetDeviceInfo", e.Device, cl.DeviceSubGroupSizesINTEL)
}

// runAtSize checks the functions whose code depends on the size, for one type and one operator.
func runAtSize(t *testing.T, size uint64) {
	wide := func(n number) []check {
		return []check{clustered(n, "add", int(size)), clustered(n, "max", int(size/2))}
	}
	if !*exhaustive {
		run(t, intType, size, slices.Concat(queryChecks, exchangeChecks, wide(intType),
			folds(intType, "sub_group_non_uniform_", "add"), folds(intType, "work_group_", "add")[:2]))
		return
	}
	run(t, intType, size, slices.Concat(queryChecks, workGroupChecks(intType)))
	for _, n := range numbers {
		run(t, n, size, append(subGroupChecks(n), wide(n)...))
	}
}

func TestEveryRequiredSize(t *testing.T) {
	for _, size := range sizesOf(cltest.New(t)) {
		t.Run(fmt.Sprint(size), func(t *testing.T) { runAtSize(t, size) })
	}
}

func TestDeviceOffersItsSizes(t *testing.T) {
	e := cltest.New(t)
	want := []uint64{4, 8, 16, 32, 64}
	if cltest.Info[cl.DeviceTypeBits](t, "clGetDeviceInfo", e.Device, cl.DeviceType)&cl.DeviceTypeGPU != 0 {
		want = []uint64{32}
	}
	if got := sizesOf(e); !e.Supports("cl_intel_required_subgroup_size") || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v and the extension", got, want)
	}
	for _, size := range []uint64{1, 24, 128} {
		code, log := e.TryBuild(e.Source("#warning first\n"+requiring(size)+"kernel void odd() {}"), "")
		if code != cl.BuildProgramFailure || !strings.Contains(log, fmt.Sprintf("kernel 'odd' requires sub-groups of %d, and the device's sizes are %v", size, want)) {
			t.Errorf("size %d: %v\n%s", size, code, log)
		}
	}
}

func query(e *cltest.Env, k cltest.Handle, name cl.Enum, input ...uint64) (answer uint64) {
	e.T.Helper()
	cltest.Must(e.T, "clGetKernelSubGroupInfo", k, e.Device, name, 8*len(input), input, 8, &answer, nil)
	return answer
}

// expectShape launches a kernel that stores its largest sub-group size and its number of sub-groups.
func expectShape(e *cltest.Env, k cltest.Handle, global, local []uint64, size, count uint64) {
	e.T.Helper()
	out := cltest.Zeros[uint32](e, 2)
	e.Run(k, global, local, out)
	if got := cltest.Read[uint32](e, out); !slices.Equal(got, []uint32{uint32(size), uint32(count)}) {
		e.T.Errorf("%v in groups of %v: the size and count are %v, want %d and %d", global, local, got, size, count)
	}
}

// The kernels share a program and a function, and come from a program binary.
func TestEachKernelKeepsItsOwnSize(t *testing.T) {
	e := cltest.New(t)
	sizes := append(sizesOf(e), 0)
	text := `#ifndef cl_intel_required_subgroup_size
		#error the macro is missing
		#endif
		void report(global uint *out) { out[0] = get_max_sub_group_size(); out[1] = get_num_sub_groups(); }`
	for _, size := range sizes {
		text += fmt.Sprintf("\n%skernel void k%d(global uint *out) { report(out); }", requiring(size), size)
	}
	program := e.Build(text, "-cl-std=CL3.0")
	binary := make([]byte, cltest.Info[uint64](t, "clGetProgramInfo", program, cl.ProgramBinarySizes))
	pointers := []*byte{&binary[0]}
	cltest.Must(t, "clGetProgramInfo", program, cl.ProgramBinaries, 8, pointers, nil)
	program = e.Own("clReleaseProgram", cltest.MustCreate(t, "clCreateProgramWithBinary", e.Context, 1, &e.Device, []int{len(binary)}, pointers, nil))
	if code, log := e.TryBuild(program, ""); code != cl.Success {
		t.Fatalf("%v\n%s", code, log)
	}
	for _, required := range sizes {
		k := e.KernelOf(program, fmt.Sprint("k", required))
		size := query(e, k, cl.KernelMaxSubGroupSizeForNDRange, 10, 10)
		most := cltest.Info[uint64](t, "clGetKernelWorkGroupInfo", k, e.Device, cl.KernelWorkGroupSize)
		got := []uint64{
			query(e, k, cl.KernelCompileSubGroupSizeINTEL), query(e, k, cl.KernelCompileNumSubGroups),
			query(e, k, cl.KernelSubGroupCountForNDRange, 10, 10), query(e, k, cl.KernelMaxNumSubGroups),
			query(e, k, cl.KernelLocalSizeForSubGroupCount, 3), query(e, k, cl.KernelLocalSizeForSubGroupCount, most/size+1),
		}
		want := []uint64{required, 0, (100 + size - 1) / size, most / size, 3 * size, 0}
		if required != 0 && size != required || !slices.Equal(got, want) {
			t.Errorf("requiring %d: size %d, answers %v, want %v", required, size, got, want)
		}
		if limit := cltest.Info[uint32](t, "clGetDeviceInfo", e.Device, cl.DeviceMaxNumSubGroups); most/size > uint64(limit) {
			t.Errorf("requiring %d: %d sub-groups are over the device's %d", required, most/size, limit)
		}
		if attributes := cltest.InfoString(t, "clGetKernelInfo", k, cl.KernelAttributes); strings.Contains(attributes, fmt.Sprintf("size(%d)", size)) != (required != 0) {
			t.Errorf("requiring %d: the attributes are %q", required, attributes)
		}
		expectShape(e, k, []uint64{10, 10}, []uint64{10, 10}, size, want[2])
	}
}

func TestSPIRVExecutionModes(t *testing.T) {
	e := cltest.New(t)
	size := slices.Max(sizesOf(e))
	for options, count := range map[string]string{"": "Mode %k SubgroupsPerWorkgroup 3", "-cl-uniform-work-group-size": "ModeId %k SubgroupsPerWorkgroupId %three"} {
		text := "OpCapability SubgroupDispatch\n" + spvtest.Kernel(
			fmt.Sprintf("OpExecutionMode %%k SubgroupSize %d\nOpExecution%s\n", size, count)+
				"OpDecorate %size BuiltIn SubgroupMaxSize\nOpDecorate %count BuiltIn NumEnqueuedSubgroups",
			"%input = OpTypePointer Input %int\n%size = OpVariable %input Input\n%count = OpVariable %input Input",
			`%a = OpLoad %int %size
			%b = OpLoad %int %count
			%next = OpPtrAccessChain %pointer %out %one
			OpStore %out %a
			OpStore %next %b`)
		il := spvtest.Assemble(t, "1.2", strings.Replace(text, `"k"`, `"k" %size %count`, 1))
		program := e.Own("clReleaseProgram", cltest.MustCreate(t, "clCreateProgramWithIL", e.Context, il, len(il)))
		if code, log := e.TryBuild(program, options); code != cl.Success {
			t.Fatalf("%v\n%s", code, log)
		}
		k := e.KernelOf(program, "k")
		got := []uint64{
			query(e, k, cl.KernelCompileSubGroupSizeINTEL), query(e, k, cl.KernelCompileNumSubGroups), query(e, k, cl.KernelMaxNumSubGroups),
			query(e, k, cl.KernelLocalSizeForSubGroupCount, 3), query(e, k, cl.KernelLocalSizeForSubGroupCount, 2),
		}
		if want := []uint64{size, 3, 3, 3 * size, 0}; !slices.Equal(got, want) {
			t.Errorf("the answers are %v, want %v", got, want)
		}
		expectShape(e, k, []uint64{2*size + 1}, []uint64{2*size + 1}, size, 3)
		expectShape(e, k, []uint64{12 * size}, nil, size, 3)
		expectShape(e, k, []uint64{size, 9}, nil, size, 3)
		for _, local := range []uint64{2 * size, 3*size + 1} {
			if code := e.Launch(k, nil, []uint64{local}, []uint64{local}); code != cl.InvalidWorkGroupSize {
				t.Errorf("groups of %d: %v", local, code)
			}
		}
		const prime = 1009
		if options == "" {
			expectShape(e, k, []uint64{prime}, nil, size, 3)
		} else if code := e.Launch(k, nil, []uint64{prime}, nil); code != cl.InvalidWorkGroupSize {
			t.Errorf("a range that no group divides: %v", code)
		}
	}
}

// A block has the default size, whatever the kernel that asks about it requires.
func TestBlocksKeepTheDefaultSize(t *testing.T) {
	e := cltest.New(t)
	if cltest.Info[uint64](t, "clGetDeviceInfo", e.Device, cl.DeviceDeviceEnqueueCapabilities) == 0 {
		t.Skip("the device has no device-side queues")
	}
	program := e.Build("kernel void plain() {}\n"+requiring(64)+`kernel void parent(global uint *out) {
		out[0] = get_kernel_max_sub_group_size_for_ndrange(ndrange_1D(128, 128), ^{});
		out[1] = get_kernel_sub_group_count_for_ndrange(ndrange_1D(128, 128), ^{});
	}`, "-cl-std=CL2.0")
	size := query(e, e.KernelOf(program, "plain"), cl.KernelMaxSubGroupSizeForNDRange, 128)
	expectShape(e, e.KernelOf(program, "parent"), []uint64{1}, nil, size, 128/size)
}

func TestSpillSizeTellsKernelsApart(t *testing.T) {
	e := cltest.New(t)
	program := e.Build(`kernel void light() {}
		kernel void heavy(global const float *in, global float *out) {
			#define LIVE(i) float x##i = in[get_global_id(0) + i];
			#define STEP(i) x##i = x##i * x##i + in[j];
			#define USE(i) sum += x##i;
			#define TEN(F, i) F(i##0) F(i##1) F(i##2) F(i##3) F(i##4) F(i##5) F(i##6) F(i##7) F(i##8) F(i##9)
			#define ALL(F) TEN(F, 1) TEN(F, 2) TEN(F, 3) TEN(F, 4) TEN(F, 5) TEN(F, 6) TEN(F, 7) TEN(F, 8)
			float sum = 0;
			ALL(LIVE) for (int j = 0; in[j] > 0; j++) { ALL(STEP) } ALL(USE)
			out[get_global_id(0)] = sum;
		}`, "")
	spills := func(name string) uint64 {
		return cltest.Info[uint64](t, "clGetKernelWorkGroupInfo", e.KernelOf(program, name), e.Device, cl.KernelSpillMemSizeINTEL)
	}
	// No processor holds 80 values and their addresses in the registers that the largest work-group leaves it.
	if light, heavy := spills("light"), spills("heavy"); light != 0 || heavy == 0 {
		t.Errorf("an empty kernel spills %d bytes, and one with 80 live values %d", light, heavy)
	}
}
