// The host flushes to zero, rounds upward and traps; kernels do none of that.
#include "host.h"

#ifdef __x86_64__
enum { FLUSH_TO_ZERO = 0x8040, ROUND_UP = 0x4000, ONLY_INEXACT_MASKED = 0x1000 };
#define get_state __builtin_ia32_stmxcsr
#define set_state __builtin_ia32_ldmxcsr
#else
// The traps are optional, and read as zero where they are missing. The flags must stay clear.
enum { FLUSH_TO_ZERO = 1 << 24, ROUND_UP = 1 << 22, ONLY_INEXACT_MASKED = 0x8f00 };
#define get_state() (__builtin_aarch64_get_fpcr() | __builtin_aarch64_get_fpsr())
#define set_state(state) (__builtin_aarch64_set_fpcr(state), __builtin_aarch64_set_fpsr(0))
#endif

int main(void) {
	set_state(FLUSH_TO_ZERO | ROUND_UP | ONLY_INEXACT_MASKED);
	const unsigned state = get_state();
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
	CHECK(get_state() == state);
}
