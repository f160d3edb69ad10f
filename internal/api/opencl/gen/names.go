package main

import (
	"go/ast"
	"maps"
	"slices"
	"strings"
)

// namesSource lists, by type, the constants whose comment is a name in C.
func namesSource(files []*ast.File) []byte {
	byType := map[string][]*ast.ValueSpec{}
	for _, file := range files {
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok || !strings.HasPrefix(spec.Comment.Text(), "CL_") {
				continue
			}
			if name, ok := spec.Type.(*ast.Ident); ok {
				byType[name.Name] = append(byType[name.Name], spec)
			}
		}
	}
	var out text
	out.printf("%spackage cl\n", banner)
	for _, name := range slices.Sorted(maps.Keys(byType)) {
		out.printf("\nvar %sNames = []named[%s]{\n", strings.ToLower(name[:1])+name[1:], name)
		for _, spec := range byType[name] {
			out.printf("{%s, %q},\n", spec.Names[0].Name, strings.TrimSpace(spec.Comment.Text()))
		}
		out.printf("}\n")
	}
	return out
}
