package capture

import (
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"slices"
	"sync"

	"github.com/heddle-cl/heddle/internal/settings"
)

// Session is the process's capture.
type Session struct {
	folder  string
	kernels *regexp.Regexp
	numbers []int

	mu       sync.Mutex
	launches map[kernelKey]int
}

// A program that is built again has the same kernels, and one with other source or options does not.
type kernelKey struct {
	program [sha256.Size]byte
	name    string
}

// Open returns the capture, or nil if it is off.
var Open = sync.OnceValue(func() *Session {
	folder := settings.Capture.Get()
	if folder == "" {
		return nil
	}
	kernels, err := regexp.Compile(settings.CaptureKernels.Get())
	if err != nil {
		fmt.Fprintf(os.Stderr, "heddle: cannot capture: %s: %v\n", settings.CaptureKernels.Name, err)
		return nil
	}
	return &Session{folder: folder, kernels: kernels, numbers: settings.CaptureLaunches.Get(), launches: map[kernelKey]int{}}
})

// Count counts a launch, and returns the name of its case, or "" if it is not to be saved.
func (s *Session) Count(program [sha256.Size]byte, kernel string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := kernelKey{program, kernel}
	s.launches[key]++
	number := s.launches[key]
	if !slices.Contains(s.numbers, number) || !s.kernels.MatchString(kernel) {
		return ""
	}
	if number == 1 {
		return fileName(kernel)
	}
	return fmt.Sprint(fileName(kernel), "@", number)
}

var unsafeInName = regexp.MustCompile(`[^\w+-]+`)

// fileName keeps a name, which in SPIR-V may be any text, within one short element of a path.
func fileName(name string) string {
	const longest = 100
	name = unsafeInName.ReplaceAllString(name, "_")
	return name[:min(len(name), longest)]
}

// Fail says why a launch was not saved. The program goes on.
func Fail(name string, cause error) {
	fmt.Fprintf(os.Stderr, "heddle: %s is not captured: %v\n", name, cause)
}
