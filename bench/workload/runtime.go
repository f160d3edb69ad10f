package workload

import (
	"slices"

	"github.com/heddle-cl/heddle/bench/job"
	"github.com/heddle-cl/heddle/bench/native"
)

var transfer = setups{
	"write": copyBetween(true, false),
	"read":  copyBetween(false, true),
	"copy":  copyBetween(false, false),
	"fill":  fill,
}

const transferWords = 16 << 20

func copyBetween(fromHost, toHost bool) func(*Case) {
	return func(c *Case) {
		from := noise[uint32](c, c.count(transferWords))
		to, want := output[uint32](c, len(from), exact)
		c.buffer(from).Host, c.buffer(to).Host = fromHost, toHost
		c.step(job.Step{Op: job.Copy}, to, from)
		copy(want, from)
		c.Bytes = 4 * len(from)
		c.Native = func() func() {
			to, from := slices.Clone(to), slices.Clone(from)
			return func() { native.Copy(to, from) }
		}
	}
}

func fill(c *Case) {
	const pattern uint32 = 0x01020304
	to, want := output[uint32](c, c.count(transferWords), exact)
	c.step(job.Step{Op: job.Fill}, to, pattern)
	for i := range want {
		want[i] = pattern
	}
	c.Bytes = 4 * len(to)
	c.Native = func() func() {
		to := slices.Clone(to)
		return func() { native.Fill(to, pattern) }
	}
}

var latency = setups{
	"round_trip":    roundTrip,
	"launch_stream": tinyLaunches(1000, job.Stream),
	"event_chain":   tinyLaunches(1000, job.Chain),
	"two_queues":    tinyLaunches(1000, job.Alternate),
	"small_read":    smallRead,
}

// scaling has rows at ten times the size of others.
var scaling = setups{
	"launch_stream_x10":  tinyLaunches(10_000, job.Stream),
	"event_chain_x10":    tinyLaunches(10_000, job.Chain),
	"build_large_x10":    newSource(1, 10*largeKernel),
	"build_straight":     newSource(1, 200, 0, 2),
	"build_straight_x10": newSource(1, 2000, 0, 2),
	"build_branches":     newSource(1, 100, 1),
	"build_branches_x10": newSource(1, 1000, 1),
	"build_barriers":     barrierRow(20, false),
	"build_barriers_x10": barrierRow(200, false),
}

func roundTrip(c *Case) {
	c.Job.Source = "__kernel void round_trip(void) {}"
	c.Operations = 100
	step := c.launch(dims{1}, nil)
	step.Count, step.Pace = c.Operations, job.RoundTrip
}

func smallRead(c *Case) {
	from := noise[uint32](c, 1)
	to, want := output[uint32](c, 1, exact)
	c.buffer(to).Host = true
	c.step(job.Step{Op: job.Copy}, to, from)
	copy(want, from)
}

func tinyLaunches(count int, pace job.Pace) func(*Case) {
	return func(c *Case) {
		c.Job.Source = "__kernel void " + c.name + "(__global int *counts) { counts[get_global_id(0)]++; }"
		c.Operations = count
		counts, want := output[int32](c, 64, exact)
		step := c.launch(dims{len(counts)}, nil, counts)
		step.Count, step.Pace = count, pace
		for i := range want {
			want[i] = int32(count)
		}
	}
}

// Probe describes a measurement of a small C program in a process of its own.
type Probe struct {
	Measure Measure
	// Cold gives each process empty caches.
	Cold bool
}

// Measure is what the probe program reports, by its name there.
type Measure string

// The measures.
const (
	Start    Measure = "start"    // the monotonic clock at the first result
	Resident Measure = "resident" // resident bytes after it
	Idle     Measure = "idle"     // the share of a core used with nothing to do
	Waiting  Measure = "waiting"  // the share of a core used while a GPU works
)

var probes = []Workload{
	{Name: "start_cold", Group: "process", Probe: &Probe{Measure: Start, Cold: true}},
	{Name: "start_warm", Group: "process", Probe: &Probe{Measure: Start}},
	{Name: "resident_memory", Group: "process", Probe: &Probe{Measure: Resident}},
	{Name: "idle_cpu", Group: "process", Probe: &Probe{Measure: Idle}},
	{Name: "waiting_cpu", Group: "process", Probe: &Probe{Measure: Waiting}},
}
