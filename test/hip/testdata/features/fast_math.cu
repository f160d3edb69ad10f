// flags: --use_fast_math -std=c++11
// The plain names under fast math, in the oldest C++ that the headers take, and printf's conversions from C.
#include "expect.h"

#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <unistd.h>

#define NEAR(x, want) EXPECT(fabsf((x) - float(want)) < 1e-4f * fabsf(want))

__global__ void fast() {
    float two = hide(2.f), sine, cosine;
    sincosf(two, &sine, &cosine);
    NEAR(sinf(two), 0.9092974), NEAR(cosine, -0.4161468), NEAR(tanf(two), sine / cosine), NEAR(std::cos(two), cosine);
    NEAR(expf(two), 7.389056), NEAR(exp2f(two), 4), NEAR(exp10f(two), 100), NEAR(powf(two, 2.5f), 5.656854);
    NEAR(logf(two), 0.6931472), NEAR(log2f(two), 1), NEAR(log10f(two), 0.30103), NEAR(sqrtf(two) / rsqrtf(two), 2);

    char unended[] = {char('a' + hide(0)), 'b', 'c'};
    printf("%lld %zu [%*d] %.*s %.1lf %.1Lf", -(1ll << 40), sizeof two, -3, 7, 2, unended, two, 0.5);
}

int main() {
    int ends[2];
    char text[64] = "";
    CHECK(pipe(ends) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0);
    fast<<<1, 1>>>();
    finish();
    fflush(stdout);
    CHECK(read(ends[0], text, sizeof text - 1) > 0 && strcmp(text, "-1099511627776 4 [7  ] ab 2.0 0.5") == 0);
}
