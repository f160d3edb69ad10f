#include "calls.h"

void heddle_cu_pause(void) { __builtin_ia32_pause(); }
