// Package job describes work for an OpenCL runtime as plain data, so that the
// process which knows the right answer is not the one that loads the runtime.
package job

import (
	"github.com/heddle-cl/heddle/internal/capture"
	"github.com/heddle-cl/heddle/internal/image"
)

// Job is a program, its memory objects, and the steps of one timed pass.
type Job struct {
	Source, Options string
	// Units stands in for those in a saved case that is more than one source.
	Units   []capture.LoadedUnit
	Buffers []Buffer
	Steps   []Step
	// Restore gives the results their initial contents before every pass, untimed.
	Restore bool
	// Rebuild makes every pass build the program anew. The macro SALT has a
	// different value, above 2^30, each time, so that no cache can answer.
	Rebuild bool
}

// Buffer is one memory object. Its offsets are into the Arena.
type Buffer struct {
	Offset, Size int
	// Result is where a checked pass leaves the contents; 0 if nobody reads them.
	Result int
	// Host keeps the bytes in ordinary host memory and not on the device.
	Host bool
	// Image is set for an image, whose rows have no gaps.
	Image *image.Shape
}

// Op is the kind of a step.
type Op uint8

// The kinds of step.
const (
	Launch Op = iota
	// Copy copies the buffer Args[1] to Args[0]. One may be on the host.
	Copy
	// Fill repeats the value Args[1] through the buffer Args[0].
	Fill
)

// Pace says how the repeated launches of one step follow each other.
type Pace uint8

// The paces.
const (
	Stream    Pace = iota // back to back on an in-order queue
	RoundTrip             // with clFinish after each
	Chain                 // on an out-of-order queue, each waiting for the last one's event
	Alternate             // the same on two in-order queues in turn, with clFlush after each
)

// Step is one command, or Count launches of one kernel.
type Step struct {
	Op     Op
	Kernel string
	Args   []Arg
	// Local is nil to let the runtime choose.
	Global, Local []int
	Offset        []int
	Count         int
	Pace          Pace
}

// Arg is a value if Value is set, else local memory if Local is, else a sampler if Sampler is, else a buffer.
type Arg struct {
	Value   []byte
	Local   int
	Sampler *capture.Sampler
	Buffer  int
}
