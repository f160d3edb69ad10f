// On x86-64, all the floating-point state that Go uses is in MXCSR.
#include <xmmintrin.h>

#include "core.h"

enum { MXCSR_DEFAULT = 0x1f80, MXCSR_FLAGS = 0x3f };

static inline void before_first_call(void) {}

static inline word core_enter(core_call core, word entry, word *args) {
	unsigned state = _mm_getcsr();
	if ((state & ~MXCSR_FLAGS) != MXCSR_DEFAULT) _mm_setcsr(MXCSR_DEFAULT);
	word result = core(entry, args);
	_mm_setcsr(state); // quicker than reading it again
	return result;
}
