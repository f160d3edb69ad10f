// The threads of a warp do not meet again after a branch unless they are told to. This waits for all
// that have not ended, so it is sound only in a function that the whole sub-group must call. It
// also spares the back end the votes that would find out which lanes are active.
#include "group.h"

void __converge(void) { __heddle_sub_group_barrier(); }
