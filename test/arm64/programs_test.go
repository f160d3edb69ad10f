package arm64_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

var form = flag.String("emulate", "", "quick or full: also run programs of the cross-build under qemu, as `make test-arm64` does")

func inRoot(path string) string       { return filepath.Join(cltest.Root(), path) }
func inCrossBuild(path string) string { return inRoot("build/arm64/" + path) }

var (
	emulator    = inRoot("test/arm64/emulate")
	saxpy       = inRoot("examples/kernels/saxpy.cl")
	hostTool    = inRoot("build/bin/heddle")
	crossTool   = inCrossBuild("bin/heddle")
	ownCompiler = "HEDDLE_COMPILER_DIR=" + inCrossBuild("lib/emulated")
)

// sve is qemu's name for a processor with registers of so many bytes.
func sve(bytes int) string {
	return fmt.Sprintf("QEMU_CPU=max,pauth=off,sve-default-vector-length=%d", bytes)
}

func needs(t *testing.T, least string) {
	t.Helper()
	if *form != least && *form != "full" {
		t.Skip("needs -emulate ", least)
	}
	t.Parallel()
}

// run returns what a program that must succeed has printed.
func run(t *testing.T, settings []string, command ...string) string {
	t.Helper()
	var problems strings.Builder
	cmd := cltest.Command(t, settings, command[0], command[1:]...)
	cmd.Stderr = &problems
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, output, &problems)
	}
	return string(output)
}

// emulate is run for an arm64 program.
func emulate(t *testing.T, settings []string, command ...string) string {
	t.Helper()
	return run(t, append(settings, "OCL_ICD_VENDORS"), append([]string{emulator}, command...)...)
}

func expect(t *testing.T, output string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(output) {
			t.Errorf("no match for %s in:\n%s", pattern, output)
		}
	}
}

func buildHost(t *testing.T, name string) (program string) {
	t.Helper()
	program = filepath.Join(t.TempDir(), name)
	run(t, nil, "aarch64-linux-gnu-gcc", "--sysroot="+inCrossBuild("sysroot"), "-O1", "-Wall", "-Wextra", "-Werror",
		"testdata/"+name+".c", "-lOpenCL", "-o", program)
	return program
}

func TestEmulatedClinfo(t *testing.T) {
	needs(t, "quick")
	// Registers of 48 and 128 bytes leave NEON.
	for processor, floats := range map[string]int{"QEMU_CPU=cortex-a53": 4, sve(32): 8, sve(48): 4, sve(64): 16, sve(128): 4} {
		output := emulate(t, []string{processor}, inCrossBuild("sysroot/usr/bin/clinfo"))
		expect(t, output, `Device Name +Heddle CPU`, fmt.Sprintf(`float +1 / %d `, floats), `Preferred work group size multiple \(kernel\) +\d`)
		if strings.Contains(output, ": error ") {
			t.Errorf("a query failed:\n%s", output)
		}
	}
}

func TestEmulatedClpeak(t *testing.T) {
	needs(t, "full")
	output := emulate(t, []string{"HEDDLE_CPU_THREADS=1"}, inCrossBuild("sysroot/usr/bin/clpeak"), "--compute-integer", "--kernel-latency")
	expect(t, output, `int16 +: [\d.]+`, `Kernel launch latency : [\d.]+`)
}

func TestEmulatedHIP(t *testing.T) {
	needs(t, "quick")
	program := filepath.Join(t.TempDir(), "program")
	emulate(t, nil, crossTool, "hipcc", inRoot("examples/hip/histogram.hip"), "-o", program)
	for _, processor := range []string{"QEMU_CPU=cortex-a53", sve(32)} {
		expect(t, emulate(t, []string{processor}, program), `^40000 times 'o' and 100000 other signs`)
	}
	for _, flags := range [][]string{nil, {"-Xarch_host", "-fsigned-char"}} {
		emulate(t, nil, slices.Concat([]string{crossTool, "hipcc", inRoot("test/hip/testdata/features/host_types.hip"), "-o", program}, flags)...)
		emulate(t, nil, program)
	}
}

func TestEmulatedOwnCompilerProcess(t *testing.T) {
	needs(t, "full")
	settings, program := []string{ownCompiler, "HEDDLE_CACHE=off"}, filepath.Join(t.TempDir(), "program")
	expect(t, emulate(t, settings, runSaxpy(crossTool, saxpy)...), saxpyResult)
	emulate(t, settings, crossTool, "hipcc", inRoot("examples/hip/histogram.hip"), "-o", program)
	expect(t, emulate(t, settings, program), `^40000 times 'o'`)
}

const saxpyResult = `y = \[1 3 5 7\]`

func runSaxpy(tool, file string) []string {
	return []string{tool, "run", file, "a=2", "x=range:4", "y=ones:4"}
}

// compilers lists the settings for the compiler processes that this form tests.
func compilers() []string {
	if *form == "full" {
		return []string{"HEDDLE_COMPILER_DIR", ownCompiler}
	}
	return []string{"HEDDLE_COMPILER_DIR"}
}

func TestEmulatedBinariesCrossArchitectures(t *testing.T) {
	needs(t, "quick")
	source, binary := filepath.Join(t.TempDir(), "k.cl"), filepath.Join(t.TempDir(), "k.bin")
	if err := os.WriteFile(source, []byte("kernel void k(global int *a) { a[get_global_id(0)] = (char)(200 + get_global_id(0)); }"), 0o600); err != nil {
		t.Fatal(err)
	}
	const want = `a = \[-56 -55\]`
	for _, compiler := range compilers() {
		settings := []string{compiler, "HEDDLE_CACHE=off"}
		run(t, nil, hostTool, "build", source, "-o", binary)
		expect(t, emulate(t, settings, crossTool, "run", binary, "zeros:2"), want)
		emulate(t, settings, crossTool, "build", source, "-o", binary)
		expect(t, run(t, nil, hostTool, "run", binary, "zeros:2"), want)
	}
}

func TestEmulatedOneCacheServesBoth(t *testing.T) {
	needs(t, "quick")
	for _, compiler := range compilers() {
		cache := t.TempDir()
		settings := []string{"HEDDLE_CACHE_DIR=" + cache, "HEDDLE_COMPILER_DIR=" + inCrossBuild("lib/native")}
		entries := func() (count int) {
			_ = filepath.WalkDir(cache, func(_ string, entry fs.DirEntry, err error) error {
				if err == nil && entry.Type().IsRegular() {
					count++
				}
				return nil
			})
			return count
		}
		var counts []int
		for range 2 {
			expect(t, run(t, settings, runSaxpy(hostTool, saxpy)...), saxpyResult)
			counts = append(counts, entries())
			expect(t, emulate(t, []string{settings[0], compiler}, runSaxpy(crossTool, saxpy)...), saxpyResult)
			counts = append(counts, entries())
		}
		if counts[0] == 0 || counts[1] <= counts[0] || counts[3] != counts[1] {
			t.Errorf("with %s the cache has %d files after each run: arm64 should add its own code, and the second round nothing", compiler, counts)
		}
	}
}

// LLVM gets both wrong if they reach it as they are, with registers wider than NEON's.
func TestEmulatedAddressesAndBytesInWideRegisters(t *testing.T) {
	needs(t, "quick")
	for _, c := range []struct{ kernel, tiers, global, local, want string }{
		{"addresses", "quick", "4", "64", "(0 ){12}1 (0 ){11}2 (0 ){11}3"},
		{"bytes", "off", "16", "16", "0 0 0 0 0 0 0 0 32 256 256 256 8 256 256 256"},
	} {
		expect(t, emulate(t, []string{sve(32), "HEDDLE_CPU_TIERS=" + c.tiers}, crossTool, "run", "testdata/wide.cl", "-k", c.kernel,
			"--options", "-cl-std=CL3.0", "--global", c.global, "--local", c.local, "zeros:37"), c.want)
	}
}

func TestEmulatedThreadWithAnotherVectorLength(t *testing.T) {
	needs(t, "quick")
	emulate(t, []string{sve(32)}, buildHost(t, "lengths"))
}

var pagingCall = regexp.MustCompile(`(mprotect|madvise|munmap|msync)\((0x[0-9a-f]+|\d+),(0x[0-9a-f]+|\d+)(,MADV_DONTNEED|,4[,)])?`)

// qemu reports the page size that it is given, but lets calls pass that such a kernel would refuse or round up.
func TestEmulatedLargePages(t *testing.T) {
	needs(t, "quick")
	program := buildHost(t, "pages")
	emulate(t, nil, program) // It fills the cache: qemu would write its log into the compiler's socket.
	for _, page := range map[string][]uint64{"quick": {64 << 10}, "full": {16 << 10, 64 << 10}}[*form] {
		log := filepath.Join(t.TempDir(), "calls")
		size := strconv.FormatUint(page, 10)
		expect(t, emulate(t, []string{"HEDDLE_CPU_POOL_SIZE=0"}, "-p", size, "-d", "strace", "-D", log, program), "^"+size+"\n")
		text, err := os.ReadFile(log)
		if err != nil {
			t.Fatal(err)
		}
		discards := 0
		for _, call := range pagingCall.FindAllStringSubmatch(string(text), -1) {
			start, _ := strconv.ParseUint(call[2], 0, 64)
			length, _ := strconv.ParseUint(call[3], 0, 64)
			discarding := call[1] == "madvise" && call[4] != ""
			if start%page != 0 || discarding && length%page != 0 {
				t.Errorf("with pages of %d bytes: %s", page, call[0])
			}
			if discarding {
				discards++
			}
		}
		if discards == 0 {
			t.Errorf("no pages were given back, or the log has another form:\n%.2000s", text)
		}
	}
}

func TestEmulatedBenchmarkResults(t *testing.T) {
	needs(t, "quick")
	for _, processor := range []string{"QEMU_CPU=neoverse-n1", sve(16), sve(32)} {
		command := []string{
			inRoot("build/bin/heddle-bench"), "--check", "--worker", emulator + " " + inCrossBuild("bin/heddle-bench"),
			"-r", "heddle=" + inCrossBuild("lib/libheddle.so"),
		}
		if *form == "quick" {
			command = append(command, "sgemm_tiled", "spmv_csr", "sobel", "transfer")
		}
		t.Log(run(t, []string{processor}, command...))
	}
}

func TestEmulatedPackages(t *testing.T) {
	needs(t, "full")
	folder := t.TempDir()
	run(t, []string{"LEVEL=1", "MAKEFLAGS"}, "make", "-C", cltest.Root(), "ARCH=arm64", "PACKAGES="+folder, "deb", "dist")
	run(t, nil, "sh", "-ec", `cd "$0"; tar xf heddle-*-linux-aarch64.tar.gz --strip-components=1; mv heddle_*_arm64.deb heddle.deb`, folder)
	expect(t, run(t, nil, "dpkg-deb", "--field", filepath.Join(folder, "heddle.deb")), "Architecture: arm64", `Depends: .*libc6 \(>=`)
	machines := run(t, nil, "sh", "-ec", `find "$0" -type f -exec readelf -h {} + 2>/dev/null | grep Machine: | sort -u`, folder)
	expect(t, machines, `^ +Machine: +AArch64\n$`)
	expect(t, emulate(t, nil, runSaxpy(filepath.Join(folder, "bin/heddle"), saxpy)...), saxpyResult)
}
