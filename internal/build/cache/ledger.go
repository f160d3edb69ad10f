package cache

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// The ledger is a file that holds the cache's size, and its complement as a check, so that a
// write need not list the folder. Locks on its bytes order the processes: byte 0 guards the size,
// and a byte chosen by a key is held while that entry is being made. They die with their holder.
const (
	ledgerName  = "heddle-ledger"
	ledgerBytes = 16

	// A holder may have been stopped, so no wait is endless.
	claimPatience  = 30 * time.Second
	ledgerPatience = time.Second
)

// Claim waits for whoever else is making this entry, and makes others wait until Close.
func (c *Cache) Claim(key Key) { c.acquire(claimOffset(key), claimPatience) }

func claimOffset(key Key) int64 { return 1 + int64(binary.LittleEndian.Uint64(key[:])>>2) }

func (c *Cache) acquire(offset int64, patience time.Duration) bool {
	if c.ledger < 0 {
		fd, err := c.open(ledgerName, unix.O_RDWR|unix.O_CREAT)
		if err != nil {
			return false
		}
		c.ledger = fd
	}
	for start := time.Now(); ; {
		err := c.lock(unix.F_WRLCK, offset, 1)
		waited := time.Since(start)
		if !errors.Is(err, unix.EAGAIN) || waited > patience {
			return err == nil
		}
		time.Sleep(min(200*time.Microsecond+waited/8, 20*time.Millisecond))
	}
}

func (c *Cache) lock(kind int16, offset, length int64) error {
	return unix.FcntlFlock(uintptr(c.ledger), unix.F_OFD_SETLK, &unix.Flock_t{Type: kind, Start: offset, Len: length})
}

// account adds a new entry to the size. Replaced entries count twice until the next eviction.
func (c *Cache) account(added int64) {
	c.acquire(0, ledgerPatience) // Without locks the size may drift, and still bounds the cache.
	defer func() { _ = c.lock(unix.F_UNLCK, 0, 1) }()
	var record [ledgerBytes]byte
	_, _ = unix.Pread(c.ledger, record[:], 0)
	size := binary.LittleEndian.Uint64(record[:])
	if size != ^binary.LittleEndian.Uint64(record[8:]) || size+uint64(added) > uint64(c.bound) {
		size = uint64(c.evict(c.bound - c.bound/8))
	} else {
		size += uint64(added)
	}
	binary.LittleEndian.PutUint64(record[:], size)
	binary.LittleEndian.PutUint64(record[8:], ^size)
	_, _ = unix.Pwrite(c.ledger, record[:], 0)
}

// Clear removes every entry, and nothing else that the folder may hold.
func (c *Cache) Clear() { c.evict(-1) }

// Trim removes the entries used longest ago, until at most that many bytes are left.
func (c *Cache) Trim(bytes int64) { c.evict(bytes) }

// Entry describes a stored result.
type Entry struct {
	Name  string    `json:"name"`
	Bytes int64     `json:"bytes"`
	Used  time.Time `json:"used"`
}

// Entries lists the entries, the latest used first.
func (c *Cache) Entries() []Entry {
	var all []Entry
	for _, e := range c.list() {
		all = append(all, Entry{e.name, e.size, time.Unix(0, e.used)})
	}
	slices.SortFunc(all, func(a, b Entry) int { return b.Used.Compare(a.Used) })
	return all
}

// evict removes the entries used longest ago until at most target bytes are left, and returns
// what is left. The remains of interrupted writes age and go like entries.
func (c *Cache) evict(target int64) int64 {
	all := c.list()
	slices.SortFunc(all, func(a, b entry) int { return cmp.Compare(b.used, a.used) })
	var seen, kept int64
	for _, e := range all {
		seen += e.size
		if seen <= target {
			kept = seen
		} else {
			_ = unix.Unlinkat(c.folder, e.name, 0)
		}
	}
	return kept
}

type entry struct {
	name       string
	size, used int64
}

func (c *Cache) list() []entry {
	fd, err := unix.Openat(c.folder, ".", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	folder := os.NewFile(uintptr(fd), "cache")
	names, _ := folder.Readdirnames(0)
	_ = folder.Close()
	var all []entry
	for _, name := range names {
		var stat unix.Stat_t
		ours := strings.HasSuffix(name, entrySuffix) || strings.HasSuffix(name, partialSuffix)
		if ours && unix.Fstatat(c.folder, name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil {
			all = append(all, entry{name: name, size: stat.Size, used: stat.Mtim.Nano()})
		}
	}
	return all
}
