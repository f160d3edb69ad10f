package process

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/build/protocol"
	"github.com/heddle-cl/heddle/internal/settings"
)

// explain turns a failed exchange and the compiler's last words into an error.
func explain(cause error, output string) error {
	const keptLines = 4
	if reason, ok := strings.CutPrefix(output, protocol.StopPrefix); ok {
		return errors.New(strings.TrimSpace(reason))
	}
	switch {
	case errors.Is(cause, unix.EAGAIN):
		return errors.New("the compiler did not answer in time")
	case output == "":
		return fmt.Errorf("the compiler ended unexpectedly (%w)", cause)
	case overflowed(output):
		return errors.New("the program nests its expressions, statements or types too deeply for the compiler's stack")
	}
	summary, _, _ := strings.Cut(output, "\n\n")
	summary, _, _ = strings.Cut(summary, "\nPC=")
	lines := strings.SplitN(strings.TrimSpace(summary), "\n", keptLines+1)
	return fmt.Errorf("the compiler crashed: %s\nnote: %s=on prints its report",
		strings.Join(lines[:min(len(lines), keptLines)], "; "), settings.Log.Name)
}

// overflowed reports whether Go's account of a crash puts the bad address next to the stack pointer.
func overflowed(report string) bool {
	const largestFrame = 1 << 16
	found := regexp.MustCompile(`(?s)^SIGSEGV.*? addr=0x(\w+).*\nrsp +0x(\w+)`).FindStringSubmatch(report)
	if found == nil {
		return false
	}
	address, _ := strconv.ParseUint(found[1], 16, 64)
	stack, _ := strconv.ParseUint(found[2], 16, 64)
	return max(address, stack)-min(address, stack) < largestFrame
}
