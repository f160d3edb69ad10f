package specialise

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
)

func TestAssumptionsThatAKernelKeeps(t *testing.T) {
	const frame = `
		declare void @use(ptr addrspace(1))
		declare void @escape(ptr)
		define internal ptr addrspace(1) @first(ptr %s) noinline optnone {
			%p = load ptr addrspace(1), ptr %s
			ret ptr addrspace(1) %p
		}
		define void @k(ptr addrspace(1) %a, i64 %n) {
			%s = alloca [2 x ptr addrspace(1)]
			%slot = getelementptr ptr addrspace(1), ptr %s, i64 %n
	`
	const load = "\n%p = load ptr addrspace(1), ptr %s"
	for _, c := range []struct {
		name, body      string
		disjoint, small bool
	}{
		{"an offset", "%p = getelementptr i8, ptr addrspace(1) %a, i64 %n", true, true},
		{"a private array of arguments", "store ptr addrspace(1) %a, ptr %slot" + load, true, true},
		{"a struct of arguments for a function", "store ptr addrspace(1) %a, ptr %s\n%p = call ptr addrspace(1) @first(ptr %s)", true, true},
		{"a round trip through an integer", "%i = ptrtoint ptr addrspace(1) %a to i64\n%p = inttoptr i64 %i to ptr addrspace(1)", true, true},
		{"a large variable", "%big = alloca [3000000000 x i8]\n%p = freeze ptr addrspace(1) %a", true, false},
		{"a pointer in a buffer", "%p = load ptr addrspace(1), ptr addrspace(1) %a", false, false},
		{"a pointer behind an unspecified value", `%q = udiv i64 %n, 0
			%c = icmp eq i64 %q, %n
			%loaded = load ptr addrspace(1), ptr addrspace(1) %a
			%p = select i1 %c, ptr addrspace(1) %loaded, ptr addrspace(1) null`, false, false},
		{"an integer", "%p = inttoptr i64 %n to ptr addrspace(1)", false, false},
		{"a constant address", "%p = getelementptr i8, ptr addrspace(1) inttoptr (i64 4096 to ptr addrspace(1)), i64 %n", false, false},
		{"an integer in a private array", "store i64 %n, ptr %slot" + load, false, false},
		{"a variable that escapes", "call void @escape(ptr %s)" + load, false, false},
		{"an exchange", "%p = atomicrmw xchg ptr addrspace(1) %a, ptr addrspace(1) null monotonic", false, false},
	} {
		m := passtest.Module(t, frame+c.body+"\ncall void @use(ptr addrspace(1) %p)\nret void\n}")
		r := abi.Generate{Assumptions: abi.Assumptions{SmallIDs: true, SmallBuffers: true, Disjoint: true}}
		if err := DropUnsoundAssumptions(m, &r); err != nil {
			t.Fatal(err)
		}
		if want := (abi.Assumptions{SmallIDs: true, SmallBuffers: c.small, Disjoint: c.disjoint}); r.Assumptions != want {
			t.Errorf("%s: got %+v, want %+v", c.name, r.Assumptions, want)
		}
	}
}
