package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/settings"
)

const (
	watchPeriod = 50 * time.Millisecond
	// A longer gap between two looks means that the process was suspended, by Ctrl-Z or a batch system.
	longestGap = 10 * watchPeriod
	// A compiler that is this large after a job leaves, which gives the memory back.
	maxIdleBytes = 512 << 20
)

// watch ends the process if the job passes a limit or loses its application before done is called.
func watch(limits protocol.Limits) (done func()) {
	looked, spent := time.Now(), time.Duration(0)
	var mu sync.Mutex
	var timer *time.Timer // guarded by mu; nil when the job is done

	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(watchPeriod, func() {
		mu.Lock()
		defer mu.Unlock()
		if timer != nil {
			spent, looked = spent+min(time.Since(looked), longestGap), time.Now()
			enforce(limits, spent)
			timer.Reset(watchPeriod)
		}
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		timer.Stop()
		timer = nil
	}
}

func enforce(limits protocol.Limits, spent time.Duration) {
	switch {
	case await(unix.POLLRDHUP, 0):
		os.Exit(0)
	case spent > time.Duration(limits.Seconds)*time.Second:
		stop(fmt.Errorf("the compilation took more than %d s; %s sets this limit", limits.Seconds, settings.CompileSeconds.Name))
	case residentBytes() > limits.MemoryBytes:
		stop(fmt.Errorf("the compilation needs more than %d MiB of memory; %s sets this limit",
			limits.MemoryBytes>>20, settings.CompileMemory.Name))
	}
}

// residentBytes is the memory that the process holds beyond its files' pages, or 0 without /proc.
func residentBytes() uint64 {
	text, _ := os.ReadFile("/proc/self/statm")
	var size, resident, shared uint64
	if _, err := fmt.Sscan(string(text), &size, &resident, &shared); err != nil {
		return 0
	}
	return (resident - shared) * uint64(os.Getpagesize())
}
