// Command pack gathers bitcode modules into the built-in library's file:
//
//	pack OVERLAYS OUTPUT MODULE.bc...
//
// OVERLAYS is a list with commas. A module whose file name starts with one of them serves only the
// targets that name that overlay.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/library/archive"
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) < 3 {
		return errors.New("usage: pack OVERLAYS OUTPUT MODULE.bc [MODULE.bc]")
	}
	overlays, output, paths := strings.Split(args[0], ","), args[1], args[2:]
	context := llvm.NewContext()
	defer context.Dispose()
	modules := make([]archive.Module, len(paths))
	common := map[string]llvm.Value{}
	for i, path := range paths {
		for _, overlay := range overlays {
			if strings.HasPrefix(filepath.Base(path), overlay) {
				modules[i].Overlay = overlay
			}
		}
		if err := read(context, path, &modules[i], common); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	uses, err := findUses(modules, common)
	if err != nil {
		return err
	}
	file, err := archive.Build(modules, uses)
	if err != nil {
		return err
	}
	// A running compiler has the old file mapped, so it must not change in place.
	if err := os.WriteFile(output+".new", file, 0o644); err != nil {
		return err
	}
	return os.Rename(output+".new", output)
}

// read fills in a module, and adds its functions to common unless it belongs to an overlay.
func read(context llvm.Context, path string, module *archive.Module, common map[string]llvm.Value) (err error) {
	module.Bitcode, err = os.ReadFile(path)
	if err != nil {
		return err
	}
	m, err := context.ParseBitcode(module.Bitcode)
	if err != nil {
		return err
	}
	for _, f := range m.Functions() {
		if f.IsDeclaration() || f.Linkage() == llvm.Internal {
			continue
		}
		module.Symbols = append(module.Symbols, f.Name())
		if module.Overlay == "" {
			common[f.Name()] = f
		}
	}
	return nil
}
