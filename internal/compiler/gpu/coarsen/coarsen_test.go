package coarsen_test

import (
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/gpu/coarsen"
	"github.com/heddle-cl/heddle/internal/compiler/gpu/nvptx/nvptxtest"
)

type Case = nvptxtest.Case

func item(body string) string {
	return `ITEM(ptr addrspace(1) %p, i32 %n) {
		start:
		%x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
		%at = getelementptr i32, ptr addrspace(1) %p, i32 %x
		` + body + "\nret void }"
}

const store = "store i32 1, ptr addrspace(1) %at\n"

func TestCoarseningInX(t *testing.T) {
	request := abi.Generate{Assumptions: nvptxtest.Grid(1<<20, 1), Schedule: abi.Schedule{MaxCoarsening: [2]uint32{4, 1}}}
	inGroups := request
	inGroups.Kernel.Uses = abi.UsesGroups
	const none = "coarsening [1 1]"
	nvptxtest.Check(t,
		Case{Name: "a short kernel", Passes: "coarsen-x", Request: request, IR: item(store), Want: "coarsening [4 1]"},
		Case{Name: "a long one", Passes: "coarsen-x", Request: request, IR: item(strings.Repeat(store, 200)), Want: none},
		Case{Name: "one that sees its group", Passes: "coarsen-x", Request: inGroups, IR: item(store), Want: none},
		Case{Name: "one that may wait", Passes: "coarsen-x", Request: request, IR: item("%v = load volatile i32, ptr addrspace(1) %at"), Want: none},
		Case{Name: "a loop", Passes: "coarsen-x", Request: request, IR: item("br label %l\nl: br i1 true, label %l, label %e\ne:"), Want: none},
		Case{
			Name: "each group and row runs once", Passes: "coarsen-x entry run-items", Request: request, IR: item("store i32 %group, ptr addrspace(1) %at"),
			Want: `call range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
				mul nuw nsw i32 ..., 4
				add nuw nsw i32 ..., 1
				store i32
				add nuw nsw i32 ..., 3
				store i32
				NOT add nuw nsw i32 ..., 4
				NOT @kernel.item`,
		},
		Case{
			Name: "rows", Passes: "entry run-items", Request: request, Rows: 2, IR: item("store i32 %row, ptr addrspace(1) %at"),
			Want: "store i32 0,\nstore i32 1,\ncoarsening [1 2]\nNOT store i32 2,",
		},
	)
}

func TestPrivatisedAtomics(t *testing.T) {
	request := func(items uint32) abi.Generate {
		return abi.Generate{
			Assumptions: nvptxtest.Grid(items, 1),
			Schedule:    abi.Schedule{Privatise: abi.AtomicBuffers{{Arg: 0, Bytes: 4096}}, ComputeUnits: 128},
		}
	}
	overlapping := request(1 << 20)
	overlapping.Assumptions.Disjoint = false
	const update, none = "%old = atomicrmw umin ptr addrspace(1) %at, i32 %n monotonic\n", "coarsening [1 1]\nNOT addrspace(3)"
	nvptxtest.Check(t,
		Case{
			Name: "clear, collect, merge", Passes: "privatise-atomics entry run-items", Request: request(1 << 20), IR: item(update),
			Want: `@private.copy = internal addrspace(3) global [1024 x i32] undef
				store i32 -1, ptr addrspace(3)
				call void @llvm.nvvm.barrier
				coarsening [16 1]`,
		},
		Case{
			Name: "beyond the copy is the buffer", Passes: "privatise-atomics", Request: request(1 << 20), IR: item(update),
			Want: "icmp ult i64 %2, 4096\natomicrmw umin ptr addrspace(3)\natomicrmw umin ptr addrspace(1)",
		},
		Case{Name: "a small range", Passes: "privatise-atomics", Request: request(1 << 15), IR: item(update), Want: none},
		Case{Name: "overlapping buffers", Passes: "privatise-atomics", Request: overlapping, IR: item(update), Want: none},
		Case{Name: "a fence", Passes: "privatise-atomics", Request: request(1 << 20), IR: item(update + "fence seq_cst"), Want: none},
	)
}

func TestPassesForRows(t *testing.T) {
	const write = "define void @__heddle_image_store(i64 %image, i32 %level, <4 x i32> %at, <4 x i32> %pixel) { ret void }"
	const vectors = "define <2 x i32> @f(<2 x i32> %a) { %b = add <2 x i32> %a, %a\nret <2 x i32> %b }"
	nvptxtest.Check(t,
		Case{Name: "a pixel is pinned", Passes: "pin-pixels", Rows: 4, IR: write, Want: "call void @heddle.pin(<4 x i32> %pixel)"},
		Case{Name: "not for one row", Passes: "pin-pixels", IR: write, Want: "NOT @heddle.pin"},
		Case{Name: "and let go", Passes: "pin-pixels unpin-pixels", Rows: 4, IR: write, Want: "NOT call void"},
		Case{Name: "vectors are split", Passes: "split-vectors", Rows: 4, IR: vectors, Want: "add i32\nadd i32\nNOT add <2"},
		Case{Name: "but not for one row", Passes: "split-vectors", IR: vectors, Want: "add <2 x i32>"},
	)
}

func TestChooseRows(t *testing.T) {
	for _, c := range []struct {
		name string
		// loads gives, by the number of rows, how many the optimised code has.
		loads map[uint32]int
		end   string
		want  uint32
	}{
		{"a third is saved", map[uint32]int{1: 6, 4: 16}, "", 4},
		{"less is saved", map[uint32]int{1: 6, 4: 17}, "", 1},
		{"too few loads to try", map[uint32]int{1: 3}, "", 1},
		{"a loop", map[uint32]int{1: 6}, "br label %l\nl: br i1 true, label %l, label %e\ne:", 1},
	} {
		best, err := coarsen.ChooseRows(func(rows uint32) (*coarsen.Plan, error) {
			loads, expected := c.loads[rows]
			if !expected {
				t.Errorf("%s: compiled for %d rows", c.name, rows)
			}
			body := item(strings.Repeat("load i32, ptr addrspace(1) %at\n", loads) + c.end)
			u := Case{
				Request: abi.Generate{Schedule: abi.Schedule{MaxCoarsening: [2]uint32{1, 4}}},
				IR:      strings.Replace(body, "ITEM(", "define void @heddle_entry(", 1),
			}.Unit(t)
			plan := coarsen.NewPlan(u.Unit, rows)
			plan.Measure()
			return plan, nil
		})
		if err != nil || best.Code.Coarsening[1] != c.want {
			t.Errorf("%s: %d rows, want %d; error %v", c.name, best.Code.Coarsening[1], c.want, err)
		}
	}
}
