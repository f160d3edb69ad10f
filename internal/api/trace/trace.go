// Package trace writes the lines of `heddle trace`, for every API.
package trace

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/settings"
)

// Tracer is the process's trace.
type Tracer struct {
	out    *os.File
	calls  *regexp.Regexp
	colour bool
}

// Open returns the trace, or nil if it is off.
var Open = sync.OnceValue(func() *Tracer {
	if !settings.Trace.Get() {
		return nil
	}
	t, err := newTracer()
	if err != nil {
		fmt.Fprintf(os.Stderr, "heddle: cannot trace: %v\n", err)
	}
	return t
})

func newTracer() (*Tracer, error) {
	calls, err := regexp.Compile(settings.TraceCalls.Get())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", settings.TraceCalls.Name, err)
	}
	t := &Tracer{out: os.Stderr, calls: calls}
	if path := settings.TraceFile.Get(); path != "" {
		t.out, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
		if err != nil {
			return nil, err
		}
	}
	_, notTerminal := unix.IoctlGetTermios(int(t.out.Fd()), unix.TCGETS)
	t.colour = notTerminal == nil && settings.Getenv("NO_COLOR") == "" && settings.Getenv("TERM") != "dumb"
	return t, nil
}

// Wants reports whether a call is to be shown. The tracer may be nil.
func (t *Tracer) Wants(call string) bool { return t != nil && t.calls.MatchString(call) }

// Line writes in one piece, so that the lines of threads do not mix.
func (t *Tracer) Line(format string, args ...any) {
	text := strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", `\n`)
	fmt.Fprintf(t.out, "%s %s\n", t.Paint(Faint, fmt.Sprintf("[%d]", unix.Gettid())), text)
}

// Style is a terminal's escape code for a colour or a weight.
type Style int

// The styles.
const (
	Bold  Style = 1
	Faint Style = 2
	Red   Style = 31
	Green Style = 32
	Cyan  Style = 36
)

// Paint styles a text, if the trace goes to a terminal.
func (t *Tracer) Paint(s Style, text string) string {
	if !t.colour {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", s, text)
}
