package cost

import (
	"github.com/heddle-cl/heddle/internal/compiler/llvm"
	"github.com/heddle-cl/heddle/internal/compiler/simd/ir"
)

// criticalPath is the longest chain of latencies through some values or, given their loop, what a
// second iteration adds to that.
func (m *Model) criticalPath(values []*ir.Value, l *ir.Loop) (cycles float64) {
	ready := map[*ir.Value]float64{}
	iterate := func() {
		for _, v := range values {
			if l != nil && v.Op == llvm.Phi && v.Block == l.Header {
				continue
			}
			start := 0.0
			for _, arg := range v.Args {
				start = max(start, ready[arg])
			}
			ready[v] = start + m.timing(v).Latency
			cycles = max(cycles, ready[v])
		}
	}
	iterate()
	if l == nil {
		return cycles
	}
	starts := carry(ready, l)
	iterate()
	cycles = 0
	for i, phi := range l.Header.Phis {
		cycles = max(cycles, ready[phi.Args[1]]-starts[i])
	}
	return cycles
}

// carry hands the times at which an iteration's results are ready to the loop's phis, and returns them.
func carry(ready map[*ir.Value]float64, l *ir.Loop) []float64 {
	starts := make([]float64, len(l.Header.Phis))
	for i, phi := range l.Header.Phis {
		starts[i] = ready[phi.Args[1]]
	}
	for i, phi := range l.Header.Phis {
		ready[phi] = starts[i]
	}
	return starts
}

// windowCycles plays an out-of-order processor through two runs of some values, and returns what the second adds.
// An operation starts when its operands are ready, and all that lie a window's work before it have started. So
// independent chains, such as those of two calls of pow, overlap only if they are close together.
func (m *Model) windowCycles(values []*ir.Value, l *ir.Loop) float64 {
	type waiting struct{ work, start float64 }
	var window []waiting
	var work, now, end float64
	ready := map[*ir.Value]float64{}
	run := func() float64 {
		for _, v := range values {
			if l != nil && v.Op == llvm.Phi && v.Block == l.Header {
				continue
			}
			t := m.timing(v)
			for work += t.Throughput; len(window) > 0 && window[0].work < work-m.costs.Window; window = window[1:] {
				now = max(now, window[0].start)
			}
			start := now
			for _, arg := range v.Args {
				start = max(start, ready[arg])
			}
			ready[v], now, end = start+t.Latency, now+t.Throughput, max(end, start+t.Latency)
			window = append(window, waiting{work, start})
		}
		return end
	}
	first := run()
	if l != nil {
		carry(ready, l)
	}
	return run() - first
}
