// Package process runs heddle-compiler. Each process serves one request at a time, so a crash
// or a limit costs only the request that caused it.
package process

// #cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
// #include <stdlib.h>
// #include "start.h"
import "C"

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/build/protocol"
)

const maxProcesses = C.HEDDLE_MAX_COMPILERS

// ErrStart reports a compiler that could not be started.
var ErrStart = errors.New("cannot start the compiler")

// process is a running compiler. It is not our child: it ends when its socket closes, and we
// see its end the same way.
type process struct {
	socket protocol.Descriptor
	output int // an anonymous file that collects its stdout and stderr
}

func start(path string) (*process, error) {
	output, err := unix.MemfdCreate("heddle-compiler-output", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrStart, err)
	}
	cPath := C.CString(path)
	defer C.free(unsafe.Pointer(cPath))
	socket := C.heddle_spawn(cPath, protocol.Socket, C.int(output))
	if socket < 0 {
		_ = unix.Close(output)
		return nil, fmt.Errorf("%w: %s: %w", ErrStart, path, unix.Errno(-socket))
	}
	return &process{socket: protocol.Descriptor(socket), output: output}, nil
}

func (p *process) close() {
	C.heddle_hang_up(C.int(p.socket))
	_ = unix.Close(p.output)
}

func (p *process) ask(request *protocol.Request) (protocol.Response, error) {
	// The compiler keeps to the time limit itself; this is for one that cannot run at all.
	const graceSeconds = 5
	timeout := unix.Timeval{Sec: int64(request.Limits.Seconds) + graceSeconds}
	_ = unix.SetsockoptTimeval(int(p.socket), unix.SOL_SOCKET, unix.SO_SNDTIMEO, &timeout)
	_ = unix.SetsockoptTimeval(int(p.socket), unix.SOL_SOCKET, unix.SO_RCVTIMEO, &timeout)

	var response protocol.Response
	err := protocol.Send(p.socket, request)
	if err == nil {
		err = protocol.Receive(p.socket, &response)
	}
	return response, err
}

// takeOutput returns what the compiler has printed since the last call.
func (p *process) takeOutput() string {
	const most = 1 << 30
	size, err := unix.Seek(p.output, 0, unix.SEEK_CUR)
	if err != nil || size == 0 {
		return ""
	}
	text := make([]byte, min(size, most))
	n, _ := unix.Pread(p.output, text, 0)
	_ = unix.Ftruncate(p.output, 0)
	_, _ = unix.Seek(p.output, 0, unix.SEEK_SET)
	return string(text[:max(n, 0)])
}

// OwnFile returns the path of the shared library or program that holds this code.
func OwnFile() string {
	path := C.GoString(C.heddle_own_library())
	if path == "" {
		path, _ = os.Executable()
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}
