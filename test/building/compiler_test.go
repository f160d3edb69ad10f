package building

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// doubling defines M0 as first, and each further macro up to M<levels> as twice the one before.
func doubling(first string, levels int) string {
	source := "#define M0 " + first + "\n"
	for i := range levels {
		source += fmt.Sprintf("#define M%d M%d M%[2]d\n", i+1, i)
	}
	return source
}

func doublingCalls(levels int) string {
	source := "int f0(int x) { return x * x + 1; }"
	for i := range levels {
		source += fmt.Sprintf("int f%d(int x) { return f%d(f%[2]d(x)); }", i+1, i)
	}
	return source + storing(fmt.Sprintf("f%d(*out)", levels))
}

var endless = doubling("", 60) + "M60"

// capped returns settings under which a slow or greedy refusal gives the wrong message.
func capped(more ...string) []string {
	return append([]string{"HEDDLE_CACHE=off", "HEDDLE_COMPILE_SECONDS=30", "HEDDLE_COMPILE_MEMORY=512M"}, more...)
}

func TestCompilerFailureCostsOneBuild(t *testing.T) {
	for name, c := range map[string]struct{ source, setting, want string }{
		"parentheses": {source: storing(strings.Repeat("(", 100_000) + "1" + strings.Repeat(")", 100_000)), want: "maximum of 2048"},
		"negations":   {source: storing(strings.Repeat("!", 1_000_000) + "1"), want: "too deeply for the compiler's stack"},
		"crash":       {source: "#pragma clang __debug crash\n", want: "error: the compiler crashed: SIGILL: illegal instruction\nnote: HEDDLE_LOG"},
		"fatal":       {source: "#pragma clang __debug llvm_fatal_error\n", want: "llvm_fatal_error"},
		"inclusion":   {source: "#include __FILE__\n", want: "nested too deeply"},
		"table":       {source: "constant char big[1L << 36] = {1};" + storing("big[*out]"), want: "'big' takes the program's variables past the limit of 1 GiB"},
		"inlining":    {source: doublingCalls(40), want: "'k' has over 16777216 calls"},
		"time":        {endless, "HEDDLE_COMPILE_SECONDS=1", "more than 1 s; HEDDLE_COMPILE_SECONDS"},
		"memory":      {doubling("1,", 40) + "constant int a[] = {M40};", "HEDDLE_COMPILE_MEMORY=48M", "more than 48 MiB of memory"},
	} {
		t.Run(name, func(t *testing.T) {
			alone(t, capped(c.setting), func(e *cltest.Env) {
				code, log := e.TryBuild(e.Source(c.source), "")
				if code != cl.BuildProgramFailure || !strings.Contains(log, c.want) {
					e.T.Errorf("%v, want a failure with %q\n%.1000s", code, c.want, log)
				}
				e.T.Setenv("HEDDLE_COMPILE_SECONDS", "30") // A busy machine can stretch any build to a second.
				buildCleanly(e, e.Source(storing("42")), "")
			})
		})
	}
}

func TestLimitInCodeGenerationCostsOneLaunch(t *testing.T) {
	alone(t, capped("HEDDLE_COMPILE_MEMORY=48M"), func(e *cltest.Env) {
		kernel := e.Kernel(doublingCalls(21), "", "k")
		e.SetArgs(kernel, cltest.Zeros[int32](e, 1))
		if code := e.Launch(kernel, nil, []uint64{1}, nil); code != cl.OutOfResources {
			e.T.Errorf("the launch gave %v", code)
		}
		expect(e, e.Build(storing("42"), ""), 42)
	})
}

func TestUnusableHeaderIsRefused(t *testing.T) {
	alone(t, capped(), func(e *cltest.Env) {
		e.T.Chdir(e.T.TempDir())
		writeFile(e.T, "huge.h", "")
		must(e.T, os.Truncate("huge.h", 256<<20+1))
		must(e.T, syscall.Mkfifo("pipe.h", 0o600))
		for _, name := range []string{"huge.h", "pipe.h"} {
			code, log := e.TryBuild(e.Source("#include <"+name+">\n"), "")
			if code != cl.BuildProgramFailure || !strings.Contains(log, name+"' must be a regular file that can be read, within the limit of 256 MiB") {
				e.T.Errorf("%s: %v\n%s", name, code, log)
			}
		}
	})
}

func TestLogIsBounded(t *testing.T) {
	alone(t, capped(), func(e *cltest.Env) {
		_, log := e.TryBuild(e.Source(strings.Repeat("#error wrong\n", 1000)), "")
		if n := strings.Count(log, "error: wrong"); n != 50 {
			e.T.Errorf("the log has %d errors", n)
		}
		code, log := e.TryBuild(e.Source(strings.Repeat("#warning "+strings.Repeat("w", 1000)+"\n", 2000)+storing("42")), "")
		if code != cl.Success || len(log) > 1<<20+100 || !strings.HasSuffix(log, "the rest of the log is left out\n") {
			e.T.Errorf("%v, with a log of %d bytes", code, len(log))
		}
	})
}

func TestOversizedModuleIsRefused(t *testing.T) {
	output := cltest.InProcess(t, capped("HEDDLE_LOG=on"), func(t *testing.T) {
		module := make([]byte, 256<<20+4)
		if _, code := cltest.Create("clCreateProgramWithIL", cltest.New(t).Context, module, len(module)); code != cl.OutOfHostMemory {
			t.Errorf("got %v", code)
		}
	})
	if !strings.Contains(output, "limit of 256 MiB") {
		t.Errorf("the reason given is %q", output)
	}
}

func TestLongExpressionBuilds(t *testing.T) {
	e := cltest.New(t)
	expect(e, buildCleanly(e, e.Source(storing("*out"+strings.Repeat(" - *out", 5000))), ""), 4999)
}

func TestOversizedSourceIsRefused(t *testing.T) {
	alone(t, capped(), func(e *cltest.Env) {
		const pieces = 257
		piece := append(bytes.Repeat([]byte{' '}, 1<<20), 0)
		texts := make([]*byte, pieces)
		for i := range texts {
			texts[i] = &piece[0]
		}
		if _, code := cltest.Create("clCreateProgramWithSource", e.Context, pieces, texts, nil); code != cl.OutOfHostMemory {
			e.T.Errorf("got %v", code)
		}
	})
}

func TestMissingCompilerIsExplained(t *testing.T) {
	alone(t, []string{"HEDDLE_COMPILER_DIR=" + t.TempDir()}, func(e *cltest.Env) {
		if code, log := e.TryBuild(e.Source(storing("42")), ""); code != cl.CompilerNotAvailable || !strings.Contains(log, "no such file") {
			e.T.Errorf("%v\n%s", code, log)
		}
	})
}

// compilers lists the living compilers of the applications that were given this cache folder.
func compilers(cache string) (pids []int) {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environments {
		folder := filepath.Dir(path)
		if program, _ := os.Readlink(folder + "/exe"); filepath.Base(program) != "heddle-compiler" {
			continue
		}
		if environment, _ := os.ReadFile(path); bytes.Contains(environment, []byte("HEDDLE_CACHE_DIR="+cache+"\x00")) {
			pid, _ := strconv.Atoi(filepath.Base(folder))
			pids = append(pids, pid)
		}
	}
	return pids
}

func awaitCompilers(t testing.TB, cache string, want int) {
	t.Helper()
	for deadline := time.Now().Add(45 * time.Second); len(compilers(cache)) != want; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d compilers run, want %d", len(compilers(cache)), want)
		}
	}
}

func TestCompilerEndsWithItsApplication(t *testing.T) {
	for _, state := range []string{"idle", "busy"} {
		t.Run(state, func(t *testing.T) {
			cache := t.TempDir()
			alone(t, []string{"HEDDLE_CACHE_DIR=" + cache}, func(e *cltest.Env) {
				if state == "idle" {
					e.Build(storing("42"), "")
				} else {
					program := cltest.MustCreate(e.T, "clCreateProgramWithSource", e.Context, 1, []*byte{&[]byte(endless + "\x00")[0]}, nil)
					go cltest.Call("clBuildProgram", program, 0, nil, "", nil, nil)
				}
				awaitCompilers(e.T, os.Getenv("HEDDLE_CACHE_DIR"), 1)
			})
			awaitCompilers(t, cache, 0)
		})
	}
}

func TestCompilerComesBack(t *testing.T) {
	alone(t, []string{"HEDDLE_CACHE_DIR=" + t.TempDir(), "HEDDLE_COMPILER_IDLE_SECONDS=1"}, func(e *cltest.Env) {
		cache := os.Getenv("HEDDLE_CACHE_DIR")
		first := e.Build(storing("1"), "")
		awaitCompilers(e.T, cache, 0)
		second := e.Build(storing("2"), "")
		for _, pid := range compilers(cache) {
			_ = syscall.Kill(pid, syscall.SIGKILL) // It may have left already.
		}
		expect(e, first, 1)
		expect(e, second, 2)
	})
}

func TestTimeLimitLeavesOutSuspension(t *testing.T) {
	alone(t, []string{"HEDDLE_CACHE_DIR=" + t.TempDir(), "HEDDLE_COMPILE_SECONDS=3"}, func(e *cltest.Env) {
		const pause = 3 * time.Second
		cache, program := os.Getenv("HEDDLE_CACHE_DIR"), e.Source(endless)
		start, ended := time.Now(), make(chan cl.Code)
		go func() { ended <- cltest.Call("clBuildProgram", program, 0, nil, "", nil, nil) }()
		awaitCompilers(e.T, cache, 1)
		time.Sleep(200 * time.Millisecond)
		pid := compilers(cache)[0]
		must(e.T, syscall.Kill(pid, syscall.SIGSTOP))
		time.Sleep(pause)
		must(e.T, syscall.Kill(pid, syscall.SIGCONT))
		if code := <-ended; code != cl.BuildProgramFailure || time.Since(start) < pause+2*time.Second {
			e.T.Errorf("%v after %v, of which %v were a pause", code, time.Since(start), pause)
		}
	})
}
