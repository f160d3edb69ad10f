// Prints from a kernel under the locale of the environment, which has a decimal comma.
#include "host.h"

#include <locale.h>

int main(void) {
	CHECK(setlocale(LC_NUMERIC, ""));
	CHECK(strcmp(localeconv()->decimal_point, ",") == 0);
	struct job j = start("kernel void k(global int *a) { printf(\"%.1v4hlf %g\\n\", (float4)(1.5f, 2, -3.5f, 4), 0.25f); }");
	OK(launch(&j, 1, NULL));
	OK(clFinish(j.queue));
}
