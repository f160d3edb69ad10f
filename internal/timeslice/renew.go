//go:build linkname && !go1.27

package timeslice

// #cgo CFLAGS: -Wall -Wextra -Werror -Wno-unused-parameter
// #cgo LDFLAGS: -Wl,--wrap=pthread_create
import "C"

import (
	"runtime"
	_ "unsafe" // for go:linkname
)

// processor is the start of the runtime's type p.
type processor struct {
	id     int32
	_      uint32
	_      uintptr
	slices uint32 // schedtick
}

//go:linkname processors runtime.allp
var processors []*processor

//go:linkname pin runtime.procPin
func pin() int

//go:linkname unpin runtime.procUnpin
func unpin()

// mostSpare bounds the processors that are left for goroutines while the application's threads keep theirs.
const mostSpare = 8

// Prepare precedes the first call of Renew. A small machine gets few, since the collector grows with their number.
func Prepare() {
	cores := runtime.GOMAXPROCS(0)
	runtime.GOMAXPROCS(cores + min(cores, mostSpare))
}

// Renew starts a new time slice. runtime.Gosched would too, but from C it costs two switches of thread.
//
// Only a processor's holder writes its count, and the list changes only while none is pinned.
func Renew() {
	id := pin()
	processors[id].slices++
	unpin()
}
