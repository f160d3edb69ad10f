// Package library links the built-in functions that a module calls.
package library

import (
	_ "embed"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/compiler/analysis"
	"github.com/heddle-cl/heddle/internal/compiler/library/archive"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/target"
)

// FileName is the name of the library's file, which lies beside the compiler.
const FileName = "builtins.lib"

// Declarations is OpenCL C that declares the built-in functions that clang lacks.
//
//go:embed declarations.h
var Declarations string

// Library is safe for concurrent use, and stays mapped until the process ends.
type Library struct{ archive archive.Archive }

// Open maps the library's file.
func Open(path string) (*Library, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the built-in library: %w", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
	if err != nil {
		return nil, fmt.Errorf("cannot map the built-in library %s: %w", path, err)
	}
	parsed, err := archive.Parse(data)
	if err != nil {
		_ = syscall.Munmap(data) // the parse error is the one that matters
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Library{parsed}, nil
}

// Has reports whether Link would supply the function with this symbol.
func (l *Library) Has(symbol string) bool {
	_, found := l.archive.Resolve(symbol, "")
	return found || symbol == "printf"
}

// Uses returns the features that a call of a built-in function or of a primitive uses.
func (l *Library) Uses(symbol string) abi.Uses {
	if symbol == "printf" {
		return abi.UsesPrintf
	}
	definition, _ := l.archive.Resolve(symbol, "")
	return definition.Uses | analysis.PrimitiveUses(symbol)
}

// Link defines, with internal linkage, every built-in that m calls, and leaves
// other declarations alone. It lowers printf, and returns the string table that
// the records refer to.
func (l *Library) Link(m llvm.Module, t *target.Target) ([]string, error) {
	builder := m.Context().NewBuilder()
	defer builder.Dispose()
	for _, f := range m.Functions() {
		// One built-in that calls another must not get the program's function of that name.
		if !f.IsDeclaration() && isMangled(f.Name()) && l.Has(f.Name()) {
			f.SetLinkage(llvm.Internal)
		}
	}
	table := lowerPrintf(m, builder)
	l.relax(m, t.Overlay)
	for progress := true; progress; {
		var err error
		progress, err = l.linkRound(m, builder, t.Overlay)
		if err != nil {
			return nil, err
		}
	}
	defineGroupSlots(m, builder, t)
	describeTarget(m, builder, t)
	for _, f := range m.Functions() {
		if f.Linkage() == llvm.LinkOnceODR {
			f.SetLinkage(llvm.Internal)
		}
	}
	return table, nil
}

// describeTarget defines the functions that ask what the target has, and those that it lacks.
func describeTarget(m llvm.Module, builder llvm.Builder, t *target.Target) {
	has := map[string]bool{
		"__heddle_has_fma": t.FMA, "__heddle_has_math_primitives": t.MathPrimitives, "__heddle_has_warp_reduce": t.WarpReduce,
		"__heddle_has_half_arithmetic": t.HalfArithmetic, "__heddle_has_dot_product": t.DotProduct,
	}
	for _, f := range m.Functions() {
		yes, asks := has[f.Name()]
		lacking := !t.MathPrimitives && strings.HasPrefix(f.Name(), "__heddle_math_")
		if strings.HasPrefix(f.Name(), "__heddle_math_dot_") {
			lacking = !t.DotProduct
		}
		if !f.IsDeclaration() || !asks && !lacking {
			continue
		}
		answer := llvm.Zero(f.ValueType().Result())
		if yes {
			answer = llvm.AllOnes(answer.Type())
		}
		builder.AtEnd(f.AddBlock())
		builder.Ret(answer)
		f.SetLinkage(llvm.Internal)
	}
}

func isMangled(name string) bool { return len(name) > 2 && name[:2] == "_Z" }

// linkRound defines the built-ins that m lacks now, which may call others. The
// modules' functions are linkonce, so the linker reads only those that m declares.
func (l *Library) linkRound(m llvm.Module, builder llvm.Builder, overlay string) (progress bool, err error) {
	opened := map[int]llvm.Module{}
	defer func() {
		for _, unlinked := range opened {
			unlinked.Dispose()
		}
	}()
	for _, f := range m.Functions() {
		if !f.IsDeclaration() {
			continue
		}
		definition, found := l.archive.Resolve(f.Name(), overlay)
		if !found || len(f.Users()) == 0 {
			continue
		}
		source, isOpen := opened[definition.Module]
		if !isOpen {
			source, err = m.Context().OpenBitcode(definition.Bitcode)
			if err != nil {
				return false, fmt.Errorf("the built-in library is damaged: %w", err)
			}
			opened[definition.Module] = source
		}
		callee := source.Function(definition.Symbol)
		if callee.IsNil() || callee.IsDeclaration() {
			return false, fmt.Errorf("the built-in library is damaged: it lacks %s", definition.Symbol)
		}
		if err := adapt(m, builder, f, definition, callee.ValueType()); err != nil {
			return false, err
		}
		progress = true
	}
	for _, id := range slices.Sorted(maps.Keys(opened)) {
		source := opened[id]
		delete(opened, id)
		if err := m.Link(source); err != nil {
			return false, err
		}
	}
	return progress, nil
}
