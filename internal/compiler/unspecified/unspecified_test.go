package unspecified

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
)

func TestPasses(t *testing.T) {
	for _, c := range []struct {
		name     string
		run      func(llvm.Value)
		in, want string
	}{
		{
			"a signed division's guard depends on the divisor alone", GuardDivisions,
			`define i32 @f(i32 %x, i32 %d) {
				%q = sdiv i32 %x, %d
				ret i32 %q
			}`,
			`define i32 @f(i32 %x, i32 %d) {
				%next = add i32 %d, 1
				%special = icmp ule i32 %next, 1
				%safe = select i1 %special, i32 1, i32 %d
				%negates = icmp eq i32 %d, -1
				%q = sdiv i32 %x, %safe
				%negated = sub i32 0, %q
				%result = select i1 %negates, i32 %negated, i32 %q
				ret i32 %result
			}`,
		},
		{
			"constant divisors stay constant", GuardDivisions,
			`define <2 x i8> @f(<2 x i8> %x) {
				%q = sdiv <2 x i8> %x, <i8 7, i8 0>
				%r = srem <2 x i8> %q, <i8 -1, i8 -2>
				ret <2 x i8> %r
			}`,
			`define <2 x i8> @f(<2 x i8> %x) {
				%q = sdiv <2 x i8> %x, <i8 7, i8 1>
				%r = srem <2 x i8> %q, <i8 1, i8 -2>
				ret <2 x i8> %r
			}`,
		},
		{
			"a conversion is frozen", FreezeResults,
			`define i32 @f(float %x) {
				%i = fptoui float %x to i32
				ret i32 %i
			}`,
			`define i32 @f(float %x) {
				%i = fptoui float %x to i32
				%some = freeze i32 %i
				ret i32 %some
			}`,
		},
		{
			"undef becomes zero, but for the padding of a vector in a buffer", ReplaceUndef,
			`define <4 x i8> @f(<3 x i8> %v, ptr addrspace(1) %p) {
				store i32 poison, ptr addrspace(1) %p
				%stored = shufflevector <3 x i8> %v, <3 x i8> undef, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
				store <4 x i8> %stored, ptr addrspace(1) %p
				%wide = shufflevector <3 x i8> %v, <3 x i8> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 poison>
				%sum = add <4 x i8> %wide, <i8 1, i8 2, i8 3, i8 undef>
				ret <4 x i8> %sum
			}`,
			`define <4 x i8> @f(<3 x i8> %v, ptr addrspace(1) %p) {
				%terms = freeze <4 x i8> <i8 1, i8 2, i8 3, i8 undef>
				store i32 0, ptr addrspace(1) %p
				%stored = shufflevector <3 x i8> %v, <3 x i8> undef, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
				store <4 x i8> %stored, ptr addrspace(1) %p
				%wide = shufflevector <3 x i8> %v, <3 x i8> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 2, i32 0>
				%sum = add <4 x i8> %wide, %terms
				ret <4 x i8> %sum
			}`,
		},
		{
			"promises go, and other liberties stay", DropPromises,
			`define nofpclass(nan) float @f(float noundef %x, ptr %p) "no-nans-fp-math"="true" {
				%flag = load i8, ptr %p, !range !{i8 0, i8 2}, !noundef !{}
				%y = fadd nnan ninf nsz float %x, %x
				%z = call noundef float @f(float nofpclass(inf) %y, ptr %p)
				ret float %z
			}`,
			`define float @f(float %x, ptr %p) {
				%flag = load i8, ptr %p
				%y = fadd nsz float %x, %x
				%z = call float @f(float %y, ptr %p)
				ret float %z
			}`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := passtest.Module(t, c.in)
			c.run(m.Function("f"))
			passtest.Equal(t, m, c.want)
		})
	}
}

func TestOnlyUnsetVariablesAreFilledAndNoFillIsLeft(t *testing.T) {
	m := passtest.Module(t, `define void @f() {
		%set = alloca i32
		%unset = alloca i32
		%array = alloca [100 x i32]
		store i32 7, ptr %set
		call void @llvm.lifetime.start.p0(ptr %array)
		ret void
	}`)
	InitialiseVariables(m.Function("f"))
	passtest.Match(t, m.String(), `
		store i32 0, ptr %unset
		call void @llvm.lifetime.start
		call void @llvm.memset...(ptr %array, i8 %...i64 400
		NOT store i32 0, ptr %set`)
	DropFills(m)
	passtest.Match(t, m.String(), "NOT call void @llvm.memset\nNOT "+anyByte)
}
