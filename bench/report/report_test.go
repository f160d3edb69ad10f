package report

import (
	"encoding/xml"
	"errors"
	"math"
	"strings"
	"testing"
)

func sample() Table {
	row := func(name string, kernel bool, times ...float64) Row {
		r := Row{Name: name, Kernel: kernel, Unit: Seconds, Results: map[string]Result{}}
		for i, runtime := range []string{"own", "a", "b<"} {
			r.Results[runtime] = NewResult(times[i:i+1], nil)
		}
		return r
	}
	wrong := row("wrong", true, 1, 1000, 1000)
	wrong.Results["own"] = NewResult([]float64{1}, errors.New("bad value"))
	t := Table{Statistic: Median, Report: &Report{
		Runtimes: []Runtime{{Name: "own"}, {Name: "a"}, {Name: "b<"}},
		Rows:     []Row{row("fast", true, 1, 8, 16), row("slow", true, 2, 4, 1), row("latency", false, 1, 99, 99), wrong},
	}}
	t.Summarise()
	return t
}

func TestSummaryUsesTheFasterPeerOfEachRightKernel(t *testing.T) {
	summaries := sample().Summaries
	got := summaries[len(summaries)-1]
	if got.Against != "faster peer" || got.Kernels != 2 || math.Abs(got.GeometricMean-2) > 1e-12 || got.Worst != "slow" || got.WorstSpeedup != 0.5 {
		t.Errorf("got %+v", got)
	}
}

func TestAWrongResultHasNoTime(t *testing.T) {
	table := sample()
	if text := table.Markdown(); !strings.Contains(text, "| wrong | FAILED | 1000000 ms | 1000000 ms |  |  |  |") {
		t.Error(text)
	}
	if got := table.Failures(); len(got) != 1 || got[0] != "wrong on own: bad value" {
		t.Error(got)
	}
}

func TestResultOfSamples(t *testing.T) {
	if got, want := NewResult([]float64{9, 1, 4, 2}, nil), (Result{Median: 3, Minimum: 1, Samples: 4}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestChartHasBarsInProportion(t *testing.T) {
	var svg struct {
		Rects []struct {
			Class string `xml:"class,attr"`
			Width string `xml:"width,attr"`
		} `xml:"rect"`
	}
	if err := xml.Unmarshal([]byte(sample().Chart()), &svg); err != nil {
		t.Fatal(err)
	}
	// The axis has four doublings: 8× is three of them, and 0.5× one.
	if r := svg.Rects; len(r) != 3 || r[1].Class != "win" || r[1].Width != "420.0" || r[2].Class != "loss" || r[2].Width != "140.0" {
		t.Errorf("got %+v", r)
	}
}
