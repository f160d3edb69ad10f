// Command heddle-compiler compiles for one application, which starts it on demand and talks to it
// over a socket. It ends with that application, and when it has long been idle.
package main

/*
#cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>

// Runs before Go starts its threads.
__attribute__((constructor)) static void set_up(void) {
	// Clang recurses on the depth of an expression, and generated programs have deep ones.
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 64 << 20);
	pthread_setattr_default_np(&attributes);
	// One heap that grows in large steps and keeps its pages spares each job most page faults.
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_TOP_PAD, 4 << 20);
	mallopt(M_MMAP_THRESHOLD, 16 << 20);
	mallopt(M_TRIM_THRESHOLD, 64 << 20);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/compiler"
	"github.com/heddle-cl/heddle/internal/settings"
)

const socket = protocol.Descriptor(protocol.Socket)

// The main thread's stack has the size that the application's limit gives it, so jobs stay off it.
func init() { runtime.LockOSThread() }

func main() {
	if _, err := unix.Getsockname(int(socket)); err != nil {
		stop(errors.New("this program is started by Heddle, and not by hand"))
	}
	debug.SetGCPercent(400)
	debug.SetTraceback("single")
	go func() {
		runtime.LockOSThread()
		if err := serve(compiler.New(filepath.Dir(os.Args[0]))); err != nil {
			stop(err)
		}
		os.Exit(0)
	}()
	select {}
}

// stop ends the process with a reason, which the application puts in the build log.
func stop(reason error) {
	fmt.Fprintln(os.Stderr, protocol.StopPrefix+reason.Error())
	os.Exit(1)
}

func serve(c *compiler.Compiler) error {
	patience := time.Duration(settings.CompilerIdleSeconds.Get()) * time.Second
	for await(unix.POLLIN, patience) {
		var request protocol.Request
		if err := protocol.Receive(socket, &request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		start := time.Now()
		done := watch(request.Limits)
		response, release := c.Serve(&request)
		done()
		if err := protocol.Send(socket, &response); err != nil {
			return err
		}
		switch {
		case time.Since(start) < watchPeriod:
			release()
		case residentBytes() > maxIdleBytes:
			return nil
		default:
			go release() // Freeing a large program takes long enough to delay the next job.
		}
	}
	return nil
}

// await reports whether one of the events, or the application's end, comes in time.
func await(events int16, patience time.Duration) bool {
	for deadline := time.Now().Add(patience); ; {
		left := max(time.Until(deadline).Milliseconds(), 0)
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(socket), Events: events}}, int(left))
		if !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}
