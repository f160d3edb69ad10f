package target

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	// commentOrString matches strings too, since they may hold what looks like a comment.
	commentOrString = regexp.MustCompile("(?s)\"(?:[^\"\\\\\n]|\\\\.)*\"|'(?:[^'\\\\\n]|\\\\.)+'|`[^`]*`|//[^\n]*|/\\*.*?\\*/")
	// preamble is the C code that a Go file holds in a comment.
	preamble = regexp.MustCompile(`(?m)(?:^/\*\n(?:.*\n)*?\*/\n|(?:^//.*\n)+)import "C"`)
	helpText = regexp.MustCompile("(?:Long|Example): *`[^`]*`")
)

// namesATarget finds an instruction set or a vendor's GPU stack, in any case and within a word.
func namesATarget(text string) bool {
	text = strings.ToLower(text)
	names := []string{"avx", "sse2", "sse3", "sse4", "x86", "amd64", "arm64", "aarch64", "neon", "neoverse", "cuda", "ptx", "nvvm", "nvidia"}
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(text, name) })
}

// userFacing lists the files that spell the values of settings.
var userFacing = []string{"internal/settings/table.go"}

// speaksCUDA matches the files for which CUDA and PTX are languages that users write, and not targets.
var speaksCUDA = regexp.MustCompile(`hip|offload|^sdk/|^cmd/heddle/(main|explain|env)\.go$`)

// A new target should be new files, so nothing else may depend on which targets there are. A file
// or a folder belongs to a target if its name says so. Comments may give examples.
func TestOnlyATargetsOwnFilesNameIt(t *testing.T) {
	root := os.DirFS("../..")
	checked := 0
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			top, _, _ := strings.Cut(name, "/")
			servesTests := entry.Name() == "testdata" || strings.HasSuffix(name, "test")
			if servesTests || !slices.Contains([]string{".", "builtins", "cmd", "internal", "stub"}, top) {
				return fs.SkipDir
			}
			return nil
		}
		isSource := slices.Contains([]string{".go", ".c", ".cpp", ".h", ".cl", ".s"}, path.Ext(name)) && !strings.HasSuffix(name, "_test.go")
		if !isSource || namesATarget(name) || speaksCUDA.MatchString(name) || slices.Contains(userFacing, name) {
			return nil
		}
		text, err := fs.ReadFile(root, name)
		checked++
		if !namesATarget(string(text)) {
			return err
		}
		for line := range strings.Lines(code(string(text))) {
			if namesATarget(line) {
				t.Errorf("%s: %s", name, strings.TrimSpace(line))
			}
		}
		return err
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}

// code returns a source without its comments and the tool's help texts.
func code(source string) string {
	source += strings.NewReplacer("/*\n", "\n", "\n// ", "\n").Replace("\n" + preamble.FindString(source))
	return commentOrString.ReplaceAllStringFunc(helpText.ReplaceAllString(source, ""), func(found string) string {
		if found[0] == '/' {
			return ""
		}
		return found
	})
}
