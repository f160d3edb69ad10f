package core

import (
	"cmp"
	"slices"
)

// A span is a range of a storage that is current in the same domains. It starts where the one
// before it ends. Tracking ranges lets devices write different sub-buffers of one buffer at the
// same time. scheduler.mu guards it.
type span struct {
	end      uint64
	current  uint64   // a set of domains; empty until the range is first written
	writer   *Event   // the last command that wrote it
	arrivals []*Event // by domain, the transfers that made it current; never changed in place
	fallback fallback
}

// A fallback says where a span's content is if the command that is to fill its only current
// copy fails, as it does behind a fault.
type fallback struct {
	filler  *Event // nil if there is none
	current uint64
}

func (s *span) isCurrent(domain int) bool { return s.current&(1<<domain) != 0 }

func (s *span) arrival(domain int) *Event {
	if domain < len(s.arrivals) {
		return s.arrivals[domain]
	}
	return nil
}

func (s *span) addArrival(domain int, transfer *Event, domains int) {
	arrivals := make([]*Event, domains)
	copy(arrivals, s.arrivals)
	arrivals[domain] = transfer
	s.arrivals = arrivals
	s.current |= 1 << domain
}

// keepFallback records the copies that are complete now, before they are declared stale.
func (s *span) keepFallback(filler *Event) {
	complete := s.current
	for domain, e := range s.arrivals {
		if e != nil && !e.succeeded() {
			complete &^= 1 << domain
		}
	}
	s.fallback = fallback{}
	if filler != nil && complete != 0 {
		s.fallback = fallback{filler, complete}
	}
}

// undoFailures takes back what was recorded for commands that have failed since.
func (s *span) undoFailures() {
	if filler := s.fallback.filler; filler != nil && filler.err != nil {
		s.current, s.arrivals, s.fallback = s.fallback.current, nil, fallback{}
	}
	for domain, e := range s.arrivals {
		if e != nil && e.err != nil && s.current != 1<<domain {
			s.current &^= 1 << domain // the next reader transfers it again
		}
	}
}

// forgetSuccesses drops the events that no longer order anything.
func (s *span) forgetSuccesses() {
	if s.writer != nil && s.writer.ended() {
		s.writer = nil
	}
	if !slices.ContainsFunc(s.arrivals, func(e *Event) bool { return e != nil && !e.succeeded() }) {
		s.arrivals = nil
	}
	if s.fallback.filler != nil && s.fallback.filler.succeeded() {
		s.fallback = fallback{}
	}
}

func (s *span) sameState(other *span) bool {
	return s.current == other.current && s.writer == other.writer && s.fallback == other.fallback && slices.Equal(s.arrivals, other.arrivals)
}

// split returns the index of the span that starts at an offset, making one if need be.
func (s *storage) split(offset uint64) int {
	switch offset { // Most commands use a whole buffer.
	case 0:
		return 0
	case s.size:
		return len(s.spans)
	}
	i, found := slices.BinarySearchFunc(s.spans, offset, func(s span, offset uint64) int { return cmp.Compare(s.end, offset) })
	if !found {
		s.spans = slices.Insert(s.spans, i, s.spans[i])
		s.spans[i].end = offset
	}
	return i + 1
}

// merge joins neighbours that no longer differ.
func (s *storage) merge() {
	merged := s.spans[:0]
	for _, next := range s.spans {
		next.forgetSuccesses()
		if last := len(merged) - 1; last >= 0 && merged[last].sameState(&next) {
			merged[last].end = next.end
		} else {
			merged = append(merged, next)
		}
	}
	clear(s.spans[len(merged):])
	s.spans = merged
}
