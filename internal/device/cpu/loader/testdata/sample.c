// Each function makes the compiler emit another kind of reference.
typedef float float4 __attribute__((vector_size(16)));
float4 Sleef_expf4_u10(float4);
extern long imported;
extern long absent __attribute__((weak));

long counter = 40;
long zeroed[1024];
long shared __attribute__((common));
_Alignas(1 << 16) long aligned = 1;

static long twice(long x) { return 2 * x; }
static long negate(long x) { return -x; }
static long (*const functions[])(long) = {twice, negate};

long count(long x) { return counter += x + zeroed[x] + shared; }
long indirect(long x) { return functions[x & 1](x); }
long import(long x) { return imported + x; }
long weak(long x) { return &absent ? 0 : x; }
long fill(long x) { return ((char *)__builtin_memset(zeroed, 7, x))[x - 1]; }
long fused(long x) { return __builtin_floorf(__builtin_fmaf(x, 1.5f, 0.25f)); }
long halve(long x) { return (float)(_Float16)(float)x + (float)(_Float16)(x + 0.5); }
long divide(long x) { return ((unsigned __int128)x << 64) / (x + 1) >> 32; }
long vector(long x) { return Sleef_expf4_u10((float4){0, x, 0, 0})[1]; }

long choose(long x)
{
	switch (x) {
	case 0: return counter;
	case 1: return imported * 3;
	case 2: return zeroed[999] + 5;
	case 3: return shared - 1;
	case 4: return aligned + 8;
	}
	return 0;
}
