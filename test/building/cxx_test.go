package building

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

const cxx = "-cl-std=CLC++2021"

func TestCxxForOpenCL(t *testing.T) {
	e := cltest.New(t)
	for _, standard := range []string{"-cl-std=CLC++", "-cl-std=CLC++2021"} {
		expect(e, buildCleanly(e, e.Source(`
			template <typename T> struct Sum {
				T total;
				Sum(T first) : total(first) {}
				Sum &operator+=(const T &x) { total += x; return *this; }
			};
			struct Counted : Sum<int> { Counted() : Sum<int>(10) { total *= 2; } };
			Counted shared;
			namespace n { constexpr int square(int x) { return x * x; } }
			kernel void k(global int *out) {
				Sum<float> sum(2);
				auto add = [&](float x) { sum += max(x, 0.0f); };
				int terms[] = {n::square(4), 4, -3};
				for (int x : terms) add(x);
				shared += sum.total;
				*out = shared.total;
			}`), standard), 42)
	}
}

func TestCxxBuiltInsAndAddressSpaces(t *testing.T) {
	e := cltest.New(t)
	expect(e, buildCleanly(e, e.Source(`
		namespace lib {
			struct Area { float size; int part() global { return 30; } int part() private { return 2; } };
			float sqrt(Area a) { return ::sqrt(a.size); }
		}
		template <typename T> T min(T a, T b, T c) { return min(min(a, b), c); }
		inline void *operator new(size_t, void *place) { return place; }
		kernel void k(global int *out) {
			float storage;
			lib::Area own, *made = new (&storage) lib::Area{100};
			int *anywhere = out;
			*addrspace_cast<global int *>(anywhere) = min(50, 60, (int)sqrt(*made)) + ((global lib::Area *)out)->part() + own.part();
		}`), cxx), 42)
}

const table = `
	struct Table {
		float roots[100];
		Table() { for (int i = 0; i < 100; i++) roots[i] = sqrt((float)(i * i)); }
	};`

func TestConstructorsRunOnceAndInOrder(t *testing.T) {
	e := cltest.New(t)
	program := buildCleanly(e, e.Source(table+"Table table; int next = table.roots[42];"+storing("next++")), cxx)
	expect(e, program, 42)
	expect(e, program, 43)
	if names := cltest.InfoString(t, "clGetProgramInfo", program, cl.ProgramKernelNames); names != "k" {
		t.Errorf("the kernels are %q", names)
	}
	expect(e, buildCleanly(e, fromBinary(e, binaryOf(e, program)), ""), 42)

	first := compile(e, table+"Table first;", cxx, nil)
	second := compile(e, table+"extern Table first; const Table second;"+storing("first.roots[40] + second.roots[2]"), cxx, nil)
	expect(e, link(e, "", first, second), 42)
}

func TestFaultyConstructorFailsTheBuild(t *testing.T) {
	e := cltest.New(t)
	for source, want := range map[string]string{
		"int f(); int x = f();":                       "undefined function 'f()'",
		"int x = *(volatile global int *)(size_t)16;": "constructing the program's objects",
	} {
		if code, log := e.TryBuild(e.Source(source+storing("x")), cxx); code != cl.BuildProgramFailure || !strings.Contains(log, want) {
			t.Errorf("%s: %v\n%s", source, code, log)
		}
	}
}
