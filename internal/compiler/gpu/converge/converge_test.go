package converge

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
)

const declarations = `
declare i32 @lane()
declare i32 @active() convergent
declare i32 @ballot(i32, i1) convergent
declare void @barrier() convergent
declare void @use(i32) convergent
`

func solve(t *testing.T, m llvm.Module, full bool) {
	t.Helper()
	b := m.Context().NewBuilder()
	defer b.Dispose()
	err := Run(llvm.Machine{}, m, b, Kernel{
		Function: m.Function("k"), Query: m.Function("active"), Barriers: []llvm.Value{m.Function("barrier")}, Full: full,
		Ballot:  func(mask, condition llvm.Value) llvm.Value { return b.Call(m.Function("ballot"), mask, condition) },
		Uniform: func(llvm.Value) bool { return false },
	})
	if err == nil {
		err = m.Verify()
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, m)
	}
}

func TestVotesAreFew(t *testing.T) {
	const use = "\n%m = call i32 @active()\ncall void @use(i32 %m)\n"
	for _, c := range []struct{ name, body, want string }{
		{"none after a join", "br i1 %odd, label %a, label %b\na: br label %b\nb:" + use, "call void @use(i32 -1)\nNOT call i32 @ballot"},
		{"none for a uniform branch", "br i1 %uniform, label %a, label %b\nb: ret void\na:" + use, "call void @use(i32 -1)\nNOT call i32 @ballot"},
		{"none in a uniform loop", "br label %a\na:" + use + "br i1 %uniform, label %a, label %b\nb:", "phi i32\nNOT call i32 @ballot"},
		{"one for a divergent branch", "br i1 %odd, label %a, label %b\nb: ret void\na:" + use, "%1 = call i32 @ballot(i32 -1, i1 %odd)\n@use(i32 %1)"},
		{"one for a divergent loop", "br label %a\na:" + use + "br i1 %odd, label %a, label %b\nb:", "%1 = phi i32\n@use(i32 %1)\n@ballot(i32 %1, i1 %odd)"},
		{"a barrier stands for all that are left", "br i1 %odd, label %a, label %b\nb: ret void\na: call void @barrier()" + use, "a:\n@ballot(i32 -1, i1 true)"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := passtest.Module(t, declarations+"define void @k(i1 %uniform) {\n%lane = call i32 @lane()\n%odd = trunc i32 %lane to i1\n"+c.body+"\nret void }")
			solve(t, m, true)
			passtest.Match(t, m.String(), c.want)
		})
	}
}
