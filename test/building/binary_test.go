package building

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func binaryOf(e *cltest.Env, program cltest.Handle) []byte {
	e.T.Helper()
	binary := make([]byte, cltest.Info[uint64](e.T, "clGetProgramInfo", program, cl.ProgramBinarySizes))
	cltest.Must(e.T, "clGetProgramInfo", program, cl.ProgramBinaries, 8, []*byte{&binary[0]}, nil)
	return binary
}

func tryBinary(e *cltest.Env, binary []byte) (cltest.Handle, cl.Code) {
	return cltest.Create("clCreateProgramWithBinary", e.Context, 1, &e.Device, []int{len(binary)}, []*byte{&binary[0]}, nil)
}

func fromBinary(e *cltest.Env, binary []byte) cltest.Handle {
	e.T.Helper()
	program, code := tryBinary(e, binary)
	if code != cl.Success {
		e.T.Fatalf("clCreateProgramWithBinary: %v", code)
	}
	return e.Own("clReleaseProgram", program)
}

func TestDamagedBinary(t *testing.T) {
	e := cltest.New(t)
	binary := binaryOf(e, e.Build(storing("42"), ""))
	expect(e, buildCleanly(e, fromBinary(e, binary), ""), 42)
	for _, at := range []int{1, 9, 17, len(binary) / 2, len(binary) - 1} {
		flipped := bytes.Clone(binary)
		flipped[at] ^= 4
		for _, damaged := range [][]byte{binary[:at], flipped} {
			if _, code := tryBinary(e, damaged); code != cl.InvalidBinary {
				t.Errorf("damage at byte %d: %v", at, code)
			}
		}
	}
}

// Each sample was built from testdata/sample.cl by the first release that wrote its format.
// They are never made anew: applications hold binaries like them.
func TestBinariesOfEveryFormatStillRun(t *testing.T) {
	samples, _ := filepath.Glob("testdata/format-*.bin")
	if len(samples) == 0 {
		t.Fatal("no samples")
	}
	e := cltest.New(t)
	for _, sample := range samples {
		binary, err := os.ReadFile(sample)
		must(t, err)
		expect(e, buildCleanly(e, fromBinary(e, binary), ""), 42)
	}
}
