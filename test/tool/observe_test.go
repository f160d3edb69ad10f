package tool

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/test/cltest"
)

var softmax = []string{"--", "/usr/bin/python3", filepath.Join(cltest.Root(), "examples/python/softmax.py")}

func (s *shell) read(name string) string {
	s.t.Helper()
	contents, err := os.ReadFile(filepath.Join(s.folder, name))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(contents)
}

func expectLines(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no line matches %s", pattern)
		}
	}
	if t.Failed() {
		t.Log(text[max(0, len(text)-8000):])
	}
}

func TestTrace(t *testing.T) {
	s := newShell(t, "OCL_ICD_VENDORS")
	s.expect("Heddle agrees with NumPy", append([]string{"trace", "-o", "trace.txt"}, softmax...)...)
	expectLines(t, s.read("trace.txt"),
		`^\[\d+\] clGetPlatformInfo\(platform=platform1, param_name=CL_PLATFORM_NAME, .* = CL_SUCCESS -> "Heddle" <.+s>$`,
		`clCreateBuffer\(context=context1, flags=CL_MEM_READ_WRITE, size=2048000, host_ptr=NULL\) = mem2 `,
		`clSetKernelArg\(kernel=kernel1, arg_index=1, arg_size=8, arg_value=&mem2\)`,
		`launch softmax\(in=mem1\(2048000 bytes\), out=mem2\(2048000 bytes\), columns=1000, partial=local\(256 bytes\)\) global=\[32768\] local=\[64\]\n`+
			`.*clEnqueueNDRangeKernel\(command_queue=queue1, .*global_work_size=\[32768\].* -> event\d `,
		`clEnqueueReadBuffer\(.*blocking_read=CL_TRUE`,
		`clReleaseMemObject\(memobj=mem1\)`)
}

func TestTraceOfAFailure(t *testing.T) {
	s := newShell(t)
	const script = "import pyopencl as cl; cl.Program(cl.create_some_context(False), 'kernel void k(int a) {}').build().k.set_arg(3, None)"
	_, trace, status := s.try(tool, "trace", "--calls", "SetKernelArg", "/usr/bin/python3", "-c", script)
	expectLines(t, trace, `clSetKernelArg\(kernel=kernel1, arg_index=3, .* = CL_INVALID_ARG_INDEX \(.*no index 3`)
	if status != 1 || strings.Contains(trace, "clCreateContext") || strings.Contains(trace, "\x1b") {
		t.Errorf("status %d:\n%s", status, trace)
	}
	s.refuse("--calls: error parsing regexp", "trace", "--calls", "(", "true")
	s.refuse("executable file not found", "trace", "no-such-program")
}

func TestTraceHasColourOnATerminal(t *testing.T) {
	s := newShell(t)
	for setting, want := range map[string]bool{"NO_COLOR": true, "NO_COLOR=1": false} {
		s.settings = []string{"TERM=xterm", setting}
		output := s.run("/usr/bin/python3", "-c", "import pty, sys; pty.spawn(sys.argv[1:])", tool, "trace", "clinfo", "--list")
		if !strings.Contains(output, "clGetDeviceIDs") || strings.Contains(output, "\x1b[") != want {
			t.Errorf("with %s:\n%s", setting, output)
		}
	}
}

type totals map[string][]struct {
	Name                 string
	Count, Cached, Bytes int
}

func TestProfile(t *testing.T) {
	s := newShell(t, "HEDDLE_CACHE_DIR=cache", "HEDDLE_CPU_WIDTH=sse4", "PYOPENCL_NO_CACHE=1")
	_, summary, _ := s.try(tool, append([]string{"profile", "-o", "timeline.json"}, softmax...)...)
	expectLines(t, summary, `^softmax +1 .* 100.0% .* 64 +\d+$`, `^write +1 .* 1.953 MiB$`, `^read +1 `, `^front end +1 .* 0$`, `^clBuildProgram +1 `)

	var events []struct {
		Ph, Cat, Name string
		Ts, Dur       float64
		Args          struct{ Groups []int }
	}
	if err := json.Unmarshal([]byte(s.read("timeline.json")), &events); err != nil {
		t.Fatal(err)
	}
	groups, arrows := 0, 0
	for _, e := range events {
		if e.Cat == "groups" {
			groups += e.Args.Groups[1] - e.Args.Groups[0] + 1
		} else if e.Ph == "f" {
			arrows++
		}
	}
	if groups != 512 || arrows == 0 {
		t.Errorf("the timeline has %d work-groups and %d dependencies", groups, arrows)
	}

	s.settings = append(s.settings, "HEDDLE_PROFILE=again.json")
	s.run(softmax[1], softmax[2])
	for _, build := range decode[totals](s, "profile", "--read", "again.json")["build"] {
		if build.Name == "front end" && build.Cached != 1 {
			t.Errorf("the second run: %+v", build)
		}
	}
	s.refuse("not a timeline", "profile", "--read", saxpy)
}

func TestProfileSaysWhyAKernelHasOneLane(t *testing.T) {
	s := newShell(t)
	s.write("k.cl", "kernel void k(global int *a) { a[get_global_id(0)] = get_local_id(0); }")
	for want, flags := range map[string][]string{
		`1 x 1 +1: a work-group has one work-item`: {"--local", "1,1"},
		`16 x 2 +1: it is built for a debugger.*`:  {"--local", "16,2", "--options", "-g"},
		`\d+ x \d+ \(auto\) +(4|8|16)`:             nil,
	} {
		_, summary, _ := s.try(tool, append([]string{"profile", tool, "run", "k.cl", "zeros:4x64"}, flags...)...)
		expectLines(t, summary, `^kernel .* work-group +lanes\nk +1 .*s +`+want+`$`)
	}
}

func TestTheCPUCanPoseAsAGPU(t *testing.T) {
	s := newShell(t, "HEDDLE_DEVICES=cpu", "HEDDLE_LOG=1")
	const script = `import numpy as np, pyopencl as cl, pyopencl.array, sys
context = cl.Context(dev_type=getattr(cl.device_type, sys.argv[1]))
print(context.devices[0].type == cl.device_type.GPU, cl.array.to_device(cl.CommandQueue(context), np.int32([3])) * 2)`
	const advice = `CL_DEVICE_NOT_FOUND.*no device of type CL_DEVICE_TYPE_GPU; HEDDLE_CPU_TYPE=gpu presents the CPU as one`
	_, log, _ := s.try("/usr/bin/python3", "-c", script, "GPU")
	expectLines(t, log, advice)
	s.settings = []string{"HEDDLE_DEVICES=cpu"}
	_, trace, _ := s.try(tool, "trace", "--", "/usr/bin/python3", "-c", script, "GPU")
	expectLines(t, trace, advice)
	s.settings = []string{"HEDDLE_DEVICES=cpu", "HEDDLE_CPU_TYPE=gpu"}
	if got := s.run("/usr/bin/python3", "-c", script, "GPU"); got != "True [6]\n" {
		t.Errorf("got %q", got)
	}
	_, trace, _ = s.try(tool, "trace", "--", "/usr/bin/python3", "-c", script, "CPU")
	expectLines(t, trace, `no device of type CL_DEVICE_TYPE_CPU, since HEDDLE_CPU_TYPE=gpu`)
}

func TestSummaryOfAStoredTimeline(t *testing.T) {
	s := newShell(t)
	const onCPU = `{"ph":"X","cat":"kernel","name":"a\u001bb","dur":30,"args":{"lanes":16,"counters":{"page faults":2}}},` + "\n"
	const onGPU = `{"ph":"X","cat":"kernel","name":"c","dur":10,"args":{"counters":{"registers":40,"occupancy":75}}},` + "\n"
	for _, cutShort := range []string{"", onCPU[:20]} {
		s.write("timeline.json", "[\n"+onCPU+onGPU+onCPU+onGPU+cutShort)
		expectLines(t, s.run(tool, "profile", "--read", "timeline.json"),
			`^a\\x1bb +2 +60µs +75.0% +30µs +- +16$`, `^a\\x1bb +4\nperf_event offers`, `^counted in +registers +occupancy\nc +40 +75$`)
	}
	s.write("timeline.json", "[\n"+onCPU[:20]+"\n"+onGPU)
	s.refuse("timeline.json: line 2", "profile", "--read", "timeline.json")
}

func TestProfileOutlivesACrash(t *testing.T) {
	s := newShell(t)
	_, summary, status := s.try(tool, "profile", "sh", "-c", `"$0" run "$1" 1 1 1 && "$0" run "$1" 1 1 1 && kill -9 $$`, tool, saxpy)
	expectLines(t, summary, `^saxpy +2 `)
	if status != 128+9 {
		t.Errorf("status %d", status)
	}
}

func TestTraceAndProfileOfClpeak(t *testing.T) {
	s := newShell(t)
	s.try(tool, "profile", "-o", "timeline.json", tool, "trace", "-c", "NDRange", "-o", "trace.txt", "clpeak", "--kernel-latency")
	kernels := decode[totals](s, "profile", "--read", "timeline.json")["kernel"]
	if launches := strings.Count(s.read("trace.txt"), "] launch "); len(kernels) != 1 || kernels[0].Count != launches {
		t.Errorf("the trace has %d launches, and the profile %+v", launches, kernels)
	}
}
