package api_test

import (
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

func TestHostProgramsOnTheGPU(t *testing.T) {
	cltest.AgainOnGPU(t, TestBadHandles, TestFailedUserEvent, TestHostPointerAlignedToFourBytes)
}

func TestMemoryStaysBoundedOnTheGPU(t *testing.T) {
	cltest.NewOn(t, cl.DeviceTypeGPU)
	_, report := runProgram(t, buildHost(t, "growth", "-DON_GPU"), nil, 0)
	t.Log(report)
}
