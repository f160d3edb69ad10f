// Package cache keeps compiler results on disk, in one folder that is private to its user.
//
// An entry is a file named by its key. It appears by rename, and ends in a checksum of its key
// and content, so a crash, a full disk or a scribble can only cause a miss. Nothing here is
// needed for a right result, so failures to write are not reported.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/settings"
)

// Key names an entry.
type Key = [sha256.Size]byte

// ErrOff reports that a setting turns the cache off.
var ErrOff = errors.New("the cache is turned off")

const (
	entrySuffix   = ".heddle"
	partialSuffix = ".heddle-partial"
)

// Cache is one thread's short-lived view of the cache.
type Cache struct {
	folder int // Every access goes through this descriptor, whose owner has been checked.
	ledger int // -1 until needed
	bound  int64
}

var resetOnce sync.Once

// Open opens the cache that the settings name, or says why it cannot be used.
func Open() (*Cache, error) {
	bound := settings.CacheSize.Get()
	if !settings.Cache.Get() || bound == 0 {
		return nil, ErrOff
	}
	path, err := Folder()
	if err != nil {
		return nil, err
	}
	c, err := openFolder(path, bound)
	if err != nil {
		return nil, fmt.Errorf("cache folder %s: %w", path, err)
	}
	resetOnce.Do(func() {
		if settings.CacheReset.Get() {
			c.Clear()
		}
	})
	return c, nil
}

// Folder returns where the cache lives.
func Folder() (string, error) {
	if path := settings.CacheDir.Get(); path != "" {
		return path, nil
	}
	if base := settings.Getenv("XDG_CACHE_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "heddle"), nil
	}
	home := settings.Getenv("HOME")
	if _, err := os.Stat(home); err != nil {
		return "", fmt.Errorf("no cache folder: HOME=%q does not exist", home)
	}
	return filepath.Join(home, ".cache", "heddle"), nil
}

// MakePrivate makes a folder in a shared place, or checks that the one there is this user's alone.
func MakePrivate(path string) error {
	if err := unix.Mkdir(path, 0o700); err != nil && !errors.Is(err, unix.EEXIST) {
		return err
	}
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	_, err = checkPrivate(fd, unix.S_IFDIR)
	return err
}

func openFolder(path string, bound int64) (*Cache, error) {
	const flags = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_CLOEXEC
	fd, err := unix.Open(path, flags, 0)
	if errors.Is(err, unix.ENOENT) {
		err = os.MkdirAll(path, 0o700)
		if err == nil {
			fd, err = unix.Open(path, flags, 0)
		}
	}
	if err != nil {
		return nil, err
	}
	if _, err := checkPrivate(fd, unix.S_IFDIR); err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return &Cache{folder: fd, ledger: -1, bound: bound}, nil
}

func checkPrivate(fd int, kind uint32) (size int64, err error) {
	var stat unix.Stat_t
	switch err := unix.Fstat(fd, &stat); {
	case err != nil:
		return 0, err
	case stat.Mode&unix.S_IFMT != kind:
		return 0, errors.New("it is the wrong kind of file")
	case int(stat.Uid) != unix.Geteuid():
		return 0, errors.New("it belongs to another user")
	case stat.Mode&0o022 != 0:
		return 0, errors.New("other users can write to it")
	}
	return stat.Size, nil
}

// Close ends this view, and any claim that it holds.
func (c *Cache) Close() {
	if c.ledger >= 0 {
		_ = c.lock(unix.F_UNLCK, 0, 0) // A forked child may share the descriptor.
		_ = unix.Close(c.ledger)
	}
	_ = unix.Close(c.folder)
}

func (c *Cache) open(name string, flags int) (int, error) {
	return unix.Openat(c.folder, name, flags|unix.O_CLOEXEC|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0o600)
}

func entryName(key Key) string { return hex.EncodeToString(key[:20]) + entrySuffix }

func checksum(key Key, content []byte) []byte {
	hash := sha256.New()
	hash.Write(key[:])
	hash.Write(content)
	return hash.Sum(nil)
}

// Get returns an entry's content, if it is there and intact.
func (c *Cache) Get(key Key) ([]byte, bool) {
	name := entryName(key)
	fd, err := c.open(name, unix.O_RDONLY)
	if err != nil {
		return nil, false
	}
	defer func() { _ = unix.Close(fd) }()
	size, err := checkPrivate(fd, unix.S_IFREG)
	if err != nil || size < sha256.Size || size > protocol.MaxMessageBytes {
		return nil, false
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(protocol.Descriptor(fd), data); err != nil {
		return nil, false
	}
	content, sum := data[:size-sha256.Size], data[size-sha256.Size:]
	if !bytes.Equal(sum, checksum(key, content)) {
		return nil, false
	}
	_ = unix.UtimesNanoAt(c.folder, name, nil, 0) // Eviction goes by this time.
	return content, true
}

// Put stores an entry, and evicts others if the cache has outgrown its bound.
func (c *Cache) Put(key Key, content []byte) {
	data := slices.Concat(content, checksum(key, content))
	if size := int64(len(data)); size > c.bound || !MayWrite(size) {
		return
	}
	partial := strconv.FormatUint(rand.Uint64(), 16) + partialSuffix
	fd, err := c.open(partial, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return
	}
	n, err := unix.Write(fd, data)
	if errors.Join(err, unix.Close(fd)) != nil || n != len(data) ||
		unix.Renameat(c.folder, partial, c.folder, entryName(key)) != nil {
		_ = unix.Unlinkat(c.folder, partial, 0)
		return
	}
	c.account(int64(len(data)))
}

// MayWrite reports whether a file can have this size without raising SIGXFSZ in the application.
func MayWrite(size int64) bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_FSIZE, &limit) == nil && uint64(size) <= limit.Cur
}
