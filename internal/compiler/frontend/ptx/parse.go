package ptx

import (
	"regexp"
	"slices"
	"strings"
)

// statement is an instruction, a directive such as .reg, a label, or a brace that opens or closes a scope.
type statement struct {
	// guard is the predicate after @, with its ! if it has one.
	guard     string
	name      string
	modifiers []string
	// operands have no spaces.
	operands []string
	label    string
}

type code []statement

var (
	comment = regexp.MustCompile(`//[^\n]*|(?s:/\*.*?\*/)`)
	// Clang writes braces and bars in this way for targets that have dialects of assembly.
	escapes     = strings.NewReplacer("$(", "{", "$)", "}", "$|", "|", "${:uid}", "", "$$", "$")
	scopeOrName = regexp.MustCompile(`^(?:([{}])|([\w$]+)\s*:(?:[^:]|$))`)
	instruction = regexp.MustCompile(`(?s)^(?:@(!?\s*\S+)\s+)?(\.?\w+)((?:\s*\.[\w:]+)*)(.*)$`)
)

// parse never fails: text that is no statement becomes one whose name is unknown.
func parse(text string) (c code) {
	text = comment.ReplaceAllString(escapes.Replace(text), " ")
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		if m := scopeOrName.FindStringSubmatch(text); m != nil {
			c = append(c, statement{name: m[1], label: m[2]})
			text = strings.TrimPrefix(strings.TrimSpace(text[len(m[1])+len(m[2]):]), ":")
			continue
		}
		var line string
		line, text, _ = strings.Cut(text, ";")
		if m := instruction.FindStringSubmatch(line); m != nil {
			c = append(c, statement{guard: compact(m[1]), name: m[2], modifiers: strings.Split(compact(m[3]), ".")[1:], operands: split(compact(m[4]))})
		} else if line != "" {
			c = append(c, statement{name: line})
		}
	}
	return c
}

func compact(text string) string { return strings.Join(strings.Fields(text), "") }

// split cuts at the commas that are outside braces.
func split(text string) (parts []string) {
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case r == ',' && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	if text != "" {
		parts = append(parts, text[start:])
	}
	return parts
}

// elements returns the operands in braces, or else the operand itself.
func elements(operand string) []string {
	if inner, isVector := strings.CutPrefix(operand, "{"); isVector {
		return split(strings.TrimSuffix(inner, "}"))
	}
	return []string{operand}
}

// carry reports whether the code reads a carry flag that was set before it, and whether it sets one.
func (c code) carry() (reads, writes bool) {
	for _, s := range c {
		reads = reads || !writes && slices.Contains([]string{"addc", "subc", "madc"}, s.name)
		writes = writes || slices.Contains(s.modifiers, "cc")
	}
	return reads, writes
}

func (c code) exits() bool { return len(c) == 1 && c[0].name == "exit" && c[0].guard == "" }
