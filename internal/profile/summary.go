package profile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"time"
)

// Total sums up the spans of one name.
type Total struct {
	Name  string        `json:"name"`
	Count int           `json:"count"`
	Time  time.Duration `json:"nanoseconds"`
	// Share is the part of the category's time, from 0 to 1.
	Share  float64 `json:"share"`
	Failed int     `json:"failed,omitempty"`
	Cached int     `json:"cached,omitempty"`
	Bytes  uint64  `json:"bytes,omitempty"`
	// Group, Lanes and Reason are those with which a kernel has spent most of its time.
	Group
	Lanes  uint32 `json:"lanes,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Counters holds the sum of each performance counter that the machine offers, and the
	// largest of a GPU's registers and occupancy.
	Counters map[string]uint64 `json:"counters,omitempty"`
	Trials   []TrialResult     `json:"trials,omitempty"`

	// times has the time of each such combination, and most the largest.
	times map[string]time.Duration
	most  time.Duration
}

// Summary holds each category's totals, the longest first.
type Summary map[Category][]*Total

// Summarise reads a timeline, closed or not.
func Summarise(timeline io.Reader) (Summary, error) {
	type key struct {
		Category
		name string
	}
	summary, totals := Summary{}, map[key]*Total{}
	err := readSpans(timeline, func(e *event) {
		k := key{e.Category, e.Name}
		if totals[k] == nil {
			totals[k] = &Total{Name: e.Name, Counters: map[string]uint64{}, times: map[string]time.Duration{}}
			summary[e.Category] = append(summary[e.Category], totals[k])
		}
		totals[k].add(e)
	})
	for _, rows := range summary {
		slices.SortStableFunc(rows, func(a, b *Total) int { return cmp.Compare(b.Time, a.Time) })
		var whole time.Duration
		for _, row := range rows {
			whole += row.Time
		}
		for _, row := range rows {
			row.Share = float64(row.Time) / float64(max(whole, 1))
		}
	}
	return summary, err
}

func (t *Total) add(e *event) {
	t.Count++
	t.Time += e.duration()
	t.Bytes += e.Args.Bytes
	if e.Category == Kernel {
		way := fmt.Sprint(e.Args.Group(), e.Args.Lanes)
		if t.times[way] += e.duration(); t.times[way] >= t.most {
			t.most, t.Group, t.Lanes, t.Reason = t.times[way], e.Args.Group(), e.Args.Lanes, e.Args.Reason
		}
	}
	for name, count := range e.Args.Counters {
		if name == "registers" || name == "occupancy" { // They describe the kernel, and do not add up.
			t.Counters[name] = max(t.Counters[name], count)
		} else {
			t.Counters[name] += count
		}
	}
	if e.Args.Trial != nil {
		t.Trials = append(t.Trials, *e.Args.Trial)
	}
	if e.Args.Cached {
		t.Cached++
	}
	if e.Args.Error != "" {
		t.Failed++
	}
}

func (e *event) duration() time.Duration { return time.Duration(math.Round(e.Duration * 1000)) }

// ReadLaunches visits each launch in a timeline.
func ReadLaunches(timeline io.Reader, visit func(kernel string, took time.Duration, launch *Details)) error {
	return readSpans(timeline, func(e *event) {
		if e.Category == Kernel {
			visit(e.Name, e.duration(), &e.Args.Details)
		}
	})
}

func readSpans(timeline io.Reader, visit func(*event)) error {
	const longestLine = 16 << 20
	lines := bufio.NewScanner(timeline)
	lines.Buffer(nil, longestLine)
	if lines.Scan() && lines.Text() != "[" {
		return errors.New("not a timeline that Heddle wrote")
	}
	for number := 2; lines.Scan() && lines.Text() != "]"; number++ {
		var e event
		if err := json.Unmarshal(bytes.TrimSuffix(lines.Bytes(), []byte(",")), &e); err != nil {
			if !lines.Scan() {
				break // A full disk or a kill can cut the last line short.
			}
			return fmt.Errorf("line %d: %w", number, err)
		}
		if e.Phase == spanPhase {
			visit(&e)
		}
	}
	return lines.Err()
}

// Close makes strict JSON of a timeline whose writers have ended.
func Close(timeline *os.File) error {
	end, err := timeline.Seek(0, io.SeekEnd)
	switch {
	case err != nil:
	case end == 0:
		_, err = timeline.WriteString("[\n]\n")
	default:
		_, err = timeline.WriteAt([]byte("\n]\n"), end-int64(len(",\n")))
	}
	return err
}
