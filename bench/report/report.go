// Package report holds the results of a benchmark run, and presents them.
package report

import (
	"math"
	"slices"
)

// Native names the plain C loop among a row's results.
const Native = "C loop"

// Ceiling names the hand-written kernel among a row's results.
const Ceiling = "ceiling"

// Report is one run. The first runtime is the subject; the others are its peers.
type Report struct {
	Command string `json:"command"`
	Date    string `json:"date"`
	Cores   int    `json:"cores"`
	// CPUTime says that the runtimes had one core, and that times are CPU times.
	CPUTime  bool      `json:"cpu_time,omitempty"`
	Runtimes []Runtime `json:"runtimes"`
	Rows     []Row     `json:"rows"`
	// Summaries compare the subject with its peers over the kernels.
	Summaries []Summary `json:"summaries"`
}

// Runtime identifies one runtime.
type Runtime struct {
	Name    string `json:"name"`
	Device  string `json:"device"`
	Version string `json:"version"`
}

// Unit is what a row's values measure. Less is better in all.
type Unit string

// The units.
const (
	Seconds Unit = "seconds"
	Bytes   Unit = "bytes"
	Cores   Unit = "cores"
	// FlopTime is seconds for one floating-point operation.
	FlopTime Unit = "seconds per flop"
)

// Row is one workload's results, by runtime.
type Row struct {
	Name    string            `json:"name"`
	Group   string            `json:"group"`
	Kernel  bool              `json:"kernel"`
	Unit    Unit              `json:"unit"`
	Traffic int               `json:"traffic_bytes,omitempty"`
	Results map[string]Result `json:"results"`
}

// Result is one runtime's samples of one workload, or why it has none.
type Result struct {
	Median  float64 `json:"median"`
	Minimum float64 `json:"minimum"`
	// First is the mean of the passes right after the first, where they were timed.
	First   float64 `json:"first,omitempty"`
	Samples int     `json:"samples"`
	Error   string  `json:"error,omitempty"`
}

// NewResult condenses samples. A failure counts for more than any of them.
func NewResult(samples []float64, failure error) Result {
	if failure != nil {
		return Result{Error: failure.Error()}
	}
	n := len(samples)
	if n == 0 {
		return Result{}
	}
	sorted := slices.Sorted(slices.Values(samples))
	return Result{Median: (sorted[(n-1)/2] + sorted[n/2]) / 2, Minimum: sorted[0], Samples: n}
}

// Statistic picks a result's value.
type Statistic string

// The statistics. The minimum suffers less from other load on the machine.
const (
	Median  Statistic = "median"
	Minimum Statistic = "minimum"
	First   Statistic = "first launches"
)

func (s Statistic) of(r Result) float64 {
	if s == First {
		return r.First
	}
	if s == Minimum {
		return r.Minimum
	}
	return r.Median
}

// Summary compares the subject with a peer, over the kernels that both ran right.
type Summary struct {
	Against       string    `json:"against"`
	Statistic     Statistic `json:"statistic"`
	Kernels       int       `json:"kernels"`
	GeometricMean float64   `json:"geometric_mean"`
	Worst         string    `json:"worst_kernel"`
	WorstSpeedup  float64   `json:"worst_speedup"`
}

// rival stands, on each row, for the fastest of some runtimes.
type rival struct {
	name    string
	members []string
}

// rivals returns each peer, and then all of them together.
func (r *Report) rivals() []rival {
	var rivals []rival
	all := rival{name: "faster peer"}
	for _, peer := range r.Runtimes[1:] {
		rivals = append(rivals, rival{peer.Name, []string{peer.Name}})
		all.members = append(all.members, peer.Name)
	}
	if len(rivals) > 1 {
		rivals = append(rivals, all)
	}
	return rivals
}

// speedup is how many times better the subject is than the rival on a row.
func (r *Report) speedup(row Row, against rival, s Statistic) (ratio float64, ok bool) {
	best := math.Inf(1)
	for _, name := range against.members {
		if result := row.Results[name]; result.Samples > 0 && (name != Ceiling || s != First) {
			best = min(best, s.of(result))
		}
	}
	own := s.of(row.Results[r.Runtimes[0].Name])
	return best / own, own > 0 && !math.IsInf(best, 1)
}

// Summarise computes Summaries from the rows.
func (r *Report) Summarise() {
	r.Summaries = nil
	for _, against := range append(r.rivals(), rival{"the ceiling", []string{Ceiling}}) {
		for _, statistic := range []Statistic{Median, Minimum, First} {
			if summary := r.summary(against, statistic); summary.Kernels > 0 {
				r.Summaries = append(r.Summaries, summary)
			}
		}
	}
}

func (r *Report) summary(against rival, statistic Statistic) Summary {
	s := Summary{Against: against.name, Statistic: statistic}
	var logarithms float64
	for _, row := range r.Rows {
		ratio, ok := r.speedup(row, against, statistic)
		if !ok || !row.Kernel {
			continue
		}
		if s.Kernels == 0 || ratio < s.WorstSpeedup {
			s.Worst, s.WorstSpeedup = row.Name, ratio
		}
		s.Kernels++
		logarithms += math.Log(ratio)
	}
	s.GeometricMean = math.Exp(logarithms / float64(s.Kernels))
	return s
}

// Failures describes every result that is an error.
func (r *Report) Failures() []string {
	var failures []string
	for _, row := range r.Rows {
		for _, runtime := range append(slices.Clip(r.Runtimes), Runtime{Name: Ceiling}) {
			if message := row.Results[runtime.Name].Error; message != "" {
				failures = append(failures, row.Name+" on "+runtime.Name+": "+message)
			}
		}
	}
	return failures
}
