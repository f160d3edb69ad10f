package core

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/heddle-cl/heddle/internal/abi"
	"github.com/heddle-cl/heddle/internal/device"
	"github.com/heddle-cl/heddle/internal/profile"
)

var (
	profiledQueues atomic.Int64
	workerTracks   sync.Map // from worker to func() profile.Track
)

type worker struct {
	device device.Device
	thread int
}

func (w worker) track() profile.Track {
	track, _ := workerTracks.LoadOrStore(w, sync.OnceValue(func() profile.Track {
		if own := int(w.device.Info().ComputeUnits); w.thread >= own {
			return profile.NewTrack(fmt.Sprintf("waiting thread %d", w.thread-own+1))
		}
		return profile.NewTrack(fmt.Sprintf("worker %d", w.thread+1))
	}))
	return track.(func() profile.Track)()
}

// recordGroups puts each thread's part of a launch on that thread's row of the timeline.
func recordGroups(n *node, spans []device.Span) {
	if n.kernel == nil {
		return
	}
	for _, s := range spans {
		profile.Span{
			Category: profile.Groups, Name: n.kernel.Title(), Track: worker{n.queue.device, s.Thread}.track(),
			Start: s.Start, End: s.End, Details: profile.Details{Groups: []uint64{s.First, s.First + s.Count - 1}},
		}.Record(nil)
	}
}

// row gives each stream a track, since the spans on one may not overlap. It needs scheduler.mu.
func (s *stream) row() profile.Track {
	if q := s.queue; s.track == 0 {
		if q.number == 0 {
			q.number = profiledQueues.Add(1)
		}
		name := fmt.Sprint("queue ", q.number)
		if index := slices.Index(q.streams, s); index > 0 {
			name += fmt.Sprint(".", index+1)
		}
		s.track = profile.NewTrack(name + ": " + q.device.Info().Name)
	}
	return s.track
}

// recordCommand puts an ended command on its queue's row of the timeline. It needs scheduler.mu.
func recordCommand(n *node, start, end int64) {
	if start == 0 { // It never ran.
		start = device.Now()
	}
	span := timelineSpan(n.Command)
	span.Track, span.Start, span.End = n.stream.row(), start, max(start, end)
	if n.event != nil && n.event.profile != nil && n.event.profile.measurements != nil {
		span.Details.Counters = named(n.event.profile.measurements.Counters)
	}
	span.Record(n.err)
	for _, d := range n.dependencies {
		if e := d.event; !d.orderOnly && e.queue != nil && e.profile != nil && e.profile.Started != 0 {
			profile.Arrow(profile.Span{Track: e.stream.row(), Start: e.profile.Started, End: e.profile.Ended}, span)
		}
	}
}

func named(counters *device.Counters) map[string]uint64 {
	byName := map[string]uint64{}
	for counter := device.Cycles; counter <= device.Occupancy; counter++ {
		if value, ok := counters.Get(counter); ok {
			byName[counter.String()] = value
		}
	}
	return byName
}

// describeForProfile notes what the application has given to a launch.
func (b *launchBuilder) describeForProfile() *profile.Details {
	details := &profile.Details{}
	if r := &b.work.Launch.Range; r.Local[0] != 0 {
		details.Given = slices.Clone(r.Local[:r.Dims])
	}
	if profile.VariantFolder == "" {
		return details
	}
	for i, slot := range b.target.description.Args {
		arg := profile.Argument{Value: slices.Clone(b.bytes[slot.Offset:][:slot.Size])}
		if slot.Kind == abi.ArgLocal {
			arg.Bytes = b.localBytes
			if !b.direct {
				arg.Bytes = b.kernelObject.ArgValue(i).LocalBytes
			}
		}
		details.Arguments = append(details.Arguments, arg)
	}
	for _, u := range b.uses {
		if u.argument >= 0 {
			arg := &details.Arguments[u.argument]
			if arg.Bytes = u.mem.size; u.mem.layout != nil {
				arg.Image = &u.mem.layout.Shape
			}
		}
	}
	return details
}

func timelineSpan(c *Command) profile.Span {
	transfer := func(name string, e Extent) profile.Span {
		return profile.Span{Category: profile.Transfer, Name: name, Details: profile.Details{Bytes: e[0] * e[1] * e[2]}}
	}
	switch work := &c.work; {
	case c.snapshot != nil:
		return profile.Span{Category: profile.Kernel, Name: "(command buffer)"}
	case c.serves != nil && c.onHost != nil:
		return profile.Span{Category: profile.Capture, Name: "save"}
	case c.serves != nil:
		span := transfer("read", work.Copy.Extent)
		span.Category = profile.Capture
		return span
	case c.kernel != nil:
		span := profile.Span{Category: profile.Kernel, Name: c.kernel.Title(), Details: *c.profiled}
		span.Details.Global = slices.Clone(work.Launch.Global[:work.Launch.Dims])
		span.Details.Local = slices.Clone(work.Launch.Local[:work.Launch.Dims])
		if code, ok := work.Launch.Code.(interface{ Describe(*profile.Details) }); ok {
			code.Describe(&span.Details)
		}
		return span
	case work.Op == device.OpFill:
		return transfer("fill", work.Fill.Extent)
	case work.Op != device.OpCopy:
		return profile.Span{Category: profile.Marker, Name: "marker"}
	case len(c.uses) != 1:
		return transfer("copy", work.Copy.Extent)
	case c.uses[0].access&writes != 0:
		return transfer("write", work.Copy.Extent)
	default:
		return transfer("read", work.Copy.Extent)
	}
}
