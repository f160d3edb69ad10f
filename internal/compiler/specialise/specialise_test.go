package specialise

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
	"github.com/heddle-cl/heddle/internal/target"
)

func TestKnownArguments(t *testing.T) {
	for model, conversion := range map[target.Model]string{target.SIMD: "sitofp i32 8", target.SIMT: "sitofp i32 %scale"} {
		m := passtest.Module(t, `define void @k(i32 %n, i32 %scale, ptr addrspace(1) %image) {
			%real = sitofp i32 %scale to float
			store i32 %n, ptr addrspace(1) %image
			ret void
		}`)
		request := abi.Generate{
			Kernel:      abi.Kernel{Args: []abi.Arg{{Kind: abi.ArgValue}, {Kind: abi.ArgValue}, {Kind: abi.ArgImage}}},
			Target:      target.Target{Model: model},
			Assumptions: abi.Assumptions{Known: abi.Know([]abi.KnownValue{{Arg: 0, Bits: 7}, {Arg: 1, Bits: 8}})},
		}
		Arguments(&request, m.Function("k").Params())
		passtest.Match(t, m.String(), conversion+"\nstore i32 7")
	}
}

// The kernel reads %data before and after another work-item may have written it.
func TestNoLoadIsReusedAcrossSynchronisation(t *testing.T) {
	for between, want := range map[string]string{
		"store i32 1, ptr addrspace(1) %flag":                              "NOT %second",
		"call void @barrier(), !noalias !0":                                "%second = load",
		"atomicrmw xchg ptr addrspace(1) %flag, i32 1 monotonic":           "%second = load",
		"atomicrmw xchg ptr addrspace(1) %flag, i32 1 seq_cst":             "%second = load",
		"cmpxchg ptr addrspace(1) %flag, i32 0, i32 1 monotonic monotonic": "%second = load",
	} {
		m := passtest.Module(t, `
			declare void @barrier() convergent
			define void @k(ptr addrspace(1) noalias %data, ptr addrspace(1) %flag, ptr addrspace(1) %input) {
				%first = load i32, ptr addrspace(1) %data, !alias.scope !0
				`+between+`
				%second = load i32, ptr addrspace(1) %data, !alias.scope !0
				%factor = load i32, ptr addrspace(1) %input
				%sum = add i32 %first, %second
				%product = mul i32 %sum, %factor
				store i32 %product, ptr addrspace(1) %data
				ret void
			}
			!0 = !{!1}
			!1 = distinct !{!1, !2}
			!2 = distinct !{!2}`)
		buffer := abi.Arg{Kind: abi.ArgGlobal}
		request := abi.Generate{Kernel: abi.Kernel{Args: []abi.Arg{buffer, buffer, buffer}}, Assumptions: abi.Assumptions{Disjoint: true}}
		Aliasing(&request, m.Function("k"))
		if err := (llvm.Machine{}).RunPasses(m, "function(gvn)"); err != nil {
			t.Fatal(err)
		}
		passtest.Match(t, m.String(), "noalias %input\n"+want)
	}
}
