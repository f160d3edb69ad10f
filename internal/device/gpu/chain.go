package gpu

import (
	"bytes"
	"slices"

	"github.com/heddle-cl/heddle/internal/device"
)

const (
	// mostChains is how many sequences of kernels an executor remembers.
	mostChains = 32
	// graphAt is how often a sequence must come to get a graph. Making one costs about as much as
	// issuing its launches three times.
	graphAt = 3
	// shortestChain is where a graph becomes quicker than its launches.
	shortestChain = 3
)

// chain is a sequence of kernels that an executor has deferred before. In a graph a launch costs the
// host a fifth as much, even with new arguments, but not with a new kernel.
//
// Reusing the graph is sound because update compares all that a launch consists of with what its node
// holds, and the driver leaves queued runs as they were. The links keep their code from being
// collected, so code of a later program never passes for that of one that has been unloaded.
type chain struct {
	links []link
	count int
	graph Graph // nil until count has reached graphAt
}

// link is the launch that a node of the graph holds.
type link struct {
	plan       *plan
	args       []byte
	localBytes uint64
}

// chains is a cache, with the most recently used first.
type chains []*chain

func planOf(command *device.Command) *plan { return command.Launch.Code.(*plan) }

// find returns the chain with the same kernels as the launches, or a new one.
func (all *chains) find(launches []*device.Command) *chain {
	at := slices.IndexFunc(*all, func(c *chain) bool {
		return slices.EqualFunc(c.links, launches, func(l link, command *device.Command) bool {
			return l.plan.code == planOf(command).code
		})
	})
	if at < 0 {
		if len(*all) == mostChains {
			(*all)[mostChains-1].destroy()
			*all = (*all)[:mostChains-1]
		}
		fresh := &chain{links: make([]link, len(launches))}
		for i, command := range launches {
			fresh.links[i].plan = planOf(command)
		}
		at, *all = len(*all), append(*all, fresh)
	}
	found := (*all)[at]
	copy((*all)[1:], (*all)[:at])
	(*all)[0] = found
	return found
}

func (c *chain) destroy() {
	if c.graph != nil {
		_ = c.graph.Destroy() // fails only on a lost GPU
		c.graph = nil
	}
}

// runChain reports whether it has issued the launches. If not, it has issued none, and issuing
// them one by one meets any error again.
func (e *executor) runChain(launches []*device.Command) bool {
	if len(launches) < shortestChain || e.device.lost() != nil {
		return false
	}
	c := e.chains.find(launches)
	c.count++
	var err error
	switch {
	case c.graph != nil:
		err = c.update(launches, e.parameters)
	case c.count == graphAt:
		err = c.build(launches, e.device.context, e.parameters)
	default:
		return false
	}
	if err != nil || c.graph.Run(e.stream) != nil {
		c.destroy()
		return false
	}
	return true
}

func (c *chain) build(launches []*device.Command, context Context, scratch *parameters) (err error) {
	c.graph, err = context.NewGraph()
	if err != nil {
		return err
	}
	for i, command := range launches {
		if err := c.graph.Launch(c.links[i].set(command, scratch)); err != nil {
			return err
		}
	}
	return c.graph.Instantiate()
}

func (c *chain) update(launches []*device.Command, scratch *parameters) error {
	for i, command := range launches {
		l := &c.links[i]
		if l.plan == planOf(command) && l.localBytes == command.Launch.ArgLocalBytes && bytes.Equal(l.args, command.Launch.Args) {
			continue
		}
		if err := c.graph.Update(i, l.set(command, scratch)); err != nil {
			return err
		}
	}
	return nil
}

// set makes the link hold a launch, and describes that for the driver.
func (l *link) set(command *device.Command, scratch *parameters) Launch {
	*l = link{planOf(command), append(l.args[:0], command.Launch.Args...), command.Launch.ArgLocalBytes}
	scratch.record = l.plan.record
	described := l.plan.describe(&command.Launch, l.plan.onlyGrid(), scratch)
	described.Grid.Mode = Ordinary // code made for a dependent launch also runs in this mode
	return described
}
