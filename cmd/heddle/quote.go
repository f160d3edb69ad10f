package main

import (
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/heddle-cl/heddle/internal/build"
	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/spv"
)

// sourceLines holds the lines of a program, by file and number as its compiler counts them.
type sourceLines map[string]map[int]string

var (
	lineEnd       = regexp.MustCompile(`\r\n?|\n`)
	lineDirective = regexp.MustCompile(`^\s*#\s*(?:line\s+)?(\d+)(?:\s+(".*"))?`)
)

// shownName leaves out the folder that exists only in the compiler's memory.
func shownName(file string) string {
	for _, folder := range []string{protocol.SourceFolder, "/" + protocol.SourceFolder} {
		if name, ok := strings.CutPrefix(file, folder); ok {
			return path.Clean(name)
		}
	}
	return file
}

// add follows #line. Of two lines with one number, the first counts.
func (s sourceLines) add(file, text string) {
	number := 1
	for _, line := range lineEnd.Split(strings.TrimPrefix(text, "\uFEFF"), -1) {
		if directive := lineDirective.FindStringSubmatch(line); directive != nil {
			number, _ = strconv.Atoi(directive[1]) // The compiler has refused one that is too large.
			if name, err := strconv.Unquote(directive[2]); err == nil {
				file = name
			}
			continue
		}
		if s[file] == nil {
			s[file] = map[int]string{}
		}
		if _, known := s[file][number]; !known {
			s[file][number] = line
		}
		number++
	}
}

func (s sourceLines) addRecipe(recipe build.Recipe) {
	for i, unit := range recipe {
		if module, err := spv.Parse(unit.IL); err == nil {
			for file, text := range module.Sources() {
				s.add(file, text)
			}
			continue
		}
		s.add(recipe.SourceName(i), unit.Source)
		for _, header := range unit.Headers {
			s.add(path.Clean(header.Name), header.Source)
		}
	}
}

// quote returns a line in a form that is fit for a terminal, or "". It reads a file that it does not hold.
func (s sourceLines) quote(file string, number int) string {
	const longest = 160
	if _, known := s[file]; !known {
		_, content := protocol.ReadFile(".", file)
		s.add(file, string(content))
	}
	line := []rune(strings.Join(strings.FieldsFunc(s[file][number], func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " "))
	return string(line[:min(len(line), longest)])
}
