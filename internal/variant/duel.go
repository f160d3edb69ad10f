package variant

import (
	"slices"
	"sync"
	"time"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	timeline "github.com/heddle-cl/heddle/internal/profile"
	"github.com/heddle-cl/heddle/internal/settings"
)

const (
	// A challenger wins if it is faster in all but one of so many pairs of launches, which chance
	// alone does once in 28 times, and its median time is below winningRatio of the holder's.
	duelPairs    = 8
	winningRatio = 0.97
	// One that takes hopelessRatio times as long gets no second launch.
	hopelessRatio = 2
	// A duel ends after so many launches that bring it no time, as when an application is far ahead of the device.
	mostIdleLaunches = 1 << 16
)

// schedule is the value of HEDDLE_SCHEDULE: whether to measure, or else the deviations for every variant.
var schedule = sync.OnceValues(func() (forced abi.Deviations, measured bool) {
	forced, err := abi.ParseDeviations(settings.Schedule.Get())
	return forced, err != nil
})

func measuring() bool {
	_, measured := schedule()
	return measured
}

// A duel times a challenger against the best variant so far, in pairs of neighbouring launches. Who
// goes first alternates, so that a drift in the work or in the machine's speed favours neither.
type duel struct {
	deviation abi.Deviations

	mu     sync.Mutex
	issued int
	idle   int
	// pairs holds the holder's lap and the challenger's.
	pairs [duelPairs][2]lap
}

// lap is one timed launch.
type lap struct {
	duel  *duel
	items uint64
	took  time.Duration // 0 until it has run
}

func (l *lap) Record(took time.Duration) {
	l.duel.mu.Lock()
	defer l.duel.mu.Unlock()
	l.took = max(took, 1)
}

// next returns the timer of the next launch, or nil, and whether the challenger is to run it.
func (d *duel) next(items uint64) (timer device.Timer, challenges bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	pair := d.issued / 2
	// The first pair must end before more is risked.
	if pair == duelPairs || pair > 0 && (d.pairs[0][0].took == 0 || d.pairs[0][1].took == 0) {
		d.idle++
		return nil, false
	}
	side := (d.issued + pair) % 2
	d.issued++
	d.pairs[pair][side] = lap{duel: d, items: items}
	return &d.pairs[pair][side], side == 1
}

// verdict is how a duel has ended.
type verdict struct {
	wins bool
	// ratio is the median of the challenger's time over the holder's.
	ratio float64
	// lost is what the challenger's launches took beyond the holder's.
	lost time.Duration
}

func (d *duel) result() (v verdict, decided bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var all [duelPairs]float64
	ratios, defeats := all[:0], 0
	for _, pair := range d.pairs {
		holder, challenger := pair[0], pair[1]
		if holder.took == 0 || challenger.took == 0 {
			continue
		}
		ratio := float64(challenger.took) / float64(challenger.items) / (float64(holder.took) / float64(holder.items))
		ratios, v.lost = append(ratios, ratio), v.lost+max(challenger.took-holder.took, 0)
		if ratio >= 1 {
			defeats++
		}
	}
	if len(ratios) == 0 {
		return v, d.idle > mostIdleLaunches
	}
	slices.Sort(ratios)
	v.ratio = ratios[len(ratios)/2]
	// Code that has never run also pays for its pages, which is much in a short launch.
	hopeless := ratios[0] > hopelessRatio && v.lost > time.Millisecond
	v.wins = len(ratios) == duelPairs && defeats <= 1 && v.ratio < winningRatio
	return v, hopeless || defeats > 1 || len(ratios) == duelPairs || d.idle > mostIdleLaunches
}

// reportTrial tells `heddle profile` how a duel went.
func reportTrial(kernel *abi.Kernel, schedule abi.Deviations, v verdict) {
	if timeline.On {
		span := timeline.Begin(timeline.Trial, kernel.Title())
		span.Details.Trial = &timeline.TrialResult{Schedule: schedule.String(), Ratio: v.ratio, Chosen: v.wins}
		span.Finish(nil)
	}
}
