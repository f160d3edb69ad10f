package transform

import (
	"fmt"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
)

// overPairs sums a long function of the first halves of 64 pairs, and then does something with the result.
func overPairs(statement string) string {
	var long strings.Builder
	for i := range 8 {
		fmt.Fprintf(&long, "%%v%d = fdiv float 3.0, %%v%d\n", i+1, i)
	}
	return `
		%pairs = alloca [80 x [2 x float]]
		br label %loop
	loop:
		%j = phi i32 [0, %entry], [%next, %loop]
		%sum = phi float [0.0, %entry], [%more, %loop]
		%pair = getelementptr inbounds [2 x float], ptr %pairs, i32 %j
		%v0 = load float, ptr %pair
		` + long.String() + `
		%more = fadd float %sum, %v8
		` + statement + `
		%next = add nsw i32 %j, 1
		%again = icmp slt i32 %next, 64
		br i1 %again, label %loop, label %exit
	exit:
		store float %more, ptr addrspace(1) %dst`
}

func storeAt(offset int) string {
	return fmt.Sprintf("%%to = getelementptr inbounds i8, ptr %%pair, i32 %d\nstore float %%v8, ptr %%to", offset)
}

func TestTripsFillTheLanes(t *testing.T) {
	text := passtest.Run(t, TripPasses, newKernel(t, localSize(1, 1), overPairs(storeAt(4))), "refuse", "addresses", "fields", "loops")
	passtest.Match(t, text, "trips of the loop\nptradd ... [4] bounded\nload ... owned\nstore ... [320] ... owned\nspill")
}

func TestTripsThatDependOnEachOtherDoNot(t *testing.T) {
	for name, statement := range map[string]string{
		"a store that the next trip reads": storeAt(8),
		"a use of the running sum":         "store float %sum, ptr %pair",
		"a store to one place":             "store float %v8, ptr addrspace(1) %out",
		"a volatile access":                "store volatile float %v8, ptr %pair",
	} {
		k := newKernel(t, localSize(1, 1), overPairs(statement))
		passtest.Run(t, TripPasses, k, "addresses", "fields")
		if planTripLoops(k) == nil {
			t.Errorf("%s: vectorised", name)
		}
	}
}
