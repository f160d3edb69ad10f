package main

import (
	"fmt"
	"go/token"
	"regexp"
	"strings"
)

var (
	goScalars = map[string]string{
		"int": "int32", "unsigned": "uint32", "long long": "int64", "unsigned long long": "uint64", "unsigned char": "uint8", "float": "float32",
	}
	castValue = regexp.MustCompile(`^\(\(.*\)(\d+)\)$`)
)

func (m member) goType() string {
	t, stars := m.base, m.stars
	if t == "void" {
		t, stars = "address", stars-1
	} else if goScalars[t] != "" {
		t = goScalars[t]
	}
	return m.length + strings.Repeat("pointer[", stars) + t + strings.Repeat("]", stars)
}

func goName(name string) string {
	if token.IsKeyword(name) {
		return name + "_"
	}
	return name
}

func goTypes(all *declarations) *text {
	t, enums, structs := newText(), new(text), new(text)
	t.line("package hip\n\nimport \"unsafe\"\n")
	for _, d := range all.list {
		switch {
		case d.kind == macro:
			t.line("const %s = %s", d.own, castValue.ReplaceAllString(d.text, "$1"))
		case d.own == "hipDeviceptr_t":
			t.line("type %s = address", d.own)
		case d.own == "hipDevice_t":
			t.line("type %s = int32", d.own)
		case d.kind == typedef:
			t.line("type %s uintptr", d.own)
		case d.kind == enum:
			goEnum(t, enums, d)
		case strings.Contains(d.text, ":"):
			t.line("type %s uint32", d.own) // of bit-fields
		case d.kind == union:
			t.line("type %s %s", d.own, d.members()[0].goType())
			for _, m := range d.members()[1:] {
				t.line("func (u *%s) %s() *%s { return (*%[3]s)(unsafe.Pointer(u)) }", d.own, m.name, m.goType())
			}
		default:
			t.line("type %s struct {", d.own)
			for _, m := range d.members() {
				t.line("%s %s", goName(m.name), m.goType())
			}
			t.line("}")
			structs.line("(*%s)(nil),", d.own)
		}
	}
	t.line("\nvar enumerators = [...]enumerator{\n%s}", enums)
	t.line("\nvar structTypes = [...]any{\n%s}", structs)
	return t
}

func goEnum(t, table *text, d *declaration) {
	t.line("type %s int32\nconst (", d.own)
	for _, e := range d.enumerators {
		t.line("%s %s = %d", e.own, d.own, e.value)
		var names []string
		for _, in := range []dialect{hip, cuda, cu} {
			if dialectOf(d.own) == hiprtc {
				in = map[dialect]dialect{hip: hiprtc, cuda: nvrtc, cu: nvrtc}[in]
			}
			names = append(names, fmt.Sprintf("%q", append(e.in(in, false), e.own)[0]))
		}
		table.line("{%s, [...]string{%s}},", e.own, strings.Join(names, ", "))
	}
	t.line(")")
}

func goEntries(entries []entry) *text {
	t := newText()
	t.line("package hip\n\nimport \"unsafe\"\n")
	for _, e := range entries {
		goEntry(t, &e)
	}
	t.line("var symbols = [...]symbol{")
	dialects := map[dialect]string{hip: "dialectHIP", hiprtc: "dialectHIP", cuda: "dialectCUDA", nvrtc: "dialectCUDA", cu: "dialectDriver"}
	for _, s := range symbolsOf(entries) {
		e := &entries[s.entry]
		result := map[string]string{"hipError_t": "givesCode", "hiprtcResult": "givesRTCCode"}[e.cResult()]
		if e.result != "error" {
			result = "givesValue"
		}
		t.line("{%q, %s, %t, %s, call_%s, (*frame_%[5]s)(nil)},", s.name, dialects[dialectOf(s.name)], s.perThread, result, e.own)
	}
	t.line("}")
	return t
}

func goEntry(t *text, e *entry) {
	t.line("type frame_%s struct {", e.own)
	for _, p := range e.parameters {
		tag := ""
		if m := pointerForm.FindStringSubmatch(p.goType); m != nil {
			tag = fmt.Sprintf(" `use:%q`", m[1])
		}
		t.line("%s %s%s", p.name, p.goType, tag)
	}
	t.line("}\n\nfunc call_%s(c *call, frame unsafe.Pointer) (uintptr, error) {", e.own)
	if len(e.parameters) > 0 {
		t.line("f := (*frame_%s)(frame)", e.own)
	}
	arguments := []string{"c"}
	for i, p := range e.parameters {
		argument := "f." + p.name
		if p.resolved {
			t.line("a%d, err := %s.resolve(c)\nif err != nil { return 0, err }", i, argument)
			argument = fmt.Sprint("a", i)
		} else if strings.HasPrefix(p.goType, "in[") || strings.HasPrefix(p.goType, "out[") {
			t.line("if %s == 0 { return 0, isNull(%q) }", argument, p.name)
		}
		arguments = append(arguments, argument)
	}
	if call := e.own + "(" + strings.Join(arguments, ", ") + ")"; e.result == "error" {
		t.line("return 0, %s\n}\n", call)
	} else {
		t.line("return uintptr(%s), nil\n}\n", call)
	}
}
