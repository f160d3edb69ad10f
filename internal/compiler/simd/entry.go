package simd

import (
	"fmt"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/frame"
)

// isolate makes the kernel the module's only root, and returns its local variables.
func isolate(job *frame.Job) (locals []string) {
	// A kernel may be named as a C library function that generated code calls.
	job.Item.SetName("heddle.item")
	for _, function := range job.Module.Functions() {
		if function.IsDeclaration() {
			continue
		}
		function.RemoveAttribute(llvm.OnFunction, "optnone")
		function.RemoveAttribute(llvm.OnFunction, "noinline")
		function.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
		function.SetOption("no-builtins", "")
		function.SetLinkage(llvm.Internal)
		for _, user := range function.Users() {
			if user.Opcode() == llvm.Call {
				user.RemoveCallAttribute(llvm.OnFunction, "noinline")
			}
		}
	}
	job.Item.SetLinkage(llvm.External)
	for _, variable := range job.Module.Globals() {
		switch {
		case variable.Type().AddressSpace() == llvm.LocalSpace:
			// As a declaration it is visibly shared with whatever a barrier runs.
			variable.SetName(fmt.Sprintf("heddle.local.%d", len(locals)))
			variable.SetInitializer(llvm.Value{})
			variable.SetLinkage(llvm.External)
			locals = append(locals, variable.Name())
		case strings.HasPrefix(variable.Name(), "llvm."):
			variable.DeleteGlobal()
		case !variable.IsDeclaration():
			variable.SetLinkage(llvm.Internal)
		}
	}
	return locals
}

// copyStructArgs gives each work-item its own copy of a struct argument. The
// optimiser removes the copy of one that is only read.
func copyStructArgs(job *frame.Job, b llvm.Builder) {
	m, c := job.Module, job.Module.Context()
	job.Structs = make([]bool, len(job.Params))
	for i, param := range job.Item.Params() {
		place := llvm.OnParam(i)
		t := job.Item.TypeAttribute(place, "byval")
		if t.IsNil() {
			continue
		}
		job.Structs[i] = true
		size := llvm.ConstInt(c.Int(64), m.SizeOf(t))
		for _, name := range []string{"byval", "writeonly", "readnone"} {
			job.Item.RemoveAttribute(place, name)
		}
		job.Item.AddAttribute(place, "noalias", 0)
		job.Item.AddAttribute(place, "readonly", 0)
		if size.Uint() > 0 {
			job.Item.AddAttribute(place, "dereferenceable", size.Uint())
		}
		b.Before(job.Item.Blocks()[0].First())
		own := b.Alloca(t).SetAlignment(max(m.AlignOf(t), int(job.Item.IntAttribute(llvm.OnParam(i), "align"))))
		param.ReplaceWith(own)
		b.Call(m.Intrinsic("llvm.memcpy", own.Type(), param.Type(), size.Type()), own, param, size, llvm.Zero(c.Int(1)))
	}
}
