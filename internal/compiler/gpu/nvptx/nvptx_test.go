package nvptx_test

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/gpu/nvptx/nvptxtest"
)

type Case = nvptxtest.Case

func entry(params, body string) string {
	return "define void @heddle_entry(" + params + ") {\nstart:\n" + body + "\nret void }\n"
}

func TestArithmetic(t *testing.T) {
	ir := func(body string) string {
		return entry("float %x, <2 x float> %v, double %d", body) + "declare float @_Z4sqrtf(float)\ndeclare float @_Z4sqrtff(float, float)\n!0 = !{float 2.5}"
	}
	for name, c := range map[string]struct{ body, want string }{
		"division":             {"fdiv float %x, 3.0, !fpmath !0", "@llvm.nvvm.div.full(float %x, float 3.0\nNOT fdiv"},
		"each element":         {"fdiv <2 x float> %v, %v, !fpmath !0", "call float @llvm.nvvm.div.full\ncall float @llvm.nvvm.div.full\nNOT fdiv"},
		"correctly rounded":    {"fdiv float %x, 3.0", "fdiv float"},
		"even quicker":         {"fdiv afn float %x, 3.0, !fpmath !0", "fdiv afn float"},
		"double":               {"fdiv double %d, 3.0, !fpmath !0", "fdiv double"},
		"square root":          {"call float @_Z4sqrtf(float %x), !fpmath !0", "call float @llvm.nvvm.sqrt.approx.f(float %x)"},
		"the program's own":    {"call float @_Z4sqrtff(float %x, float %x), !fpmath !0", "call float @_Z4sqrtff"},
		"contraction is fixed": {"call nsz double @llvm.fmuladd.f64(double %d, double %d, double %d)", "call nsz double @llvm.fma.f64"},
	} {
		nvptxtest.Check(t, Case{Name: name, Passes: "arithmetic", IR: ir(c.body), Want: c.want})
	}
}

func TestConversions(t *testing.T) {
	const byte1 = "%s = lshr i32 %w, 8\n%b = and i32 %s, 255\n%f = uitofp i32 %b to float\n"
	for name, c := range map[string]struct{ body, want string }{
		"a byte of a word":    {byte1, "@llvm.nvvm.prmt(i32 %w, i32 1258291200, i32 29761)\n@llvm.fma.f32(..., float 1.0...float 0xC160000000000000)\nNOT uitofp"},
		"with its factor":     {byte1 + "fmul float %f, 0.5", "@llvm.fma.f32(..., float 5.0...float 0xC150000000000000)\nNOT fmul"},
		"not a negative one":  {byte1 + "fmul float %f, -0.5", "fmul float"},
		"nor a huge one":      {byte1 + "fmul float %f, 0x47E0000000000000", "fmul float"},
		"a vector of bytes":   {"uitofp <4 x i8> %v to <4 x float>", "%0 = freeze <4 x i8> %v\nbitcast <4 x i8> %0 to i32\ni32 29760)\ni32 29763)\nNOT uitofp"},
		"more than 16 bits":   {"%s = lshr i32 %w, 15\nuitofp i32 %s to float", "uitofp"},
		"a signed conversion": {"sitofp <4 x i8> %v to <4 x float>", "sitofp"},
	} {
		nvptxtest.Check(t, Case{Name: name, Passes: "conversions", IR: entry("i32 %w, <4 x i8> %v", c.body), Want: c.want})
	}
}

func TestAtomics(t *testing.T) {
	const device, block = `syncscope("device")`, `syncscope("block")`
	for name, c := range map[string]struct{ body, want string }{
		"relaxed":        {"atomicrmw add ptr addrspace(1) %g, i32 1 monotonic", "atomicrmw ..." + device + " monotonic\nNOT fence"},
		"acquire":        {"atomicrmw add ptr addrspace(1) %g, i32 1 acquire", "atomicrmw ... monotonic\nfence " + device + " acq_rel"},
		"release":        {"atomicrmw add ptr addrspace(3) %l, i32 1 release", "fence " + block + " acq_rel\natomicrmw ..." + block + " monotonic"},
		"sequential":     {"cmpxchg ptr addrspace(1) %g, i32 0, i32 1 seq_cst acquire", "fence ... seq_cst\ncmpxchg ... monotonic monotonic\nfence ... acq_rel"},
		"failure counts": {"cmpxchg ptr addrspace(1) %g, i32 0, i32 1 release acquire", "fence ... acq_rel\ncmpxchg\nfence ... acq_rel"},
		"a store":        {"store atomic i32 1, ptr addrspace(3) %l release, align 4", "store atomic ..." + block + " release"},
		"a wide load":    {"load atomic i128, ptr addrspace(1) %g monotonic, align 16", "load volatile <2 x i64>, ... align 16\nNOT atomic i128"},
		"a narrow fence": {`fence syncscope("workgroup") acquire`, "fence " + block + " acquire"},
		"a sum of floats": {
			"atomicrmw fadd ptr addrspace(1) %g, float 1.0 monotonic", "asm sideeffect ...atom.relaxed.gpu.global.add.f32...cas.b32\nNOT atomicrmw",
		},
		"which is exact in shared memory": {"atomicrmw fadd ptr addrspace(3) %l, float 1.0 monotonic", "atomicrmw fadd"},
	} {
		nvptxtest.Check(t, Case{Name: name, Passes: "atomics", IR: entry("ptr addrspace(1) %g, ptr addrspace(3) %l", c.body), Want: c.want})
	}
}

func TestWarps(t *testing.T) {
	branchOn := func(value string) string {
		return `ITEM(ptr addrspace(1) %p) {
			%x = ` + value + `
			%c = icmp eq i32 %x, 0
			br i1 %c, label %then, label %end
		then:
			%mask = call i32 @llvm.nvvm.activemask()
			store i32 %mask, ptr addrspace(1) %p
			br label %end
		end:
			ret void }`
	}
	const barrier = "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)"
	spin := func(load string) string {
		return entry("ptr %p", "br label %l\nl: %c = "+load+" i1, ptr %p\nbr i1 %c, label %l, label %e\ne: "+barrier)
	}
	full := abi.Generate{Assumptions: nvptxtest.Grid(256, 1)}
	const votes, whole = "%1 = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %c)\nstore i32 %1,", "store i32 -1,\nNOT call i32 @llvm.nvvm.vote"
	nvptxtest.Check(t,
		Case{Name: "a thread's id diverges", Passes: "active-lanes", Request: full, IR: branchOn("call i32 @llvm.nvvm.read.ptx.sreg.tid.x()"), Want: votes},
		Case{Name: "so may a load", Passes: "active-lanes", Request: full, IR: branchOn("load i32, ptr addrspace(1) %p"), Want: votes},
		Case{Name: "a block's id does not", Passes: "active-lanes", Request: full, IR: branchOn("call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()"), Want: whole},
		Case{Name: "nor the launch record", Passes: "active-lanes", Request: full, IR: branchOn("load i32, ptr %launch"), Want: whole},
		Case{
			Name: "a warp may be short", Passes: "active-lanes", IR: branchOn("load i32, ptr %launch"),
			Want: "%1 = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)\nstore i32 %1,",
		},
		Case{Name: "a warp meets at a barrier after polling", Passes: "barriers", IR: spin("load volatile"), Want: "e:\ncall void @llvm.nvvm.bar.warp.sync(i32 -1)\n" + barrier},
		Case{Name: "and else anywhere", Passes: "barriers", IR: spin("load"), Want: "NOT bar.warp.sync"},
	)
}

func TestLaunch(t *testing.T) {
	const empty = "ITEM(i32 %n) { ret void }"
	dependent := abi.Generate{Schedule: abi.Schedule{DependentLaunch: true}}
	nvptxtest.Check(t,
		Case{Name: "any block", Passes: "kernel", IR: entry("", ""), Want: "define ptx_kernel void @heddle_entry\n" + `"nvvm.maxntid"="1024"`},
		Case{Name: "a known block", Passes: "kernel", Request: abi.Generate{Assumptions: nvptxtest.Grid(256, 1)}, IR: entry("", ""), Want: `"nvvm.reqntid"="256,1,1"`},
		Case{Name: "a dependent launch waits", Passes: "entry dependent-launch", Request: dependent, IR: empty, Want: "griddepcontrol.wait\nbr i1\nret void\nret void"},
		Case{Name: "another does not", Passes: "entry dependent-launch signal", IR: empty, Want: "signals false\nNOT griddepcontrol"},
		Case{Name: "a signal ends the kernel", Passes: "entry signal", Request: dependent, IR: empty, Want: "@heddle_entry\nst.release.sys\nret void\nsignals true"},
		Case{
			Name: "unless that synchronises", Passes: "entry signal", Request: dependent, IR: "ITEM(i32 %n) { fence seq_cst\nret void }",
			Want: "signals false\nNOT asm",
		},
	)
}

func TestTextures(t *testing.T) {
	nvptxtest.Check(t, Case{
		Name: "a read is an instruction", Passes: "textures",
		IR:   "declare <4 x float> @__heddle_texture(i64, float, float)\n" + entry("i64 %t", "call <4 x float> @__heddle_texture(i64 %t, float 1.0, float 2.0)"),
		Want: `asm "tex.2d.v4.f32.f32...(i64 %t, float 1.0...float 2.0` + "\nextractvalue ..., 3\nNOT call <4 x float>",
	})
}

func TestLLVMPipelines(t *testing.T) {
	const ir = `ITEM(ptr addrspace(1) %in, ptr addrspace(1) %out) {
			%own = alloca i32
			%x = load i32, ptr addrspace(1) %in
			store i32 %x, ptr %own
			%c = icmp eq i32 %x, 0
			br i1 %c, label %then, label %end
		then:
			br label %end
		end:
			%y = load i32, ptr %own
			store i32 %y, ptr addrspace(1) %out
			ret void }`
	nvptxtest.Check(t,
		Case{Name: "registers leaves the branches for active-lanes", Passes: "registers", IR: ir, Want: "br i1 %c\nstore i32 %x\nNOT alloca"},
		Case{Name: "simplify finds what is only read", Passes: "registers simplify", IR: ir, Want: "readonly ...%in, ...writeonly ...%out\nNOT br "},
		Case{Name: "optimise", Passes: "optimise", IR: ir, Want: "store i32 %x\nNOT alloca\nNOT br "},
	)
}

func TestPrivateTests(t *testing.T) {
	const ir = `define i1 @f(ptr noalias readonly byval([64 x i8]) %source, i64 %i) {
			%copy = alloca [64 x i8], align 1
			call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %source, i64 64, i1 false)
			%at = getelementptr i8, ptr %copy, i64 %i
			%private = call i1 @llvm.nvvm.isspacep.local(ptr %at)
			ret i1 %private }`
	nvptxtest.Check(t,
		Case{Name: "a copy stays", Passes: "private-tests simplify", IR: ir, Want: "%at = getelementptr i8, ptr %copy"},
		Case{Name: "which LLVM would drop", Passes: "simplify", IR: ir, Want: "%at = getelementptr i8, ptr %source"},
	)
}
