package analysis

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
)

// reachable lists the blocks that paths from start lead to without passing through avoided.
func reachable(start, avoided llvm.Block) map[llvm.Block]bool {
	seen := map[llvm.Block]bool{}
	for pending := []llvm.Block{start}; len(pending) > 0; pending = pending[1:] {
		if b := pending[0]; !seen[b] && b != avoided {
			seen[b] = true
			pending = append(pending, b.Terminator().Successors()...)
		}
	}
	return seen
}

func TestRandomGraphsAgreeWithTheDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	irreducible := 0
	for range 300 {
		const blocks = 7
		var text strings.Builder
		text.WriteString("define void @f(i1 %c) {\nbr label %b0\n")
		for i := range blocks {
			fmt.Fprintf(&text, "b%d: br i1 %%c, label %%b%d, label %%b%d\n", i, i+1+random.IntN(blocks-i), random.IntN(blocks+1))
		}
		fmt.Fprintf(&text, "b%d: ret void\n}", blocks)
		f := passtest.Module(t, text.String()).Function("f")
		g := NewCFG(f)
		if g.Irreducible {
			irreducible++
		}
		if HasCycle(f) != (g.Irreducible || len(g.Loops) > 0) {
			t.Fatalf("HasCycle disagrees with the loops of\n%s", &text)
		}
		for _, a := range g.Order {
			avoiding := reachable(f.EntryBlock(), a)
			for _, b := range g.Order {
				if g.Dominates(a, b) == avoiding[b] {
					t.Fatalf("wrong dominance of %s over %s in\n%s", a.Value().Name(), b.Value().Name(), &text)
				}
			}
		}
		for _, l := range g.Loops {
			for _, b := range g.Order {
				onward := reachable(b, l.Header)
				inside := b == l.Header || slices.ContainsFunc(l.Latches, func(latch llvm.Block) bool { return onward[latch] })
				if l.Contains(b) != inside || slices.Contains(l.Blocks, b) != inside {
					t.Fatalf("%s is wrongly placed for the loop at %s in\n%s", b.Value().Name(), l.Header.Value().Name(), &text)
				}
			}
		}
	}
	if irreducible == 0 || irreducible == 300 {
		t.Errorf("%d graphs are irreducible", irreducible)
	}
}

func TestCountedLoops(t *testing.T) {
	g := NewCFG(passtest.Module(t, `define void @f(i32 %n) {
	entry:
		br label %outer
	outer:
		%i = phi i32 [ 1, %entry ], [ %twice, %latch ]
		br label %inner
	inner:
		%j = phi i32 [ %next, %inner ], [ 4, %outer ]
		%next = add i32 %j, 3
		%more = icmp sgt i32 34, %next
		br i1 %more, label %inner, label %latch
	latch:
		%twice = add i32 %i, %i
		%again = icmp slt i32 %twice, %n
		br i1 %again, label %outer, label %end
	end:
		ret void
	}`).Function("f"))
	outer, inner := g.Loops[0], g.Loops[1]
	if outer.Innermost || !inner.Innermost || inner.Parent != outer {
		t.Errorf("wrong nest: %+v, %+v", outer, inner)
	}
	if counter, found := inner.Counter(); !found || counter.Trips() != 10 {
		t.Errorf("the inner loop has the counter %v, %v", counter, found)
	}
	if _, found := outer.Counter(); found {
		t.Error("a value that doubles is taken for a counter")
	}
}

func TestWhatSynchronises(t *testing.T) {
	for instruction, want := range map[string]Summary{
		"load i32, ptr %p":                                         {},
		"store volatile i32 0, ptr %private":                       {},
		"call void @query()":                                       {},
		"call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 0)": {},
		"call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 1)": {Synchronises: true},
		"store volatile i32 0, ptr %p":                             {Synchronises: true},
		"atomicrmw add ptr %p, i32 1 monotonic":                    {Synchronises: true},
		"fence acquire":                                            {Synchronises: true},
		"call void @barrier()":                                     {Synchronises: true},
		"load volatile i32, ptr %p":                                {Synchronises: true, Polls: true},
		"load atomic i32, ptr %p monotonic, align 4":               {Synchronises: true, Polls: true},
	} {
		m := passtest.Module(t, `
			declare void @barrier() convergent
			declare void @query()
			define void @callee(ptr %p) convergent {
				%private = alloca i32
				`+instruction+`
				ret void
			}
			define void @f(ptr %p) {
				call void @callee(ptr %p)
				ret void
			}`)
		want.Size = 5
		if got := Summarise(m.Function("f")); got != want {
			t.Errorf("%s: got %+v, want %+v", instruction, got, want)
		}
	}
}

func TestPointers(t *testing.T) {
	f := passtest.Module(t, `define ptr @f(ptr %read, ptr %copiedTo, ptr %polled, ptr %escaped, i1 %c) {
		%next = getelementptr i8, ptr %read, i64 4
		%same = select i1 %c, ptr %read, ptr %next
		%either = select i1 %c, ptr %same, ptr %escaped
		call void @llvm.memcpy.p0.p0.i64(ptr %copiedTo, ptr %either, i64 8, i1 false)
		%flag = load volatile i32, ptr %polled
		ret ptr %escaped
	}`).Function("f")
	for _, param := range f.Params()[:4] {
		if got := OnlyPlainLoads(param); got != (param.Name() == "read") {
			t.Errorf("OnlyPlainLoads(%s) = %v", param.Name(), got)
		}
	}
	same, either := f.Instructions()[1], f.Instructions()[2]
	if UnderlyingObject(same) != f.Params()[0] || !UnderlyingObject(either).IsNil() {
		t.Error("wrong underlying objects")
	}
}
