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

func TestUnrolledNestsStayWithinTheBudget(t *testing.T) {
	const nests = 40
	var source strings.Builder
	for i := range nests {
		source.WriteString(strings.ReplaceAll(`
			br label %before#
		before#:
			br label %row#
		row#:
			%r# = phi i32 [0, %before#], [%nextRow#, %end#]
			%start# = mul nsw i32 %r#, 333
			br label %column#
		column#:
			%j# = phi i32 [0, %row#], [%next#, %column#]
			%sum# = phi float [0.0, %row#], [%more#, %column#]
			%index# = add nsw i32 %start#, %j#
			%at# = getelementptr inbounds float, ptr addrspace(1) %out, i32 %index#
			%x# = load float, ptr addrspace(1) %at#
			%more# = fdiv float %x#, %sum#
			%next# = add nsw i32 %j#, 1
			%again# = icmp slt i32 %next#, 300
			br i1 %again#, label %column#, label %end#
		end#:
			%result# = fneg float %more#
			%nextRow# = add nsw i32 %r#, 1
			%rows# = icmp slt i32 %nextRow#, 64
			br i1 %rows#, label %row#, label %after#
		after#:
			store float %result#, ptr addrspace(1) %dst`, "#", fmt.Sprint(i)))
	}
	k := newKernel(t, localSize(1, 1), source.String())
	passtest.Run(t, TripPasses, k, "refuse", "addresses", "fields", "loops")
	size := 0
	for _, loop := range k.TripLoops {
		size += loop.codeSize()
	}
	if size < maxTripsCode/2 || size > maxTripsCode {
		t.Errorf("%d versions have %d instructions, want nearly %d", len(k.TripLoops), size, maxTripsCode)
	}
}

func TestAGuessLeadsToNoAddress(t *testing.T) {
	for index, vectorised := range map[string]bool{"%j": true, "%place": false} {
		k := newKernel(t, localSize(1, 1), `
			br label %loop
		loop:
			%j = phi i32 [0, %entry], [%next, %loop]
			%best = phi i32 [0, %entry], [%better, %loop]
			%place = phi i32 [0, %entry], [%where, %loop]
			%sum = add nsw i32 %j, `+index+`
			%at = getelementptr inbounds i32, ptr addrspace(1) %in, i32 %sum
			%v = load i32, ptr addrspace(1) %at
			%square = mul i32 %v, %v
			%beats = icmp sgt i32 %square, %best
			%better = select i1 %beats, i32 %square, i32 %best
			%where = select i1 %beats, i32 %j, i32 %place
			%next = add nsw i32 %j, 1
			%again = icmp slt i32 %next, %n
			br i1 %again, label %loop, label %exit
		exit:
			store i32 %where, ptr addrspace(1) %dst`)
		k.Func = k.Func.WithLiveOuts()
		if got := k.planTripLoop(k.Func.Loops[0], 1, k.Func.Users()) != nil; got != vectorised {
			t.Errorf("with an index from %s, vectorised is %v", index, got)
		}
	}
}
