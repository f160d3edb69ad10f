// Package ptx translates CUDA's inline assembly into IR that suits every device.
//
// Each assembly statement becomes a function that is always inlined, with a variable for each
// register. A statement with anything unknown in it, down to one modifier, is left as it is.
package ptx

import (
	"slices"

	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Translate replaces every call of inline assembly that it understands.
func Translate(m llvm.Module) error {
	if err := inlineIncomplete(m); err != nil {
		return err
	}
	b := m.Context().NewBuilder()
	defer b.Dispose()
	translated := map[llvm.Value]llvm.Value{}
	for _, f := range m.Functions() {
		var carry llvm.Value
		var exits []llvm.Value
		for _, call := range assemblyIn(f) {
			code := parse(call.Callee().AssemblyText())
			reads, writes := code.carry()
			if code.exits() && f.IsKernel() {
				exits = append(exits, call)
				continue
			}
			if reads && carry.IsNil() {
				continue
			}
			body, seen := translated[call.Callee()]
			if !seen {
				body = define(m, call, code)
				translated[call.Callee()] = body
			}
			if body.IsNil() {
				continue
			}
			args := call.Args()
			if writes && carry.IsNil() {
				b.BeforeWithoutLine(f.EntryBlock().First())
				carry = b.Alloca(m.Context().Int(1))
			}
			if reads || writes {
				args = append(args, carry)
			}
			b.Before(call)
			call.ReplaceWith(b.Call(body, args...))
			call.Erase()
		}
		if err := returnAt(m, b, f, exits); err != nil {
			return err
		}
	}
	return nil
}

func assemblyIn(f llvm.Value) []llvm.Value {
	return slices.DeleteFunc(f.Instructions(), func(i llvm.Value) bool {
		return i.Opcode() != llvm.Call || i.Callee().Kind() != llvm.InlineAsmValue
	})
}

// isIncomplete reports whether a function's assembly needs its caller: to end the thread, or to
// give or take the carry flag.
func isIncomplete(f llvm.Value) bool {
	written, pending := false, false
	for _, call := range assemblyIn(f) {
		code := parse(call.Callee().AssemblyText())
		reads, writes := code.carry()
		if code.exits() || reads && !written {
			return true
		}
		if reads || writes {
			written, pending = written || writes, writes
		}
	}
	return pending
}

// inlineIncomplete moves such assembly up the calls until it is complete or in a kernel.
func inlineIncomplete(m llvm.Module) error {
	tried := map[string]bool{}
	for {
		before := len(tried)
		for _, f := range m.Functions() {
			if !f.IsKernel() && !tried[f.Name()] && isIncomplete(f) {
				tried[f.Name()] = true
				f.RemoveAttribute(llvm.OnFunction, "optnone")
				f.RemoveAttribute(llvm.OnFunction, "noinline")
				f.AddAttribute(llvm.OnFunction, "alwaysinline", 0)
			}
		}
		if len(tried) == before {
			return nil
		}
		if err := (llvm.Machine{}).RunPasses(m, "always-inline"); err != nil {
			return err
		}
	}
}

// returnAt makes a kernel return at each of the calls. LLVM cuts off what follows a call that does not return.
func returnAt(m llvm.Module, b llvm.Builder, kernel llvm.Value, calls []llvm.Value) error {
	if len(calls) == 0 {
		return nil
	}
	marker := m.AddFunction("heddle.exit", llvm.FunctionType(m.Context().Void()))
	defer marker.DeleteFunction()
	marker.AddAttribute(llvm.OnFunction, "noreturn", 0)
	for _, call := range calls {
		b.Before(call)
		b.Call(marker)
		call.Erase()
	}
	err := kernel.RunPasses("simplifycfg")
	for _, call := range marker.Users() {
		b.Before(call)
		b.RetVoid()
		call.Next().Erase()
		call.Erase()
	}
	return err
}
