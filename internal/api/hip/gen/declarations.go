package main

import (
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// The declarations are C, in these forms only:
//
//	#define NAME VALUE
//	typedef ...;               a handle, an integer or a function pointer
//	enum NAME { ... };         each of these three also gets a typedef
//	struct NAME { ... };       a member called "anonymous" is a union without a name
//	union NAME { ... };        its first member, "reserved", is its largest
//
// Other dialects get their names by rule (names.go). A /* comment */ after a name lists the exceptions,
// and further names for the same thing. "-cuda" there leaves the thing out of that dialect.

type declarationKind uint8

const (
	macro declarationKind = iota
	typedef
	enum
	structure
	union
)

type declaration struct {
	kind declarationKind
	name
	// text is a macro's value, a whole typedef, or the members of a struct or union.
	text        string
	enumerators []enumerator
}

type enumerator struct {
	name
	value int64
}

type declarations struct {
	list   []*declaration
	byName map[string]*declaration
	// names has every name that is declared, tags and enumerators too.
	names map[string]name
}

var (
	lineComment = regexp.MustCompile(`//.*`)
	comment     = regexp.MustCompile(`(?s) ?/\*(.*?)\*/`)
	identifier  = regexp.MustCompile(`[A-Za-z_]\w*`)
	annotated   = regexp.MustCompile(`(?s)(\w+) /\*(.*?)\*/`)
	forms       = regexp.MustCompile(`#define (\w+) (.*)|(typedef [^;]*;)|(enum|struct|union) (\w+)([^{]*)\{([^}]*)\};`)
	typedefName = regexp.MustCompile(`\(\*(\w+)\)|(\w+);`)
)

func readDeclarations(folder string) *declarations {
	all := &declarations{byName: map[string]*declaration{}, names: map[string]name{}}
	for _, path := range must(filepath.Glob(filepath.Join(folder, "*.h"))) {
		source := lineComment.ReplaceAllString(string(must(os.ReadFile(path))), "")
		if rest := strings.TrimSpace(forms.ReplaceAllString(source, "")); rest != "" {
			log.Fatalf("%s: cannot read %q", path, rest)
		}
		for _, m := range forms.FindAllStringSubmatch(source, -1) {
			d := all.parse(m)
			all.list, all.byName[d.own] = append(all.list, d), d
		}
	}
	return all
}

func (all *declarations) parse(m []string) *declaration {
	switch {
	case m[1] != "":
		return &declaration{kind: macro, name: all.declare(m[1], m[2]), text: withoutComments(m[2])}
	case m[3] != "":
		for _, a := range annotated.FindAllStringSubmatch(m[3], -1) {
			all.declare(a[1], a[0])
		}
		text := withoutComments(m[3])
		found := typedefName.FindStringSubmatch(text)
		return &declaration{kind: typedef, name: all.declare(found[1]+found[2], ""), text: text}
	}
	d := &declaration{kind: map[string]declarationKind{"enum": enum, "struct": structure, "union": union}[m[4]], name: all.declare(m[5], m[6])}
	if d.kind != enum {
		d.text = m[7]
		return d
	}
	var value int64
	for item := range strings.SplitSeq(strings.TrimRight(m[7], ", \n"), ",") {
		own, number, given := strings.Cut(withoutComments(item), "=")
		if given {
			value = must(strconv.ParseInt(strings.TrimSpace(number), 0, 64))
		}
		d.enumerators = append(d.enumerators, enumerator{all.declare(strings.TrimSpace(own), item), value})
		value++
	}
	return d
}

// declare records a name, with the others that a comment in the text lists.
func (all *declarations) declare(own, text string) name {
	n := all.names[own]
	n.own = own
	if m := comment.FindStringSubmatch(text); m != nil {
		n.others = strings.Fields(m[1])
	}
	all.names[own] = n
	return n
}

func withoutComments(text string) string {
	return strings.TrimSpace(comment.ReplaceAllString(text, ""))
}

// A member is one declarator of a struct or union.
type member struct {
	name, base string
	stars      int
	length     string // with its brackets; empty unless it is an array
}

var memberForm = regexp.MustCompile(`^(.*?)\s*(\**)(\w+)(\[\d+\])?$`)

func (d *declaration) members() (members []member) {
	for statement := range strings.SplitSeq(strings.TrimRight(d.text, "; \n"), ";") {
		var base string
		for declarator := range strings.SplitSeq(statement, ",") {
			m := memberForm.FindStringSubmatch(strings.TrimSpace(declarator))
			if base == "" {
				base = strings.TrimPrefix(m[1], "const ")
			}
			members = append(members, member{m[3], base, len(m[2]), m[4]})
		}
	}
	return members
}
