package oracle

// access records who touched a byte, and when. A volatile access counts as atomic, as OpenCL 1.2 programs have it.
type access struct {
	by     *item
	time   int
	atomic bool
}

// history holds a byte's last write, its last read, and the last read by another work-item than that.
type history struct{ write, read, otherRead access }

func (m *machine) tick() int {
	m.clock++
	return m.clock
}

func (it *item) checkRaces(o *object, offset int, t *ctype, writes bool) {
	if o.space == privateSpace || o.readOnly {
		return
	}
	if o.history == nil {
		o.history = make([]history, o.size)
	}
	now := access{it, it.tick(), t.volatile}
	for i := range t.size {
		h := &o.history[offset+i]
		if !now.follows(h.write) || writes && (!now.follows(h.read) || !now.follows(h.otherRead)) {
			refuse("a data race at offset %d of %s", offset, o.name)
		}
		switch {
		case writes:
			h.write = now
		case h.read.by == it:
			h.read = now
		default:
			h.read, h.otherRead = now, h.read
		}
	}
}

// follows reports whether an access may come after an earlier one. It errs towards yes: any release
// and any later acquire count as a pair, and every barrier as a fence for all memory.
func (a access) follows(earlier access) bool {
	mine, other := a.by, earlier.by
	return other == nil || other == mine || a.atomic && earlier.atomic ||
		other.group == mine.group && mine.group.lastBarrier > earlier.time ||
		other.subGroup == mine.subGroup && mine.subGroup.lastBarrier > earlier.time ||
		other.lastRelease > earlier.time && mine.lastAcquire > earlier.time
}
