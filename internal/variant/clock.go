package variant

import (
	"sync"
	"time"

	"github.com/heddle-cl/heddle/internal/device"
)

// The first firstSamples launches are timed, and then one in sampleEvery.
const firstSamples, sampleEvery = 3, 32

// clock estimates the time that launches take, from those that are timed.
type clock struct {
	mu             sync.Mutex
	samples        int64
	total, longest time.Duration
}

// sample has a launch timed if its number, from 1 on, is due.
func (c *clock) sample(launch *device.Launch, number int64) {
	if !launch.Repeats && (number <= firstSamples || number%sampleEvery == 0) {
		launch.Timer = c
	}
}

func (c *clock) Record(took time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.samples, c.total, c.longest = c.samples+1, c.total+took, max(c.longest, took)
}

func (c *clock) read() (samples int64, mean, longest time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.samples, c.total / time.Duration(max(c.samples, 1)), c.longest
}
