package tool

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/heddle-cl/heddle/internal/capture"
	"github.com/heddle-cl/heddle/test/cltest"
)

// The launches wait for a user event on an out-of-order queue, so they are saved long after their calls.
const captured = `import numpy as np, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)
program = cl.Program(context, """#include "sub/step.h"
kernel void add(global uchar *p, global uchar *same, global int *none, local int *l, uchar n) {
    size_t i = get_global_id(0);
    p[i] = same[i] + STEP * n + (none != 0);
}
kernel void paint(write_only image2d_t image) { write_imageui(image, (int2)0, 1); }
""").build(["-I", '"my headers"', "-DONE=1"])
data = np.frombuffer(b"aaaa", np.uint8).copy()
buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
event = start = cl.UserEvent(context)
add = program.add
for n in 1, 2, 3:
    event = add(queue, (2,), (1,), buffer, buffer, None, cl.LocalMemory(8), np.uint8(n), global_offset=(1,), wait_for=[event])
start.set_status(cl.command_execution_status.COMPLETE)
cl.enqueue_copy(queue, data, buffer, wait_for=[event])
form = cl.ImageFormat(cl.channel_order.R, cl.channel_type.UNSIGNED_INT8)
program.paint(queue, (1,), None, cl.Image(context, cl.mem_flags.WRITE_ONLY, form, shape=(1, 1))).wait()
print(data.tobytes().decode())
`

func TestCapturedLaunchesReplayElsewhere(t *testing.T) {
	s := newShell(t)
	s.write("my headers/sub/step.h", `#include "inner.h"`)
	s.write("my headers/sub/inner.h", "#define STEP ONE")
	stdout, stderr, status := s.try(tool, "capture", "-o", "my cases", "--launches", "1, 3", "/usr/bin/python3", "-c", captured)
	if status != 0 || stdout != "agga\n" {
		t.Fatalf("status %d:\n%s%s", status, stdout, stderr)
	}
	expectLines(t, stderr, "paint is not captured: argument 'image' has the type image2d_t", "launches saved in my cases: 2")
	cases := filepath.Join(s.folder, "my cases")
	if got := capture.List(cases); !slices.Equal(got, []string{"python3/add/case.json", "python3/add@3/case.json"}) {
		t.Fatalf("saved %v", got)
	}
	for file, want := range map[string]string{"add/0.in": "aaaa", "add/0.out": "abba", "add@3/0.in": "adda", "add@3/0.out": "agga"} {
		if got := s.read("my cases/python3/" + file); got != want {
			t.Errorf("%s holds %q, want %q", file, got, want)
		}
	}
	saved, err := capture.ReadCase(filepath.Join(cases, "python3/add", capture.CaseFile))
	if err != nil || !slices.Equal(saved.Launches[0].Local, []int{1}) { // The CPU chooses another.
		t.Errorf("got %+v, %v", saved, err)
	}
	s.folder = t.TempDir() // The original headers are out of reach.
	table := s.run(filepath.Join(cltest.Root(), "build/bin/heddle-bench"), "-r", "heddle", "--check", "--cases", cases)
	if strings.Count(table, " ok\n") != 2 {
		t.Error(table)
	}
}

func TestCaptureRefusesBadFlags(t *testing.T) {
	s := newShell(t)
	s.refuse("--kernels: error parsing regexp", "capture", "--kernels", "(", "true")
	s.refuse("--launches: expected numbers from 1", "capture", "--launches", "0", "true")
}
