package cpu_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// Linux allows about 65,000 mappings, and the host needs some for each thread that it starts.
func TestManyBuffersLeaveTheHostItsMappings(t *testing.T) {
	cltest.InProcess(t, nil, func(t *testing.T) {
		const count, size, mostMappings = 40_000, 1 << 20, 6000
		e := cltest.NewOn(t, cl.DeviceTypeCPU)
		var last cltest.Handle
		for range count {
			last = cltest.MustCreate(t, "clCreateBuffer", e.Context, 0, size, nil)
		}
		maps, err := os.ReadFile("/proc/self/maps")
		if n := bytes.Count(maps, []byte("\n")); err != nil || n > mostMappings {
			t.Errorf("the process has %d mappings; error %v", n, err)
		}
		cltest.Must(t, "clEnqueueFillBuffer", e.Queue, last, []int32{7}, 4, 0, size, 0, nil, nil)
		wantEach(t, "the last buffer", cltest.Read[int32](e, last), func(int) int32 { return 7 })
	})
}
