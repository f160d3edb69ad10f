package device

import _ "unsafe" // for linkname

// Now reads CLOCK_MONOTONIC in nanoseconds, without a system call. Every device reports its
// times on this clock. Package time only gives differences of it, from an epoch that it hides.
func Now() int64 { return nanotime() }

//go:linkname nanotime runtime.nanotime
func nanotime() int64
