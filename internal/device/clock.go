package device

import (
	"time"

	"golang.org/x/sys/unix"
)

var epoch, epochNanos = func() (time.Time, int64) {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // cannot fail for this clock
	return time.Now(), now.Nano()
}()

// Now reads CLOCK_MONOTONIC in nanoseconds, without a system call. Every device
// reports its times on this clock.
func Now() int64 { return epochNanos + int64(time.Since(epoch)) }
