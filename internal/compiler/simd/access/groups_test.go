package access_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/compiler/simd/access"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
	"github.com/heddle-cl/heddle/internal/compiler/simd/simdtest"
	"github.com/heddle-cl/heddle/internal/compiler/simd/uniformity"
)

func analyse(t *testing.T, disjoint bool, body string) *uniformity.Analysis {
	request := simdtest.Usual()
	request.Assumptions.Disjoint = disjoint
	job := simdtest.Job(t, request, body)
	context := uniformity.Context{Job: job, Order: [3]int{0, 1, 2}}
	return context.Analyse(simdtest.Import(t, job), uniformity.Interleaving{Lanes: 8, Across: 1, Rows: 1, Full: true})
}

func TestGroups(t *testing.T) {
	const between = `
		%%v = load <2 x i32>, ptr addrspace(1) %%src
		%s
		%%w = load <4 x i32>, ptr addrspace(1) %%src
		%%a = extractelement <2 x i32> %%v, i32 0
		%%b = extractelement <4 x i32> %%w, i32 3
		%%sum = add i32 %%a, %%b
		store i32 %%sum, ptr addrspace(3) %%shared`
	for _, c := range []struct {
		between  string
		disjoint bool
		want     int
	}{
		{"", false, 2},
		{"store i32 0, ptr addrspace(1) %dst", true, 2},
		{"store i32 0, ptr addrspace(1) %dst", false, 1},
		{"store <4 x i32> zeroinitializer, ptr addrspace(1) %src", true, 1},
		{"fence acquire", true, 1},
	} {
		a := analyse(t, c.disjoint, fmt.Sprintf(between, c.between))
		b := a.Func.Blocks[0]
		first := b.Values[slices.IndexFunc(b.Values, (*ir.Value).IsLoadOrStore)]
		if got := len(access.FindGroups(a, b)[first]); got != c.want {
			t.Errorf("across %q, disjoint %v: %d loads go together, want %d", c.between, c.disjoint, got, c.want)
		}
	}
}

func TestPacked(t *testing.T) {
	const scale = `
		%from = getelementptr <2 x float>, ptr addrspace(1) %in, i64 %gid
		%to = getelementptr <2 x float>, ptr addrspace(1) %out, i64 %gid
		%v = load <2 x float>, ptr addrspace(1) %from
		%w = fmul <2 x float> %v, <float 2.0, float 3.0>
		store <2 x float> %w, ptr addrspace(1) %to
	`
	const useOne = "%one = extractelement <2 x float> %v, i32 1\nstore float %one, ptr addrspace(3) %shared"
	for body, want := range map[string]int{scale: 6, scale + useOne: 0} {
		a := analyse(t, true, body)
		b := a.Func.Blocks[0]
		if got := len(access.FindPacked(a, b, access.FindGroups(a, b), a.Func.Users())); got != want {
			t.Errorf("%d values are packed, want %d, in:\n%s", got, want, a.Text())
		}
	}
}

func TestPattern(t *testing.T) {
	a := analyse(t, true, `
		%j = xor i64 %x, 1
		%to = getelementptr i32, ptr addrspace(1) %out, i64 %j
		store i32 %i, ptr addrspace(1) %to`)
	values := a.Func.Blocks[0].Values
	if p := access.Pattern(a, values[len(values)-1]); p == nil || !slices.Equal(p.Offsets, []int64{4, 0, 12, 8, 20, 16, 28, 24}) {
		t.Errorf("got %+v", p)
	}
}
