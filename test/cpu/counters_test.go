package cpu_test

import (
	"cmp"
	"slices"
	"testing"

	"github.com/heddle-cl/heddle/internal/cl"
	"github.com/heddle-cl/heddle/test/cltest"
)

// span is cl_group_span_heddle.
type span struct{ first, count, thread, start, end uint64 }

func counting(e *cltest.Env) *cltest.Env {
	return on(e, uint64(cl.QueueProperties), uint64(cl.QueueProfilingEnable), uint64(cl.QueueCountersHEDDLE), cl.True)
}

func TestGroupTraceCoversALongLaunch(t *testing.T) {
	e := counting(cltest.New(t))
	const groups, room = 30_000, 5
	buffer, _ := liveWords(e, -1)
	launch := start(e, e.Kernel(busySource, "", "busy"), groups, 1, buffer)
	trace := cltest.Zeros[uint64](e, 1+5*room)
	other := on(e)
	cltest.Must(t, "clEnqueueWriteGroupTraceHEDDLE", other.Queue, launch, trace, 0, nil, nil)
	written := cltest.Read[uint64](other, trace)

	spans := cltest.InfoSlice[span](t, "clGetEventProfilingInfo", launch, cl.ProfilingGroupTraceHEDDLE)
	if last := written[len(written)-5:]; written[0] != uint64(len(spans)) || (span{last[0], last[1], last[2], last[3], last[4]}) != spans[room-1] {
		t.Errorf("the buffer holds %v, and the query gives %d spans from %v", written, len(spans), spans[:room])
	}
	began := cltest.Info[uint64](t, "clGetEventProfilingInfo", launch, cl.ProfilingCommandStart)
	ended := cltest.Info[uint64](t, "clGetEventProfilingInfo", launch, cl.ProfilingCommandEnd)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	next := uint64(0)
	for _, s := range spans {
		if s.first != next || s.start < began || s.end < s.start || s.end > ended || s.thread >= 2*computeUnits(e) {
			t.Fatalf("%+v follows group %d, in a launch from %d to %d", s, next, began, ended)
		}
		next += s.count
	}
	if next != groups {
		t.Errorf("the spans cover %d groups of %d", next, groups)
	}
}

func TestCountersAreTrueOrRefused(t *testing.T) {
	plain := cltest.New(t)
	e := counting(plain)
	const groups, leastInstructions = 200, 200 * 20000
	buffer, _ := liveWords(e, -1)
	k := e.Kernel(busySource, "", "busy")
	counted, uncounted := start(e, k, groups, 1, buffer), start(plain, k, 1, 1, buffer)
	cltest.Must(t, "clWaitForEvents", 2, []cltest.Handle{counted, uncounted})
	read := func(event cltest.Handle, name cl.Enum) (count uint64, offered bool) {
		code := cltest.Call("clGetEventProfilingInfo", event, name, 8, &count, nil)
		if code != cl.Success && code != cl.ProfilingInfoNotAvailable {
			t.Fatalf("%v: %v", name, code)
		}
		return count, code == cl.Success
	}
	for name, least := range map[cl.Enum]uint64{
		cl.ProfilingInstructionsHEDDLE: leastInstructions,
		cl.ProfilingCyclesHEDDLE:       leastInstructions / 16,
		cl.ProfilingThreadTimeHEDDLE:   leastInstructions / 100,
	} {
		count, offered := read(counted, name)
		t.Logf("%v: %d, offered: %v", name, count, offered)
		if offered && count < least {
			t.Errorf("%v is %d, want at least %d", name, count, least)
		}
		if _, offered := read(uncounted, name); offered {
			t.Errorf("a plain queue has %v", name)
		}
	}
	if _, offered := read(counted, cl.ProfilingOccupancyHEDDLE); offered {
		t.Error("the CPU reports a GPU's occupancy")
	}
}
