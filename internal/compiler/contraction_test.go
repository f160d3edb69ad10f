package compiler

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/compiler/pass/passtest"
)

func TestContraction(t *testing.T) {
	const product = "%p = fmul contract float %a, %b\n"
	for name, c := range map[string]struct{ body, want string }{
		"sum":            {product + "%r = fadd contract float %c, %p", "@llvm.fmuladd.f32(float %a, float %b, float %c)\nNOT fadd"},
		"product less":   {product + "%r = fsub contract float %p, %c", "fneg float %c\n@llvm.fmuladd.f32(float %a, float %b, "},
		"less product":   {product + "%r = fsub contract float %c, %p", "fneg float %a\n@llvm.fmuladd.f32(..., float %b, float %c)"},
		"strict sum":     {product + "%r = fadd float %c, %p", "NOT fmuladd"},
		"strict product": {"%p = fmul float %a, %b\n%r = fadd contract float %c, %p", "NOT fmuladd"},
		"two uses":       {product + "%r = fadd contract float %p, %p", "NOT fmuladd"},
	} {
		t.Run(name, func(t *testing.T) {
			m := passtest.Module(t, "define float @f(float %a, float %b, float %c) {\n"+c.body+"\nret float %r\n}")
			contractMultiplyAdds(m.Function("f"))
			passtest.Match(t, m.String(), c.want)
		})
	}
}
