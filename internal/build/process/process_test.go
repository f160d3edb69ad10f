package process

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/build/protocol"
)

// A compiler that held the host's end of a pipe, or its working directory, would outlast the host with them.
func TestTheCompilerInheritsNothing(t *testing.T) {
	for _, lowest := range []int{protocol.Socket + 1, 100, 987} {
		fd, err := unix.FcntlInt(2, unix.F_DUPFD, lowest)
		if err != nil {
			t.Fatal(err)
		}
		defer unix.Close(fd)
	}
	script := filepath.Join(t.TempDir(), "compiler")
	// The last descriptor is that of ls itself.
	if err := os.WriteFile(script, []byte("#!/bin/sh\npwd; exec ls -m /proc/self/fd"), 0o755); err != nil {
		t.Fatal(err)
	}
	p, err := start(script)
	if err != nil {
		t.Fatal(err)
	}
	defer p.close()
	if _, err := p.ask(&protocol.Request{}); err == nil {
		t.Error("the script answered")
	}
	if got, want := p.takeOutput(), "/\n0, 1, 2, 3, 4\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
