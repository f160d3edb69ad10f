package pool

// #include "pool.h"
import "C"

import "github.com/heddle-cl/heddle/internal/device"

const (
	// A transfer up to briefBytes costs less than handing it to a worker.
	briefBytes = 16 << 10
	// Below sharedBytes one thread is as fast as several.
	sharedBytes = 4 * C.HEDDLE_PIECE_BYTES
	// Rows shorter than nontemporalRowBytes have too few whole cache lines for non-temporal stores.
	nontemporalRowBytes = 1024
)

// Copy describes a copy. Its ends may overlap only if it has one row.
func (s *Stream) Copy(work *device.Copy) {
	to, from := work.To, work.From
	extent := flatten(work.Extent, &to, &from)
	if to.Address == from.Address && (extent[1]*extent[2] == 1 || to.RowPitch == from.RowPitch && to.SlicePitch == from.SlicePitch) {
		s.Marker()
		return
	}
	overlaps := to.Address < from.Address+extent[0] && from.Address < to.Address+extent[0]
	t := s.transfer(C.HEDDLE_COPY, to, extent, overlaps)
	t.from, t.from_pitch = C.uint64_t(from.Address), [2]C.uint64_t{C.uint64_t(from.RowPitch), C.uint64_t(from.SlicePitch)}
}

// Fill describes a fill.
func (s *Stream) Fill(work *device.Fill) {
	to := work.To
	extent := flatten(work.Extent, &to, &to)
	pattern := place[byte](s, 2*C.HEDDLE_PATTERN_BYTES, cacheLine)
	for n := copy(pattern, work.Pattern); n < len(pattern); {
		n += copy(pattern[n:], pattern[:n])
	}
	s.transfer(C.HEDDLE_FILL, to, extent, false).from = addressOf(&pattern[0])
}

// flatten joins rows, and then slices, that are contiguous in both source and destination.
func flatten(extent device.Extent, a, b *device.Place) device.Extent {
	for range 2 {
		if extent[1] > 1 && (a.RowPitch != extent[0] || b.RowPitch != extent[0]) {
			break
		}
		extent = device.Extent{extent[0] * extent[1], extent[2], 1}
		a.RowPitch, b.RowPitch = a.SlicePitch, b.SlicePitch
	}
	return extent
}

// transfer describes a copy or a fill. If whole, each row is one unit, as an overlapping copy needs.
func (s *Stream) transfer(op C.uint8_t, to device.Place, extent device.Extent, whole bool) *C.struct_heddle_transfer {
	rows := extent[1] * extent[2]
	size, piece := extent[0]*rows, uint64(C.HEDDLE_PIECE_BYTES)
	if whole || size < sharedBytes {
		piece = extent[0]
	}
	pieces := (extent[0] + piece - 1) / piece
	t := &place[C.struct_heddle_transfer](s, 1, cacheLine)[0]
	*t = C.struct_heddle_transfer{
		to:          C.uint64_t(to.Address),
		to_pitch:    [2]C.uint64_t{C.uint64_t(to.RowPitch), C.uint64_t(to.SlicePitch)},
		row_bytes:   C.uint64_t(extent[0]),
		rows:        C.uint64_t(extent[1]),
		piece_bytes: C.uint64_t(piece),
		row_pieces:  C.uint64_t(pieces),
		nontemporal: C.bool(!whole && size >= s.pool.config.NontemporalBytes && extent[0] >= nontemporalRowBytes),
	}
	*s.next = C.struct_heddle_task{op: op, units: C.uint64_t(pieces * rows), work: addressOf(t), brief: size+rows*cacheLine <= briefBytes}
	s.next.timing_key = timingKey(uint64(op), size)
	return t
}
