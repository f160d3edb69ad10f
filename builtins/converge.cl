// The lanes of a vector never drift apart.
#include "group.h"

void __converge(void) {}
