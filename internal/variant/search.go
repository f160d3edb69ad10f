package variant

import (
	"math/bits"
	"slices"
	"time"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
)

// A search times other schedules of a hot kernel on its real launches, and keeps the fastest. Each launch
// runs once, whole, with one variant. That is sound because every variant in a search assumes no more than
// the settled one, and schedules do not change results.

const (
	// budgetShare is the part of a kernel's running time that compiling and losing trials may cost.
	budgetShare = 8
	// Launches below shortestLaunch are mostly overhead, which no schedule changes.
	shortestLaunch = 12 * time.Microsecond
	// assumedCompilation is the least that a compilation is taken to cost until one has been seen.
	assumedCompilation = 20 * time.Millisecond
	// maxSearches bounds the searches of one kernel.
	maxSearches = 8
)

// Tuning is what a Cache needs to choose by measurement.
type Tuning struct {
	// Deviations lists those worth a trial.
	Deviations []abi.Deviations
	// Binary keeps the progress of searches beyond the process, for each model of Processor.
	Binary    Notebook
	Processor string
}

// Notebook is a store of values. Subjects and values are pointers.
type Notebook interface {
	Recall(processor string, subject, value any) bool
	Remember(processor string, subject, value any)
}

// Measure has the cache time the schedules of hot variants. It precedes any call of Choose.
func (c *Cache[C]) Measure(tuning Tuning) { c.tuning = tuning }

// Subject is what a search is about: a settled variant, and launches of about one size.
type Subject struct {
	Kernel    string
	Key       Key
	SizeClass int
}

// Progress says which deviations have been tried, and which of them won.
type Progress struct{ Tried, Chosen abi.Deviations }

// search is guarded by Cache.mu, but for its clock.
type search[C any] struct {
	subject          Subject
	settled, general *Variant[C]
	// atomicBuffers is for abi.LargePrivatisation.
	atomicBuffers abi.AtomicBuffers
	Progress
	best *Variant[C]
	// codes holds the digests of the variants so far. The same code needs no second trial.
	codes []Digest

	compiling  bool
	challenger *Variant[C]
	duel       *duel
	// done says that nothing more will be tried.
	done bool

	launches    int64
	compilation time.Duration
	spent       time.Duration
	clock       clock
}

// measure returns the variant for a launch whose settled one will not change, and has the launch timed if need be.
func (c *Cache[C]) measure(settled, general *Variant[C], launch *device.Launch, items uint64) (v *Variant[C], final bool) {
	// Work-groups that must all run at once may not fit with other code.
	if c.tuning.Deviations == nil || launch.Concurrent || !measuring() || c.mode != Auto || items < fewestItems && !c.kernel.Uses.Has(abi.UsesLoops) || c.kernel.Debug {
		return settled, true
	}
	subject := Subject{c.kernel.Name, settled.Key, bits.Len64(items) / 2}
	s := c.searches[subject]
	if s == nil {
		if len(c.searches) >= maxSearches {
			return settled, true
		}
		s = c.startSearch(subject, settled, general, launch)
	}
	if s.done || launch.Repeats {
		return s.best, s.done
	}
	s.launches++
	if s.duel != nil {
		return c.continueDuel(s, launch, items), false
	}
	s.clock.sample(launch, s.launches)
	if !s.compiling {
		c.challenge(s)
	}
	return s.best, s.done && launch.Timer == nil
}

func (c *Cache[C]) startSearch(subject Subject, settled, general *Variant[C], launch *device.Launch) *search[C] {
	s := &search[C]{subject: subject, settled: settled, general: general, best: settled, codes: []Digest{settled.Digest}, compilation: max(assumedCompilation, settled.Compilation)}
	if general.Key.Disjoint {
		s.atomicBuffers = atomicBuffers(c.kernel, launch, abi.LargePrivatisation)
	}
	if c.searches == nil {
		c.searches = map[Subject]*search[C]{}
	}
	c.searches[subject] = s
	var known Progress
	if c.tuning.Binary.Recall(c.tuning.Processor, &subject, &known) && known.Chosen != 0 {
		s.best = s.general
		if key := s.keyWith(known.Chosen); key != general.Key {
			s.best = c.compiler.Cached(key)
		}
	}
	if s.best == nil { // The cache has lost the winner, so the search starts again.
		s.best, known = settled, Progress{}
	}
	s.Progress, s.codes = known, append(s.codes, s.best.Digest)
	s.done = s.nextDeviation(c.tuning.Deviations) == 0
	return s
}

func (s *search[C]) keyWith(d abi.Deviations) Key {
	key := s.settled.Key
	if d.Has(abi.Unspecialised) {
		key = s.general.Key
	}
	key.Deviations = d &^ abi.Unspecialised
	switch {
	case d.Has(abi.NoPrivatisation):
		key.Privatise = abi.AtomicBuffers{}
	case d.Has(abi.LargePrivatisation):
		key.Privatise = s.atomicBuffers
	}
	return key
}

// nextDeviation returns one that is untried and could change the code, or 0.
func (s *search[C]) nextDeviation(deviations []abi.Deviations) abi.Deviations {
	const fewer = abi.HalfInterleaving | abi.QuarterInterleaving
	for _, d := range deviations {
		switch {
		case s.Tried.Has(d):
		case s.Chosen.Has(abi.OneLane) && !d.Has(abi.Unspecialised|abi.NoPrivatisation):
		case d == abi.DoubleInterleaving && s.Chosen.Has(fewer), d.Has(fewer) && s.Chosen.Has(abi.DoubleInterleaving):
		case d == abi.Unspecialised && s.settled == s.general:
		case d == abi.NoPrivatisation && s.best.Key.Privatise == abi.AtomicBuffers{}:
		case d == abi.LargePrivatisation && s.best.Key.Privatise == s.atomicBuffers:
		case d.Has(abi.NoPrefetch|abi.MorePrefetch) && (!s.best.Key.LargeData && !s.best.Key.OneGrid || s.Chosen.Has(abi.MorePrefetch)):
		case d.Has(abi.OtherArrangement|abi.OtherDimension) && s.best.Key.TypicalSize[1] == 1 && s.best.Key.TypicalSize[2] == 1:
		case d == abi.CachedStores && s.best.Key.StreamFromBytes == 0:
		case d == abi.NoCoarseningInX && s.best.Key.MaxCoarsening[0] <= 1:
		case d == abi.NoCoarseningInY && s.best.Key.MaxCoarsening[1] <= 1:
		default:
			return d
		}
	}
	return 0
}

// challenge compiles the next deviation, once the kernel has run long enough to pay for that.
func (c *Cache[C]) challenge(s *search[C]) {
	samples, mean, longest := s.clock.read()
	d := s.nextDeviation(c.tuning.Deviations)
	if s.done = d == 0 || samples >= firstSamples && longest < shortestLaunch; s.done {
		return
	}
	// A loser is dropped after about one launch's worth of lost time.
	if samples == 0 || mean*time.Duration(s.launches)/budgetShare < s.spent+s.compilation+mean {
		return
	}
	key, start := s.keyWith(s.Chosen|d), time.Now()
	enter := func(v *Variant[C]) {
		s.compiling = false
		if v == nil || slices.Contains(s.codes, v.Digest) {
			s.Tried |= d
			c.tuning.Binary.Remember(c.tuning.Processor, &s.subject, &s.Progress)
			return
		}
		s.challenger, s.duel, s.codes = v, &duel{deviation: d}, append(s.codes, v.Digest)
	}
	if key == s.general.Key {
		enter(s.general)
		return
	}
	s.compiling = c.compileInBackground(key, func(v *Variant[C]) {
		s.compilation = time.Since(start)
		s.spent += s.compilation
		enter(v)
	})
}

// continueDuel returns the variant whose turn it is, or the winner.
func (c *Cache[C]) continueDuel(s *search[C], launch *device.Launch, items uint64) *Variant[C] {
	result, decided := s.duel.result()
	if !decided {
		var challenges bool
		if launch.Timer, challenges = s.duel.next(items); challenges {
			return s.challenger
		}
		return s.best
	}
	d := s.duel.deviation
	reportTrial(c.kernel, s.Chosen|d, result)
	s.Tried, s.spent = s.Tried|d, s.spent+result.lost
	if result.wins {
		s.best, s.Chosen = s.challenger, s.Chosen|d
	}
	s.challenger, s.duel = nil, nil
	c.tuning.Binary.Remember(c.tuning.Processor, &s.subject, &s.Progress)
	return s.best
}
