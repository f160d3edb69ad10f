package ptx

import (
	"fmt"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
)

// folded translates assembly whose operands $1 and $2 are 0x80ff7f01 and 8, and returns the optimised module.
func folded(t *testing.T, assembly string) string {
	t.Helper()
	m := passtest.Module(t, fmt.Sprintf(`define i32 @f() {
		%%r = call i32 asm "%s", "=r,r,r"(i32 u0x80ff7f01, i32 8)
		ret i32 %%r
	}`, assembly))
	if err := Translate(m); err != nil {
		t.Fatal(err)
	}
	if err := m.Verify(); err != nil {
		t.Fatal(err)
	}
	if err := (llvm.Machine{}).RunPasses(m, "default<O1>"); err != nil {
		t.Fatal(err)
	}
	return m.String()
}

func TestValues(t *testing.T) {
	for assembly, want := range map[string]uint32{
		"bfe.s32 $0, $1, $2, 8;":                                                       0x7f,
		"bfe.s32 $0, $1, 16, $2;":                                                      0xffffffff,
		"bfi.b32 $0, $2, $1, 28, 200;":                                                 0x80ff7f01,
		"bfind.shiftamt.s32 $0, $1;":                                                   1,
		"lop3.b32 $0, $1, $2, 0xff, 0xca;":                                             0xfe,
		"shf.l.clamp.b32 $0, $1, $2, 99;":                                              0x80ff7f01,
		"mul.hi.s32 $0, $1, $2; // a comment; with more":                               0xfffffffc,
		"sub.cc.u32 $0, $2, $1; subc.u32 $0, $2, 0;":                                   7,
		"mad.lo.cc.u32 $0, $1, 1, $1; madc.hi.u32 $0, $1, $2, 0;":                      5,
		"$( .reg .b16 a, b; mov.b32 $(a, b$), $1; cvt.s32.s16 $0, b; $)":               0xffff80ff,
		"{ .reg .pred p, q; setp.lt.s32 p|q, $1, $2; selp.u32 $0, 1, 2, q; }":          2,
		"{ .reg .u32 x; mov.u32 x, 1; { .reg .u32 x; mov.u32 x, 2; } mov.u32 $0, x; }": 1,
	} {
		if got := folded(t, assembly); !strings.Contains(got, fmt.Sprintf("ret i32 %d\n", int32(want))) {
			t.Errorf("%s should give %#x:\n%s", assembly, want, got)
		}
	}
}

func TestUnknownIsLeft(t *testing.T) {
	for _, assembly := range []string{
		"add.sat.s32 $0, $1, $2;", "add.u32 $0, $1;", "add.u32 $0, $1, $2, $2;", "add.u32 $0, $1, nowhere;", "addc.u32 $0, $1, $2;",
		"mov.u32 $0, %smid;", "ld.shared.u32 $0, [$1];", "bar.sync 1, $2;", "prmt.b32.f4e $0, $1, $2, 0;", "add.f16x2 $0, $1, $2;",
		"mov.u32 $0, $1; mma.sync.aligned.m8n8k4 {$0}, {$1}, {$2};", "bra away;", "movl $1, $0", "}", "@", "exit;",
	} {
		if got := folded(t, assembly); !strings.Contains(got, " asm ") || strings.Contains(got, "heddle.ptx") {
			t.Errorf("%s was not left alone:\n%s", assembly, got)
		}
	}
}
