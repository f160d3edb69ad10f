package cltest

import (
	"cmp"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// childMark names, in a child's environment, the test that it is to run.
const childMark = "CLTEST_CHILD"

// Root returns the repository's root, found from the working directory.
var Root = sync.OnceValue(func() string {
	dir, err := os.Getwd()
	for err == nil && dir != "/" {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	panic("cltest: the working directory is outside the repository")
})

// emulator is what runs the programs of this one's architecture, if the kernel cannot.
var emulator = os.Getenv("CLTEST_EMULATOR")

// Emulated reports whether the tests run under an emulator, against a cross-build.
func Emulated() bool { return emulator != "" }

// InBuild returns the path of a file of the build that is tested.
func InBuild(name string) string {
	if Emulated() {
		return filepath.Join(Root(), "build", runtime.GOARCH, name)
	}
	return filepath.Join(Root(), "build", name)
}

// needsEmulator reports whether a program is for this one's architecture, and not for the machine's.
func needsEmulator(program string) bool {
	machineOf := func(path string) elf.Machine {
		file, err := elf.Open(path)
		if err != nil {
			return elf.EM_NONE
		}
		defer file.Close()
		return file.Machine
	}
	return Emulated() && machineOf(program) == machineOf("/proc/self/exe")
}

// setEnvironment shows the loader the build and nothing else, keeps the tests
// out of the user's cache, and has the compiler verify its IR after each pass.
// Tiers are off unless asked for, since short launches would test only quick code.
// A child has what its parent gave it.
var setEnvironment = sync.OnceFunc(func() {
	build := InBuild("")
	// Looking at the files makes `go test` run again when they have changed.
	for _, dir := range []string{"lib", "lib/heddle"} {
		if _, err := os.ReadDir(filepath.Join(build, dir)); err != nil {
			panic("cltest: run make first: " + err.Error())
		}
	}
	if os.Getenv(childMark) != "" {
		return
	}
	// The go command would follow XDG_CACHE_HOME too, to an empty cache.
	userCache, _ := os.UserCacheDir()
	for name, value := range map[string]string{
		"OCL_ICD_VENDORS":      filepath.Join(build, "vendors") + "/",
		"OCL_ICD_FILENAMES":    "", // Khronos' loader puts these drivers first.
		"XDG_CACHE_HOME":       filepath.Join(build, "test-cache"),
		"HEDDLE_VERIFY_PASSES": "on",
		"HEDDLE_CPU_TIERS":     cmp.Or(os.Getenv("HEDDLE_CPU_TIERS"), "off"),
		"GOCACHE":              cmp.Or(os.Getenv("GOCACHE"), filepath.Join(userCache, "go-build")),
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
})

// Command prepares a program that will find the build through the loader. Each
// setting is NAME=value, or a bare NAME to unset it.
func Command(t testing.TB, settings []string, program string, args ...string) *exec.Cmd {
	setEnvironment()
	if needsEmulator(program) {
		program, args = emulator, append([]string{program}, args...)
	}
	cmd := exec.CommandContext(t.Context(), program, args...)
	unset := map[string]bool{}
	for _, s := range settings {
		unset[s] = true
	}
	for _, variable := range append(os.Environ(), settings...) {
		if name, _, ok := strings.Cut(variable, "="); ok && !unset[name] {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	return cmd
}

// InProcess runs body in a process of its own, with settings as for Command,
// and returns what that process printed. The child runs the calling test or
// subtest again from its start and ends it after body, so a test calls
// InProcess once, before other work.
func InProcess(t *testing.T, settings []string, body func(t *testing.T)) string {
	t.Helper()
	if os.Getenv(childMark) == t.Name() {
		body(t)
		t.SkipNow()
	}
	parts := strings.Split(t.Name(), "/")
	for i, part := range parts {
		parts[i] = "^" + regexp.QuoteMeta(part) + "$"
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	settings = append([]string{childMark + "=" + t.Name()}, settings...)
	output, err := Command(t, settings, self, "-test.run="+strings.Join(parts, "/"), "-test.timeout=5m").CombinedOutput()
	if err != nil || strings.Contains(string(output), "no tests to run") {
		t.Fatalf("in its own process: %v\n%s", err, output)
	}
	return strings.TrimSuffix(string(output), "PASS\n")
}
