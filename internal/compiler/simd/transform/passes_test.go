package transform

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
	"github.com/heddle-cl/heddle/internal/compiler/simd/simdtest"
	"github.com/heddle-cl/heddle/internal/target"
)

// A passCase runs the last of its passes; those before it only prepare its input.
type passCase struct {
	name, passes string
	change       func(*abi.Generate)
	in, want     string
}

func newKernel(t *testing.T, change func(*abi.Generate), body string) *Kernel {
	request := simdtest.Usual()
	if change != nil {
		change(&request)
	}
	job := simdtest.Job(t, request, body)
	return NewKernel(job, simdtest.Import(t, job))
}

func localSize(x, y uint32) func(*abi.Generate) {
	return func(g *abi.Generate) { g.Assumptions.LocalSize = [3]uint32{x, y, 1} }
}

func subGroups(size, x, y uint32) func(*abi.Generate) {
	return func(g *abi.Generate) {
		g.Kernel.Uses, g.Kernel.SubGroupSize, g.Assumptions.LocalSize = abi.UsesSubGroups, size, [3]uint32{x, y, 1}
	}
}

// loop repeats a body, which defines %again and may use the counters %j and %next.
func loop(body string) string {
	return `
		br label %loop
	loop:
		%j = phi i32 [0, %entry], [%next, %loop]
		%next = add nsw i32 %j, 1
		` + body + `
		br i1 %again, label %loop, label %exit
	exit:`
}

const (
	storeIDs = "store i64 %x, ptr addrspace(1) %src\nstore i64 %y, ptr addrspace(1) %dst"
	barrier  = "\ncall void @__heddle_barrier()\n"
	copyWord = "%v = load i32, ptr addrspace(1) %src\nstore i32 %v, ptr addrspace(1) %dst"
	untilSet = "%v = load volatile i32, ptr addrspace(1) %in\n%again = icmp eq i32 %v, 0"
)

func onNEON(g *abi.Generate) {
	g.Target, g.Schedule.TypicalSize = target.NEON(target.ARM64Core{}), [3]uint32{256, 1, 1}
}

var passCases = []passCase{
	{"narrow registers are paired", "ids pairs", onNEON, "store i32 %i, ptr addrspace(1) %dst", "8 lanes"},
	{"not for a loop that ends by the data", "ids pairs", onNEON, loop(`
		%v = load volatile i32, ptr addrspace(1) %src
		%again = icmp ne i32 %v, 0`), "4 lanes"},
	{"nor on other targets", "ids pairs", localSize(256, 1), "store i32 %i, ptr addrspace(1) %dst", "8 lanes"},
	{"a poll yields", "waits", subGroups(0, 64, 1), loop(untilSet), "load arg0 ordered\nyield"},
	{"a loop with a barrier does not", "waits", nil, loop(untilSet + barrier), "barrier\nNOT yield"},
	{"nor one that retries a swap", "waits", nil, loop(`
		%old = load volatile i32, ptr addrspace(1) %in
		%pair = cmpxchg ptr addrspace(1) %in, i32 %old, i32 %i monotonic monotonic
		%won = extractvalue {i32, i1} %pair, 1
		%again = xor i1 %won, true`), "cmpxchg\nNOT yield"},
	{"but one that retries a lock", "waits", subGroups(0, 64, 1), loop(`
		%old = load volatile i32, ptr addrspace(1) %in
		%free = and i32 %old, -2
		%pair = cmpxchg ptr addrspace(1) %in, i32 %free, i32 1 monotonic monotonic
		%won = extractvalue {i32, i1} %pair, 1
		%again = xor i1 %won, true`), "cmpxchg\nyield"},
	{"a scan does not yield", "waits", nil, loop(`
		%from = getelementptr i32, ptr addrspace(1) %in, i32 %j
		%v = load volatile i32, ptr addrspace(1) %from
		%again = icmp eq i32 %v, 0`), "load\nNOT yield"},
	{"a ring of flags does", "waits", nil, loop(`
		%slot = and i32 %j, 3
		%from = getelementptr i32, ptr addrspace(1) %in, i32 %slot
		%v = load volatile i32, ptr addrspace(1) %from
		%again = icmp eq i32 %v, 0`), "load\nyield"},
	{"taking tickets does not", "waits", nil, loop(`
		%v = atomicrmw add ptr addrspace(1) %in, i32 1 monotonic
		%again = icmp slt i32 %v, %n`), "atomicrmw\nNOT yield"},

	{"rows of whole sub-groups stay", "ids", subGroups(4, 12, 2), storeIDs, "4 lanes\nstore ... local_id0\nstore ... local_id1"},
	{"other rows become one", "ids", subGroups(32, 16, 3), storeIDs, "8 lanes\nlshr ... 4\nand ... 15\nurem ... 3\nNOT local_id1"},

	{"shifts become an extension", "extensions", nil, `
		%high = shl i64 %gid, 32
		%v = ashr i64 %high, 30
		store i64 %v, ptr addrspace(1) %dst`, "i32 trunc\ni64 sext\ni64 shl ... 2\nNOT ashr"},
	{"and so does a mask", "extensions", nil, `
		%v = and i64 %gid, 4294967295
		store i64 %v, ptr addrspace(1) %dst`, "i32 trunc\ni64 zext\nNOT and"},

	{"a counter that is used as an int", "counters", nil, `
		br label %loop
	loop:
		%wide = phi i64 [%gid, %entry], [%next, %loop]
		%j = trunc i64 %wide to i32
		%long = sext i32 %j to i64
		%next = add i64 %long, %y
		%again = icmp slt i32 %j, %n
		br i1 %again, label %loop, label %exit
	exit:`, "i32 phi\ni32 add\nNOT i64 phi\nNOT sext"},

	{"neighbours share an address", "addresses", nil, `
		%j = add nsw i32 %i, 3
		%long = sext i32 %j to i64
		%from = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %long
		%v = load i32, ptr addrspace(1) %from
		store i32 %v, ptr addrspace(1) %dst`, "ptradd arg0 ... [4] bounded\nload ... [12]\nNOT sext"},
	{"unless the index may wrap", "addresses", func(g *abi.Generate) { g.Assumptions.SmallBuffers = false }, `
		%j = add i32 %i, 3
		%long = sext i32 %j to i64
		%from = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %long
		%v = load i32, ptr addrspace(1) %from
		store i32 %v, ptr addrspace(1) %dst`, "i32 add ... 3\nNOT [12]\nNOT bounded"},

	{"a row and a column of one index", "addresses", nil, `
		%row = udiv i32 %i, 18
		%column = urem i32 %i, 18
		%to = getelementptr inbounds [18 x i32], ptr addrspace(1) %out, i32 %row, i32 %column
		store i32 0, ptr addrspace(1) %to`, "ptradd arg1 ... [4] bounded\nNOT udiv"},

	{"idle work-items are skipped", "ids regions limits", localSize(64, 1), belowLimit(""), "limit"},
	{"unless they have work later", "ids regions limits", localSize(64, 1), belowLimit(copyWord), "NOT limit"},

	{"pointers become signed offsets", "private", nil, `
		%array = alloca [8 x i32]
		%p = getelementptr i32, ptr %array, i32 %n
		%inside = icmp uge ptr %p, %array
		%v = zext i1 %inside to i32
		store i32 %v, ptr %p`, "i32 mul arg3 4\nicmp sge\nstore.private\nNOT alloca"},
	{"unless one escapes", "private", nil, `
		%array = alloca [8 x i32]
		store ptr %array, ptr addrspace(1) %dst`, "ptr private\nNOT alloca"},

	{"components are finished in turn", "components", nil, squares(16, 5), "mul v11 v11\nmul v75 v75\nmul v19 v19"},

	{"lanes follow the contiguous dimension", "ids lanes", localSize(16, 16), `
		%row = mul i64 %x, 1000
		%j = add i64 %row, %y
		%to = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %j
		store i32 %n, ptr addrspace(1) %to`, "8 lanes along dimension 1"},
	{"a short row gets a short vector", "ids lanes", localSize(4, 1), copyWord, "4 lanes along dimension 0"},

	{"bytes are averaged in 16 bits", "ids shorts", nil, average("add"), "16 lanes\ni16 add\ni16 lshr\nNOT i32 add"},
	{"unless the result may not fit", "ids shorts", nil, average("shl"), "i32 shl\nNOT i16 shl"},

	{"a walk along a row", "addresses unroll", nil, "%row = mul nsw i32 %i, 100" + loop(`
		%k = add nsw i32 %row, %j
		%to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %k
		store i32 %j, ptr addrspace(1) %to
		%again = icmp slt i32 %next, %n`), "icmp ugt ... 14\nstore ... [4]\nstore ... [60]\nNOT [64]"},

	{"loads are spilled and ids recomputed", "regions", nil,
		"%v = load i32, ptr addrspace(1) %src" + barrier + "store i32 %v, ptr addrspace(1) %dst",
		"region 0\nload\nnext [1]\nspill\nregion 1\nptradd arg1\nreload\nstore\nNOT barrier"},
	{"a divergent barrier stays", "regions", nil, `
		%c = icmp slt i32 %i, %n
		br i1 %c, label %then, label %exit
	then:` + barrier + `br label %exit
	exit:`, "region 0\nbarrier\nNOT region 1"},

	{"a group of unknown size has idle lanes", "ids regions masked", nil, copyWord, "{Lanes:8 Across:1 Rows:1 Full:false}"},
	{"a wide sub-group is several vectors", "ids regions masked", subGroups(32, 64, 1), copyWord, "{Lanes:8 Across:4 Rows:1 Full:true}"},

	{"a bounds test is assumed", "ids regions masked interleave", nil, `
		%c = icmp slt i32 %i, %n
		br i1 %c, label %then, label %exit
	then:
		` + copyWord + `
		br label %exit
	exit:`, "Rows:1 Full:true}\nassume\nstore\n{Lanes:8 Across:1 Rows:1 Full:false}\nif "},
	{"so are a stencil's tests, until a store", "ids regions masked interleave", nil, `
		%at = getelementptr inbounds i32, ptr addrspace(1) %in, i64 %gid
		%left = icmp sgt i32 %i, 0
		br i1 %left, label %first, label %between
	first:
		%a = load i32, ptr addrspace(1) %at
		br label %between
	between:
		%one = phi i32 [%a, %first], [0, %entry]
		%right = icmp slt i32 %i, %n
		br i1 %right, label %second, label %sum
	second:
		%b = load i32, ptr addrspace(1) %in
		br label %sum
	sum:
		%both = phi i32 [%b, %second], [%one, %between]
		%to = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %gid
		store i32 %both, ptr addrspace(1) %to
		%inner = icmp sgt i32 %i, 1
		br i1 %inner, label %again, label %exit
	again:
		store i32 %one, ptr addrspace(1) %to
		br label %exit
	exit:`, "Full:true}\nassume\nassume\nstore\nif \nstore\nFull:false}"},
	{"a counter's short mask", "extensions", nil, maskedCounter(1024), "NOT i64 and"},
	{"a mask that the first value needs", "extensions", nil, maskedCounter(2000), "i64 and"},
	{"two sides store at one place", "addresses flatten", nil, eitherStore("%dst"), "select\nstore\nNOT b3"},
	{"two sides store at two places", "addresses flatten", nil, eitherStore("%src"), "store\ngoto\nstore"},
	{"a large result that is only written", "streams", large, copyWord, "store ... streaming"},
	{"a small result", "streams", nil, copyWord, "NOT streaming"},
	{"a large result that is read too", "streams", large, copyWord + "\n%w = load i32, ptr addrspace(1) %out\nstore i32 %w, ptr addrspace(3) %shared", "NOT streaming"},
	{"whole groups need no masked version", "ids regions masked interleave", localSize(64, 1), copyWord, "Full:true}\nNOT Across:1 "},
}

// maskedCounter steps from an id below some limit, with a mask of ten bits.
func maskedCounter(limit int) string {
	return `
		%enters = icmp ult i64 %gid, ` + fmt.Sprint(limit) + `
		br i1 %enters, label %loop, label %exit
	loop:
		%wide = phi i64 [%gid, %entry], [%next, %loop]
		%j = and i64 %wide, 1023
		store i64 %j, ptr addrspace(1) %dst
		%next = add i64 %j, 2
		%again = icmp ult i64 %j, 1022
		br i1 %again, label %loop, label %exit
	exit:`
}

func large(g *abi.Generate) { g.Schedule.StreamFromBytes = 4 }

// eitherStore stores at %dst on one side of a branch in a loop, and at some address on the other.
func eitherStore(address string) string {
	return `
		br label %loop
	loop:
		%j = phi i32 [0, %entry], [%next, %join]
		%odd = trunc i32 %j to i1
		br i1 %odd, label %first, label %second
	first:
		store i32 %j, ptr addrspace(1) %dst
		br label %join
	second:
		store i32 %i, ptr addrspace(1) ` + address + `
		br label %join
	join:
		%next = add i32 %j, 1
		%again = icmp slt i32 %next, %n
		br i1 %again, label %loop, label %exit
	exit:`
}

// squares squares a vector of some length so many times.
func squares(length, times int) string {
	t := fmt.Sprintf("<%d x i32>", length)
	body := fmt.Sprintf("%%v0 = load %s, ptr addrspace(1) %%src\n", t)
	for i := range times {
		body += fmt.Sprintf("%%v%d = mul %s %%v%d, %%v%d\n", i+1, t, i, i)
	}
	return body + fmt.Sprintf("store %s %%v%d, ptr addrspace(1) %%dst", t, times)
}

// average combines two bytes, and halves the result.
func average(operation string) string {
	return `
		%from = getelementptr inbounds i8, ptr addrspace(1) %in, i64 %gid
		%to = getelementptr inbounds i8, ptr addrspace(1) %out, i64 %gid
		%a = load i8, ptr addrspace(1) %from
		%b = load i8, ptr addrspace(1) %to
		%wa = zext i8 %a to i32
		%wb = zext i8 %b to i32
		%sum = ` + operation + ` i32 %wa, %wb
		%half = lshr i32 %sum, 1
		%byte = trunc i32 %half to i8
		store i8 %byte, ptr addrspace(1) %to`
}

func belowLimit(after string) string {
	return `
		%id = trunc i64 %x to i32
		%works = icmp slt i32 %id, %n
		br i1 %works, label %work, label %exit
	work:
		store i32 1, ptr addrspace(1) %dst
		br label %exit
	exit:
	` + after
}

func TestPasses(t *testing.T) {
	for _, c := range passCases {
		passes := strings.Fields(c.passes)
		t.Run(passes[len(passes)-1]+"/"+c.name, func(t *testing.T) {
			passtest.Match(t, passtest.Run(t, Passes, newKernel(t, c.change, c.in), passes...), c.want)
		})
	}
}

func TestEveryPassHasACase(t *testing.T) {
	for _, p := range Passes.Passes {
		runsIt := func(c passCase) bool { return strings.HasSuffix(c.passes, p.Name) }
		if p.Name != "refuse" && !slices.ContainsFunc(passCases, runsIt) {
			t.Errorf("pass %s has no case", p.Name)
		}
	}
}

func TestRefusals(t *testing.T) {
	hugeArray := newKernel(t, nil, "%array = alloca [65536 x i32]\n%p = getelementptr i32, ptr %array, i32 %n\nstore i32 0, ptr %p")
	placePrivateArrays(hugeArray)
	for want, err := range map[string]error{
		"a loop waits":   yieldInWaits(newKernel(t, nil, loop(untilSet))),
		"one work-item":  refuseUnsuited(newKernel(t, localSize(1, 1), copyWord)),
		"private arrays": refuseUnsuited(hugeArray),
	} {
		if refusal, _ := errors.AsType[RefusalError](err); !strings.Contains(string(refusal), want) {
			t.Errorf("got %v, want a refusal for %s", err, want)
		}
	}
}

func TestUniformRegionRunsOnce(t *testing.T) {
	for body, want := range map[string]bool{"store i32 %n, ptr addrspace(1) %out": true, copyWord: false} {
		k := newKernel(t, nil, body)
		passtest.Run(t, Passes, k, "ids", "regions", "masked")
		if k.Regions[0].Once != want {
			t.Errorf("%q: once is %v", body, !want)
		}
	}
}
