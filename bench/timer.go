package main

import (
	"time"

	"golang.org/x/sys/unix"
)

// timer takes samples of one job.
type timer struct {
	// cpuTime counts the process's CPU time in place of the time that passes.
	cpuTime bool
	// doublings is the logarithm of the passes in a sample. Short passes run in
	// batches, so that the wait at the end does not count as their time.
	doublings int
	// restore, if set, runs untimed before each pass.
	restore func() error
}

const shortestSample = time.Millisecond

// sample runs passes for the duration, and at least once.
func (t *timer) sample(run func(passes int) error, duration time.Duration) ([]float64, error) {
	var samples []float64
	for end := time.Now().Add(duration); len(samples) == 0 || time.Now().Before(end); {
		if t.restore != nil {
			if err := t.restore(); err != nil {
				return nil, err
			}
		}
		passes, start := 1<<t.doublings, t.now()
		if err := run(passes); err != nil {
			return nil, err
		}
		elapsed := t.now() - start
		samples = append(samples, elapsed.Seconds()/float64(passes))
		if elapsed < shortestSample && t.restore == nil {
			t.doublings++
		}
	}
	return samples, nil
}

func (t *timer) now() time.Duration {
	if t.cpuTime {
		return readClock(unix.CLOCK_PROCESS_CPUTIME_ID)
	}
	return readClock(unix.CLOCK_MONOTONIC)
}

func readClock(clock int32) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(clock, &now) // cannot fail for these clocks
	return time.Duration(now.Nano())
}
