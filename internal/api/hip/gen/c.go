package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// headers returns the generated headers by their paths. The public ones include them.
func headers(all *declarations, entries []entry, helpers string) map[string]*text {
	made := map[string]*text{}
	for _, d := range []dialect{hip, cuda, cu, hiprtc, nvrtc} {
		types, functions := newText(), newText()
		types.line("#pragma once\n\n#include <heddle/api.h>\n")
		for _, declaration := range all.of(d, entries) {
			all.declareIn(types, declaration, d)
		}
		functions.line("#pragma once\n\n#include \"%s_types.h\"\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n", d)
		for _, e := range entries {
			for _, name := range e.names {
				if dialectOf(name) == d {
					functions.line("%s", all.prototype(&e, name))
				}
			}
		}
		functions.line("\n#ifdef __cplusplus\n}\n#endif\n")
		if _, code, _ := strings.Cut(helpers, "\n\n"); d == hip || d == cuda {
			functions.WriteString(all.rename(code, d))
		}
		made[fmt.Sprintf("heddle/api/%s_types.h", d)], made[fmt.Sprintf("heddle/api/%s_functions.h", d)] = types, functions
	}
	return made
}

// of lists a dialect's declarations. The driver API has those that are named for it, or that its calls need.
func (all *declarations) of(d dialect, entries []entry) []*declaration {
	needed := map[string]bool{}
	var need func(text string)
	need = func(text string) {
		for _, word := range identifier.FindAllString(text, -1) {
			if found := all.byName[word]; found != nil && !needed[word] {
				needed[word] = true
				need(found.text)
			}
		}
	}
	for _, e := range entries {
		if slices.ContainsFunc(e.names, func(name string) bool { return dialectOf(name) == cu }) {
			need(e.cResult() + " " + strings.Join(e.cParameters(), " "))
		}
	}
	return slices.DeleteFunc(slices.Clone(all.list), func(declaration *declaration) bool {
		return len(declaration.in(d, true)) == 0 || d == cu && !needed[declaration.own] && len(declaration.listed(cu)) == 0
	})
}

// integersInCUDA are pointers in HIP.
var integersInCUDA = []string{"hipDeviceptr_t", "hipTextureObject_t", "hipSurfaceObject_t", "hipMemGenericAllocationHandle_t"}

func (all *declarations) declareIn(t *text, declaration *declaration, d dialect) {
	names := declaration.in(d, declaration.kind != macro)
	switch declaration.kind {
	case macro:
		for _, name := range names {
			t.line("#define %s %s", name, all.rename(declaration.text, d))
		}
		return
	case typedef:
		if d != hip && slices.Contains(integersInCUDA, declaration.own) {
			t.line("typedef unsigned long long %s;", names[0])
		} else {
			t.line("%s", all.rename(declaration.text, d))
		}
		return
	case enum:
		// CUDA's programs write "enum cudaError".
		tag := cmp.Or(map[string]string{"cudaError_t": "cudaError"}[names[0]], names[0])
		t.line("typedef enum %s {", tag)
		for _, e := range declaration.enumerators {
			for _, name := range e.in(d, false) {
				t.line("    %s = %d,", name, e.value)
			}
		}
		t.line("} %s;", names[0])
	case structure, union:
		keyword := map[declarationKind]string{structure: "struct", union: "union"}[declaration.kind]
		t.line("typedef %s %s {%s} %[2]s;", keyword, names[0], all.rename(all.withAnonymousUnions(declaration), d))
	}
	for _, alias := range names[1:] {
		t.line("typedef %s %s;", names[0], alias)
	}
}

func (all *declarations) withAnonymousUnions(d *declaration) string {
	before, after, found := strings.Cut(d.text, " anonymous;")
	if !found {
		return d.text
	}
	at := strings.LastIndex(before, " ") + 1
	return before[:at] + "__extension__ union {" + all.byName[before[at:]].text + "};" + after
}

func (e *entry) cParameters() (parameters []string) {
	for _, p := range e.parameters {
		parameters = append(parameters, cType(p.goType)+" "+p.name)
	}
	return parameters
}

func parameterList(parameters []string) string {
	return strings.NewReplacer("* *", "**", "* const", "*const", "* ", "*").Replace(cmp.Or(strings.Join(parameters, ", "), "void"))
}

func (all *declarations) prototype(e *entry, name string) string {
	d, parameters := dialectOf(name), e.cParameters()
	for i := range parameters {
		parameters[i] = all.rename(parameters[i], d)
		if at := i - len(parameters) + len(e.defaults); at >= 0 {
			parameters[i] += " __HEDDLE_DEFAULT(" + all.rename(e.defaults[at], d) + ")"
		}
	}
	label := ""
	if e.hasPerThreadForm() {
		label = fmt.Sprintf(" __asm__(%q __HEDDLE_STREAM_SUFFIX)", linkName(name))
	} else if linkName(name) != name {
		label = fmt.Sprintf(" __asm__(%q)", linkName(name))
	}
	return fmt.Sprintf("%s %s(%s)%s;", all.rename(e.cResult(), d), name, parameterList(parameters), label)
}

// stub returns the exported functions. Each packs its arguments in a struct, which Go's frame mirrors.
func stub(all *declarations, entries []entry) *text {
	t, symbols := newText(), symbolsOf(entries)
	t.line("enum { SYMBOL_COUNT = %d, CUDA_LAUNCH_SYMBOL = %d };", len(symbols),
		slices.IndexFunc(symbols, func(s symbol) bool { return s.name == "cudaLaunchKernel" }))
	t.line("typedef const void *%s;", constDevicePointer)
	for _, d := range all.list {
		if dialectOf(d.own) == cu {
			all.declareIn(t, d, cu)
		}
	}
	for i, s := range symbols {
		e, name := &entries[s.entry], linkName(s.name)
		if s.perThread {
			name += "_spt"
		}
		var arguments []string
		for _, p := range e.parameters {
			arguments = append(arguments, p.name)
		}
		frame := "NULL"
		if arguments != nil {
			frame = fmt.Sprintf("&(struct { %s; }){%s}", strings.Join(e.cParameters(), "; "), strings.Join(arguments, ", "))
		}
		without := cmp.Or(map[string]string{"hiprtcResult": "HIPRTC_ERROR_INTERNAL_ERROR", "const char *": "NO_CORE_TEXT"}[e.cResult()], "hipErrorNotInitialized")
		t.line("EXPORT %s %s(%s) { return (%[1]s)call(%[4]d, %s, (word)%s); }", e.cResult(), name, parameterList(e.cParameters()), i, frame, without)
	}
	return t
}
