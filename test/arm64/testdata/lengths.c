// A thread that has chosen shorter SVE registers runs kernels while it waits, and keeps its choice.
#include "../../api/testdata/host.h"

#include <sys/prctl.h>

int main(void) {
	struct job j = start(ADD_ID);
	CHECK((prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK) == 32 && prctl(PR_SVE_SET_VL, 16) == 16);
	int words[ITEMS] = {0};
	for (int round = 1; round <= 50; round++) {
		run(&j, words);
		for (int i = 0; i < ITEMS; i++) CHECK(words[i] == round * i);
	}
	CHECK(prctl(PR_SVE_GET_VL) == 16);
}
