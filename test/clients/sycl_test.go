package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

var installDPCPP = sync.OnceValues(func() ([]byte, error) {
	install := exec.Command(filepath.Join(cltest.Root(), "scripts/install-dpcpp"))
	install.Stderr = os.Stderr
	return install.Output()
})

// compileSYCL builds a program with DPC++ and the system's C++ library. A machine without the compiler
// can run programs from the folder that CLTEST_SYCL_PROGRAMS names; those that it lacks are built there.
func compileSYCL(t *testing.T, name string, args ...string) string {
	t.Helper()
	folder := os.Getenv("CLTEST_SYCL_PROGRAMS")
	if folder == "" {
		folder = t.TempDir()
	}
	program := filepath.Join(folder, name)
	if _, err := os.Stat(program); err == nil {
		return program
	}
	prefix, err := installDPCPP()
	if err != nil {
		t.Fatalf("install-dpcpp: %v", err)
	}
	root := strings.TrimSpace(string(prefix))
	run(t, root+"/bin/icpx", append(args, "-fsycl", "--gcc-toolchain=/usr", "--sysroot=/", "-Wl,-rpath,"+root+"/lib", "-o", program)...)
	return program
}

// runSYCL runs a command in the environment of `heddle env`, with one kind of device in sight.
func runSYCL(t *testing.T, device string, command ...string) (output string, err error) {
	t.Helper()
	script := []string{"-c", `eval "$("$0" env)" && exec "$@"`, heddleTool()}
	settings := []string{"ONEAPI_DEVICE_SELECTOR=opencl:" + device, "SYCL_DEVICE_ALLOWLIST"}
	text, err := cltest.Command(t, settings, "sh", append(script, command...)...).CombinedOutput()
	return string(text), err
}

func heddleTool() string { return filepath.Join(cltest.Root(), "build/bin/heddle") }

// syclFeatures holds what each feature's part of the program prints.
var syclFeatures = map[string]string{
	"usm": "^$", "buffers": "^$", "hierarchy": "^$", "reductions": "^$", "atomics": "^$", "group-algorithms": "^$",
	"sub-groups": `^(8\n)?32\n$`, "specialisation-constants": "^$", "device-globals": "^$", "bfloat16": "^$",
	"standard-library": "^$", "graphs": "^$", "stream": `^item \{5\} -42 1.5 1, 2\n$`, "printf": `^text 42 1.50\n$`,
	"assert": `^passed 1000\n.*features.cpp:\d+: .* global id: \[133,0,0\], local id: \[5,0,0\] Assertion .* failed.\n`,
}

func TestSYCL(t *testing.T) {
	onlyInFull(t)
	for _, level := range []string{"-O0", "-O2"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			program := compileSYCL(t, "features"+level, level, "-g", "-fsycl-device-code-split=per_source",
				"testdata/sycl/features.cpp", "testdata/sycl/globals.cpp")
			for device, kind := range map[string]cl.DeviceTypeBits{"cpu": cl.DeviceTypeCPU, "gpu": cl.DeviceTypeGPU} {
				t.Run(device, func(t *testing.T) {
					cltest.NewOn(t, kind)
					checkSYCLFeatures(t, device, program)
				})
			}
			t.Run("lines", func(t *testing.T) { checkSYCLLines(t, program, level == "-O0") })
		})
	}
}

func checkSYCLFeatures(t *testing.T, device, program string) {
	for feature, want := range syclFeatures {
		t.Run(feature, func(t *testing.T) {
			t.Parallel()
			output, err := runSYCL(t, device, program, feature)
			if (err != nil) != (feature == "assert") || !regexp.MustCompile(want).MatchString(output) {
				t.Errorf("%v, and no match for %s in:\n%s", err, want, output)
			}
		})
	}
}

// The access is in one of SYCL's headers, and the reports must name the program's line.
func checkSYCLLines(t *testing.T, program string, unoptimised bool) {
	source, err := os.ReadFile("testdata/sycl/features.cpp")
	if err != nil {
		t.Fatal(err)
	}
	index := slices.IndexFunc(strings.Split(string(source), "\n"), func(line string) bool { return strings.HasSuffix(line, "// the stray access") })
	place := "features.cpp:" + strconv.Itoa(index+1)
	commands := map[string][]string{
		"fault report": {"env", "HEDDLE_LOG=1", program, "fault"},
		"check":        {heddleTool(), "check", "--", program, "overrun"},
	}
	if unoptimised {
		commands["backtrace"] = []string{heddleTool(), "debug", "--batch", "-x", "run", "-x", "backtrace", "--", program, "fault"}
		commands["breakpoint"] = []string{heddleTool(), "debug", "--batch", "-x", "break " + place, "-x", "run", "-x", "frame", "--", program, "overrun"}
	}
	for name, command := range commands {
		output, _ := runSYCL(t, "cpu", command...)
		if !regexp.MustCompile(`(?m)(^#\d .*|invalid memory access .*|^heddle check: .*)` + place + `\b`).MatchString(output) {
			t.Errorf("%s does not name %s:\n%s", name, place, output)
		}
	}
}

func TestSYCLExample(t *testing.T) {
	onlyInFull(t)
	output, err := runSYCL(t, "cpu", compileSYCL(t, "pi", filepath.Join(cltest.Root(), "examples/sycl/pi.cpp")))
	if want := "pi is 3.141592654, by Heddle\n"; err != nil || output != want {
		t.Errorf("%v: got %q, want %q", err, output, want)
	}
}
