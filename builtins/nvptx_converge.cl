// The threads of a warp do not meet again after a branch unless they are told to.
#include "group.h"

void __converge(void) { __heddle_sub_group_barrier(); }
