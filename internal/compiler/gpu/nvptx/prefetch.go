package nvptx

import (
	"regexp"

	"github.com/heddle-cl/heddle/internal/abi"
)

var plainLoad = regexp.MustCompile(`(?m)^(\tld\.global(?:\.nc)?)\.`)

// prefetches reports whether loads should fetch ahead. With few threads the bus has room to spare, and
// a thread that walks its own row waits for each line.
func (u *Unit) prefetches() bool {
	d := u.Schedule.Deviations
	return u.Target.PrefetchingLoads && u.Summary.Loops && !d.Has(abi.NoPrefetch) && (u.HasFewThreads() || d.Has(abi.MorePrefetch))
}

// addPrefetchSizes has each plain load bring its aligned 256 bytes into the last cache. That is a hint, which
// changes no result and cannot fault. This works on the text, since LLVM has no form of it.
func addPrefetchSizes(ptx []byte) []byte { return plainLoad.ReplaceAll(ptx, []byte("$1.L2::256B.")) }
