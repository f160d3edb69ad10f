// Command pack gathers bitcode modules into the built-in library's file:
//
//	pack LLVM-NM OUTPUT MODULE.bc...
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/heddle-cl/heddle/internal/compiler/library/archive"
)

// A module whose file name starts with one of these serves that target only.
var overlays = []string{"nvptx"}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) < 3 {
		return errors.New("usage: pack LLVM-NM OUTPUT MODULE.bc [MODULE.bc]")
	}
	nm, output, paths := args[0], args[1], args[2:]
	symbols, err := definedSymbols(nm, paths)
	if err != nil {
		return err
	}
	modules := make([]archive.Module, len(paths))
	for i, path := range paths {
		modules[i].Symbols = symbols[path]
		if modules[i].Bitcode, err = os.ReadFile(path); err != nil {
			return err
		}
		for _, overlay := range overlays {
			if strings.HasPrefix(filepath.Base(path), overlay) {
				modules[i].Overlay = overlay
			}
		}
	}
	file, err := archive.Build(modules)
	if err != nil {
		return err
	}
	// A running compiler has the old file mapped, so it must not change in place.
	if err := os.WriteFile(output+".new", file, 0o644); err != nil {
		return err
	}
	return os.Rename(output+".new", output)
}

func definedSymbols(nm string, paths []string) (map[string][]string, error) {
	command := exec.Command(nm, append([]string{"--defined-only", "--extern-only", "--print-file-name"}, paths...)...)
	command.Stderr = os.Stderr
	listing, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", nm, err)
	}
	symbols := map[string][]string{}
	for line := range strings.Lines(string(listing)) {
		if path, rest, ok := strings.Cut(strings.TrimSpace(line), ": "); ok {
			symbols[path] = append(symbols[path], rest[strings.LastIndexByte(rest, ' ')+1:])
		}
	}
	return symbols, nil
}
