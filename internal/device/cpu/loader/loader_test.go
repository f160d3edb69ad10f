package loader

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/device/cpu/loader/loadertest"
	"github.com/heddle-cl/heddle/internal/settings"
	host "github.com/heddle-cl/heddle/internal/target"
)

func compile(t testing.TB, source string, flags ...string) []byte {
	t.Helper()
	base := []string{"--target=" + host.HostTriple, "-xc", "-O2", "-fPIC", "-fno-math-errno", "-c", "-o", "-", "-"}
	clang := exec.CommandContext(t.Context(), "clang-22", append(base, flags...)...)
	clang.Stdin, clang.Stderr = strings.NewReader(source), os.Stderr
	object, err := clang.Output()
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func mustLoad(t testing.TB, object []byte, resolve func(string) (uintptr, bool)) *Object {
	t.Helper()
	o, err := Load(object, resolve)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(o.Close)
	return o
}

const (
	sample    = `#include "testdata/sample.c"`
	variables = "long imported = 100;"
	unaligned = "-D_Alignas(x)=" // spares the sample 64 KiB of padding
)

func TestCodeRuns(t *testing.T) {
	imports := mustLoad(t, compile(t, variables), nil)
	for _, flags := range append([]string{"-g", "-fno-plt -ffunction-sections -fdata-sections"}, codeModels...) {
		o := mustLoad(t, compile(t, sample, strings.Fields(flags)...), imports.Symbol)
		for _, c := range []struct {
			function string
			x, want  int64
		}{
			{"count", 2, 42}, {"count", 1, 43}, {"indirect", 4, 8}, {"indirect", 5, -5}, {"import", 1, 101},
			{"weak", 9, 9}, {"fill", 100, 7}, {"fused", 3, 4}, {"halve", 2049, 2048 + 2050},
			{"divide", 1, 1 << 31}, {"vector", 5, 148}, {"choose", 1, 300}, {"choose", 4, 9},
		} {
			address, ok := o.Symbol(c.function)
			if !ok {
				t.Fatalf("%s: no symbol %s", flags, c.function)
			}
			if got := loadertest.Call(address, c.x); got != c.want {
				t.Errorf("%s: %s(%d) = %d, want %d", flags, c.function, c.x, got, c.want)
			}
		}
		if address, _ := o.Symbol("aligned"); address%(1<<16) != 0 {
			t.Errorf("%s: variable at %#x is misaligned", flags, address)
		}
	}
}

func TestEveryMathFunctionResolves(t *testing.T) {
	for _, name := range mathFunctions {
		for _, suffix := range []string{"", "f"} {
			if _, err := hostSymbol(name + suffix); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestProtection(t *testing.T) {
	o := mustLoad(t, compile(t, "long v = 1; long *const p = &v; long f(void) { return v; }"), nil)
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"f": "r-xp", "p": "r-xp", "v": "rw-p"} {
		address, _ := o.Symbol(name)
		got := ""
		for line := range strings.Lines(string(maps)) {
			var start, end uintptr
			if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &got); err == nil && start <= address && address < end {
				break
			}
		}
		if got != want {
			t.Errorf("%s lies in %s memory, want %s", name, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ source, flag, want string }{
		{`int system(const char *); int f(void) { return system(""); }`, "-O2", `undefined symbol "system"`},
		{"void Sleef_none(void); void f(void) { Sleef_none(); }", "-O2", `undefined symbol "Sleef_none"`},
		{"_Thread_local int x;", "-O2", "thread-local"},
		{"volatile int x; __attribute__((constructor)) void f(void) { x = 1; }", "-O2", "constructors"},
		{"char big[3L << 30];", "-O2", "exceed the limit"},
		{`int x; __asm__(".data; .4byte x");`, "-O2", "not position-independent"},
		{"int x;", "--target=i386-linux-gnu", "not a 64-bit relocatable"},
		{"int x;", "--target=riscv64-linux-gnu", "not a 64-bit relocatable"},
	} {
		if _, err := Load(compile(t, c.source, c.flag), nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.source, err, c.want)
		}
	}
}

func TestPerfMap(t *testing.T) {
	t.Setenv(settings.PerfMap.Name, "on")
	t.Cleanup(func() { _ = os.Remove(perfMapPath()) })
	o := mustLoad(t, compile(t, `static void blur(void) {} void entry(void) __attribute__((alias("blur")));
		void *keep(void) { return blur; }`, "-O0"), nil)
	address, _ := o.Symbol("entry")
	got, err := os.ReadFile(perfMapPath())
	if err != nil || !bytes.Contains(got, fmt.Appendf(nil, "%x %x blur\n", address, emptyFunctionBytes)) || bytes.Contains(got, []byte("entry")) {
		t.Errorf("got %q, %v; want only the name blur at %x", got, err, address)
	}
}

func resolveAnything(string) (uintptr, bool) { return 0x1000, true }

func TestDamagedObjects(t *testing.T) {
	object := compile(t, sample, unaligned)
	for i := range object {
		if o, err := Load(object[:i], resolveAnything); err == nil {
			o.Close()
			t.Fatalf("an object cut to %d of %d bytes loaded", i, len(object))
		}
		damaged := slices.Clone(object)
		damaged[i] ^= 0xff
		checkLoad(t, damaged)
	}
}

// checkLoad requires an error or an object, and no panic.
func checkLoad(t *testing.T, object []byte) {
	t.Helper()
	o, err := Load(object, resolveAnything)
	if (o == nil) == (err == nil) {
		t.Fatalf("got %v, %v", o, err)
	}
	if o != nil {
		o.Close()
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(compile(f, variables))
	f.Add(compile(f, sample, unaligned))
	f.Add(compile(f, sample, unaligned, codeModels[0]))
	f.Fuzz(checkLoad)
}
