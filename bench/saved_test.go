package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const savedCase = "\uFEFF" + `{"source": "add.cl", "options": "-DSTEP=2",
	"buffers": [{"initial": "in", "expected": "out", "type": "uchar"}],
	"launches": [{"kernel": "add", "global": [3], "args": [{"buffer": 0}, {"bytes": "01"}, {"local": 4}]}]}`

func saveCase(t *testing.T, description string) string {
	t.Helper()
	root := filepath.Join(t.TempDir(), "my [cases]")
	folder := filepath.Join(root, "mine", "add")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	// The kernel faults if a pass finds what the one before it left.
	for name, content := range map[string]string{
		"case.json": description, "in": "abc", "out": "def", "short": "d",
		"add.cl": `kernel void add(volatile global uchar *p, uchar n, local int *unused) {
			size_t i = get_global_id(0);
			p[p[i] < 'd' ? i : 1ul << 62] += STEP + n;
		}`,
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestEveryPassOfASavedCaseStartsAfresh(t *testing.T) {
	got := results(t, "-r", heddle, "--rounds=2", "--slice=1ms", "--warmup=1ms", "--cases", saveCase(t, savedCase))
	if len(got.Rows) != 1 || got.Rows[0].Group != "mine" || got.Rows[0].Results["heddle"].Samples < 2 {
		t.Errorf("got %+v", got.Rows)
	}
}

func TestFaultsInASavedCaseAreNamed(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"STEP=2", "STEP=1", "3 of 3 values are wrong"},
		{`"global"`, `"globel"`, "globel"},
		{`"out"`, `"short"`, "differ in size"},
		{`"out"`, `""`, "expected contents"},
		{`"in"`, `"lost"`, "lost"},
		{"uchar", "float", "no whole number"},
		{"uchar", "half", `unknown type "half"`},
		{`"buffer": 0`, `"buffer": 1`, "argument 0"},
		{`"01"`, `"1"`, "argument 1"},
		{"[3]", `[3], "local": [1, 1]`, "as many"},
	} {
		err := execute("-r", heddle, "--check", "--cases", saveCase(t, strings.Replace(savedCase, c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s for %s: got %v, want an error with %q", c.new, c.old, err, c.want)
		}
	}
}
