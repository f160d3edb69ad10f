// 256 distinct C functions, each of which calls the Go function with its number.
#include "_cgo_export.h"

#define FOUR(M, n) M(n##0) M(n##1) M(n##2) M(n##3)
#define EIGHT(M, n) FOUR(M, n) M(n##4) M(n##5) M(n##6) M(n##7)
#define ROW(M, n) EIGHT(M, n##0) EIGHT(M, n##1) EIGHT(M, n##2) EIGHT(M, n##3) \
	EIGHT(M, n##4) EIGHT(M, n##5) EIGHT(M, n##6) EIGHT(M, n##7)
#define ALL(M) ROW(M, 00) ROW(M, 01) ROW(M, 02) ROW(M, 03)

#define DEFINE(octal) \
	static void call##octal(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) { cltestCalled(octal, a, b, c, d); }
#define ADDRESS(octal) (uintptr_t)call##octal,

ALL(DEFINE)

uintptr_t cltest_trampoline(int index) {
	static const uintptr_t functions[] = {ALL(ADDRESS)};
	return functions[index];
}
