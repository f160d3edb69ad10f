package opencl

import (
	"fmt"
	"time"

	"github.com/heddle-cl/heddle/internal/api/trace"
	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/internal/profile"
)

// Start sets these.
var (
	// observing says that calls are traced or profiled.
	observing bool
	tracing   *trace.Tracer // nil when off
)

func startObserving() {
	tracing = trace.Open()
	observing = tracing != nil || profile.On
}

// observed makes the call as guarded does, and adds a line to the trace and a span to the profile.
func (e *entry) observed(f *Frame) (uintptr, error) {
	var arguments []argument
	var inputs string
	traced := tracing.Wants(e.name)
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
		tracing.Line("%s(%s) = %s %s", tracing.Paint(trace.Bold, e.name), inputs, e.traceOutcome(arguments, result, err), tracing.Paint(trace.Faint, "<"+took.String()+">"))
	} else if tracing != nil && err == nil {
		e.traceOutcome(e.arguments(f), result, nil) // Objects get the same names whatever the filter.
	}
	return result, err
}

func (e *entry) traceOutcome(arguments []argument, result uintptr, err error) string {
	if err != nil {
		return tracing.Paint(trace.Red, fmt.Sprintf("%v (%v)", codeOf(err), err))
	}
	outcome := cl.Success.String()
	if e.result != givesCode {
		outcome = handleName(result)
	}
	return tracing.Paint(trace.Green, outcome) + traceOutputs(arguments)
}
