package pool

// #cgo nocallback heddle_stream_run_inline
// #include "pool.h"
import "C"

// mostInlineArgBytes keeps a task that runs inline within one block of the arena.
const mostInlineArgBytes = blockBytes / 4

// BeginInline says whether a task with so many bytes of arguments may run inline. If so, the caller
// describes it, with neither After nor Observe, and then calls RunInline. All tasks must be retired.
func (s *Stream) BeginInline(argBytes int) bool {
	s.mark = s.arena.mark()
	return s.pool.config.Helpers && argBytes <= mostInlineArgBytes
}

// RunInline runs the task within the call if it will be brief, and then forgets it either way.
// It takes no ticket, and no other thread sees it.
func (s *Stream) RunInline() (ran bool, err error) {
	result := C.enum_heddle_inline_result(C.HEDDLE_RAN)
	if s.next.units > 0 {
		result = C.heddle_stream_run_inline(s.c, addressOf(s.next))
	}
	if result == C.HEDDLE_FAILED {
		err = describe(C.heddle_stream_failure(s.c), s.next)
	}
	s.arena.rewind(s.mark)
	return result != C.HEDDLE_NOT_RUN, err
}
