package cost_test

import (
	"fmt"
	"testing"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/simd/cost"
	"github.com/heddle-cl/heddle/internal/compiler/simd/simdtest"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

func model(t *testing.T, request abi.Generate, across int, lockstep bool, body string) *cost.Model {
	job := simdtest.Job(t, request, body)
	context := uniformity.Context{Job: job, Order: [3]int{0, 1, 2}}
	interleaving := uniformity.Interleaving{Lanes: 8, Across: across, Rows: 1, Full: true}
	return cost.New(context.Analyse(simdtest.Import(t, job).WithLiveOuts(), interleaving), lockstep)
}

func TestInterleavingHidesLatencyUntilRegistersRunOut(t *testing.T) {
	const chain = `
		%start = load float, ptr addrspace(1) %src
		br label %loop
	loop:
		%j = phi i32 [0, %entry], [%next, %loop]
		%v = phi float [%start, %entry], [%w, %loop]
		%w = fmul float %v, %v
		%next = add i32 %j, 1
		%c = icmp slt i32 %next, %n
		br i1 %c, label %loop, label %exit
	exit:
		store float %w, ptr addrspace(1) %dst`
	cycles := func(across int) float64 { return model(t, simdtest.Usual(), across, false, chain).Cycles() }
	if one, eight, many := cycles(1), cycles(8), cycles(64); eight > one/3 || many < eight {
		t.Errorf("cycles with 1, 8 and 64 vectors: %.2f, %.2f, %.2f", one, eight, many)
	}
}

func TestCostsComeFromTheTarget(t *testing.T) {
	const gather = `
		%j = load i32, ptr addrspace(1) %src
		%from = getelementptr i32, ptr addrspace(1) %in, i32 %j
		%v = load i32, ptr addrspace(1) %from
		store i32 %v, ptr addrspace(1) %dst`
	slow := simdtest.Usual()
	slow.Target.Costs.GatherLane.Throughput *= 10
	usual, slower := model(t, simdtest.Usual(), 1, false, gather), model(t, slow, 1, false, gather)
	if slower.Cycles() < 2*usual.Cycles() {
		t.Errorf("%.2f and %.2f cycles", usual.Cycles(), slower.Cycles())
	}
}

func TestScalarisedLoops(t *testing.T) {
	const untilZero = `
		br label %%loop
	loop:
		%%j = phi i32 [%%i, %%entry], [%%next, %%loop]
		%s
		%%c = icmp ne i32 %%next, 0
		br i1 %%c, label %%loop, label %%exit
	exit:
		store i32 %%j, ptr addrspace(1) %%dst`
	const chase = "%from = getelementptr i32, ptr addrspace(1) %in, i32 %j\n%next = load i32, ptr addrspace(1) %from"
	const column = `%row = phi i32 [%i, %entry], [%below, %loop]
		%below = add nsw i32 %row, %n
		%cell = getelementptr i32, ptr addrspace(1) %in, i32 %row
		%index = load i32, ptr addrspace(1) %cell
		%from = getelementptr i32, ptr addrspace(1) %in, i32 %index
		%next = load i32, ptr addrspace(1) %from`
	for _, c := range []struct {
		step           string
		lockstep, want bool
	}{
		{chase, false, true},
		{chase, true, false},
		{column, false, false},
		{"%next = mul i32 %j, %j", false, false},
	} {
		m := model(t, simdtest.Usual(), 1, c.lockstep, fmt.Sprintf(untilZero, c.step))
		if got := m.IsScalarised(m.Scopes[m.Func.Loops[0]]); got != c.want {
			t.Errorf("%q, lockstep %v: scalarised %v", c.step, c.lockstep, got)
		}
	}
}

func TestChainsThatLieFarApartDoNotOverlap(t *testing.T) {
	body := "%sum0 = load float, ptr addrspace(1) %src\n"
	for chain := range 8 {
		body += fmt.Sprintf("%%v%d.0 = fadd float %%sum0, %d.0\n", chain, chain)
		for step := range 200 {
			body += fmt.Sprintf("%%v%[1]d.%[3]d = fmul float %%v%[1]d.%[2]d, %%v%[1]d.%[2]d\n", chain, step, step+1)
		}
		body += fmt.Sprintf("%%sum%d = fadd float %%sum%d, %%v%[2]d.200\n", chain+1, chain)
	}
	body += "store float %sum8, ptr addrspace(1) %dst"
	cycles := func(across int) float64 { return model(t, simdtest.Usual(), across, false, body).Cycles() }
	if one, four := cycles(1), cycles(4); four > one/2 {
		t.Errorf("cycles with 1 and 4 vectors: %.2f, %.2f", one, four)
	}
}
