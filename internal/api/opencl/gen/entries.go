package main

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// An entry is one function of the API.
type entry struct {
	name   string
	params []param
	// words counts the arguments in C, errcode_ret included.
	words int
	// result is the name of one of package opencl's resultKind constants.
	result string
}

// A param is one argument in Go, which stands for one or more in C.
type param struct {
	name, goType string
	word         int
}

// wordsOf gives the width of the types that stand for several arguments in C.
// Each is a struct with the layout of that many words.
var wordsOf = map[string]int{"list": 2, "callback": 2, "reply": 3, "ordering": 3, "results": 3, "recording": 4}

var entryName = regexp.MustCompile(`^cl[A-Z]`)

func findEntries(files []*ast.File) []entry {
	var entries []entry
	for _, file := range files {
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Recv == nil && entryName.MatchString(f.Name.Name) {
				entries = append(entries, describe(f))
			}
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	return entries
}

func describe(f *ast.FuncDecl) entry {
	e := entry{name: f.Name.Name, result: "givesCode"}
	for _, field := range f.Type.Params.List {
		goType := types.ExprString(field.Type)
		generic, _, _ := strings.Cut(goType, "[")
		for _, name := range field.Names {
			e.params = append(e.params, param{snakeCase(name.Name), goType, e.words})
			e.words += max(1, wordsOf[generic])
		}
	}
	if results := f.Type.Results.List; len(results) == 2 {
		e.result = "givesObject"
		if types.ExprString(results[0].Type) == "bareAddress" {
			e.result = "givesAddress"
		} else {
			e.words++
		}
	}
	return e
}

var capitals = regexp.MustCompile(`[A-Z]+`)

func snakeCase(name string) string {
	return strings.ToLower(capitals.ReplaceAllString(name, "_$0"))
}

// tableSource makes the table of entry points and the function that shows their arguments.
func tableSource(entries []entry) []byte {
	var out text
	const internal = "github.com/heddle-cl/heddle/internal/"
	out.printf("%spackage opencl\n\nimport (\n%q\n%q\n)\n\n", banner, internal+"cl", internal+"image")
	out.printf("var entries = [...]entry{\n")
	for _, e := range entries {
		var args, shown []string
		for _, p := range e.params {
			arg := fmt.Sprintf("arg[%s](f, %d)", p.goType, p.word)
			args = append(args, arg)
			shown = append(shown, fmt.Sprintf("{%q, %s}", p.name, arg))
		}
		call := fmt.Sprintf("%s(%s)", e.name, strings.Join(args, ", "))
		if e.result == "givesCode" {
			call = "0, " + call
		} else {
			call = "asWord(" + call + ")"
		}
		out.printf("{\n%q, %s, %d,\n", e.name, e.result, e.words)
		out.printf("func(f *Frame) (uintptr, error) { return %s },\n", call)
		out.printf("func(f *Frame) []argument { return []argument{%s} },\n},\n", strings.Join(shown, ", "))
	}
	out.printf("}\n")
	return out
}

// stubSource makes the stub's functions, its list of them and its dispatch table.
func stubSource(entries []entry) []byte {
	var out text
	out.printf("%s", banner)
	for i, e := range entries {
		params, args := []string{"void"}, []string{"0"}
		if e.words > 0 {
			params, args = nil, nil
		}
		for w := range e.words {
			params = append(params, fmt.Sprintf("word a%d", w))
			args = append(args, fmt.Sprintf("a%d", w))
		}
		out.printf("static word entry_%s(%s) {\n", e.name, strings.Join(params, ", "))
		out.printf("\tword args[] = {%s};\n", strings.Join(args, ", "))
		out.printf("\treturn call_%s(%d, args", strings.ToLower(strings.TrimPrefix(e.result, "gives")), i)
		if e.result == "givesObject" {
			out.printf(", a%d", e.words-1)
		}
		out.printf(");\n}\n")
	}
	out.printf("\nstatic void *const functions[] = {\n")
	for _, e := range entries {
		out.printf("\t(void *)entry_%s,\n", e.name)
	}
	out.printf("};\n\nstatic void *const dispatch_table[] = {\n")
	for slot := range strings.FieldsSeq(dispatchSlots) {
		if slices.ContainsFunc(entries, func(e entry) bool { return e.name == slot }) {
			out.printf("\t(void *)entry_%s,\n", slot)
		} else {
			out.printf("\tNULL, // %s\n", slot)
		}
	}
	out.printf("};\n")
	return out
}
