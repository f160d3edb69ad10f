package cache

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// childFolder, in the environment, makes a test act as the child of itself.
const childFolder = "CACHE_TEST_FOLDER"

func child(t *testing.T, folder string) *exec.Cmd {
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
	command.Env = append(os.Environ(), childFolder+"="+folder)
	return command
}

func openAt(t *testing.T, folder string, bound int64) *Cache {
	t.Helper()
	c, err := openFolder(folder, bound)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

func TestWriterThatIsKilledSpoilsNothing(t *testing.T) {
	const bound = 16 << 20
	key, content := Key{1}, bytes.Repeat([]byte("weft"), 1<<18)
	if folder := os.Getenv(childFolder); folder != "" {
		c := openAt(t, folder, bound)
		c.Claim(key)
		c.Put(key, content)
		fmt.Fprint(os.Stderr, "!")
		for start := time.Now(); time.Since(start) < time.Minute; {
			c.Put(key, content)
		}
		return
	}
	folder := filepath.Join(t.TempDir(), "cache")
	for round := range 8 {
		writer := child(t, folder)
		started, err := writer.StderrPipe()
		if err != nil || writer.Start() != nil {
			t.Fatal("the writer did not start")
		}
		_, err = started.Read(make([]byte, 1))
		time.Sleep(time.Duration(round) * 300 * time.Microsecond)
		if err != nil || writer.Process.Kill() != nil || writer.Wait() == nil {
			t.Fatal("the writer ended by itself")
		}
		c := openAt(t, folder, bound)
		if got, _ := c.Get(key); !bytes.Equal(got, content) {
			t.Errorf("round %d: the entry has %d bytes", round, len(got))
		}
		if !c.acquire(claimOffset(key), 0) || !c.acquire(0, 0) {
			t.Fatalf("round %d: a lock outlived its holder", round)
		}
		c.Clear()
		if err := c.lock(syscall.F_UNLCK, 0, 0); err != nil {
			t.Fatal(err)
		}
		if left, _ := filepath.Glob(folder + "/*.heddle*"); len(left) != 0 {
			t.Errorf("round %d: clearing left %v", round, left)
		}
	}
}

func TestFullDiskKeepsWhatIsThere(t *testing.T) {
	folder := os.Getenv(childFolder)
	if folder == "" {
		// In namespaces of its own, the child may mount a small disk that nobody else sees.
		command := child(t, t.TempDir())
		command.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		}
		output, err := command.CombinedOutput()
		if command.ProcessState == nil || bytes.Contains(output, []byte("--- SKIP")) {
			t.Skipf("this machine lets no user mount a disk: %v\n%s", err, output)
		} else if err != nil {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	if err := syscall.Mount("tmpfs", folder, "tmpfs", 0, "size=64k,mode=700"); err != nil {
		t.Skip(err)
	}
	c := openAt(t, folder, 1<<30)
	content := bytes.Repeat([]byte("weft"), 6<<10)
	for i := range byte(4) {
		c.Put(Key{i}, content)
	}
	for i, want := range []bool{true, true, false, false} {
		if got, found := c.Get(Key{byte(i)}); found != want || found && !bytes.Equal(got, content) {
			t.Errorf("entry %d: found %t, with %d bytes", i, found, len(got))
		}
	}
	if entries, _ := c.usage(); entries != 2 {
		t.Errorf("%d files, want 2", entries)
	}
}
