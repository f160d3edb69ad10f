// Package tool tests the heddle command as a user runs it.
package tool

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

var (
	tool  = filepath.Join(cltest.Root(), "build/bin/heddle")
	bench = filepath.Join(cltest.Root(), "build/bin/heddle-bench")
	saxpy = filepath.Join(cltest.Root(), "examples/kernels/saxpy.cl")
)

// shell is a working directory and settings for commands.
type shell struct {
	t        *testing.T
	folder   string
	settings []string
}

func newShell(t *testing.T, settings ...string) *shell {
	t.Parallel()
	return &shell{t, t.TempDir(), settings}
}

func (s *shell) write(name, contents string) {
	s.t.Helper()
	path := filepath.Join(s.folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(contents), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func (s *shell) try(program string, args ...string) (stdout, stderr string, status int) {
	s.t.Helper()
	var out, errs strings.Builder
	cmd := cltest.Command(s.t, s.settings, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.folder, &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// run returns the output of a program that must succeed without complaint.
func (s *shell) run(program string, args ...string) string {
	s.t.Helper()
	stdout, stderr, status := s.try(program, args...)
	if status != 0 || stderr != "" {
		s.t.Fatalf("%v: status %d\n%s%s", args, status, stdout, stderr)
	}
	return stdout
}

// expect runs heddle, whose output must contain want.
func (s *shell) expect(want string, args ...string) {
	s.t.Helper()
	if got := s.run(tool, args...); !strings.Contains(got, want) {
		s.t.Errorf("%v: no %q in:\n%s", args, want, got)
	}
}

// refuse runs heddle, which must fail with a message that contains want.
func (s *shell) refuse(want string, args ...string) {
	s.t.Helper()
	if stdout, stderr, status := s.try(tool, args...); status != 1 || !strings.Contains(stdout+stderr, want) {
		s.t.Errorf("%v: status %d, want 1 with %q:\n%s%s", args, status, want, stdout, stderr)
	}
}

func decode[T any](s *shell, args ...string) (result T) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.run(tool, append(args, "--json")...)), &result); err != nil {
		s.t.Fatal(err)
	}
	return result
}

func TestInfoAgreesWithTheLoader(t *testing.T) {
	s := newShell(t, "HEDDLE_CPU_THREADS=3")
	cpu := decode[struct{ Devices []map[string]any }](s, "info").Devices[0]
	name, _ := cpu["name"].(string)
	if cpu["kind"] != "cpu" || cpu["compute_units"] != 3.0 || !strings.Contains(s.run("clinfo", "--list"), ": "+name+"\n") {
		t.Errorf("got %v", cpu)
	}
	s.expect("cl_khr_fp64", "info")
	_, listed, _ := strings.Cut(s.run("clinfo", "--device", "0:0", "--raw", "--prop", "CL_DEVICE_EXTENSIONS"), "CL_DEVICE_EXTENSIONS ")
	listed, _, _ = strings.Cut(listed, "\n")
	if got := fmt.Sprint(cpu["extensions"]); got != fmt.Sprint(strings.Fields(listed)) || !strings.Contains(got, "cl_khr_command_buffer") {
		t.Errorf("info lists %s, and clinfo %s", got, listed)
	}
}

func TestHelp(t *testing.T) {
	s := newShell(t)
	s.expect("heddle "+decode[struct{ Version string }](s, "version").Version+" (", "version")
	s.expect("HEDDLE_CACHE_DIR", "help", "settings")
	if words, _, _ := s.try(tool, "__complete", "run", "--device", ""); !strings.HasPrefix(words, "cpu\ngpu\n") {
		t.Errorf("completions: %s", words)
	}
	s.refuse("see 'heddle run --help'", "run", "--nonsense")
	s.refuse("Did you mean this?\n\tbuild", "biuld")
}

func TestProgressShowsOnATerminalAlone(t *testing.T) {
	// The timeline is a pipe, which stays open until the progress has been seen.
	const script = `import os, pty, subprocess, sys
terminal, inside = pty.openpty()
child = subprocess.Popen([sys.argv[1], "profile", "--read", "/dev/stdin"], stdin=subprocess.PIPE, stderr=inside)
seen = os.read(terminal, 100)
child.communicate()
os.write(inside, b".")
while not seen.endswith(b"."):
    seen += os.read(terminal, 100)
print(seen.decode(), end="")`
	s := newShell(t, "TERM=xterm")
	expectLines(t, s.run("/usr/bin/python3", "-c", script, tool), `^\rreading the timeline: \d+ s.*\r\x1b\[K\.$`)
	s.run("sh", "-c", `sleep 1.5 | "$0" profile --read /dev/stdin`, tool)
}

func TestCache(t *testing.T) {
	s := newShell(t, "HEDDLE_CACHE_DIR=cache")
	type usage struct {
		Count, Bytes int
		Entries      []struct{ Bytes int }
	}
	s.write("cache/notes.txt", "not Heddle's")
	s.run(tool, "run", saxpy, "1", "1", "1")
	full := decode[usage](s, "cache", "list")
	if full.Count < 2 || len(full.Entries) != full.Count {
		t.Fatalf("got %+v", full)
	}
	latest, _ := json.Marshal(full.Entries[0].Bytes)
	if got := decode[usage](s, "cache", "trim", string(latest)); got.Count != 1 || got.Bytes != full.Entries[0].Bytes {
		t.Errorf("after trimming %+v: %+v", full, got)
	}
	s.expect("cache: 0 entries, 0 B of 1 GiB", "cache", "clear")
	s.run("test", "-e", "cache/notes.txt")
	s.refuse(`"lots" is not a size`, "cache", "trim", "lots")
}

func TestDoctor(t *testing.T) {
	s := newShell(t)
	s.expect("OpenCL programs see Heddle", "doctor")
	s.write("empty/other.txt", "")
	s.write("stale/heddle.icd", "/gone/libheddle.so\n")
	s.run("cp", filepath.Join(tool, "../../lib/libheddle.so"), ".")
	for setting, want := range map[string]string{
		"OCL_ICD_VENDORS=empty":          "no .icd file in OCL_ICD_VENDORS=empty names libheddle.so",
		"OCL_ICD_VENDORS=absent/":        "cannot read OCL_ICD_VENDORS=absent/",
		"OCL_ICD_VENDORS=stale":          "/gone/libheddle.so: cannot open shared object file",
		"OCL_ICD_VENDORS=./libheddle.so": "no folder heddle beside it",
		"HEDDLE_CPU_THREADS=many":        `HEDDLE_CPU_THREADS="many" is not valid`,
		"HEDDLE_COMPILER_DIR=empty":      "install Heddle",
	} {
		s.settings = []string{setting}
		s.refuse(want, "doctor")
	}
	s.run("chmod", "777", "empty")
	s.settings = []string{"HEDDLE_CACHE_DIR=empty", "HEDDLE_CAHCE=off"}
	s.expect("other users can write to it", "doctor")
	s.expect("HEDDLE_CAHCE is not a setting", "doctor")
}
