package loader

import (
	"encoding/binary"
	"strings"
	"testing"
	"unsafe"

	"github.com/heddle-cl/heddle/internal/device/cpu/loader/loadertest"
)

var codeModels = []string{"-mcmodel=tiny"}

const emptyFunctionBytes = 4

func call(t *testing.T, o *Object, name string, x int64) int64 {
	t.Helper()
	address, ok := o.Symbol(name)
	if !ok {
		t.Fatalf("no symbol %s", name)
	}
	return loadertest.Call(address, x)
}

func TestEachWidthOfLoad(t *testing.T) {
	o := mustLoad(t, compile(t, `
		typedef long pair __attribute__((vector_size(16)));
		#define VARIABLE static volatile __attribute__((aligned(16)))
		VARIABLE char a = 1; VARIABLE short b = 20; VARIABLE int c = 300; VARIABLE long d = 4000; VARIABLE pair e = {0, 50000};
		long sum(long x) { return x + a + b + c + d + e[1]; }`, "-mno-global-merge"), nil)
	if got := call(t, o, "sum", 600000); got != 654321 {
		t.Errorf("got %d", got)
	}
}

// A call reaches 128 MiB.
func TestCallsReachTheirStubsBesideLargeConstants(t *testing.T) {
	o := mustLoad(t, compile(t, `__asm__(".section .table, \"a\", %nobits; .zero 200 << 20; .text");
		long fill(long x) { char text[64]; return ((volatile char *)__builtin_memset(text, 7, x))[x - 1]; }`), nil)
	if got := call(t, o, "fill", 9); got != 7 {
		t.Errorf("got %d", got)
	}
}

func TestOutOfReach(t *testing.T) {
	for _, instruction := range []string{"b.eq far", "tbz x0, 1, far", "ldr x0, far", "adr x0, far", "bl far", "ldr x0, [x0, :lo12:far + 4]"} {
		object := compile(t, `__asm__("`+instruction+`; .bss; .balign 8; .zero 200 << 20; far: .zero 8; .text");`)
		if _, err := Load(object, nil); err == nil || !strings.Contains(err.Error(), "cannot reach") {
			t.Errorf("%s: got %v", instruction, err)
		}
	}
}

func TestNoADRPEndsAPage(t *testing.T) {
	o := mustLoad(t, compile(t, `long v = 5;
		__asm__(".text; .balign 4096; .zero 4088; .globl f; f: adrp x1, v; ldr x0, [x1, :lo12:v]; ret");`), nil)
	address, _ := o.Symbol("f")
	if first := binary.LittleEndian.Uint32(unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), 4)); first>>31 != 0 || call(t, o, "f", 0) != 5 {
		t.Errorf("the first instruction is %#x, and f gives %d", first, call(t, o, "f", 0))
	}
}
