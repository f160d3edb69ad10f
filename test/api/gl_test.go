package api_test

import (
	"bufio"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// startXServer returns the name of a display that lasts as long as the test.
func startXServer(t *testing.T) string {
	server := exec.CommandContext(t.Context(), "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "64x64x24")
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) } // so that it removes its socket
	output, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	number, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatal("Xvfb named no display:", err)
	}
	return ":" + strings.TrimSpace(number)
}

func TestSharingWithOpenGL(t *testing.T) {
	t.Parallel()
	program := buildHost(t, "gl", "-lEGL", "-lGL", "-lX11")
	settings := []string{"DISPLAY=" + startXServer(t), "LIBGL_ALWAYS_SOFTWARE=1"}
	for _, system := range []string{"egl", "gles", "glx"} {
		t.Run(system, func(t *testing.T) { runProgram(t, program, settings, 0, system) })
	}
}

func TestSharingWithoutOpenGL(t *testing.T) {
	e := cltest.New(t)
	refuse(t, cl.InvalidContext, "clCreateFromGLBuffer", e.Context, 0, 1)
	expect(t, cl.InvalidContext, "clEnqueueAcquireGLObjects", e.Queue, 0, nil, 0, nil, nil)
	expect(t, cl.InvalidGLObject, "clGetGLObjectInfo", cltest.Zeros[byte](e, 4), nil, nil)
	refuse(t, cl.InvalidGLSharegroupReferenceKHR, "clCreateContext", list(cl.GLContextKHR, uint64(1)), 1, &e.Device, nil, nil)
	noLibrary := []uint64{uint64(cl.GLContextKHR), 1, uint64(cl.EGLDisplayKHR), 1, 0}
	refuse(t, cl.InvalidGLSharegroupReferenceKHR, "clCreateContext", noLibrary, 1, &e.Device, nil, nil)
}
