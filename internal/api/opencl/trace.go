package opencl

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/profile"
	"github.com/heddle-cl/heddle/internal/settings"
)

// Start sets these.
var (
	// observing says that calls are traced or profiled.
	observing bool
	tracing   *tracer // nil when off
)

func startObserving() {
	if settings.Trace.Get() {
		var err error
		tracing, err = newTracer()
		if err != nil {
			fmt.Fprintf(os.Stderr, "heddle: cannot trace: %v\n", err)
		}
	}
	observing = tracing != nil || profile.On
}

// observed makes the call as guarded does, and adds a line to the trace and a span to the profile.
func (e *entry) observed(f *Frame) (uintptr, error) {
	var arguments []argument
	var inputs string
	traced := tracing.wants(e.name)
	if traced {
		arguments = e.arguments(f)
		inputs = traceInputs(arguments) // Now, since the call may overwrite them.
	}
	span := profile.Begin(profile.Call, e.name)
	start := time.Now()
	result, err := e.guarded(f)
	took := time.Since(start)
	if profile.On {
		span.Finish(err)
	}
	if traced {
		tracing.line("%s(%s) = %s %s", tracing.paint(bold, e.name), inputs, e.traceOutcome(arguments, result, err), tracing.paint(faint, "<"+took.String()+">"))
	} else if tracing != nil && err == nil {
		e.traceOutcome(e.arguments(f), result, nil) // Objects get the same names whatever the filter.
	}
	return result, err
}

func (e *entry) traceOutcome(arguments []argument, result uintptr, err error) string {
	if err != nil {
		return tracing.paint(red, fmt.Sprintf("%v (%v)", codeOf(err), err))
	}
	outcome := cl.Success.String()
	if e.result != givesCode {
		outcome = handleName(result)
	}
	return tracing.paint(green, outcome) + traceOutputs(arguments)
}

type tracer struct {
	out    *os.File
	calls  *regexp.Regexp
	colour bool
}

func newTracer() (*tracer, error) {
	calls, err := regexp.Compile(settings.TraceCalls.Get())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", settings.TraceCalls.Name, err)
	}
	t := &tracer{out: os.Stderr, calls: calls}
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

func (t *tracer) wants(call string) bool { return t != nil && t.calls.MatchString(call) }

// line writes in one piece, so that the lines of threads do not mix.
func (t *tracer) line(format string, args ...any) {
	text := strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", `\n`)
	fmt.Fprintf(t.out, "%s %s\n", t.paint(faint, fmt.Sprintf("[%d]", unix.Gettid())), text)
}

// style is a terminal's escape code for a colour or a weight.
type style int

const (
	bold  style = 1
	faint style = 2
	red   style = 31
	green style = 32
	cyan  style = 36
)

func (t *tracer) paint(s style, text string) string {
	if !t.colour {
		return text
	}
	return fmt.Sprintf("\x1b[%dm%s\x1b[0m", s, text)
}
