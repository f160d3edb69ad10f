package building

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/test/cltest"
)

func TestChangedInputIsNeverServedFromTheCache(t *testing.T) {
	alone(t, []string{"HEDDLE_CACHE_DIR=" + t.TempDir() + "/cache"}, func(e *cltest.Env) {
		t := e.T
		t.Chdir(t.TempDir())
		check := func(options string, want int32) {
			t.Helper()
			source := "#include \"outer.h\"\n#if __has_include(\"extra.h\")\n#define D 50\n#endif\n" + storing("VALUE + D")
			expect(e, e.Build(source, "-w -I early -I late "+options), want)
		}
		define := func(path string, value int) {
			writeFile(t, path, fmt.Sprintf("#define VALUE %d\n", value))
			must(t, os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0)))
		}
		writeFile(t, "late/outer.h", "#include <inner.h>\n")
		define("late/inner.h", 1)
		check("-D D=10", 11)
		check("-D D=20", 21)
		define("late/inner.h", 2)
		check("-D D=10", 12)
		define("early/inner.h", 3)
		check("-D D=10", 13)
		must(t, os.Remove("early/inner.h"))
		check("-D D=10", 12)
		writeFile(t, "extra.h", "")
		check("-D D=10", 52)

		t.Chdir(t.TempDir())
		define("outer.h", 4)
		check("-D D=10", 14)
	})
}

// site is a cache, and an installation that counts the starts of its compiler.
type site struct {
	t    *testing.T
	root string
}

func newSite(t *testing.T) site {
	s := site{t: t, root: t.TempDir()}
	writeFile(t, s.root+"/starts", "")
	writeFile(t, s.root+"/lib/heddle-compiler", fmt.Sprintf("#!/bin/sh\necho >>'%s/starts'\nexec '%s'\n", s.root, compilerPath()))
	return s
}

func compilerPath() string { return filepath.Join(cltest.Root(), "build/lib/heddle/heddle-compiler") }

func (s site) entries() []string {
	entries, _ := filepath.Glob(s.root + "/cache/*.heddle")
	return entries
}

// run has so many applications run one kernel at once, and returns how many compilers they started.
func (s site) run(applications int, settings ...string) int {
	s.t.Helper()
	must(s.t, os.Truncate(s.root+"/starts", 0))
	self, err := os.Executable()
	must(s.t, err)
	settings = append([]string{
		"CLTEST_CHILD=application", "HEDDLE_CACHE_DIR=" + s.root + "/cache", "HEDDLE_COMPILER_DIR=" + s.root + "/lib",
	}, settings...)
	var all sync.WaitGroup
	for range applications {
		all.Go(func() {
			output, err := cltest.Command(s.t, settings, self, "-test.run=^TestSimpleProgram$").CombinedOutput()
			if err != nil || string(output) != "PASS\n" {
				s.t.Errorf("%v\n%s", err, output)
			}
		})
	}
	all.Wait()
	starts, err := os.ReadFile(s.root + "/starts")
	must(s.t, err)
	return len(starts)
}

// TestSimpleProgram is also the application that other tests start.
func TestSimpleProgram(t *testing.T) {
	e := cltest.New(t)
	expect(e, buildCleanly(e, e.Source(storing("42 + get_global_id(0)")), ""), 42)
}

func TestManyProcessesCompileOnce(t *testing.T) {
	s := newSite(t)
	// Each entry may fall to another process.
	if starts, entries := s.run(8), len(s.entries()); starts == 0 || starts > entries || entries >= 8 {
		t.Errorf("%d compilers made %d entries", starts, entries)
	}
	if starts := s.run(1); starts != 0 {
		t.Errorf("a warm cache started %d compilers", starts)
	}
}

func TestDamagedCacheHeals(t *testing.T) {
	s := newSite(t)
	s.run(1)
	for name, damage := range map[string]func([]byte) []byte{
		"scribbled": func(data []byte) []byte { return bytes.ReplaceAll(data, []byte{42}, []byte{43}) },
		"halved":    func(data []byte) []byte { return data[:len(data)/2] },
		"emptied":   func([]byte) []byte { return nil },
	} {
		files, _ := filepath.Glob(s.root + "/cache/*")
		for _, file := range files {
			data, err := os.ReadFile(file)
			must(t, err)
			writeFile(t, file, string(damage(data)))
		}
		if first, second := s.run(1), s.run(1); first == 0 || second != 0 {
			t.Errorf("%s: %d compilers started, then %d", name, first, second)
		}
	}
}

func TestCacheSettings(t *testing.T) {
	s := newSite(t)
	if s.run(1, "HEDDLE_CACHE=off"); len(s.entries()) != 0 {
		t.Error("a cache that is off was written")
	}
	if s.run(1, "HEDDLE_CACHE_SIZE=100"); len(s.entries()) != 0 {
		t.Error("the cache outgrew its bound")
	}
	s.run(1)
	if s.run(1, "HEDDLE_CACHE=off") == 0 || s.run(1, "HEDDLE_CACHE_RESET=on") == 0 {
		t.Error("a cache that is off or reset was read")
	}
	must(t, os.Chtimes(s.root+"/lib/heddle-compiler", time.Unix(1, 0), time.Unix(1, 0)))
	if s.run(1) == 0 {
		t.Error("another compiler's results were used")
	}
}

func TestNoUsableHome(t *testing.T) {
	s := newSite(t)
	must(t, os.Mkdir(s.root+"/read-only", 0o500))
	writeFile(t, s.root+"/blocked/.cache", "a file, which stops even root")
	for _, home := range []string{"HOME", "HOME=" + s.root + "/missing", "HOME=" + s.root + "/read-only", "HOME=" + s.root + "/blocked"} {
		s.run(1, home, "PATH", "XDG_CACHE_HOME", "HEDDLE_CACHE_DIR", "HEDDLE_COMPILER_DIR")
	}
	if _, err := os.Stat(s.root + "/missing"); err == nil {
		t.Error("a missing home was created")
	}
}

func TestOnlyLaunchedKernelsAreGenerated(t *testing.T) {
	alone(t, []string{"HEDDLE_CACHE_DIR=" + t.TempDir() + "/cache"}, func(e *cltest.Env) {
		var source strings.Builder
		for i := range 99 {
			fmt.Fprintf(&source, "kernel void unused%d(global int *out) { *out = %[1]d; }\n", i)
		}
		program := e.Build(source.String()+storing("42"), "")
		binaryOf(e, program)
		entries := func() int {
			found, _ := filepath.Glob(os.Getenv("HEDDLE_CACHE_DIR") + "/*.heddle")
			return len(found)
		}
		// One is the program, and one the source that belongs to its binary.
		if n := entries(); n != 2 {
			e.T.Errorf("%d entries after the build and a request for its binary", n)
		}
		expect(e, program, 42)
		if n := entries(); n < 3 || n > 4 {
			e.T.Errorf("%d entries after one launch", n)
		}
	})
}

func TestProgramThatTellsTheTimeIsNotCached(t *testing.T) {
	alone(t, []string{"HEDDLE_CACHE_DIR=" + t.TempDir() + "/cache"}, func(e *cltest.Env) {
		e.Build(storing("__TIME__[7]"), "")
		if found, _ := filepath.Glob(os.Getenv("HEDDLE_CACHE_DIR") + "/*.heddle"); len(found) != 0 {
			e.T.Errorf("the cache holds %v", found)
		}
	})
}
