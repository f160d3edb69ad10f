package cache

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openNew(t *testing.T) (c *Cache, folder string) {
	t.Helper()
	folder = filepath.Join(t.TempDir(), "cache")
	t.Setenv("HEDDLE_CACHE_DIR", folder)
	c, err := Open()
	must(t, err)
	t.Cleanup(c.Close)
	return c, folder
}

func has(c *Cache, key Key) bool {
	_, ok := c.Get(key)
	return ok
}

func TestEntriesArePrivate(t *testing.T) {
	c, folder := openNew(t)
	c.Put(Key{1}, []byte("one"))
	if got, ok := c.Get(Key{1}); !ok || string(got) != "one" || has(c, Key{2}) {
		t.Errorf("got %q, %t", got, ok)
	}
	for _, path := range []string{folder, filepath.Join(folder, entryName(Key{1}))} {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestUntrustworthyEntriesAreMisses(t *testing.T) {
	for name, spoil := range map[string]func(path string) error{
		"emptied":   func(path string) error { return os.Truncate(path, 0) },
		"halved":    func(path string) error { return os.Truncate(path, 60) },
		"scribbled": func(path string) error { return os.WriteFile(path, bytes.Repeat([]byte{7}, 132), 0o600) },
		"writable":  func(path string) error { return os.Chmod(path, 0o666) },
		"pipe":      func(path string) error { return errors.Join(os.Remove(path), unix.Mkfifo(path, 0o600)) },
		"link":      func(path string) error { return errors.Join(os.Rename(path, path+"2"), os.Symlink(path+"2", path)) },
		"swapped":   func(path string) error { return os.Rename(filepath.Join(filepath.Dir(path), entryName(Key{2})), path) },
	} {
		t.Run(name, func(t *testing.T) {
			c, folder := openNew(t)
			c.Put(Key{1}, make([]byte, 100))
			c.Put(Key{2}, make([]byte, 100))
			must(t, spoil(filepath.Join(folder, entryName(Key{1}))))
			if has(c, Key{1}) {
				t.Error("the entry was used")
			}
			if c.Put(Key{1}, nil); !has(c, Key{1}) {
				t.Error("the entry was not replaced")
			}
		})
	}
}

func TestSharedFolderIsRefused(t *testing.T) {
	_, folder := openNew(t)
	must(t, os.Chmod(folder, 0o777))
	if _, err := Open(); err == nil || !strings.Contains(err.Error(), "other users can write") {
		t.Errorf("a folder that all can write: %v", err)
	}
	must(t, os.Chmod(folder, 0o700))
	if os.Chown(folder, os.Geteuid()+1, -1) == nil {
		if _, err := Open(); err == nil || !strings.Contains(err.Error(), "another user") {
			t.Errorf("another's folder: %v", err)
		}
	}
}

func TestBoundEvictsTheLeastRecentlyUsed(t *testing.T) {
	t.Setenv("HEDDLE_CACHE_SIZE", "8K")
	c, folder := openNew(t)
	interrupted := filepath.Join(folder, "0"+partialSuffix)
	must(t, os.WriteFile(interrupted, make([]byte, 500), 0o600))
	must(t, os.Chtimes(interrupted, time.Unix(1, 0), time.Unix(1, 0)))
	for i := range byte(20) {
		c.Put(Key{i}, make([]byte, 1000))
		then := time.Unix(2+int64(i), 0)
		must(t, os.Chtimes(filepath.Join(folder, entryName(Key{i})), then, then))
		if _, size := c.usage(); size > 8<<10 || !has(c, Key{0}) {
			t.Fatalf("after entry %d: %d bytes, or the entry in use is gone", i, size)
		}
	}
	if _, err := os.Stat(interrupted); err == nil || has(c, Key{1}) || !has(c, Key{19}) {
		t.Error("the wrong files were evicted")
	}
}

func TestClearSparesOtherFiles(t *testing.T) {
	c, folder := openNew(t)
	c.Put(Key{1}, nil)
	thesis := filepath.Join(folder, "thesis.txt")
	must(t, os.WriteFile(thesis, nil, 0o600))
	c.Clear()
	if _, err := os.Stat(thesis); err != nil || has(c, Key{1}) {
		t.Errorf("the entry stayed, or %v", err)
	}
}

func TestWriteThatCannotFitLeavesNothing(t *testing.T) {
	c, _ := openNew(t)
	var limit unix.Rlimit
	must(t, unix.Getrlimit(unix.RLIMIT_FSIZE, &limit))
	must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 100, Max: limit.Max}))
	c.Put(Key{1}, make([]byte, 1000))
	must(t, unix.Setrlimit(unix.RLIMIT_FSIZE, &limit))
	if entries, _ := c.usage(); entries != 0 {
		t.Errorf("%d files", entries)
	}
}

func TestFolder(t *testing.T) {
	home := t.TempDir()
	for _, c := range []struct{ own, xdg, home, want string }{
		{"/own", "/xdg", home, "/own"},
		{"", "/xdg", home, "/xdg/heddle"},
		{"", "relative", home, home + "/.cache/heddle"},
		{"", "", home + "/absent", ""},
		{"", "", "", ""},
	} {
		t.Setenv("HEDDLE_CACHE_DIR", c.own)
		t.Setenv("XDG_CACHE_HOME", c.xdg)
		t.Setenv("HOME", c.home)
		if got, err := Folder(); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: %q, %v", c, got, err)
		}
	}
}

// usage returns the number of entries and their size.
func (c *Cache) usage() (entries int, bytes int64) {
	all := c.list()
	for _, e := range all {
		bytes += e.size
	}
	return len(all), bytes
}
