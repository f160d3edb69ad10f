package hip

import (
	"slices"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/frontend/spirv"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

// Linkage lists the symbols that relocatable device code shares with that of other files.
type Linkage struct{ Defined, Undefined []string }

// LinkageOf takes a module that Lower has left.
func LinkageOf(m llvm.Module) (l Linkage) {
	for _, symbol := range slices.Concat(m.Functions(), m.Globals()) {
		name := symbol.Name()
		switch linkage := symbol.Linkage(); {
		case strings.HasPrefix(name, "llvm.") || strings.HasPrefix(name, spirv.BuiltInPrefix) || name == "printf" || IsDynamicShared(symbol):
		case symbol.IsDeclaration() && len(symbol.Users()) > 0:
			l.Undefined = append(l.Undefined, name)
		case !symbol.IsDeclaration() && linkage != llvm.Internal && linkage != llvm.Private && linkage != llvm.AvailableExternally:
			l.Defined = append(l.Defined, name)
		}
	}
	return l
}

// markerSuffix keeps a symbol of device code apart from the host's, and lets the linker demangle it.
const markerSuffix = ".device"

// Embed defines the device image that the host's module registers.
//
// Relocatable code is linked only when it is loaded. So the host's object gets a marker for each of
// its symbols, by which the system's linker takes the right members of archives, and reports what is missing.
func Embed(host llvm.Module, image []byte, linkage Linkage) {
	c := host.Context()
	define := func(name string, value llvm.Value) llvm.Value {
		variable := host.AddGlobal(name, value.Type(), 0)
		variable.SetInitializer(value)
		return variable
	}
	for _, variable := range host.Globals() {
		switch name := variable.Name(); {
		case strings.HasPrefix(name, "__hip_cuid_"):
			variable.SetLinkage(llvm.Internal)
		case !variable.IsDeclaration():
		case strings.HasPrefix(name, "__hip_fatbin"):
			data := define("heddle.image", c.ConstBytes(string(image))).SetAlignment(8)
			data.SetLinkage(llvm.Private)
			data.SetReadOnly()
			variable.ReplaceWith(data)
			variable.DeleteGlobal()
		case strings.HasPrefix(name, "__hip_gpubin_handle"):
			variable.SetInitializer(llvm.Zero(variable.ValueType()))
			variable.Export()
			variable.SetLinkage(llvm.Internal)
		}
	}
	registerFirst(host)
	mark := func(name string, value llvm.Value) {
		marker := define(name, value)
		marker.SetLinkage(llvm.Weak)
		marker.Hide()
	}
	for _, name := range linkage.Defined {
		mark(name+markerSuffix, llvm.Zero(c.Int(8)))
	}
	for _, name := range linkage.Undefined {
		mark(name+markerSuffix+".use", host.AddGlobal(name+markerSuffix, c.Int(8), 0))
	}
}

// registerFirst lets the constructors and destructors of the program's own objects launch kernels.
func registerFirst(host llvm.Module) {
	const firstPriority = 101 // Those below are the C library's.
	list := host.Global("llvm.global_ctors")
	for i := 0; !list.IsNil() && i < list.Initializer().NumOperands(); i++ {
		if entry := list.Initializer().Operand(i); entry.Operand(1).Name() == "__hip_module_ctor" {
			early := entry.WithElement(0, llvm.ConstInt(entry.Operand(0).Type(), firstPriority))
			list.SetInitializer(list.Initializer().WithElement(i, early))
		}
	}
}
