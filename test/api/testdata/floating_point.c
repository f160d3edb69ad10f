// The host flushes to zero, rounds upward and traps; kernels do none of that.
#include "host.h"

#include <xmmintrin.h>

enum { FLUSH_TO_ZERO = 0x8040, ROUND_UP = 0x4000, ONLY_INEXACT_MASKED = 0x1000 };

int main(void) {
	const unsigned state = FLUSH_TO_ZERO | ROUND_UP | ONLY_INEXACT_MASKED;
	_mm_setcsr(state);
	struct job j = start("kernel void k(global float4 *a) { size_t i = get_global_id(0);\n"
	                     "  if (i < 256) a[i] = (float4)(a[i].x * 0.5f, a[i].y + 0x1p-30f, 1 / a[i].z, a[i].w * 0); }");
	const unsigned least_normal = 0x00800000, one = 0x3f800000, infinity = 0x7f800000;
	unsigned words[ITEMS];
	for (int i = 0; i < ITEMS; i += 4) memcpy(words + i, (unsigned[]){least_normal, one, 0, infinity}, 16);
	run(&j, words);
	for (int i = 0; i < ITEMS; i += 4) {
		CHECK(words[i] == least_normal / 2);
		CHECK(words[i + 1] == one);
		CHECK(words[i + 2] == infinity);
		CHECK((words[i + 3] & 0x7fffffff) > infinity);
	}
	CHECK(_mm_getcsr() == state);
}
