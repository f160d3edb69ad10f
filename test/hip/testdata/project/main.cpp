#include <cstdio>

#include "api.h"

int main() {
    int *values, last = 0;
    if (API(Malloc)(&values, 8 * sizeof(int))) return 1;
    scale(values, 8);
    if (API(Memcpy)(&last, values + 7, sizeof last, API(MemcpyDeviceToHost))) return 1;
    std::printf("%d\n", last);
}
