package cpu_test

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// Two processes take turns to change a shared word, each with all its commands enqueued beforehand.
func TestSignalsBetweenProcesses(t *testing.T) {
	const turns, variable = 5, "SHARED_PAGE"
	path := cmp.Or(os.Getenv(variable), filepath.Join(t.TempDir(), "page"))
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil || file.Truncate(4096) != nil {
		t.Fatal("no shared file:", err)
	}
	defer file.Close()
	e := cltest.New(t)
	buffer, words := liveWords(e, int(file.Fd()))
	k := e.Kernel(`kernel void append(global uint *words, uint digit) { words[0] = words[0] * 4 + digit; }`, "", "append")
	const offset = 64
	side := uint32(min(len(os.Getenv(variable)), 1))
	for turn := side; turn < 2*turns; turn += 2 {
		cltest.Must(t, "clEnqueueWaitSignalHEDDLE", e.Queue, buffer, offset, turn, 0, nil, nil)
		start(e, k, 1, 1, buffer, side+1)
		cltest.Must(t, "clEnqueueWriteSignalHEDDLE", e.Queue, buffer, offset, turn+1, 0, nil, nil)
	}
	cltest.InProcess(t, []string{variable + "=" + path}, func(t *testing.T) { cltest.Must(t, "clFinish", e.Queue) })
	cltest.Must(t, "clFinish", e.Queue)
	if digits, signal := words[0].Load(), words[offset/4].Load(); digits != 0x66666 || signal != 2*turns {
		t.Errorf("the digits are %#x and the signal is %d", digits, signal)
	}
}

func TestSignalWaitSeesAPlainStore(t *testing.T) {
	e := cltest.New(t)
	buffer, words := liveWords(e, -1)
	var event cltest.Handle
	cltest.Must(t, "clEnqueueWaitSignalHEDDLE", e.Queue, buffer, 8, 7, 0, nil, &event)
	e.Own("clReleaseEvent", event)
	words[2].Store(6)
	eventually(t, "the wait begins", func() bool { return status(t, event) <= cl.Running })
	if kind := cltest.Info[cl.Enum](t, "clGetEventInfo", event, cl.EventCommandType); status(t, event) != cl.Running || kind != cl.CommandWaitSignalHEDDLE {
		t.Errorf("a %v has the status %d before its signal", kind, status(t, event))
	}
	words[2].Store(9)
	cltest.Must(t, "clWaitForEvents", 1, &event)
	for _, offset := range []int{2, 4094, 4096} {
		if code := cltest.Call("clEnqueueWriteSignalHEDDLE", e.Queue, buffer, offset, 1, 0, nil, nil); code != cl.InvalidValue {
			t.Errorf("offset %d gave %v", offset, code)
		}
	}
}

func TestResidentBuffersStayLockedUntilTheyEnd(t *testing.T) {
	cltest.InProcess(t, nil, func(t *testing.T) {
		e := cltest.New(t)
		var buffers []cltest.Handle
		for _, size := range []int{40 << 10, 100, 100} { // the small ones share a page
			buffers = append(buffers, cltest.MustCreate(t, "clCreateBuffer", e.Context, 0, size, nil))
		}
		cltest.Must(t, "clEnqueueMakeResidentHEDDLE", e.Queue, len(buffers), buffers, true, 0, nil, nil)
		for i, want := range []int{44, 4, 4} {
			if locked := processStatus("VmLck"); locked != want {
				t.Errorf("%d KiB are locked after %d releases, want %d", locked, i, want)
			}
			cltest.Must(t, "clReleaseMemObject", buffers[i])
		}
		eventually(t, "nothing is locked", func() bool { return processStatus("VmLck") == 0 })
	})
}
