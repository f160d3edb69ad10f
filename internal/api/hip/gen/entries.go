package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An entry is an entry point. Its names are its own and, for one of HIP's, the one that CUDA has
// by rule. Directives in its comment change that:
//
//	//api:also NAME...      it has these names too
//	//api:only NAME...      it has its own name and these, and none by rule
//	//api:defaults A, B     C++ has these defaults for its last parameters
type entry struct {
	own        string
	names      []string
	defaults   []string
	parameters []parameter
	// result is the Go type, "error" for most.
	result string
}

type parameter struct {
	name string
	// goType is the type in the frame. If resolved, the entry point takes what its resolve method gives.
	goType   string
	resolved bool
}

var entryName = regexp.MustCompile(`^(hip|hiprtc|cuda|cu|nvrtc)[A-Z]`)

func readEntries(folder string) (entries []entry) {
	var functions []*ast.FuncDecl
	handleOf := map[string]string{}
	for _, path := range must(filepath.Glob(filepath.Join(folder, "*.go"))) {
		if strings.HasSuffix(path, "_gen.go") || strings.HasSuffix(path, "_test.go") {
			continue
		}
		for _, d := range must(parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)).Decls {
			switch f, ok := d.(*ast.FuncDecl); {
			case ok && f.Recv != nil && f.Name.Name == "resolve":
				handleOf[types.ExprString(f.Type.Results.List[0].Type)] = types.ExprString(f.Recv.List[0].Type)
			case ok && f.Recv == nil && entryName.MatchString(f.Name.Name):
				functions = append(functions, f)
			}
		}
	}
	for _, f := range functions {
		entries = append(entries, newEntry(f, handleOf))
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.own, b.own) })
	return entries
}

func newEntry(f *ast.FuncDecl, handleOf map[string]string) entry {
	e := entry{own: f.Name.Name, names: []string{f.Name.Name}, result: types.ExprString(f.Type.Results.List[0].Type)}
	for _, field := range f.Type.Params.List[1:] {
		p := parameter{goType: types.ExprString(field.Type)}
		if handle, ok := handleOf[p.goType]; ok {
			p.goType, p.resolved = handle, true
		}
		for _, n := range field.Names {
			p.name = n.Name
			e.parameters = append(e.parameters, p)
		}
	}
	byRule := map[dialect]dialect{hip: cuda, hiprtc: nvrtc}[dialectOf(e.own)]
	if f.Doc != nil {
		for _, c := range f.Doc.List {
			switch directive, rest, _ := strings.Cut(c.Text, " "); directive {
			case "//api:only":
				byRule = ""
				fallthrough
			case "//api:also":
				e.names = append(e.names, strings.Fields(rest)...)
			case "//api:defaults":
				e.defaults = strings.Split(rest, ", ")
			}
		}
	}
	if byRule != "" {
		e.names = append(e.names, string(byRule)+strings.TrimPrefix(e.own, string(dialectOf(e.own))))
	}
	if last := len(e.parameters) - 1; e.defaults == nil && last > 0 && e.parameters[last].goType == "hipStream_t" {
		e.defaults = []string{"0"}
	}
	return e
}

var usesDefaultStream = regexp.MustCompile(`^(hip|cuda|cu)(Drv)?(Memcpy|Memset|Launch|Configure)`)

// hasPerThreadForm reports whether the call depends on what the null stream stands for.
func (e *entry) hasPerThreadForm() bool {
	return usesDefaultStream.MatchString(e.own) || slices.ContainsFunc(e.parameters, func(p parameter) bool { return p.goType == "hipStream_t" })
}

// A symbol is one function that the stub exports.
type symbol struct {
	entry     int
	name      string
	perThread bool
}

// linkName keeps NVIDIA's names free, for any of its libraries that are in the process.
func linkName(name string) string {
	if d := dialectOf(name); d != hip && d != hiprtc {
		return "heddle_" + name
	}
	return name
}

func symbolsOf(entries []entry) (symbols []symbol) {
	for i, e := range entries {
		for _, name := range e.names {
			symbols = append(symbols, symbol{i, name, false})
			if e.hasPerThreadForm() {
				symbols = append(symbols, symbol{i, name, true})
			}
		}
	}
	return symbols
}

// constDevicePointer is const void *, but an integer in the driver API.
const constDevicePointer = "constDevicePointer"

var (
	cTypes = map[string]string{
		"int32": "int", "uint32": "unsigned int", "uint64": "unsigned long long", "int64": "long long", "uint16": "unsigned short",
		"uint8": "unsigned char", "float32": "float", "address": "void *", "constAddress": "const void *", "cString": "const char *",
		"deviceOrdinal": "int", "kernelAddress": "const void *", "symbolAddress": "const void *",
	}
	pointerForm = regexp.MustCompile(`^(\w+)\[(.*)\]$`)
)

func cType(goType string) string {
	m := pointerForm.FindStringSubmatch(goType)
	switch {
	case cTypes[goType] != "":
		return cTypes[goType]
	case strings.HasPrefix(goType, "*"):
		log.Fatalf("nothing resolves to %s", goType)
	case m == nil:
		return goType
	case m[1] == "in" || m[1] == "constPointer":
		return cType(m[2]) + " const *"
	}
	return cType(m[2]) + " *"
}

func (e *entry) cResult() string {
	switch {
	case e.result != "error":
		return cType(e.result)
	case dialectOf(e.own) == hiprtc || dialectOf(e.own) == nvrtc:
		return "hiprtcResult"
	}
	return "hipError_t"
}
