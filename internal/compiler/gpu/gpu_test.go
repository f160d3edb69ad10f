package gpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/gpu/nvptx/nvptxtest"
)

type (
	Case    = nvptxtest.Case
	request = abi.Generate
)

func TestAddressSpaces(t *testing.T) {
	nvptxtest.Check(t, Case{
		Name: "instructions, signatures and intrinsics", Passes: "renumber-spaces",
		IR: `%pair = type { i32, ptr addrspace(4) }
			define ptr addrspace(4) @f(ptr addrspace(2) %c, ptr addrspace(3) %l, ptr byval(%pair) %s) {
				%own = alloca %pair
				call void @llvm.memcpy.p0.p2.i64(ptr %own, ptr addrspace(2) %c, i64 4, i1 false)
				%same = addrspacecast ptr %own to ptr addrspace(4)
				%other = addrspacecast ptr addrspace(3) %l to ptr addrspace(4)
				store ptr addrspace(4) %other, ptr addrspace(4) %same
				ret ptr addrspace(4) null
			}`,
		Want: `define ptr @f(ptr addrspace(1) %c, ptr addrspace(3) %l, ptr byval({ i32, ptr }) %s)
			%own = alloca { i32, ptr }
			@llvm.memcpy.p0.p1.i64(ptr %own, ptr addrspace(1) %c
			%other = addrspacecast ptr addrspace(3) %l to ptr
			store ptr %other, ptr %own
			ret ptr null
			NOT %same
			NOT addrspace(2)`,
	}, Case{
		Name: "variables and constants", Passes: "renumber-spaces",
		IR: `@text = addrspace(2) constant [12 x i8] c"addrspace(2)", align 4
			@g = addrspace(1) global i32 1
			@list = addrspace(1) global { ptr addrspace(2), ptr addrspace(4), ptr addrspace(4) } {
				ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @text, i64 2),
				ptr addrspace(4) addrspacecast (ptr addrspace(1) @g to ptr addrspace(4)),
				ptr addrspace(4) addrspacecast (ptr addrspace(3) null to ptr addrspace(4)) }
			@self = addrspace(2) constant ptr addrspace(2) @self`,
		Want: `@text = addrspace(1) constant [12 x i8] c"addrspace(2)", align 4
			@list = ... ptr addrspace(1) @text, i64 2), ptr addrspacecast (ptr addrspace(1) @g to ptr), ptr null }
			@self = addrspace(1) constant ptr addrspace(1) @self`,
	}, Case{
		Name: "a private variable stays generic", Passes: "infer-spaces",
		IR: `ITEM(ptr addrspace(1) %p) {
				%own = alloca i32
				%generic = addrspacecast ptr addrspace(1) %p to ptr
				%x = load i32, ptr %generic
				store i32 %x, ptr %own
				ret void
			}`,
		Want: `load i32, ptr addrspace(1) %p
			store i32 %x, ptr %own
			NOT addrspace(5)
			NOT freeze`,
	}, Case{
		Name: "a program-scope variable becomes its address", Passes: "variables",
		Request: request{Variables: []abi.Variable{{Name: "v", Address: 4096}, {Name: "unused", Address: 1}}},
		IR: `@v = external addrspace(1) global i32
			define void @k() { store i32 1, ptr addrspace(1) @v
				ret void }`,
		Want: "store i32 1, ptr addrspace(1) inttoptr (i64 4096 to ptr addrspace(1))\nNOT @v",
	})
}

func TestItem(t *testing.T) {
	const empty = "define void @k(i32 %n) { ret void }"
	const helpers = `
		define internal float @square(float %x) { %y = fmul float %x, %x
			ret float %y }
		define internal float @__heddle_image_decode(float %x) { ret float %x }
		define internal float @read(float %x) { %y = call float @__heddle_image_decode(float %x)
			ret float %y }
		define internal void @put(ptr addrspace(1) noalias %p, float %x) { store float %x, ptr addrspace(1) %p
			ret void }
		ITEM(ptr addrspace(1) %p) {
			%a = call float @square(float 2.0)
			%b = call float @read(float %a)
			call void @put(ptr addrspace(1) %p, float %b)
			ret void
		}`
	nvptxtest.Check(t, Case{
		Name: "threads beyond the range do nothing", Passes: "item", Request: request{Assumptions: nvptxtest.Grid(1000, 1)}, IR: empty,
		Want: "@kernel.item(\nicmp ult i64 ..., 1000\nbr i1\ncall void @kernel.body(i32 %3)",
	}, Case{
		Name: "all threads of a group run", Passes: "item", Request: request{Kernel: abi.Kernel{Uses: abi.UsesGroups}}, IR: empty,
		Want: "br i1 true\nNOT icmp",
	}, Case{
		Name: "a thread's rows share one test", Passes: "item", Request: request{Assumptions: nvptxtest.Grid(256, 64)}, Rows: 4, IR: empty,
		Want: "call range(i32 0, 16) i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()\nicmp ult i32 ..., 16",
	}, Case{
		Name: "only arithmetic stays a call", Passes: "inline", IR: helpers,
		Want: "call float @square\ncall float @read\nstore float %b\nNOT @put\nNOT noalias",
	}, Case{
		Name: "image functions go too if a format is known", Passes: "inline", IR: helpers,
		Request: request{
			Kernel:      abi.Kernel{Args: []abi.Arg{{Kind: abi.ArgImage}}},
			Assumptions: abi.Assumptions{Images: abi.ImageTraits{1}},
		},
		Want: "call float @square\nNOT @__heddle_image_decode\nNOT @read",
	})
}

func TestPrimitives(t *testing.T) {
	const ir = `declare i64 @__heddle_global_id_x()
		declare i64 @__heddle_num_groups_x()
		declare i64 @__heddle_local_id_z()
		declare i32 @__heddle_work_dim()
		declare void @use(i64, i64, i64, i32)
		ITEM(i32 %n) {
			%id = call i64 @__heddle_global_id_x()
			%groups = call i64 @__heddle_num_groups_x()
			%z = call i64 @__heddle_local_id_z()
			%dims = call i32 @__heddle_work_dim()
			call void @use(i64 %id, i64 %groups, i64 %z, i32 %dims)
			ret void
		}`
	nvptxtest.Check(t, Case{
		Name: "come from the launch record", Passes: "primitives", IR: ir,
		Want: `getelementptr i8, ptr %launch, i64 72
			mul nuw i64
			call range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
			getelementptr i8, ptr %launch, i64 24
			NOT call i64 @__heddle`,
	}, Case{
		Name: "are constants and 32 bits in a known range", Passes: "primitives", IR: ir, Request: request{Assumptions: nvptxtest.Grid(1000, 1)},
		Want: `mul nuw nsw i32 ..., 256
			call range(i32 0, 256) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
			@use(i64 %..., i64 4, i64 0, i32 2)
			NOT load`,
	})
}

func TestImageReads(t *testing.T) {
	const ir = `ITEM(ptr addrspace(1) %in, ptr addrspace(1) %out) {
			%pixels = load ptr addrspace(1), ptr addrspace(1) %in
			%at = getelementptr i8, ptr addrspace(1) %pixels, i32 %group
			%pixel = load i8, ptr addrspace(1) %at
			%written = load i8, ptr addrspace(1) %out
			ret void
		}`
	images := abi.Kernel{Args: []abi.Arg{{Kind: abi.ArgImage, Access: abi.AccessRead}, {Kind: abi.ArgImage, Access: abi.AccessReadWrite}}}
	nvptxtest.Check(t, Case{
		Name: "never change", Passes: "image-reads", IR: ir, Request: request{Kernel: images, Assumptions: abi.Assumptions{Disjoint: true}},
		Want: "%pixels = ...!invariant.load\n%pixel = ...!invariant.load\nNOT %written = ...!invariant.load",
	}, Case{
		Name: "may if memory is shared", Passes: "image-reads", IR: ir, Request: request{Kernel: images}, Want: "NOT !invariant.load",
	})
}

func TestDescriptors(t *testing.T) {
	const ir = `ITEM(i32 %n, ptr addrspace(1) %image) {
			%bits = ptrtoint ptr addrspace(1) %image to i64
			%untagged = and i64 %bits, 281474976710655
			%levels = inttoptr i64 %untagged to ptr addrspace(1)
			%near = getelementptr i8, ptr addrspace(1) %levels, i64 24
			%width = load i32, ptr addrspace(1) %near
			%far = getelementptr i8, ptr addrspace(1) %levels, i64 44
			%across = load i64, ptr addrspace(1) %far
			%level = getelementptr [40 x i8], ptr addrspace(1) %levels, i32 %n
			%pixels = load i64, ptr addrspace(1) %level
			ret void
		}`
	nvptxtest.Check(t, Case{
		Name: "come from the parameters as far as those reach", Passes: "descriptors", IR: ir,
		Request: request{Kernel: abi.Kernel{Args: []abi.Arg{{}, {Kind: abi.ArgImage}}}},
		Want:    "getelementptr i8, ptr %launch, i64 168\nNOT %width\n%across = load\n%pixels = load",
	})
}

func TestEntry(t *testing.T) {
	item := func(body string) string {
		return "ITEM(ptr addrspace(1) readonly %in, ptr addrspace(1) %out) {\n" + body + "\nstore i32 %x, ptr addrspace(1) %out\nret void }"
	}
	const plain = "%x = load i32, ptr addrspace(1) %in"
	apart := request{Assumptions: abi.Assumptions{Disjoint: true}}
	var padded []string
	for i := range 200 {
		padded = append(padded, fmt.Sprintf("i8 %%c%d, <4 x i32> %%v%[1]d", i))
	}
	nvptxtest.Check(t, Case{
		Name: "buffers may overlap", Passes: "entry", IR: item(plain),
		Want: "@heddle_entry(ptr noalias readonly byval([144 x i8]) align 16 %0, ptr addrspace(1) readonly %1, ptr addrspace(1) %2)\noffsets [0 16]",
	}, Case{
		Name: "buffers are apart and aligned", Passes: "entry", IR: item(plain), Request: request{Assumptions: abi.Assumptions{Disjoint: true, Aligned: true}},
		Want: "@heddle_entry(...noalias readonly align 16 %1, ptr addrspace(1) noalias align 16 %2)",
	}, Case{
		Name: "other work-items write across a fence", Passes: "entry", IR: item(plain + "\nfence seq_cst"), Request: apart,
		Want: "@heddle_entry(...noalias readonly %1, ptr addrspace(1) %2)",
	}, Case{
		Name: "an atomic load must see them", Passes: "entry", IR: item("%x = load atomic i32, ptr addrspace(1) %in monotonic, align 4"), Request: apart,
		Want: "@heddle_entry(...ptr addrspace(1) readonly %1, ptr addrspace(1) %2)",
	}, Case{
		Name: "values and local memory are unpacked", Passes: "entry", IR: "ITEM(<2 x i16> %v, ptr addrspace(3) %l) { ret void }",
		Want: "byval([4 x i8]) align 4 %1\nload <2 x i16>, ptr %1, align 4\ngetelementptr i8, ptr addrspace(3) @heddle.local.arguments",
	}, Case{
		Name: "wide parameters come first if padding would not fit", Passes: "entry", IR: "ITEM(" + strings.Join(padded, ", ") + ") { ret void }",
		Want: "offsets [16 48 80 ...6384 0 32 64 ",
	})
}

func TestLocalMemory(t *testing.T) {
	entry := func(words int, body string) string {
		return fmt.Sprintf(`@a = internal addrspace(3) global [%d x i32] zeroinitializer, align 4
			@heddle.local.arguments = external addrspace(3) global [0 x i8]
			define void @heddle_entry(ptr addrspace(3) %%p, ptr %%out) {
				store i32 1, ptr addrspace(3) @a
				store i32 2, ptr addrspace(3) @heddle.local.arguments
				%s
				ret void
			}`, words, body)
	}
	nvptxtest.Check(t, Case{
		Name: "variables are aligned and unset", Passes: "declare-locals", IR: entry(4, ""), Want: "@a = ...[4 x i32] undef, align 16",
	}, Case{
		Name: "small variables are declared", Passes: "place-locals", IR: entry(4, ""),
		Want: "store i32 1, ptr addrspace(3) @a\nstore i32 2, ptr addrspace(3) @__heddle_shared\nlocal 0 ",
	}, Case{
		Name: "large ones come before the arguments' memory", Passes: "place-locals", IR: entry(16000, ""),
		Want: "store i32 1, ptr addrspace(3) @__heddle_shared\nstore i32 2, ...@__heddle_shared, i64 64000)\nlocal 64000 ",
	}, Case{
		Name: "nothing is at zero if the kernel can tell", Passes: "place-locals", IR: entry(4, "%null = icmp eq ptr addrspace(3) %p, null"),
		Want: "store i32 1, ...@__heddle_shared, i64 128)\nstore i32 2, ...@__heddle_shared, i64 256)\nlocal 256 ",
	}, Case{
		Name: "also by a constant", Passes: "place-locals", IR: entry(4, "store i64 ptrtoint (ptr addrspace(3) @a to i64), ptr %out"), Want: "local 256 ",
	}, Case{
		Name: "null stays null", Passes: "pointers", IR: entry(4, "%g = addrspacecast ptr addrspace(3) %p to ptr\nstore ptr %g, ptr %out"),
		Want: "%1 = icmp eq ptr addrspace(3) %p, null\nfreeze ptr null\n%4 = select i1 %1\nstore ptr %4, ptr %out",
	}, Case{
		Name: "comparisons are signed", Passes: "pointers", IR: entry(4, "%in = icmp uge ptr addrspace(3) %p, @a"),
		Want: "icmp sge ptr addrspace(3) %p, @a\nNOT uge",
	})
}

func TestPrivatePointers(t *testing.T) {
	nvptxtest.Check(t, Case{
		Name: "null is hidden and order is signed", Passes: "pointers",
		IR: `define void @heddle_entry(i1 %c, ptr %q, ptr addrspace(1) %g) {
				%own = alloca i16
				%p = select i1 %c, ptr %own, ptr null
				%in = icmp uge ptr %q, %own
				%global = icmp uge ptr addrspace(1) %g, %g
				ret void
			}`,
		Want: "%1 = freeze ptr null\nselect i1 %c, ptr %own, ptr %1\nicmp sge ptr %q, %own\nicmp uge ptr addrspace(1)",
	})
}

func TestCheck(t *testing.T) {
	nvptxtest.Check(t, Case{
		Name: "the program's names go", Passes: "check", IR: `@"größe" = internal global i32 0` + "\ndefine void @heddle_entry() { ret void }",
		Want: "@heddle_1 = internal global\n@heddle_entry(",
	})
	u := Case{IR: "declare void @lacking()\ndefine void @heddle_entry() { call void @lacking()\nret void }"}.Unit(t)
	if err := u.Check(); err == nil || err.Error() != "lacking is not available on this device" {
		t.Errorf("got %v", err)
	}
}
