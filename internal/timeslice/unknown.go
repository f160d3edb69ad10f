//go:build !linkname || go1.27

package timeslice

// Renew does nothing in a build without the tag linkname, which goes with the linker's -checklinkname=0, or under a
// release of Go whose scheduler renew.go has not been checked against. Only speed depends on it.
func Renew() {}

// Prepare then has nothing to prepare.
func Prepare() {}
