package core

import (
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// MakeResident makes a command that puts objects in the memory of the queue's
// device. Host memory is locked in RAM until the object ends.
func (q *Queue) MakeResident(objects []*Mem) (*Command, error) {
	c, err := q.Migrate(objects, false, false)
	if err != nil || q.domain != hostDomain {
		return c, err
	}
	c.watched = true
	c.onHost = func() error {
		for _, u := range c.uses {
			if err := u.mem.storage.lock(); err != nil {
				return err
			}
		}
		return nil
	}
	return c, nil
}

// edgePages counts the locked storages that start or end in each page, since
// neighbouring storages share those pages and mlock keeps no count.
var edgePages = struct {
	sync.Mutex
	users map[uint64]int
}{users: map[uint64]int{}}

var pageBytes = uint64(os.Getpagesize())

// hostPages returns the numbers of the first and last pages of the host's copy.
func (s *storage) hostPages() (first, last uint64) {
	start := s.copies[hostDomain].address.Load()
	return start / pageBytes, (start + s.size - 1) / pageBytes
}

func pages(first, last uint64) []byte {
	return bytesAt(pointerTo(first*pageBytes), (last+1-first)*pageBytes)
}

func (s *storage) lock() error {
	edgePages.Lock()
	defer edgePages.Unlock()
	first, last := s.hostPages()
	if err := unix.Mlock(pages(first, last)); err != nil {
		return fmt.Errorf("%w: locking %d bytes in RAM (ulimit -l is the limit): %w", ErrResources, s.size, err)
	}
	if !s.locked.Swap(true) {
		edgePages.users[first]++
		edgePages.users[last]++
	}
	return nil
}

func (s *storage) unlock() {
	edgePages.Lock()
	defer edgePages.Unlock()
	first, last := s.hostPages()
	for _, edge := range [...]uint64{first, last} {
		edgePages.users[edge]--
		if edgePages.users[edge] == 0 {
			delete(edgePages.users, edge)
		}
	}
	if edgePages.users[first] > 0 {
		first++
	}
	if edgePages.users[last] > 0 {
		last--
	}
	if first <= last {
		_ = unix.Munlock(pages(first, last)) // the application may have unmapped its own memory
	}
}
