// Package profile writes a timeline in Chrome's trace format when HEDDLE_PROFILE names a file,
// and sums such a file up.
//
// Each event is appended as one line when it ends, so processes can share a file, and one that
// crashes leaves its timeline behind. The format allows the closing bracket to be missing.
package profile

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/heddle-cl/heddle/internal/image"
	"github.com/heddle-cl/heddle/internal/settings"
)

var path = settings.Profile.Get()

// On says that the profile is wanted. Callers test it before they gather anything.
var On = path != ""

// VariantFolder, unless it is empty, gets the variants that launches run, and their spans get the arguments.
var VariantFolder = settings.ProfileVariants.Get()

// Category is a kind of span.
type Category string

// The categories.
const (
	Call     Category = "call"
	Build    Category = "build"
	Kernel   Category = "kernel"
	Transfer Category = "transfer"
	Marker   Category = "marker"
	Capture  Category = "capture" // the work of saving a launch
	Trial    Category = "trial"   // the end of a schedule's trial
	Groups   Category = "groups"  // one worker's part of a kernel
)

// Track is a row of the timeline: a thread by its id, or one made by NewTrack.
type Track int

// Span is something that took time. Its times are nanoseconds of CLOCK_MONOTONIC.
type Span struct {
	Category   Category
	Name       string
	Track      Track
	Start, End int64
	Details    Details
}

// Details is what a viewer shows beside a span.
type Details struct {
	Error string `json:"error,omitempty"`
	// Kernel and Cached describe a build.
	Kernel string `json:"kernel,omitempty"`
	Cached bool   `json:"cached,omitempty"`
	// Bytes is the size of a transfer.
	Bytes  uint64   `json:"bytes,omitempty"`
	Global []uint64 `json:"global,omitempty"`
	// Given is the work-group size that the program gave, if any, and Local the one that ran.
	Given []uint64 `json:"given,omitempty"`
	Local []uint64 `json:"local,omitempty"`
	// Lanes is the number of work-items in a vector, and Reason says why if it is 1.
	Lanes  uint32 `json:"lanes,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Variant is a name in the VariantFolder.
	Variant   string     `json:"variant,omitempty"`
	Arguments []Argument `json:"arguments,omitempty"`
	// Groups holds the linear ids of the first and the last work-group.
	Groups []uint64 `json:"groups,omitempty"`
	// Counters holds the performance counters that the machine offers.
	Counters map[string]uint64 `json:"counters,omitempty"`
	Trial    *TrialResult      `json:"trial,omitempty"`
}

// Argument is one of a launch's.
type Argument struct {
	// Value is its slot in the argument block, and Bytes the size of its memory.
	Value []byte       `json:"value"`
	Bytes uint64       `json:"bytes,omitempty"`
	Image *image.Shape `json:"image,omitempty"`
}

// Group is a launch's work-group size, as its program sees it.
type Group struct {
	Local []uint64 `json:"local,omitempty"`
	// Chosen says that the program left it to the device.
	Chosen bool `json:"local_chosen,omitempty"`
}

// Group returns that of a launch. Its size is nil if it is not known.
func (d *Details) Group() Group {
	switch {
	case d.Given != nil:
		return Group{Local: d.Given}
	case len(d.Local) > 0 && d.Local[0] != 0:
		return Group{Local: d.Local, Chosen: true}
	}
	return Group{}
}

// TrialResult says how a schedule did against the best one before it.
type TrialResult struct {
	Schedule string `json:"schedule"`
	// Ratio is its time over the other's.
	Ratio  float64 `json:"ratio"`
	Chosen bool    `json:"chosen"`
}

// event is a record of the trace format. Its times are microseconds.
type event struct {
	Phase    string   `json:"ph"`
	Category Category `json:"cat,omitempty"`
	Name     string   `json:"name"`
	Process  int      `json:"pid"`
	Track    Track    `json:"tid"`
	Time     float64  `json:"ts"`
	Duration float64  `json:"dur"`
	Flow     string   `json:"id,omitempty"`
	Binding  string   `json:"bp,omitempty"`
	Args     struct {
		Details
		Label string `json:"name,omitempty"`
	} `json:"args"`
}

const spanPhase = "X"

func microseconds(nanoseconds int64) float64 { return float64(nanoseconds) / 1000 }

// Begin starts a span on the calling thread.
func Begin(category Category, name string) Span {
	return Span{Category: category, Name: name, Track: Track(unix.Gettid()), Start: now()}
}

// Finish ends a span now, and records it.
func (s Span) Finish(err error) {
	s.End = now()
	s.Record(err)
}

// Record writes a span, with the error that it ended in, if any.
func (s Span) Record(err error) {
	e := event{Phase: spanPhase, Category: s.Category, Name: s.Name, Track: s.Track, Time: microseconds(s.Start), Duration: microseconds(s.End - s.Start)}
	e.Args.Details = s.Details
	if err != nil {
		e.Args.Error = err.Error()
	}
	write(e)
}

var tracks, flows atomic.Int64

// NewTrack makes a row with a label.
func NewTrack(label string) Track {
	const pastThreadIDs = 1 << 22
	e := event{Phase: "M", Name: "thread_name", Track: Track(pastThreadIDs + tracks.Add(1))}
	e.Args.Label = label
	write(e)
	return e.Track
}

// Arrow shows that a span waited for an earlier one.
func Arrow(earlier, later Span) {
	e := event{Category: "dependency", Name: "waits for", Flow: fmt.Sprintf("%#x", int64(process)<<32|flows.Add(1))}
	e.Phase, e.Track, e.Time = "s", earlier.Track, microseconds((earlier.Start+earlier.End)/2)
	write(e)
	e.Phase, e.Binding, e.Track, e.Time = "f", "e", later.Track, microseconds((later.Start+later.End)/2)
	write(e)
}

func now() int64 {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &t) // It cannot fail for this clock.
	return t.Nano()
}

var process = os.Getpid()

func init() {
	if On {
		path, _ = filepath.Abs(path) // The program may change its directory before the first event.
	}
	if VariantFolder != "" {
		VariantFolder, _ = filepath.Abs(VariantFolder)
	}
}

var file = sync.OnceValue(func() *os.File {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		fmt.Fprintf(os.Stderr, "heddle: %s: %v\n", settings.Profile.Name, err)
		return nil
	}
	_ = unix.Flock(int(f.Fd()), unix.LOCK_EX) // Only the first process opens the array.
	if info, err := f.Stat(); err == nil && info.Size() == 0 {
		_, _ = f.WriteString("[\n")
	}
	_ = unix.Flock(int(f.Fd()), unix.LOCK_UN)
	return f
})

var failure sync.Once

func write(e event) {
	f := file()
	if f == nil {
		return
	}
	e.Process = process
	line, err := json.Marshal(e)
	if err == nil {
		_, err = f.Write(append(line, ",\n"...))
	}
	if err != nil {
		failure.Do(func() { fmt.Fprintf(os.Stderr, "heddle: the profile is incomplete: %v\n", err) })
	}
}
