package gpu

import (
	"bytes"
	"io/fs"
	"os"
	"testing"
	"time"

	"github.com/heddle-cl/heddle/test/cltest"
)

// cacheHolds reports whether a file of the disk cache holds a text.
func cacheHolds(text string) (found bool) {
	cache := os.DirFS(os.Getenv("HEDDLE_CACHE_DIR"))
	_ = fs.WalkDir(cache, ".", func(path string, _ fs.DirEntry, _ error) error {
		data, _ := fs.ReadFile(cache, path) // A folder has no text.
		found = found || bytes.Contains(data, []byte(text))
		return nil
	})
	return found
}

func TestRepeatedLaunchesAreSpecialisedInTheBackground(t *testing.T) {
	onStandIn(t, func(e *cltest.Env) {
		e.T.Setenv("HEDDLE_CACHE", "on") // TestMain has turned it off.
		k := e.Kernel(`kernel void k(global int *a, int steady, int step) { a[get_global_id(0)] = steady ^ step; }`, "", "k")
		a, start := cltest.Zeros[int32](e, 4096), time.Now()
		for step := int32(0); !cacheHolds("123456789"); step++ {
			if time.Since(start) > time.Minute {
				e.T.Fatal("no code assumes the steady argument")
			}
			e.Run(k, []uint64{4096}, nil, a, int32(123456789), step)
		}
	}, "HEDDLE_CACHE_DIR="+t.TempDir())
}
